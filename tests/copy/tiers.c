/* The tests run every tier up to the chosen one, so a wrong choice would leave kernels untested. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/tuning.h"

/* MDLAYOUT_EXPECTED_ISA names the tier that a job is meant to test. */
Test(tiers, the_choice_is_the_expected_one)
{
    const char *expected = getenv("MDLAYOUT_EXPECTED_ISA");
#ifdef EMULATES_AVX512
    expected = "avx512";
#endif
    const struct tier *best = mdli_best_tier();
    cr_expect(!expected || strcmp(best->name, expected) == 0, "this CPU has %s", best->name);
#if defined(__x86_64__)
    cr_expect(best->vector_bytes >= (__builtin_cpu_supports("avx2") ? 32 : 16));
#endif
}
