/* Four lanes, which every processor of the target has: the compiler's own vector type, or else SSE. */
#include "block.h"
#ifdef CLASSVEC_FOUR_LANES

#define STEP step_portable
#define W 4
#define TILE_ROWS 3
#define TILE_VECS 4

#ifdef __GNUC__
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

#else /* MSVC has no vector type of its own */
#include <xmmintrin.h>
typedef __m128 vec;
#define v_set _mm_set1_ps
#define v_load _mm_loadu_ps
#define v_store _mm_storeu_ps
#define v_mul _mm_mul_ps
#define v_div _mm_div_ps
#define v_fma(a, b, c) _mm_add_ps(_mm_mul_ps(a, b), c)
#define v_if_less(a, b, v) _mm_and_ps(_mm_cmplt_ps(a, b), v)

static inline void v_store_sums(float *to, vec a, vec b, vec c, vec d)
{
    _MM_TRANSPOSE4_PS(a, b, c, d);
    v_store(to, _mm_add_ps(_mm_add_ps(a, b), _mm_add_ps(c, d)));
}
#endif

#include "step.h"
#endif
