/* With -Demulate_avx512=true this comes before each file of the AVX-512 tier, which then runs on
 * any CPU with AVX2. SIMDe has most of the intrinsics, and the rest are here. */
#ifndef TESTS_COPY_EMULATED_AVX512_H
#define TESTS_COPY_EMULATED_AVX512_H

#pragma GCC system_header

#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#undef _mm512_mask_storeu_epi8
#define _mm512_mask_storeu_epi8 emulated_mask_storeu_epi8
static inline void emulated_mask_storeu_epi8(void *to, uint64_t mask, __m512i v)
{
    for (size_t k = 0; k < sizeof v; k++)
        if (mask >> k & 1)
            ((char *)to)[k] = ((const char *)&v)[k];
}

#undef _mm512_shuffle_i64x2
#define _mm512_shuffle_i64x2 simde_mm512_shuffle_i32x4

/* Like the instruction, it faults at an address that is not aligned. */
#undef _mm512_stream_si512
#define _mm512_stream_si512 emulated_stream_si512
static inline void emulated_stream_si512(void *to, __m512i v)
{
    if ((uintptr_t)to % sizeof v)
        __builtin_trap();
    memcpy(to, &v, sizeof v);
}

#endif
