/* The arithmetic of block.h, written once for every instruction set.
 *
 * A form defines the type vec of W floats, the v_ operations, its name STEP, and the tile that fits
 * its registers: TILE_ROWS rows of TILE_VECS vectors. Then it includes this file.
 *
 * Rows are not padded. A row's last vector is read at size - W, where it overlaps the one before,
 * and `fresh` zeroes the lanes seen twice. In the scratch rows h it sits in an aligned slot. */
#include <stddef.h>
#include <string.h>

#ifdef _MSC_VER
#define INLINE static __forceinline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#define MAX_SCORE 6.0f /* gensim's convention: a score beyond this has no gradient */
#define OUTPUTS 6      /* scored together: a word and its five negatives */
#define FETCHED 112    /* floats prefetched at a time: seven cache lines */

static const float ZEROS_ONES[2 * LANES] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                            1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const float COUNTING[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const float ONE = 1;

/* The rows of a later step. A few lines are fetched before each tile: all at once, they would stall the processor. */
typedef struct {
    float **row, **stop;
    int at, size;
} Ahead;

INLINE void fetch_some(Ahead *a)
{
    if (a->row == a->stop) return;
    const float *row = *a->row;
    if (a->at + FETCHED < a->size) {
        for (int k = 0; k < FETCHED; k += LANES) prefetch_to_write(row + a->at + k);
        a->at += FETCHED;
        return;
    }
    for (int at = a->at; at < a->size; at += LANES) prefetch_to_write(row + at);
    prefetch_to_write(row + a->size - 1);
    a->row++, a->at = 0;
}

/* to_i += scale_i sum_j c[i c_i + j c_j] from_j: pooling, and both halves of the gradient. */
typedef struct {
    float **to, **from;
    const float *scale, *c;
    int n_to, n_from, scale_i, c_i, c_j;
    int to_last, from_last; /* where each side keeps a row's last vector */
    Ahead *ahead;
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
    fetch_some(p->ahead);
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

/* Scores rows x_i against OUTPUTS rows o_j, and may keep a copy of each x_i in h_i. */
typedef struct {
    float **x, **h, *o[OUTPUTS], *s;
    int stride, slot, x_last, o_last;
} Scoring;

/* s_ij = x_i . o_j, for R rows from i on. */
INLINE void score(const int R, const int copy, const Scoring *p, int i, vec fresh)
{
    const float *x[2] = {p->x[i], p->x[i + R - 1]};
    float *h[2] = {p->h[i], p->h[i + R - 1]};
    vec dot[2][OUTPUTS], u[2];
    for (int r = 0; r < R; r++) {
        u[r] = v_mul(v_load(x[r] + p->x_last), fresh);
        if (copy) v_store(h[r] + p->slot, u[r]);
        for (int j = 0; j < OUTPUTS; j++) dot[r][j] = v_mul(u[r], v_load(p->o[j] + p->o_last));
    }
    for (int at = 0; at < p->slot; at += W) {
        for (int r = 0; r < R; r++) {
            u[r] = v_load(x[r] + at);
            if (copy) v_store(h[r] + at, u[r]);
        }
        for (int j = 0; j < OUTPUTS; j++) {
            vec v = v_load(p->o[j] + at);
            for (int r = 0; r < R; r++) dot[r][j] = v_fma(u[r], v, dot[r][j]);
        }
    }
    for (int r = 0; r < R; r++) {
        float *s = p->s + (i + r) * p->stride;
        v_store_sums(s, dot[r][0], dot[r][1], dot[r][2], dot[r][3]);
        v_store_sums(s + 4, dot[r][4], dot[r][5], dot[r][4], dot[r][5]);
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

/* log(1 + e^s) = max(s, 0) + 2 atanh(z) with z = e / (2 + e) and e = exp(-|s|), both by series: within 2e-6. */
INLINE vec softplus(vec s)
{
    vec positive = v_if_less(v_set(0), s, s), t = v_fma(positive, v_set(-2), s), e = v_set(1);
    for (int k = 6; k; k--) e = v_fma(v_mul(t, v_set(1.f / 32 / k)), e, v_set(1));
    for (int k = 0; k < 5; k++) e = v_mul(e, e);
    e = v_if_less(v_set(-16), t, e);
    vec z = v_div(e, v_fma(e, v_set(1), v_set(2))), q = v_mul(z, z), sum = v_set(2.f / 11);
    for (int k = 9; k > 0; k -= 2) sum = v_fma(sum, q, v_set(2.f / k));
    return v_fma(sum, z, positive);
}

/* Turns m rows of scores into g. If `paired`, a vector holds two rows, and `label` is there twice. */
INLINE void gradients(const int paired, Block *b, int m, int stride, const float *label)
{
    const vec second = v_load(ZEROS_ONES + LANES / 2);
    const vec column = v_fma(second, v_set(-paired * LANES / 2), v_load(COUNTING));
    vec loss = v_set(0);
    for (int i = 0; i < m; i += 1 + paired) {
        float *s = b->g + i * stride, first = b->pooled ? 1 : b->weight[i];
        vec weight = v_set(first);
        if (paired) weight = v_fma(second, v_set((i + 1 < m ? b->weight[i + 1] : 0) - first), weight);
        vec rate = v_mul(weight, v_set(b->alpha));
        for (int j = 0; j < (paired ? 1 : b->n); j += W) {
            vec v = v_load(s + j), truth = v_load(label + j), error = v_fma(sigmoid(v), v_set(-1), truth);
            v_store(s + j, v_if_less(v_mul(v, v), v_set(MAX_SCORE * MAX_SCORE), v_mul(error, rate)));
            if (b->want_loss) {
                vec wrong = v_mul(v, v_fma(truth, v_set(-2), v_set(1)));
                loss = v_fma(weight, v_if_less(column, v_set(b->n - j), softplus(wrong)), loss);
            }
        }
    }
    if (b->want_loss) {
        float sums[4];
        v_store_sums(sums, loss, loss, loss, loss);
        b->loss += sums[0];
    }
}

void STEP(Block *b)
{
    const int m = b->pooled ? 1 : b->m, n = b->n;
    const int paired = W == LANES && n <= OUTPUTS && m > 1, stride = paired ? LANES / 2 : SCORES(n);
    const int vecs = (b->size + W - 1) / W, last = b->size - W, slot = (vecs - 1) * W;
    const vec fresh = v_load(ZEROS_ONES + LANES - (slot - last));
    float **h = b->h, *g = b->g, twice[LANES];
    Ahead ahead = {b->ahead, b->ahead + b->n_ahead, 0, b->size};

    if (b->pooled)
        multiply(ASSIGN, (Product){h, b->x, NULL, b->weight, 1, b->m, 0, 0, 1, slot, last, &ahead}, vecs, fresh);
    else
        fetch_some(&ahead);
    for (int half = 0; half < 2 * paired; half++) memcpy(twice + half * LANES / 2, b->label, sizeof twice / 2);

    /* A vector as wide as a cache line straddles two, unless aligned: copy the outputs if they are read often. */
    const int copied = W == LANES && last != slot && m > 2, o_last = copied ? slot : last;
    float **outputs = copied ? b->o_copy : b->o;
    for (int j = 0; j < n; j += OUTPUTS) {
        const int in_h = b->pooled || j;
        Scoring p = {in_h ? h : b->x, h, {0}, g + j, stride, slot, in_h ? slot : last, o_last};
        const float *o[OUTPUTS];
        for (int k = 0; k < OUTPUTS; k++) p.o[k] = outputs[j + k < n ? j + k : j], o[k] = b->o[j + k < n ? j + k : j];
        for (int at = 0; copied && at <= slot; at += W)
            for (int k = 0; k < OUTPUTS; k++) v_store(p.o[k] + at, v_load(o[k] + (at < slot ? at : last)));
        for (int i = 0; i < m; i += 2) {
            fetch_some(&ahead);
            if (i + 1 < m)
                score(2, 1, &p, i, fresh);
            else if (in_h)
                score(1, 0, &p, i, fresh);
            else
                score(1, 1, &p, i, fresh);
        }
    }

    fetch_some(&ahead);
    if (paired)
        gradients(1, b, m, stride, twice);
    else
        gradients(0, b, m, stride, b->label);

    Product inputs = {b->dx, outputs, b->lock, g, b->m, n, 1, stride, 1, last, o_last, &ahead};
    if (m == 1)
        multiply(SHARED, inputs, vecs, fresh);
    else
        multiply(EACH, inputs, vecs, fresh);
    if (b->learn_outputs)
        multiply(EACH, (Product){b->o, h, &ONE, g, n, m, 0, 1, stride, last, slot, &ahead}, vecs, fresh);
    while (ahead.row != ahead.stop) fetch_some(&ahead);
}
