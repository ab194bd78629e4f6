/* The arithmetic of block.h, written once for every instruction set.
 *
 * A form defines the type vec of W floats, the v_ operations, its name STEP, and the tile that fits
 * its registers: TILE_ROWS (three) rows of TILE_VECS vectors. Then it includes this file.
 *
 * Rows are not padded. A row's last vector is read at size - W, where it overlaps the one before,
 * and `fresh` zeroes the lanes seen twice. In the scratch rows h it sits in an aligned slot. */
#include <stddef.h>

#ifdef _MSC_VER
#define INLINE static __forceinline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

/* On x86 a compiler would rather load a vector again for each product, and then loads are the limit. */
#if defined(CLASSVEC_X86) && defined(__GNUC__) && W >= 8
#define IN_REGISTER(v) __asm__("" : "+v"(v))
#else
#define IN_REGISTER(v) ((void)0)
#endif

/* Nor should it keep each vector's offset in a register of its own, where a constant would do. */
#ifdef __GNUC__
#define AS_BASE(pointer) __asm__("" : "+r"(pointer))
#else
#define AS_BASE(pointer) ((void)0)
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) < (b) ? (b) : (a))
#define ROW_VECS 13    /* of one row, that stay in sixteen registers */
#define FETCHED 112    /* floats prefetched at a time: seven cache lines */

static const float ZEROS_ONES[2 * LANES] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                            1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const float COUNTING[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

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

/* The columns of a band that R rows from i on use, beyond the dense ones. */
typedef struct {
    int dense, lo, hi;
} Span;

INLINE Span across(const Band *band, int i, const int R)
{
    Span span = {band->dense, 0, 0};
    if (!band->lo) return span;
    span.lo = band->lo[i], span.hi = band->hi[i];
    for (int r = 1; r < R; r++) span.lo = MIN(span.lo, band->lo[i + r]), span.hi = MAX(span.hi, band->hi[i + r]);
    return span;
}

/* The rows, of so many, that use R columns from j on. */
INLINE Span down(const Band *band, int rows, int j, const int R)
{
    Span span = {0, 0, rows};
    if (j < band->dense) return span;
    while (span.lo < span.hi && (band->hi[span.lo] <= j || band->lo[span.lo] >= j + R)) span.lo++;
    while (span.lo < span.hi && (band->hi[span.hi - 1] <= j || band->lo[span.hi - 1] >= j + R)) span.hi--;
    return span;
}

/* to_i = sum_j c_ij from_j, where c has the shape of `band` or of its transpose: each gradient. */
typedef struct {
    float **to, **from;
    int n_to, n_from, to_last, from_last; /* the last two are where each side keeps a row's last vector */
    const float *c;
    int stride;
    const Band *band;
    const float *scale; /* of each row that is added to; NULL is 1 */
    const float *mass;  /* of each row's change, if damped */
    float **d;          /* scratch for a damped change that outgrows the registers */
    Ahead *ahead;
} Product;

/* Each sum replaces a scratch row; is added to its row; or is damped first. A lone sum may be added to every row. */
enum { STORE, ADD, DAMP, SPREAD };

INLINE void add_to_row(const int K, float *row, float scale, const vec *sum, ptrdiff_t at, ptrdiff_t last)
{
    const vec s = v_set(scale);
    float *first = row + at;
    if (scale == 0) return;
    AS_BASE(first);
    for (int k = 0; k < K - 1; k++) {
        const vec v = v_fma(s, sum[k], v_load(first + k * W));
        /* The last vector is stored before its neighbour: its overlapping lanes are stale, and that store mends them. */
        if (k == K - 2) v_store(row + last, v_fma(s, sum[K - 1], v_load(row + last)));
        v_store(first + k * W, v);
    }
    if (K == 1) v_store(row + last, v_fma(s, sum[0], v_load(row + last)));
}

INLINE float damped_scale(const Product *p, ptrdiff_t i, float square)
{
    const float scale = p->scale ? p->scale[i] : 1;
    return scale * square > p->mass[i] ? p->mass[i] / square : scale;
}

/* R rows from i on, and K vectors from `at` on, summed in registers. `ends` says that the last is a row's last. */
INLINE void tile(const int kind, const int transposed, const int R, const int K, const Product *p, float **to,
                 ptrdiff_t i, Span span, ptrdiff_t at, int ends, vec fresh)
{
    const ptrdiff_t c_i = transposed ? 1 : p->stride, c_j = transposed ? p->stride : 1;
    const ptrdiff_t from_last = ends ? p->from_last - at : (K - 1) * W, to_last = ends ? p->to_last : at + (K - 1) * W;
    vec sum[TILE_ROWS][ROW_VECS], squares[4] = {v_set(0), v_set(0), v_set(0), v_set(0)};
    float lengths[4];
    fetch_some(p->ahead);
    for (int r = 0; r < R; r++)
        for (int k = 0; k < K; k++) sum[r][k] = v_set(0);
    for (int part = transposed; part < 2; part++)
        for (ptrdiff_t j = part ? span.lo : 0, stop = part ? span.hi : span.dense; j < stop; j++) {
            const float *from = p->from[j] + at;
            vec c[TILE_ROWS];
            AS_BASE(from);
            for (int r = 0; r < R; r++) c[r] = v_set(p->c[(i + r) * c_i + j * c_j]);
            for (int k = 0; k < K; k++) {
                vec v = v_load(from + (k < K - 1 ? k * W : from_last));
                if (R > 1) IN_REGISTER(v);
                for (int r = 0; r < R; r++) sum[r][k] = v_fma(c[r], v, sum[r][k]);
            }
        }
    for (int r = 0; r < R; r++) sum[r][K - 1] = v_mul(sum[r][K - 1], ends ? fresh : v_set(1));
    if (kind == DAMP) {
        for (int r = 0; r < R; r++)
            for (int k = 0; k < K; k++) squares[r] = v_fma(sum[r][k], sum[r][k], squares[r]);
        v_store_sums(lengths, squares[0], squares[1], squares[2], squares[3]);
    }
#define PUT(r) \
    if (r < R && kind == STORE) { float *row = to[r] + at; AS_BASE(row); for (int k = 0; k < K; k++) v_store(row + k * W, sum[r][k]); } \
    if (r < R && kind == ADD) add_to_row(K, to[r], p->scale ? p->scale[i + r] : 1, sum[r], at, to_last); \
    if (r < R && kind == DAMP) add_to_row(K, to[r], damped_scale(p, i + r, lengths[r]), sum[r], at, to_last);
    PUT(0) PUT(1) PUT(2)
    for (ptrdiff_t r = 0; kind == SPREAD && r < p->n_to; r++) add_to_row(K, to[r], p->scale[r], sum[0], at, to_last);
}

/* Sweep the dimensions. A constant K, which is `most` at most, lets the compiler keep a whole tile in registers. */
INLINE void sweep(const int kind, const int transposed, const int R, const int most, const Product *p, float **to, int i,
                  Span span, int vecs, vec fresh)
{
    for (int at = 0, K; vecs; vecs -= K, at += K * W) {
        /* The last two tiles share what is left, since a very narrow one would wait on latency. */
        K = vecs <= most ? vecs : vecs < 2 * most ? (vecs + 1) / 2 : most;
#define CASE(k) case k: if (k <= most) tile(kind, transposed, R, k, p, to, i, span, at, k == vecs, fresh); break;
        switch (K) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11) CASE(12) CASE(13) }
    }
}

/* A change that outgrows the registers waits in scratch rows until it is whole, and can be measured. */
INLINE void some_rows(const int kind, const int transposed, const int R, const Product *p, int i, int vecs, vec fresh)
{
    const Span span = transposed ? down(p->band, p->n_from, i, R) : across(p->band, i, R);
    if (kind != DAMP || vecs <= TILE_VECS) {
        sweep(kind, transposed, R, TILE_VECS, p, p->to + i, i, span, vecs, fresh);
        return;
    }
    const ptrdiff_t slot = (vecs - 1) * W;
    const float *d[3] = {p->d[0], p->d[1], p->d[2]};
    vec squares[4] = {v_set(0), v_set(0), v_set(0), v_set(0)};
    float lengths[4];
    sweep(STORE, transposed, R, TILE_VECS, p, p->d, i, span, vecs, fresh);
    for (ptrdiff_t at = 0; at <= slot; at += W)
        for (int r = 0; r < R; r++) squares[r] = v_fma(v_load(d[r] + at), v_load(d[r] + at), squares[r]);
    v_store_sums(lengths, squares[0], squares[1], squares[2], squares[3]);
    for (int r = 0; r < R; r++) {
        float *row = p->to[i + r], scale = damped_scale(p, i + r, lengths[r]);
        const vec s = v_set(scale), end[2] = {v_load(d[r] + slot - W), v_load(d[r] + slot)};
        if (scale == 0) continue;
        add_to_row(2, row, scale, end, slot - W, p->to_last);
        for (ptrdiff_t at = 0; at < slot - W; at += W) v_store(row + at, v_fma(s, v_load(d[r] + at), v_load(row + at)));
    }
}

INLINE void multiply(const int kind, const int transposed, const Product p, int vecs, vec fresh)
{
    int i = 0;
    for (; i + TILE_ROWS <= p.n_to; i += TILE_ROWS) some_rows(kind, transposed, TILE_ROWS, &p, i, vecs, fresh);
    if (p.n_to - i == 2) some_rows(kind, transposed, 2, &p, i, vecs, fresh);
    if (p.n_to - i == 1) some_rows(kind, transposed, 1, &p, i, vecs, fresh);
}

INLINE void combine(const int kind, const Product p, int vecs, vec fresh)
{
    sweep(kind, 0, 1, ROW_VECS, &p, p.to, 0, (Span){p.n_from, 0, 0}, vecs, fresh);
}

INLINE void copy_rows(float **to, float **from, int count, int slot, int last, vec fresh)
{
    for (int i = 0; i < count; i++) {
        const float *row = from[i];
        float *copy = to[i];
        for (ptrdiff_t at = 0; at < slot; at += W) v_store(copy + at, v_load(row + at));
        v_store(copy + slot, v_mul(v_load(row + last), fresh));
    }
}

/* s_ij = h_i . o_j, for R hidden rows and the C output rows from j on. Those past n repeat the last. */
INLINE void score(const int R, const int C, float **h, float **outputs, int j, int n, float *s, int stride, int slot,
                  int o_last)
{
    const float *o[6], *own[TILE_ROWS];
    vec dot[TILE_ROWS][6], u[TILE_ROWS];
    for (int r = 0; r < R; r++) own[r] = h[r];
    for (int c = 0; c < C; c++) o[c] = outputs[MIN(j + c, n - 1)];
    for (int r = 0; r < R; r++)
        for (int c = 0; c < C; c++) dot[r][c] = v_mul(v_load(h[r] + slot), v_load(o[c] + o_last));
    for (ptrdiff_t at = 0; at < slot; at += W) {
        for (int r = 0; r < R; r++) {
            u[r] = v_load(own[r] + at);
            IN_REGISTER(u[r]);
        }
        for (int c = 0; c < C; c++) {
            vec v = v_load(o[c] + at);
            if (R > 1) IN_REGISTER(v);
            for (int r = 0; r < R; r++) dot[r][c] = v_fma(u[r], v, dot[r][c]);
        }
    }
    for (int r = 0; r < R; r++) {
        v_store_sums(s + r * stride + j, dot[r][0], dot[r][1], dot[r][2], dot[r][3]);
        if (C == 6) v_store_sums(s + r * stride + j + 4, dot[r][4], dot[r][5], dot[r][4], dot[r][5]);
    }
}

/* A lone row is scored against six outputs at a time: a word and its five negatives. */
INLINE void score_rows(const int R, Block *b, int i, float **outputs, int slot, int o_last, Ahead *ahead)
{
    const int C = R == 1 ? 6 : 4, stride = SCORES(b->n);
    const Span span = across(&b->w, i, R);
    for (int j = 0; j < MAX(span.dense, span.hi); j += C) {
        if (j >= span.dense) j = MAX(j, span.lo);
        fetch_some(ahead);
        score(R, C, b->h + i, outputs, j, b->n, b->g + i * stride, stride, slot, o_last);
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

INLINE float sum_of(vec v)
{
    float sums[4];
    v_store_sums(sums, v, v, v, v);
    return sums[0];
}

/* Turns the scores into g, and finds the masses of the outputs and the hidden rows. Where w is 0, a score is stale. */
INLINE void gradients(const int damped, const int t, Block *block)
{
    const Block copy = *block, *b = &copy; /* which no store of a score can change */
    const ptrdiff_t stride = SCORES(b->n);
    vec loss = v_set(0);
    for (int j = 0; damped && j < stride; j += W) v_store(b->mass + j, v_set(0));
    for (int i = 0; i < t; i++) {
        float *s = b->g + i * stride;
        vec mass = v_set(0);
        const Span span = across(&b->w, i, 1);
        for (ptrdiff_t j = 0; j < b->n; j += W) {
            if (j >= span.dense && (j + W <= span.lo || j >= span.hi)) {
                v_store(s + j, v_set(0));
                continue;
            }
            vec w = b->w.stride ? v_load(b->w.value + i * b->w.stride + j)
                                : v_if_less(v_load(COUNTING), v_set(b->n - j), v_set(b->w.value[i]));
            vec v = v_load(s + j), truth = v_load(b->label + j), error = v_fma(sigmoid(v), v_set(-1), truth);
            vec sign = v_fma(truth, v_set(2), v_set(-1)), rate = v_mul(w, v_set(b->alpha));
            vec g = v_if_less(v_mul(v, v), v_set(b->limit * b->limit), v_mul(error, rate));
            if (b->saturates) g = v_fma(v_if_less(v_mul(v, sign), v_set(-b->limit), sign), rate, g);
            v_store(s + j, g);
            if (damped) mass = v_fma(g, sign, mass), v_store(b->mass + j, v_fma(g, sign, v_load(b->mass + j)));
            if (b->want_loss) loss = v_fma(w, v_if_less(v_set(0), w, softplus(v_mul(v_mul(v, sign), v_set(-1)))), loss);
        }
        if (damped) b->mass[stride + i] = sum_of(mass);
    }
    if (b->want_loss) block->loss += sum_of(loss);
}

/* A row that occurs several times gets all their changes, so each may move it only its share of the way. */
INLINE void share_out(float **rows, float *mass, int count)
{
    uint8_t hashed[256] = {0}; /* most rows are alone in their slot, and need no search */
#define SLOT(row) hashed[(uintptr_t)(row) * 0x9E3779B97F4A7C15ULL >> 56]
    for (int i = 0; i < count; i++) SLOT(rows[i]) = SLOT(rows[i]) << 1 | 1;
    for (int i = 0; i < count; i++) {
        int64_t times = 0;
        if (SLOT(rows[i]) == 1) continue;
        for (int j = 0; j < count; j++) times += rows[j] == rows[i];
        mass[i] /= times;
    }
}

/* What follows from the width of a row. */
#define GEOMETRY \
    const int m = b->m, n = b->n, vecs = (b->size + W - 1) / W, last = b->size - W, slot = (vecs - 1) * W; \
    const vec fresh = v_load(ZEROS_ONES + LANES - (slot - last)); \
    Ahead ahead = {b->ahead, b->ahead + b->n_ahead, 0, b->size}

/* One hidden row: each product is a single sum, which stays in registers. */
static void step_pooled(Block *b)
{
    GEOMETRY;
    static const float one = 1;
    if (b->t) {
        combine(STORE, (Product){b->h, b->x, 1, m, slot, last, b->pool, .ahead = &ahead}, vecs, fresh);
        score_rows(1, b, 0, b->o, slot, last, &ahead);
        gradients(0, 1, b);
    }
    combine(SPREAD, (Product){b->dx, b->o, m, n, last, last, b->g, .scale = b->lock, .ahead = &ahead}, vecs, fresh);
    if (b->learn_outputs)
        combine(SPREAD, (Product){b->o, b->h, n, 1, last, slot, &one, .scale = b->g, .ahead = &ahead}, vecs, fresh);
    while (ahead.row != ahead.stop) fetch_some(&ahead);
}

/* A hidden row for each input: the products are tiled. */
static void step_apart(Block *b)
{
    GEOMETRY;
    const int stride = SCORES(n);
    copy_rows(b->h, b->x, m, slot, last, fresh);

    /* A vector as wide as a cache line straddles two, unless aligned: copy the outputs if they are read often. */
    const int copied = b->damped || (W == LANES && last != slot && m > 2), o_last = copied ? slot : last;
    float **outputs = copied ? b->o_copy : b->o;
    if (copied) copy_rows(outputs, b->o, n, slot, last, fresh);
    int i = 0;
    for (; i + TILE_ROWS <= m; i += TILE_ROWS) score_rows(TILE_ROWS, b, i, outputs, slot, o_last, &ahead);
    if (m - i == 2) score_rows(2, b, i, outputs, slot, o_last, &ahead);
    if (m - i == 1) score_rows(1, b, i, outputs, slot, o_last, &ahead);
    fetch_some(&ahead);

    const Product errors = {b->dx, outputs, m, n, last, o_last, b->g, stride, &b->w, b->lock, b->mass + stride, b->d, &ahead};
    const Product changes = {b->o, b->h, n, m, last, slot, b->g, stride, &b->w, NULL, b->mass, b->d, &ahead};
    if (b->damped) {
        gradients(1, m, b);
        share_out(b->dx, b->mass + stride, m);
        multiply(DAMP, 0, errors, vecs, fresh);
        share_out(b->o, b->mass, n);
        if (b->learn_outputs) multiply(DAMP, 1, changes, vecs, fresh);
    } else {
        gradients(0, m, b);
        multiply(ADD, 0, errors, vecs, fresh);
        if (b->learn_outputs) multiply(ADD, 1, changes, vecs, fresh);
    }
    while (ahead.row != ahead.stop) fetch_some(&ahead);
}

void STEP(Block *b) { (b->pool || !b->t ? step_pooled : step_apart)(b); }
