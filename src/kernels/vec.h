/* The vector layer: all that the kernels know of an instruction set. The build defines one of
 * TIER_scalar, TIER_sse2, TIER_avx2, TIER_avx512 and TIER_neon.
 *
 * A vec is VEC_BYTES of unsigned 64-bit lanes, and C's operators work on it lane by lane.
 * One instruction can fill it with any bytes out of a window of WINDOW_BYTES, unless that is 0. */
#ifndef MDL_KERNELS_VEC_H
#define MDL_KERNELS_VEC_H

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#if defined(TIER_avx512)
#define FOR_TIER(name) name##_avx512
#define TIER_NAME "avx512"
#define NARROWER_TIER (&mdli_tier_avx2)
#define VEC_BYTES 64
#define WINDOW_BYTES 64
#define X86(operation) _mm512_##operation
#elif defined(TIER_avx2)
#define FOR_TIER(name) name##_avx2
#define TIER_NAME "avx2"
#define NARROWER_TIER (&mdli_tier_sse2)
#define VEC_BYTES 32
#define WINDOW_BYTES 16
#define X86(operation) _mm256_##operation
#elif defined(TIER_sse2)
#define FOR_TIER(name) name##_sse2
#define TIER_NAME "sse2"
#define NARROWER_TIER (&mdli_tier_scalar)
#define VEC_BYTES 16
#define WINDOW_BYTES 0
#define X86(operation) _mm_##operation
#elif defined(TIER_neon)
#include <arm_neon.h>
#define FOR_TIER(name) name##_neon
#define TIER_NAME "neon"
#define NARROWER_TIER (&mdli_tier_scalar)
#define VEC_BYTES 16
#define WINDOW_BYTES 16
#else
#define FOR_TIER(name) name##_scalar
#define TIER_NAME "scalar"
#define NARROWER_TIER nullptr
#define VEC_BYTES 8
#define WINDOW_BYTES 0
#endif

#ifdef X86
#include <immintrin.h>
typedef long long native __attribute__((vector_size(VEC_BYTES)));
#define STREAMS true
#else
#define STREAMS false
#endif

#define MASKS_STORES (VEC_BYTES == 64)

enum { LANES = VEC_BYTES / 8 };

#if VEC_BYTES > 8
typedef uint64_t vec __attribute__((vector_size(VEC_BYTES)));
typedef double real_vec __attribute__((vector_size(VEC_BYTES)));
#else
typedef uint64_t vec;
typedef double real_vec;
#endif
typedef uint32_t narrow_vec __attribute__((vector_size(VEC_BYTES)));

SPECIALISED vec vec_load(const void *from)
{
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

SPECIALISED void vec_store(void *to, vec v)
{
    memcpy(to, &v, sizeof v);
}

/* An aligned store that bypasses the cache, where there is one. Finish with stream_fence(). */
SPECIALISED void vec_stream(void *to, vec v)
{
#if defined(TIER_avx512)
    _mm512_stream_si512(to, (native)v);
#elif defined(TIER_avx2)
    _mm256_stream_si256(to, (native)v);
#elif defined(TIER_sse2)
    _mm_stream_si128(to, (native)v);
#else
    vec_store(to, v);
#endif
}

SPECIALISED void vec_put(void *to, vec v, bool streams)
{
    if (streams)
        vec_stream(to, v);
    else
        vec_store(to, v);
}

/* Copies 16 bytes, or 4, in the same way. */
SPECIALISED void stream_piece(void *to, const void *from, size_t bytes)
{
#ifdef X86
    int word;
    memcpy(&word, from, sizeof word);
    if (bytes == sizeof word)
        _mm_stream_si32(to, word);
    else
        _mm_stream_si128(to, _mm_loadu_si128(from));
#else
    memcpy(to, from, bytes);
#endif
}

SPECIALISED void stream_fence(void)
{
#ifdef X86
    _mm_sfence();
#endif
}

SPECIALISED vec vec_of(uint64_t value)
{
    return (vec){0} + value;
}

/* Makes the compiler work out a running value here. GCC would otherwise put it off, and keep all of
 * its terms on the stack. */
SPECIALISED vec vec_settle(vec v)
{
#if defined(X86) && !defined(EMULATES_AVX512)
    __asm__("" : "+v"(v));
#endif
    return v;
}

/* Each byte of the mask has all of its bits set, or none. */
SPECIALISED vec vec_select(vec mask, vec where_set, vec where_clear)
{
#if VEC_BYTES == 32
    return (vec)_mm256_blendv_epi8((native)where_clear, (native)where_set, (native)mask);
#else
    return (where_set & mask) | (where_clear & ~mask);
#endif
}

/* The full products of the lanes' low 32 bits. */
SPECIALISED vec vec_multiply_32(vec a, vec b)
{
#if defined(X86)
    return (vec)X86(mul_epu32)((native)a, (native)b);
#elif defined(TIER_neon)
    return (vec)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
#else
    return (uint64_t)(uint32_t)a * (uint32_t)b;
#endif
}

/* The larger of each two 32-bit halves. SSE2 takes several instructions. */
SPECIALISED vec vec_max_32(vec a, vec b)
{
#if VEC_BYTES > 16
    return (vec)X86(max_epu32)((native)a, (native)b);
#elif defined(TIER_neon)
    return (vec)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
#else
    return a ^ ((a ^ b) & (vec)((narrow_vec)a < (narrow_vec)b));
#endif
}

/* The low or high halves of the lanes of two vectors, in the order that vec_widen() undoes. */
SPECIALISED vec vec_halves(vec a, vec b, bool high)
{
#if defined(X86)
    typedef float floats __attribute__((vector_size(VEC_BYTES)));
    return (vec)(high ? X86(shuffle_ps)((floats)a, (floats)b, 0xdd)
                      : X86(shuffle_ps)((floats)a, (floats)b, 0x88));
#elif defined(TIER_neon)
    return (vec)vuzpq_u32((uint32x4_t)a, (uint32x4_t)b).val[high];
#else
    return high ? a >> 32 | b >> 32 << 32 : (uint32_t)a | b << 32;
#endif
}

/* The halves that came from the first or the second vector, as whole lanes. */
SPECIALISED vec vec_widen(vec halves, bool second)
{
#if defined(X86)
    return (vec)(second ? X86(unpackhi_epi32)((native)halves, (native){0})
                        : X86(unpacklo_epi32)((native)halves, (native){0}));
#elif defined(TIER_neon)
    return (vec)vzipq_u32((uint32x4_t)halves, (uint32x4_t){0}).val[second];
#else
    return second ? halves >> 32 : (uint32_t)halves;
#endif
}

/* Whether any lane has its top bit set. */
SPECIALISED bool vec_any_negative(vec v)
{
#if defined(TIER_avx512)
    return _mm512_movepi64_mask((native)v);
#elif defined(X86)
    return X86(movemask_pd)((real_vec)v);
#elif defined(TIER_neon)
    return (v[0] | v[1]) >> 63;
#else
    return v >> 63;
#endif
}

SPECIALISED real_vec vec_sqrt(real_vec v)
{
#if defined(X86)
    return X86(sqrt_pd)(v);
#elif defined(TIER_neon)
    return (real_vec)vsqrtq_f64((float64x2_t)v);
#else
    return __builtin_sqrt(v);
#endif
}

#endif
