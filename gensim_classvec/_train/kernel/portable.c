/* Four lanes in the compiler's own vector type, which it maps to whatever the target has. */
#include "block.h"
#ifdef __GNUC__

#define STEP step_portable
#define W 4
#define TILE_ROWS 3
#define TILE_VECS 4
typedef float vec __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t bits __attribute__((vector_size(16)));
#define v_set(x) ((vec){x, x, x, x})
#define v_load(p) (*(const vec *)(p))
#define v_store(p, v) (*(vec *)(p) = (v))
#define v_mul(a, b) ((a) * (b))
#define v_div(a, b) ((a) / (b))
#define v_fma(a, b, c) ((a) * (b) + (c))
#define v_if_less(a, b, v) ((vec)(((a) < (b)) & (bits)(v)))
#define LANE(k, a, b, c, d) ((vec){a[k], b[k], c[k], d[k]})
#define v_store_sums(to, ...) \
    v_store(to, LANE(0, __VA_ARGS__) + LANE(1, __VA_ARGS__) + LANE(2, __VA_ARGS__) + LANE(3, __VA_ARGS__))

#include "step.h"
#endif
