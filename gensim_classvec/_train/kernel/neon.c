#include "block.h"
#ifdef CLASSVEC_ARM
#include <arm_neon.h>

#define STEP step_neon
#define W 4
#define TILE_ROWS 3
#define TILE_VECS 8
typedef float32x4_t vec;
#define v_set vdupq_n_f32
#define v_load vld1q_f32
#define v_store vst1q_f32
#define v_mul vmulq_f32
#define v_div vdivq_f32
#define v_fma(a, b, c) vfmaq_f32(c, a, b)
#define v_if_less(a, b, v) vbslq_f32(vcltq_f32(a, b), v, v_set(0))
#define v_store_sums(to, a, b, c, d) v_store(to, vpaddq_f32(vpaddq_f32(a, b), vpaddq_f32(c, d)))

#include "step.h"
#endif
