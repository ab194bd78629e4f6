/* Asking for a cache line before it is needed. */
#ifndef CLASSVEC_PREFETCH_H
#define CLASSVEC_PREFETCH_H

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#define prefetch_to_write(p) _m_prefetchw(p)
#define prefetch_to_read(p) _mm_prefetch((const char *)(p), _MM_HINT_T0)
#elif defined(_MSC_VER)
#include <intrin.h>
#define prefetch_to_write(p) __prefetch(p)
#define prefetch_to_read(p) __prefetch(p)
#else
#define prefetch_to_write(p) __builtin_prefetch(p, 1)
/* Without the empty statement, gcc takes a function that only prefetches for one that does nothing. */
#define prefetch_to_read(p) do { __builtin_prefetch(p, 0); __asm__ volatile(""); } while (0)
#endif

#endif
