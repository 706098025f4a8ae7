/* The half of the vector layer that rearranges bytes. Most of it works within each segment, which
 * is 16 bytes of a vector, because that is what every instruction set does quickly. */
#ifndef MDL_KERNELS_VEC_BYTES_H
#define MDL_KERNELS_VEC_BYTES_H

#include "kernels/vec.h"

#if VEC_BYTES > 8

enum { SEGMENTS = VEC_BYTES / 16 };

/* How many vectors a kernel stores in a row, so as to write a whole cache line. Narrower ones would
 * take too many registers. */
enum { LINE_VECTORS = VEC_BYTES == 32 ? 2 : 1 };

/* Within each segment: interleaves the items, `width` bytes wide, of the low or high halves. */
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

/* Within each segment: interleaves the items of `count` vectors. Zipping the first half of the
 * vectors with the second rotates the bits of an item's number by one. */
SPECIALISED void vec_interleave(vec *rows, size_t count, size_t width)
{
    EACH (round, (size_t)__builtin_ctzll(count)) {
        vec mixed[16];
        EACH (k, count)
            mixed[k] = vec_zip(rows[k / 2], rows[k / 2 + count / 2], width, k % 2);
        EACH (k, count)
            rows[k] = mixed[k];
    }
}

/* Transposes the square that `side` vectors form in each segment. */
SPECIALISED void vec_transpose_segments(vec *rows, size_t side)
{
    vec_interleave(rows, side, 16 / side);
}

SPECIALISED vec vec_load_segments(const char *const from[SEGMENTS])
{
#if VEC_BYTES == 64
    native v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)from[0]));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)from[1]), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)from[2]), 2);
    return (vec)_mm512_inserti32x4(v, _mm_loadu_si128((const void *)from[3]), 3);
#elif VEC_BYTES == 32
    return (vec)_mm256_loadu2_m128i((const void *)from[1], (const void *)from[0]);
#else
    return vec_load(from[0]);
#endif
}

/* The same 16 bytes in every segment. */
SPECIALISED vec vec_repeat_segment(const void *from)
{
#if VEC_BYTES == 64
    return (vec)_mm512_broadcast_i32x4(_mm_loadu_si128(from));
#elif VEC_BYTES == 32
    return (vec)_mm256_broadcastsi128_si256(_mm_loadu_si128(from));
#else
    return vec_load(from);
#endif
}

/* To be streamed, a segment must be aligned. */
SPECIALISED void vec_put_segment(void *to, vec v, size_t segment, bool streams)
{
#if VEC_BYTES == 64
    const __m128i part = segment == 0   ? _mm512_castsi512_si128((native)v)
                         : segment == 1 ? _mm512_extracti32x4_epi32((native)v, 1)
                         : segment == 2 ? _mm512_extracti32x4_epi32((native)v, 2)
                                        : _mm512_extracti32x4_epi32((native)v, 3);
#elif VEC_BYTES == 32
    const __m128i part =
        segment ? _mm256_extracti128_si256((native)v, 1) : _mm256_castsi256_si128((native)v);
#else
    (void)segment;
    vec_put(to, v, streams);
#endif
#if VEC_BYTES > 16
    if (streams)
        _mm_stream_si128(to, part);
    else
        _mm_storeu_si128(to, part);
#endif
}

SPECIALISED void vec_store_segment(void *to, vec v, size_t segment)
{
    vec_put_segment(to, v, segment, false);
}

/* As vec_stream(), where only segments are aligned. */
SPECIALISED void vec_stream_segments(char *to, vec v)
{
    EACH (s, SEGMENTS)
        vec_put_segment(to + s * 16, v, s, true);
}

/* One segment of `a`, then the same one of `b`. */
SPECIALISED void vec_store_two_segments(char *to, vec a, vec b, size_t segment, bool streams)
{
#if VEC_BYTES == 32
    /* Crossing segments and storing take turns at being the limit, so each does half. */
    if (segment && !streams) {
        vec_store(to, (vec)_mm256_permute2x128_si256((native)a, (native)b, 0x31));
        return;
    }
#endif
    vec_put_segment(to, a, segment, streams);
    vec_put_segment(to + 16, b, segment, streams);
}

/* Stores only the segment's first 8 to 16 bytes. */
SPECIALISED void vec_store_short_segment(char *to, vec v, size_t segment, size_t bytes)
{
    char whole[16];
    vec_store_segment(whole, v, segment);
    memcpy(to, whole, 8);
    memcpy(to + bytes - 8, whole + bytes - 8, 8);
}

#endif

#if WINDOW_BYTES

/* Within each segment: byte k becomes byte order[k], or 0 if that has its top bit set. */
SPECIALISED vec vec_shuffle(vec v, vec order)
{
#ifdef X86
    return (vec)X86(shuffle_epi8)((native)v, (native)order);
#else
    return (vec)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)order);
#endif
}

/* Where picks[k] has its top bit clear, byte k of `so_far`, which must be 0, becomes byte picks[k]
 * of the WINDOW_BYTES at `window`. */
SPECIALISED vec vec_pick(vec so_far, const void *window, vec picks)
{
#if WINDOW_BYTES == 64
    return (vec)_mm512_mask_permutexvar_epi8((native)so_far, _mm512_movepi8_mask((native)~picks),
                                             (native)picks, (native)vec_load(window));
#else
    return so_far | vec_shuffle(vec_repeat_segment(window), picks);
#endif
}

/* Stores the bytes whose bit is set. Without MASKS_STORES these must be the first `bytes`, and at
 * least half of the vector. */
SPECIALISED void vec_store_some(char *to, vec v, size_t bytes, uint64_t stored)
{
#if MASKS_STORES
    (void)bytes;
    _mm512_mask_storeu_epi8(to, stored, (native)v);
#else
    (void)stored;
    char whole[VEC_BYTES];
    vec_store(whole, v);
    memcpy(to, whole, VEC_BYTES / 2);
    memcpy(to + bytes - VEC_BYTES / 2, whole + bytes - VEC_BYTES / 2, VEC_BYTES / 2);
#endif
}

#endif

#endif
