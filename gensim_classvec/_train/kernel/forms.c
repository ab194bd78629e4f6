/* Chooses among the forms of step.h at run time. Built for the baseline processor. */
#include <string.h>

#include "block.h"

void step_avx512(Block *), step_avx2(Block *), step_neon(Block *), step_portable(Block *), step_scalar(Block *);

#if defined(CLASSVEC_X86) && defined(_MSC_VER)
#include <windows.h>
#define HAS_AVX2 IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)
#define HAS_AVX512 IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE)
#elif defined(CLASSVEC_X86)
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define HAS_AVX512 (HAS_AVX2 && __builtin_cpu_supports("avx512f"))
#endif

Step find_step(const char *form, int size)
{
    /* A row must fill one vector, so a narrower one goes to the next form down. */
    Step portable = step_scalar;
#ifdef __GNUC__
    if (size >= 4) portable = step_portable;
#endif
#ifdef CLASSVEC_X86
    Step avx2 = size >= 8 ? step_avx2 : portable;
    if (!strcmp(form, "avx512") && HAS_AVX512) return size >= 16 ? step_avx512 : avx2;
    if (!strcmp(form, "avx2") && HAS_AVX2) return avx2;
#endif
#ifdef CLASSVEC_ARM
    if (!strcmp(form, "neon")) return size >= 4 ? step_neon : portable;
#endif
    return strcmp(form, "portable") ? NULL : portable;
}
