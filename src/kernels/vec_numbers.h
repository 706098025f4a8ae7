/* The part of the vector layer that treats lanes as numbers. Every `width` is a constant that
 * counts the bytes of a lane, and a real of width 4 is a float. A mask has all or none of a lane's
 * bits. */
#ifndef MDL_KERNELS_VEC_NUMBERS_H
#define MDL_KERNELS_VEC_NUMBERS_H

#include <float.h>
#include <math.h>

#include "kernels/vec_bytes.h"

#define LANES_OF(type) typeof(type __attribute__((vector_size(VEC_BYTES))))

/* These apply operation(type), a macro, to the type of lane that has this width. */
#define AS_INTEGERS(sign, width, operation)                                                        \
    ((width) == 1   ? (vec)(operation(sign##8_t))                                                  \
     : (width) == 2 ? (vec)(operation(sign##16_t))                                                 \
     : (width) == 4 ? (vec)(operation(sign##32_t))                                                 \
                    : (vec)(operation(sign##64_t)))
#define AS_REALS(width, operation)                                                                 \
    ((width) == 4 ? (vec)(operation(float)) : (vec)(operation(double)))

#define EQUAL(type) (LANES_OF(type)) a == (LANES_OF(type))b
#define LESS(type) (LANES_OF(type)) a < (LANES_OF(type))b
#define UNEQUAL(type) (LANES_OF(type)) a != (LANES_OF(type))b
#define SUM(type) (LANES_OF(type)) a + (LANES_OF(type))b
#define PRODUCT(type) (LANES_OF(type)) a *(LANES_OF(type))b

/* Wide x86 converts between a vector and half of one. */
#if VEC_BYTES == 64
#define LOAD_HALF(from) _mm256_loadu_si256(from)
#define JOIN(a, b) (vec) _mm512_inserti64x4(_mm512_castsi256_si512((__m256i)(a)), (__m256i)(b), 1)
#elif VEC_BYTES == 32
#define LOAD_HALF(from) _mm_loadu_si128(from)
#define JOIN(a, b) (vec) _mm256_set_m128i((__m128i)(b), (__m128i)(a))
#endif

SPECIALISED vec vec_repeat(uint64_t bits, size_t width)
{
    const uint64_t ones = UINT64_MAX >> (64 - 8 * width);
    return vec_of((bits & ones) * (UINT64_MAX / ones));
}

SPECIALISED vec vec_repeat_real(double value, size_t width)
{
    const union {
        float real;
        uint32_t bits;
    } single = {(float)value};
    const union {
        double real;
        uint64_t bits;
    } twice = {value};
    return vec_repeat(width == 4 ? single.bits : twice.bits, width);
}

SPECIALISED vec vec_equal(vec a, vec b, size_t width)
{
    return AS_INTEGERS(uint, width, EQUAL);
}

SPECIALISED vec vec_less(vec a, vec b, size_t width, bool is_signed)
{
    return is_signed ? AS_INTEGERS(int, width, LESS) : AS_INTEGERS(uint, width, LESS);
}

SPECIALISED vec vec_add_32(vec a, vec b)
{
    return (vec)(SUM(uint32_t));
}

SPECIALISED vec vec_shift_down_32(vec v, int bits)
{
    return (vec)((LANES_OF(uint32_t))v >> bits);
}

SPECIALISED vec vec_swap_bytes(vec v, size_t width)
{
#if WINDOW_BYTES
    vec in_order;
    EACH (k, LANES)
        in_order[k] = 0x0706050403020100 + k * 0x0808080808080808;
    return vec_shuffle(v, in_order ^ vec_repeat(width - 1, 1));
#else
    EACH (round, (size_t)__builtin_ctzll(width)) {
        const vec low = vec_repeat((UINT64_C(1) << (8 << round)) - 1, (size_t)2 << round);
        v = (v & low) << (8 << round) | (v >> (8 << round) & low);
    }
    return v;
#endif
}

/* Fills the first bytes of a vector, in the order of memory, and clears the rest. */
SPECIALISED vec vec_load_part(const void *from, size_t bytes)
{
    uint64_t word = 0;
    memcpy(&word, from, bytes < 8 ? bytes : 8);
    vec v = {word};
    if (bytes > 8)
        memcpy(&v, from, bytes);
    return v;
}

/* Reads integers of `bytes` each into lanes at least as wide. */
SPECIALISED vec vec_load_extended(const void *from, size_t bytes, size_t width, bool is_signed)
{
    if (bytes == width)
        return vec_load(from);
#if VEC_BYTES > 16
    __m128i part = {(long long)vec_load_part(from, VEC_BYTES / width * bytes)[0]};
    if (VEC_BYTES / width * bytes == 16)
        part = _mm_loadu_si128(from);
#define EXTEND(a, b, source)                                                                       \
    if (8 * bytes == a && 8 * width == b)                                                          \
    return (vec)(is_signed ? X86(cvtepi##a##_epi##b)(source) : X86(cvtepu##a##_epi##b)(source))
    EXTEND(8, 16, LOAD_HALF(from));
    EXTEND(8, 32, part);
    EXTEND(8, 64, part);
    EXTEND(16, 32, LOAD_HALF(from));
    EXTEND(16, 64, part);
    EXTEND(32, 64, LOAD_HALF(from));
    __builtin_unreachable(); /* musl has no unreachable(). */
#elif VEC_BYTES == 16
    vec v = vec_load_part(from, VEC_BYTES / width * bytes);
    EACH (round, 3)
        if (bytes << round < width)
            v = vec_zip(v, is_signed ? vec_less(v, vec_of(0), bytes << round, true) : vec_of(0),
                        bytes << round, false);
    return v;
#else
    const uint64_t sign = (uint64_t)is_signed << (8 * bytes - 1);
    const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    vec v = 0;
    EACH (k, VEC_BYTES / width) {
        uint64_t lane = vec_load_part((const char *)from + k * bytes, bytes);
        lane = ((big_endian ? lane >> (64 - 8 * bytes) : lane) ^ sign) - sign;
        lane &= UINT64_MAX >> (64 - 8 * width);
        v |= lane << 8 * (big_endian ? VEC_BYTES - (k + 1) * width : k * width);
    }
    return v;
#endif
}

/* Within each 16 bytes: the low halves of the lanes of `a`, then those of `b`. A lane of 2 or 4
 * bytes must fit its half, as a signed number or else as an unsigned one. */
SPECIALISED vec vec_narrow(vec a, vec b, size_t width, bool is_signed)
{
    (void)is_signed;
#if defined(X86)
    if (width == 8)
        return (vec)X86(shuffle_ps)((LANES_OF(float))a, (LANES_OF(float))b, 0x88);
    if (width == 2)
        return (vec)(is_signed ? X86(packs_epi16)((native)a, (native)b)
                               : X86(packus_epi16)((native)a, (native)b));
    if (is_signed)
        return (vec)X86(packs_epi32)((native)a, (native)b);
#if VEC_BYTES == 16
    return (vec)_mm_packs_epi32(_mm_srai_epi32((native)(a << 16), 16),
                                _mm_srai_epi32((native)(b << 16), 16));
#else
    return (vec)X86(packus_epi32)((native)a, (native)b);
#endif
#elif defined(TIER_neon)
    return width == 2   ? (vec)vuzp1q_u8((uint8x16_t)a, (uint8x16_t)b)
           : width == 4 ? (vec)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b)
                        : (vec)vuzp1q_u32((uint32x4_t)a, (uint32x4_t)b);
#else
    vec both[2] = {a, b};
    EACH (k, 2)
        for (size_t half = width / 2; half < 8; half *= 2) {
            both[k] &= vec_repeat(UINT64_MAX >> (64 - 8 * half), 2 * half);
            both[k] |= half < 4 ? both[k] >> 8 * half : 0;
        }
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? both[0] << 32 | both[1]
                                                  : both[1] << 32 | both[0];
#endif
}

/* Puts in order what vec_narrow() has made of 1, 2 or 4 vectors. */
SPECIALISED vec vec_unmix(vec v, size_t vectors)
{
#if VEC_BYTES > 16
    LANES_OF(uint32_t) order;
    const size_t words = 4 / vectors, parts = VEC_BYTES / 16;
    EACH (k, VEC_BYTES / 4)
        order[k] = (uint32_t)(k / words % parts * 4 + k / words / parts * words + k % words);
#if VEC_BYTES == 64
    return vectors == 1 ? v : (vec)_mm512_permutexvar_epi32((native)order, (native)v);
#else
    return vectors == 1   ? v
           : vectors == 2 ? (vec)_mm256_permute4x64_epi64((native)v, 0xd8)
                          : (vec)_mm256_permutevar8x32_epi32((native)v, (native)order);
#endif
#else
    (void)vectors;
    return v;
#endif
}

/* Reads half a vector of 64-bit lanes, and puts a lane of zeros after each. */
SPECIALISED vec vec_load_spaced(const void *from)
{
#if VEC_BYTES == 64
    const native order = {0, 4, 1, 4, 2, 4, 3, 4};
    const native lanes = _mm512_inserti64x4((native){0}, _mm256_loadu_si256((const void *)from), 0);
    return (vec)_mm512_permutexvar_epi64(order, lanes);
#elif VEC_BYTES == 32
    return (vec)_mm256_shuffle_pd((real_vec)vec_repeat_segment(from), (real_vec){0}, 4);
#else
    return vec_load_part(from, 8);
#endif
}

SPECIALISED vec vec_less_real(vec a, vec b, size_t width)
{
    return AS_REALS(width, LESS);
}

SPECIALISED vec vec_is_nan(vec a, size_t width)
{
    const vec b = a;
    return AS_REALS(width, UNEQUAL);
}

/* A product, or else a sum, rounded once. The x87 would round to its own precision first. */
SPECIALISED vec vec_arithmetic(vec a, vec b, size_t width, bool multiplies)
{
#if FLT_EVAL_METHOD == 2 && VEC_BYTES == 8
    const volatile double one = 1, zero = -0.0;
    const double p = ((LANES_OF(double))a)[0], q = ((LANES_OF(double))b)[0];
    if (width == 8)
        return vec_repeat_real(multiplies ? fma(p, q, zero) : fma(p, one, q), 8);
    volatile vec rounded = multiplies ? (vec)(PRODUCT(float)) : (vec)(SUM(float));
    return rounded;
#else
    return multiplies ? AS_REALS(width, PRODUCT) : AS_REALS(width, SUM);
#endif
}

SPECIALISED vec vec_add_real(vec a, vec b, size_t width)
{
    return vec_arithmetic(a, b, width, false);
}

SPECIALISED vec vec_multiply_real(vec a, vec b, size_t width)
{
    return vec_arithmetic(a, b, width, true);
}

/* NaN becomes `low`. */
SPECIALISED vec vec_clamp_real(vec v, vec low, vec high, size_t width)
{
#ifdef X86
#define CLAMP(type, suffix)                                                                        \
    (vec) X86(min_##suffix)(X86(max_##suffix)((LANES_OF(type))v, (LANES_OF(type))low),             \
                            (LANES_OF(type))high)
    return width == 4 ? CLAMP(float, ps) : CLAMP(double, pd);
#else
    v = vec_select(vec_less_real(low, v, width), v, low);
    return vec_select(vec_less_real(v, high, width), v, high);
#endif
}

SPECIALISED vec vec_truncate_doubles(vec v)
{
#if VEC_BYTES == 64
    return (vec)_mm512_roundscale_pd((real_vec)v, _MM_FROUND_TO_ZERO);
#elif VEC_BYTES == 32
    return (vec)_mm256_round_pd((real_vec)v, _MM_FROUND_TO_ZERO);
#elif defined(TIER_neon)
    return (vec)vrndq_f64((float64x2_t)v);
#else
    const vec size = v & INT64_MAX, all_whole = vec_repeat_real(0x1p52, 8);
    vec whole = vec_add_real(vec_add_real(size, all_whole, 8), vec_repeat_real(-0x1p52, 8), 8);
    whole = vec_add_real(whole, vec_less_real(size, whole, 8) & vec_repeat_real(-1, 8), 8);
    return vec_select(vec_less_real(size, all_whole, 8) & INT64_MAX, whole, v);
#endif
}

SPECIALISED vec vec_floats_from_int32(vec v)
{
    return (vec) __builtin_convertvector((LANES_OF(int32_t))v, LANES_OF(float));
}

/* The floats must be in range. They are truncated, or else rounded to nearest even. */
SPECIALISED vec vec_int32_from_floats(vec v, bool truncates)
{
    LANES_OF(float) reals = (LANES_OF(float))v;
#if defined(X86)
    return (vec)(truncates ? X86(cvttps_epi32)(reals) : X86(cvtps_epi32)(reals));
#elif defined(TIER_neon)
    return (vec)(truncates ? vcvtq_s32_f32(reals) : vcvtnq_s32_f32(reals));
#else
    if (!truncates)
        reals = (LANES_OF(float)){rintf(reals[0]), rintf(reals[1])};
    return (vec) __builtin_convertvector(reals, LANES_OF(int32_t));
#endif
}

#if VEC_BYTES > 16
SPECIALISED bool vec_any_negative_32(vec v)
{
#if VEC_BYTES == 64
    return _mm512_movepi32_mask((native)v);
#else
    return _mm256_movemask_ps((__m256)v);
#endif
}

/* Here, and for floats too, NaN and all that is out of range give INT32_MIN. */
SPECIALISED vec vec_int32_from_doubles(vec a, vec b, bool truncates)
{
#define HALF_FROM(v) truncates ? X86(cvttpd_epi32)((real_vec)v) : X86(cvtpd_epi32)((real_vec)v)
    return JOIN(HALF_FROM(a), HALF_FROM(b));
}
#endif

/* The next two keep a NaN's sign and payload, which not every CPU of the plain tier would do. */
SPECIALISED vec vec_load_floats_as_doubles(const void *from)
{
#if VEC_BYTES == 64
    return (vec)_mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif VEC_BYTES == 32
    return (vec)_mm256_cvtps_pd(_mm_loadu_ps(from));
#elif defined(X86)
    return (vec)_mm_cvtps_pd((__m128)vec_load_part(from, 8));
#elif defined(TIER_neon)
    return (vec)vcvt_f64_f32(vget_low_f32((float32x4_t)vec_load_part(from, 8)));
#else
    const uint64_t bits = vec_load_extended(from, 4, 8, false);
    const float real = ((LANES_OF(float))vec_repeat(bits, 4))[0];
    return isnan(real) ? bits >> 31 << 63 | 0x7ff8000000000000 | bits << 29
                       : vec_repeat_real(real, 8);
#endif
}

SPECIALISED vec vec_floats_from_doubles(vec a, vec b)
{
#if VEC_BYTES > 16
    return JOIN(X86(cvtpd_ps)((real_vec)a), X86(cvtpd_ps)((real_vec)b));
#elif defined(X86)
    return (vec)_mm_movelh_ps(_mm_cvtpd_ps((real_vec)a), _mm_cvtpd_ps((real_vec)b));
#elif defined(TIER_neon)
    return (vec)vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)a), (float64x2_t)b);
#else
    vec both[2] = {a, b};
    EACH (k, 2) {
        const double real = ((LANES_OF(double))both[k])[0];
        both[k] = isnan(real) ? both[k] >> 63 << 31 | 0x7fc00000 | (both[k] >> 29 & 0x7fffff)
                              : vec_repeat_real(real, 4);
    }
    return vec_narrow(both[0], both[1], 8, false);
#endif
}

/* The difference between the exponent biases of a float and a float16, in its place in a float. */
enum { HALF_REBIAS = (127 - 15) << 23 };

SPECIALISED vec vec_load_halves_as_floats(const void *from)
{
#if VEC_BYTES > 16
    return (vec)X86(cvtph_ps)(LOAD_HALF(from));
#elif defined(TIER_neon)
    return (vec)vcvt_f32_f16(vget_low_f16((float16x8_t)vec_load_part(from, 8)));
#else
    const vec half = vec_load_extended(from, 2, 4, false), size = half & vec_repeat(0x7fff, 4);
    const vec subnormal =
        vec_multiply_real(vec_floats_from_int32(size), vec_repeat_real(0x1p-24, 4), 4);
    vec v = (size << 13) + vec_repeat(HALF_REBIAS, 4);
    v |= vec_less(vec_repeat(0x7bff, 4), size, 4, true) & vec_repeat_real(INFINITY, 4);
    v |= vec_less(vec_repeat(0x7c00, 4), size, 4, true) & vec_repeat(0x400000, 4);
    return vec_select(vec_less(size, vec_repeat(0x400, 4), 4, true), subnormal, v) | (half ^ size)
                                                                                         << 16;
#endif
}

/* Adds to 32-bit lanes what makes dropping their low bits round to nearest even. */
SPECIALISED vec vec_round_32(vec v, int bits)
{
    const vec odd = v >> bits & vec_repeat(1, 4);
    return vec_add_32(vec_add_32(v, vec_repeat((1 << (bits - 1)) - 1, 4)), odd);
}

SPECIALISED vec vec_halves_from_floats(vec a, vec b)
{
#if VEC_BYTES > 16
    return JOIN(X86(cvtps_ph)((LANES_OF(float))a, 0), X86(cvtps_ph)((LANES_OF(float))b, 0));
#elif defined(TIER_neon)
    return (vec)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)a), (float32x4_t)b);
#else
    vec both[2] = {a, b};
    EACH (k, 2) {
        const vec size = both[k] & vec_repeat(INT32_MAX, 4);
        /* The last place of a float near 0.5 is the last place of a subnormal float16. */
        const vec subnormal =
            vec_add_real(size, vec_repeat_real(0.5, 4), 4) & vec_repeat(0xffff, 4);
        const vec payload = (size >> 13 & vec_repeat(0x3ff, 4)) | vec_repeat(0x200, 4);
        vec v = vec_shift_down_32(
            vec_round_32(vec_add_32(size, vec_repeat((uint64_t)-HALF_REBIAS, 4)), 13), 13);
        v = vec_select(vec_less(size, vec_repeat_real(0x1p-14, 4), 4, true), subnormal, v);
        v = vec_select(vec_less(size, vec_repeat_real(0x1p16, 4), 4, true), v,
                       vec_repeat(0x7c00, 4));
        both[k] = v | (vec_is_nan(size, 4) & payload) | (both[k] ^ size) >> 16;
    }
    return vec_narrow(both[0], both[1], 4, false);
#endif
}

#endif
