/* The one update step, as the rest of the engine sees it. */
#ifndef CLASSVEC_BLOCK_H
#define CLASSVEC_BLOCK_H

#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#define CLASSVEC_X86
#elif defined(__aarch64__) || defined(_M_ARM64)
#define CLASSVEC_ARM
#endif

/* Scratch rows are padded to the widest vector of any form. */
#define LANES 16
#define PADDED(n) (((n) + LANES - 1) / LANES * LANES)
/* Scores are written eight at a time, so a row of them may run this far past n. */
#define SCORES(n) PADDED((n) + 7)

/* Input rows x predict output rows o:
 *
 *   h_i = x_i, or, if pooled, the one row h = sum_i weight_i x_i
 *   g_ij = alpha (label_j - sigmoid(h_i . o_j)), times weight_i unless pooled
 *   dx_i += lock_i sum_j g_ij o_j        o_j += sum_i g_ij h_i
 *
 * Every right-hand side has the values from before the step, so a row that occurs twice gets
 * both updates. A row whose lock is 0 is never written, and may be read-only memory. */
typedef struct {
    int size, m, n, n_ahead;
    int pooled, learn_outputs, want_loss;
    float alpha;
    float **x, **dx, **o;
    float **ahead;        /* rows of a later step, to prefetch */
    float *weight, *lock; /* m of each */
    float *label;         /* SCORES(n) */
    float **h;            /* scratch: a row of PADDED(size) for each hidden vector */
    float *g;             /* scratch: SCORES(n) for each hidden vector */
    double loss;          /* grows by -log p of the labels, if want_loss */
    float **o_copy;       /* scratch: a row of PADDED(size) for each output, unless pooled or m < 3 */
} Block;

typedef void (*Step)(Block *);

/* The step of one form for rows of this size, or NULL if this processor can't run the form. */
Step find_step(const char *form, int size);

#ifdef _MSC_VER
#include <intrin.h>
#define take_next(counter) _InterlockedExchangeAdd64(counter, 1)
#define prefetch_to_write(p) ((void)(p))
#define prefetch_to_read(p) ((void)(p))
#else
#define take_next(counter) __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)
#define prefetch_to_write(p) __builtin_prefetch(p, 1)
/* Without the empty statement, gcc takes a function that only prefetches for one that does nothing. */
#define prefetch_to_read(p) do { __builtin_prefetch(p, 0); __asm__ volatile(""); } while (0)
#endif

#endif
