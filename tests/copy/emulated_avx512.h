/* With -Demulate_avx512=true this comes before each file of the AVX-512 tier, which then runs on
 * any CPU with AVX2. SIMDe has most of the intrinsics, and the rest are here. */
#ifndef TESTS_COPY_EMULATED_AVX512_H
#define TESTS_COPY_EMULATED_AVX512_H

#pragma GCC system_header

#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <string.h>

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

/* Conversions, as AVX2's on each half. A half fills `in` bytes, and its result `out`. */
#define BY_HALVES(operation, result, part, in, out, v, ...)                                        \
    __extension__({                                                                                \
        const __auto_type whole_ = (v);                                                            \
        result result_;                                                                            \
        for (size_t half_ = 0; half_ < 2; half_++) {                                               \
            part part_ = {};                                                                       \
            memcpy(&part_, (const char *)&whole_ + half_ * (in), in);                              \
            const __auto_type converted_ = _mm256_##operation(part_, ##__VA_ARGS__);               \
            memcpy((char *)&result_ + half_ * (out), &converted_, out);                            \
        }                                                                                          \
        result_;                                                                                   \
    })
#undef _mm512_cvtps_ph
#define _mm512_cvtps_ph(v, mode) BY_HALVES(cvtps_ph, __m256i, __m256, 32, 16, v, mode)
#define _mm512_cvtph_ps(v) BY_HALVES(cvtph_ps, __m512, __m128i, 16, 32, v)
#define _mm512_cvtpd_ps(v) BY_HALVES(cvtpd_ps, __m256, __m256d, 32, 16, v)
#define _mm512_cvtps_pd(v) BY_HALVES(cvtps_pd, __m512d, __m128, 16, 32, v)
#define _mm512_cvtps_epi32(v) BY_HALVES(cvtps_epi32, __m512i, __m256, 32, 32, v)
#define _mm512_cvttps_epi32(v) BY_HALVES(cvttps_epi32, __m512i, __m256, 32, 32, v)
#define _mm512_cvtpd_epi32(v) BY_HALVES(cvtpd_epi32, __m256i, __m256d, 32, 16, v)
#define _mm512_cvttpd_epi32(v) BY_HALVES(cvttpd_epi32, __m256i, __m256d, 32, 16, v)
#define _mm512_cvtepi8_epi32(v) BY_HALVES(cvtepi8_epi32, __m512i, __m128i, 8, 32, v)
#define _mm512_cvtepi8_epi64(v) BY_HALVES(cvtepi8_epi64, __m512i, __m128i, 4, 32, v)
#define _mm512_cvtepi16_epi32(v) BY_HALVES(cvtepi16_epi32, __m512i, __m128i, 16, 32, v)
#define _mm512_cvtepi16_epi64(v) BY_HALVES(cvtepi16_epi64, __m512i, __m128i, 8, 32, v)
#define _mm512_cvtepi32_epi64(v) BY_HALVES(cvtepi32_epi64, __m512i, __m128i, 16, 32, v)
#define _mm512_cvtepu8_epi16(v) BY_HALVES(cvtepu8_epi16, __m512i, __m128i, 16, 32, v)
#define _mm512_cvtepu8_epi32(v) BY_HALVES(cvtepu8_epi32, __m512i, __m128i, 8, 32, v)
#define _mm512_cvtepu8_epi64(v) BY_HALVES(cvtepu8_epi64, __m512i, __m128i, 4, 32, v)
#define _mm512_cvtepu16_epi32(v) BY_HALVES(cvtepu16_epi32, __m512i, __m128i, 16, 32, v)
#define _mm512_cvtepu16_epi64(v) BY_HALVES(cvtepu16_epi64, __m512i, __m128i, 8, 32, v)
#define _mm512_cvtepu32_epi64(v) BY_HALVES(cvtepu32_epi64, __m512i, __m128i, 16, 32, v)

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
