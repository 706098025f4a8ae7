/* The half of the vector layer that rearranges bytes. */
#ifndef MDL_KERNELS_VEC_BYTES_H
#define MDL_KERNELS_VEC_BYTES_H

#include "kernels/vec.h"

#if VEC_BYTES > 8

/* Within each 16 bytes: interleaves the items, `width` bytes wide, of the low or high halves. */
SPECIALISED vec vec_zip(vec a, vec b, size_t width, bool high)
{
#ifdef X86
#define ZIP(bits, lanes)                                                                           \
    (vec)(high ? X86(unpackhi_epi##bits)((native)a, (native)b)                                     \
               : X86(unpacklo_epi##bits)((native)a, (native)b))
#else
#define ZIP(bits, lanes)                                                                           \
    (vec)(high ? vzip2q_u##bits((uint##bits##x##lanes##_t)a, (uint##bits##x##lanes##_t)b)          \
               : vzip1q_u##bits((uint##bits##x##lanes##_t)a, (uint##bits##x##lanes##_t)b))
#endif
    return width == 1 ? ZIP(8, 16) : width == 2 ? ZIP(16, 8) : width == 4 ? ZIP(32, 4) : ZIP(64, 2);
#undef ZIP
}

/* The even or odd 16-byte parts of `a`, then those of `b`. */
SPECIALISED vec vec_unzip_16(vec a, vec b, bool odd)
{
#if VEC_BYTES == 64
    return (vec)(odd ? _mm512_shuffle_i64x2((native)a, (native)b, 0xdd)
                     : _mm512_shuffle_i64x2((native)a, (native)b, 0x88));
#elif VEC_BYTES == 32
    return (vec)(odd ? _mm256_permute2x128_si256((native)a, (native)b, 0x31)
                     : _mm256_permute2x128_si256((native)a, (native)b, 0x20));
#else
    return odd ? b : a;
#endif
}

SPECIALISED vec vec_load_halves(const void *low, const void *high)
{
#if VEC_BYTES == 64
    return (vec)_mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_si256(low)),
                                   _mm256_loadu_si256(high), 1);
#elif VEC_BYTES == 32
    return (vec)_mm256_loadu2_m128i(high, low);
#else
    uint64_t halves[2];
    memcpy(&halves[0], low, 8);
    memcpy(&halves[1], high, 8);
    return (vec){halves[0], halves[1]};
#endif
}

/* Where the halves overlap, the high one wins. */
SPECIALISED void vec_store_halves(void *low, void *high, vec v)
{
#if VEC_BYTES == 64
    _mm256_storeu_si256(low, _mm512_castsi512_si256((native)v));
    _mm256_storeu_si256(high, _mm512_extracti64x4_epi64((native)v, 1));
#elif VEC_BYTES == 32
    _mm_storeu_si128(low, _mm256_castsi256_si128((native)v));
    _mm_storeu_si128(high, _mm256_extracti128_si256((native)v, 1));
#else
    uint64_t halves[2] = {v[0], v[1]};
    memcpy(low, &halves[0], 8);
    memcpy(high, &halves[1], 8);
#endif
}

#endif

#if SEGMENT_BYTES

/* Within each segment: where byte k of `picks` has its top bit clear, byte k of `so_far`, which
 * must be 0, becomes byte picks[k] of `window`. */
SPECIALISED vec vec_pick(vec so_far, vec window, vec picks)
{
#if VEC_BYTES == 64
    return (vec)_mm512_mask_permutexvar_epi8((native)so_far, _mm512_movepi8_mask((native)~picks),
                                             (native)picks, (native)window);
#elif VEC_BYTES == 32
    return so_far | (vec)_mm256_shuffle_epi8((native)window, (native)picks);
#else
    return so_far | (vec)vqtbl1q_u8((uint8x16_t)window, (uint8x16_t)picks);
#endif
}

/* Byte k of the result is byte order[k] of `v`, across the whole vector. */
SPECIALISED vec vec_permute(vec v, vec order)
{
#if VEC_BYTES == 64
    return (vec)_mm512_permutexvar_epi8((native)order, (native)v);
#elif VEC_BYTES == 32
    const uint64_t ones = 0x0101010101010101;
    vec crosses = ((order ^ (vec){0, 0, 16 * ones, 16 * ones}) & 16 * ones) << 3;
    vec swapped = (vec)_mm256_permute4x64_epi64((native)v, 0x4e);
    return vec_pick(vec_pick(vec_of(0), v, order | crosses), swapped,
                    order | (crosses ^ 0x80 * ones));
#else
    return vec_pick(vec_of(0), v, order);
#endif
}

/* A vector of one segment ignores `second`. */
SPECIALISED vec vec_load_segments(const void *first, const void *second)
{
    vec v = SEGMENT_BYTES == VEC_BYTES ? vec_load(first) : vec_load_halves(first, second);
#if VEC_BYTES == 32 || defined(__AVX512F__)
    __asm__("" : "+v"(v)); /* GCC would otherwise load it again for each use. */
#endif
    return v;
}

/* Only a segment of 64 bytes can leave some untouched: those whose bit in `stored` is clear. */
SPECIALISED void vec_store_segments(void *first, void *second, vec v, uint64_t stored)
{
    (void)second;
    (void)stored;
#if SEGMENT_BYTES == 64
    _mm512_mask_storeu_epi8(first, stored, (native)v);
#elif SEGMENT_BYTES == VEC_BYTES
    vec_store(first, v);
#else
    vec_store_halves(first, second, v);
#endif
}

#endif

#endif
