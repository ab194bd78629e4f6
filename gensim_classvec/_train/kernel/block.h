/* The one update step, as the rest of the engine sees it. */
#ifndef CLASSVEC_BLOCK_H
#define CLASSVEC_BLOCK_H

#include <stdint.h>

#include "../../_support/prefetch.h"

#if defined(__x86_64__) || defined(_M_X64)
#define CLASSVEC_X86
#elif defined(__aarch64__) || defined(_M_ARM64)
#define CLASSVEC_ARM
#endif

#if defined(__GNUC__) || defined(CLASSVEC_X86)
#define CLASSVEC_FOUR_LANES
#endif

/* Scratch rows are padded to the widest vector of any form. */
#define LANES 16
#define PADDED(n) (((n) + LANES - 1) / LANES * LANES)
/* Scores are written eight at a time, so a row of them may run this far past n. */
#define SCORES(n) PADDED((n) + 7)

/* A matrix whose row i is zero but for its first `dense` columns and those from lo[i] to hi[i]. */
typedef struct {
    float *value;
    int *lo, *hi;
    int dense, stride;
} Band;

/* m input rows x make t hidden rows h, which predict n output rows o:
 *
 *   h_i = x_i; or, with a pool, the one h = sum_k pool_k x_k
 *   g_ij = alpha w_ij (label_j - sigmoid(h_i . o_j))
 *   e_i = sum_j g_ij o_j
 *   dx_k += lock_k e_k, or lock_k e        o_j += sum_i g_ij h_i
 *
 * Every right-hand side has the values from before the step, so a row that occurs twice gets
 * both updates. A row whose lock is 0 is never written, and may be read-only memory.
 *
 * Updates made one after another would each see the last, and a sum of them can overshoot. So if
 * `damped`, a row's change d is shortened where it would move its scores by more than 1: it is
 * divided by c |d|^2 / mass, the mass being the sum of the |g| that made it, and c the number of
 * times that the row occurs.
 *
 * With t = 0 the caller gives one row of g, and only dx_k += lock_k sum_j g_j o_j is done. */
typedef struct {
    int size, m, t, n, n_ahead;
    int damped, learn_outputs, want_loss;
    float alpha;
    float limit;    /* a score beyond it, which is 8 at most, has no gradient; */
    int saturates;  /* unless this is set, and the score is on the wrong side: then it has all of it */
    float **x, **dx, **o;
    float **ahead;  /* rows of a later step, to prefetch */
    float *lock;    /* m */
    float *label;   /* SCORES(n) */
    Band w;         /* t x n. With a stride of 0, it has one value for each row, and is dense */
    float *pool;    /* m, or NULL. A block that pools is not damped: nothing in it is summed */
    double loss;    /* grows by -w log p of the labels, if want_loss */
    float *g;       /* scratch: t rows of SCORES(n) */
    float *mass;    /* scratch: SCORES(n) + t */
    float **h, **o_copy, **d; /* scratch rows of PADDED(size): t; and without a pool, n and 3 */
} Block;

typedef void (*Step)(Block *);

/* The step of one form for rows of this size, or NULL if this processor can't run the form. */
Step find_step(const char *form, int size);

#ifdef _MSC_VER
#include <intrin.h>
#define take_next(counter) _InterlockedExchangeAdd64(counter, 1)
#else
#define take_next(counter) __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)
#endif

#endif
