/* One lane: for rows narrower than a vector, and for compilers with no vector type. */
#include "block.h"

#define STEP step_scalar
#define W 1
#define TILE_ROWS 3
#define TILE_VECS 4
typedef float vec;
#define v_set(x) ((float)(x))
#define v_load(p) (*(p))
#define v_store(p, v) (*(p) = (v))
#define v_mul(a, b) ((a) * (b))
#define v_div(a, b) ((a) / (b))
#define v_fma(a, b, c) ((a) * (b) + (c))
#define v_if_less(a, b, v) ((a) < (b) ? (v) : 0)
#define v_store_sums(to, a, b, c, d) ((to)[0] = a, (to)[1] = b, (to)[2] = c, (to)[3] = d)

#include "step.h"
