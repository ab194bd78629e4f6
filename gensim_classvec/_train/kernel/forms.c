/* Chooses among the forms of step.h at run time. Built for the baseline processor. */
#include <string.h>

#include "block.h"

void step_avx512(Block *), step_avx2(Block *), step_neon(Block *), step_portable(Block *), step_scalar(Block *);

#if defined(CLASSVEC_X86) && defined(_MSC_VER)
/* The processor must have the instructions, and the system must save their registers. */
static int runs(int instructions, unsigned long long registers)
{
    const int fma_and_xsave = 1 << 12 | 1 << 27;
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    if (highest[0] < 7 || (basic[2] & fma_and_xsave) != fma_and_xsave) return 0;
    __cpuidex(extended, 7, 0);
    return (extended[1] & instructions) == instructions && (_xgetbv(0) & registers) == registers;
}
#define HAS_AVX2 runs(1 << 5, 0x06)
/* /arch:AVX512 lets the compiler use the sets F, DQ, CD, BW and VL. */
#define HAS_AVX512 runs((int)(1u << 5 | 1u << 16 | 1u << 17 | 1u << 28 | 1u << 30 | 1u << 31), 0xE6)
#elif defined(CLASSVEC_X86)
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define HAS_AVX512 (HAS_AVX2 && __builtin_cpu_supports("avx512f"))
#endif

Step find_step(const char *form, int size)
{
    /* A row must fill one vector, so a narrower one goes to the next form down. */
    Step portable = step_scalar;
#ifdef CLASSVEC_FOUR_LANES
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
