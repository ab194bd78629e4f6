/* The arithmetic of block.h, written once for every instruction set.
 *
 * A form defines the type vec of W floats, the v_ operations, its name STEP, and the tile that fits
 * its registers: TILE_ROWS rows of TILE_VECS vectors. Then it includes this file.
 *
 * Rows are not padded. A row's last vector is read at size - W, where it overlaps the one before,
 * and `fresh` zeroes the lanes seen twice. In the scratch rows h it sits in an aligned slot. */
#include <math.h>
#include <stddef.h>

#ifdef _MSC_VER
#define INLINE static __forceinline
#define prefetch(p) ((void)(p))
#else
#define INLINE static inline __attribute__((always_inline))
#define prefetch(p) __builtin_prefetch(p, 1)
#endif

#define MAX_SCORE 6.0f /* gensim's convention: a score beyond this has no gradient */
#define OUTPUTS 6      /* scored together: a word and its five negatives */

static const float ZEROS_ONES[2 * LANES] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                            1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const float ONE = 1;

/* to_i += scale_i sum_j c[i c_i + j c_j] from_j: pooling, and both halves of the gradient. */
typedef struct {
    float **to, **from;
    const float *scale, *c;
    int n_to, n_from, scale_i, c_i, c_j;
    int to_last, from_last; /* where each side keeps a row's last vector */
} Product;

enum { EACH, SHARED, ASSIGN }; /* a sum for each row; one sum for all rows; one sum that replaces a row */

INLINE void add_to_row(const int K, float *row, float scale, const vec *sum, int at, int last)
{
    vec old[TILE_VECS], s = v_set(scale);
    if (scale == 0) return;
    for (int k = 0; k < K; k++) old[k] = v_load(row + (k < K - 1 ? at + k * W : last));
    /* The last vector goes first: its overlapping lanes are stale, and the next store mends them. */
    for (int k = K - 1; k >= 0; k--) v_store(row + (k < K - 1 ? at + k * W : last), v_fma(s, sum[k], old[k]));
}

INLINE void tile(const int kind, const int R, const int K, const Product *p, int i, int at, vec fresh)
{
    vec sum[TILE_ROWS][TILE_VECS];
    for (int r = 0; r < R; r++)
        for (int k = 0; k < K; k++) sum[r][k] = v_set(0);
    for (int j = 0; j < p->n_from; j++) {
        vec c[TILE_ROWS];
        for (int r = 0; r < R; r++) c[r] = v_set(p->c[(ptrdiff_t)(i + r) * p->c_i + (ptrdiff_t)j * p->c_j]);
        for (int k = 0; k < K; k++) {
            vec v = v_load(p->from[j] + (k < K - 1 ? at + k * W : p->from_last));
            for (int r = 0; r < R; r++) sum[r][k] = v_fma(c[r], v, sum[r][k]);
        }
    }
    for (int r = 0; r < R; r++) sum[r][K - 1] = v_mul(sum[r][K - 1], fresh);
    if (kind == ASSIGN)
        for (int k = 0; k < K; k++) v_store(p->to[0] + at + k * W, sum[0][k]);
    else if (kind == SHARED)
        for (int t = 0; t < p->n_to; t++) add_to_row(K, p->to[t], p->scale[t], sum[0], at, p->to_last);
    else
        for (int r = 0; r < R; r++)
            add_to_row(K, p->to[i + r], p->scale[(i + r) * p->scale_i], sum[r], at, p->to_last);
}

INLINE void columns(const int kind, const int K, const Product *p, int at, vec fresh)
{
    int i = 0;
    if (kind != EACH) {
        tile(kind, 1, K, p, 0, at, fresh);
        return;
    }
    for (; i + TILE_ROWS <= p->n_to; i += TILE_ROWS) tile(EACH, TILE_ROWS, K, p, i, at, fresh);
    if (p->n_to - i == 2) tile(EACH, 2, K, p, i, at, fresh);
    if (p->n_to - i == 1) tile(EACH, 1, K, p, i, at, fresh);
}

/* Sweep the dimensions. A constant K lets the compiler keep a whole tile in registers. */
INLINE void multiply(const int kind, Product p, int vecs, vec fresh)
{
    int to_last = p.to_last, from_last = p.from_last;
    for (int at = 0, K; vecs; vecs -= K, at += K * W) {
        /* The last two tiles share what is left, since a very narrow one would wait on latency. */
        K = vecs <= TILE_VECS ? vecs : vecs < 2 * TILE_VECS ? (vecs + 1) / 2 : TILE_VECS;
        p.to_last = K == vecs ? to_last : at + (K - 1) * W;
        p.from_last = K == vecs ? from_last : at + (K - 1) * W;
        vec lanes = K == vecs ? fresh : v_set(1);
#define CASE(k) case k: columns(kind, k, &p, at, lanes); break;
        switch (K) {
            CASE(1) CASE(2) CASE(3) CASE(4)
#if TILE_VECS == 8
            CASE(5) CASE(6) CASE(7) CASE(8)
#endif
        }
    }
}

/* s_ij = h_i . o_j, for R hidden rows and OUTPUTS output rows. */
INLINE void score(const int R, float **h, float **o, float *s, int stride, int slot, int last)
{
    vec dot[2][OUTPUTS];
    for (int r = 0; r < R; r++)
        for (int j = 0; j < OUTPUTS; j++) dot[r][j] = v_mul(v_load(h[r] + slot), v_load(o[j] + last));
    for (int at = 0; at < slot; at += W)
        for (int j = 0; j < OUTPUTS; j++) {
            vec v = v_load(o[j] + at);
            for (int r = 0; r < R; r++) dot[r][j] = v_fma(v_load(h[r] + at), v, dot[r][j]);
        }
    for (int r = 0; r < R; r++) {
        v_store_sums(s + r * stride, dot[r][0], dot[r][1], dot[r][2], dot[r][3]);
        v_store_sums(s + r * stride + 4, dot[r][4], dot[r][5], dot[r][4], dot[r][5]);
    }
}

/* 1/2 + tanh(s/2)/2 with tanh as a Pade approximant: within 1e-6 up to MAX_SCORE. */
INLINE vec sigmoid(vec s)
{
    vec q = v_mul(s, s);
    vec above = v_fma(v_fma(v_fma(v_set(1), q, v_set(1512)), q, v_set(277200)), q, v_set(8648640));
    vec below = v_fma(v_fma(v_fma(v_set(112), q, v_set(50400)), q, v_set(3991680)), q, v_set(34594560));
    return v_fma(s, v_div(above, below), v_set(0.5f));
}

static double log_loss(const float *s, const float *label, int n)
{
    double loss = 0, product = 1; /* one logarithm serves many terms */
    for (int j = 0; j < n; j++) {
        float wrong = s[j] * (1 - 2 * label[j]);
        loss += (wrong + fabsf(wrong)) / 2;
        product *= 1 + expf(-fabsf(wrong));
        if (product > 1e300) loss += log(product), product = 1;
    }
    return loss + log(product);
}

INLINE void prefetch_rows(const Block *b, int from, int to)
{
    for (int j = from; j < to; j++) {
        const float *row = b->ahead[j];
        for (int at = 0; at < b->size; at += 16) prefetch(row + at);
        prefetch(row + b->size - 1);
    }
}

INLINE void copy_rows(float **to, float **from, int count, int slot, int last, vec fresh)
{
    for (int i = 0; i < count; i++) {
        float *copy = to[i], *row = from[i];
        for (int at = 0; at < slot; at += W) v_store(copy + at, v_load(row + at));
        v_store(copy + slot, v_mul(v_load(row + last), fresh));
    }
}

void STEP(Block *b)
{
    const int m = b->pooled ? 1 : b->m, n = b->n, stride = SCORES(n);
    const int vecs = (b->size + W - 1) / W, last = b->size - W, slot = (vecs - 1) * W;
    const vec fresh = v_load(ZEROS_ONES + LANES - (slot - last));
    float **h = b->h, *g = b->g;

    prefetch_rows(b, 0, b->n_ahead / 2);
    if (b->pooled)
        multiply(ASSIGN, (Product){h, b->x, NULL, b->weight, 1, b->m, 0, 0, 1, slot, last}, vecs, fresh);
    else
        copy_rows(h, b->x, m, slot, last, fresh);

    /* A vector as wide as a cache line straddles two, unless aligned: copy the outputs if they are read often. */
    const int copied = W == LANES && last != slot && m > 2, o_last = copied ? slot : last;
    float **outputs = copied ? b->o_copy : b->o;
    if (copied) copy_rows(outputs, b->o, n, slot, last, fresh);

    for (int j = 0; j < n; j += OUTPUTS) {
        float *o[OUTPUTS];
        int i = 0;
        for (int k = 0; k < OUTPUTS; k++) o[k] = outputs[j + k < n ? j + k : j];
        for (; i + 2 <= m; i += 2) score(2, h + i, o, g + i * stride + j, stride, slot, o_last);
        if (i < m) score(1, h + i, o, g + i * stride + j, stride, slot, o_last);
    }
    prefetch_rows(b, b->n_ahead / 2, b->n_ahead);

    for (int i = 0; i < m; i++) {
        float *s = g + i * stride, weight = b->pooled ? 1 : b->weight[i];
        vec rate = v_set(b->alpha * weight);
        if (b->want_loss) b->loss += weight * log_loss(s, b->label, n);
        for (int j = 0; j < n; j += W) {
            vec v = v_load(s + j), error = v_fma(sigmoid(v), v_set(-1), v_load(b->label + j));
            v_store(s + j, v_if_less(v_mul(v, v), v_set(MAX_SCORE * MAX_SCORE), v_mul(error, rate)));
        }
    }

    Product inputs = {b->dx, outputs, b->lock, g, b->m, n, 1, stride, 1, last, o_last};
    if (m == 1)
        multiply(SHARED, inputs, vecs, fresh);
    else
        multiply(EACH, inputs, vecs, fresh);
    if (b->learn_outputs) multiply(EACH, (Product){b->o, h, &ONE, g, n, m, 0, 1, stride, last, slot}, vecs, fresh);
}
