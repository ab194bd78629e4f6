/* Asking for a cache line before it is needed. */
#ifndef CLASSVEC_PREFETCH_H
#define CLASSVEC_PREFETCH_H

#ifdef _MSC_VER
#define prefetch_to_write(p) ((void)(p))
#define prefetch_to_read(p) ((void)(p))
#else
#define prefetch_to_write(p) __builtin_prefetch(p, 1)
/* Without the empty statement, gcc takes a function that only prefetches for one that does nothing. */
#define prefetch_to_read(p) do { __builtin_prefetch(p, 0); __asm__ volatile(""); } while (0)
#endif

#endif
