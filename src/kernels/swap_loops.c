/* Kernels for work in place. Two parts of an array change places in registers, transposed or
 * reversed on the way, so each line is written right after it was read. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if VEC_BYTES > 8

SPECIALISED void load_transposed(vec *columns, const char *rows, size_t pitch, size_t width)
{
    const size_t side = SEGMENT / width;
    EACH (band, SEGMENTS) {
        EACH (k, side) {
            const char *from[SEGMENTS];
            EACH (s, SEGMENTS)
                from[s] = rows + (s * side + k) * pitch + band * SEGMENT;
            columns[band * side + k] = vec_load_segments(from);
        }
        vec_transpose_segments(columns + band * side, side);
    }
}

SPECIALISED void swap_blocks(char *cold, size_t cold_pitch, char *hot, size_t hot_pitch,
                             size_t width)
{
    OPAQUE(cold);
    OPAQUE(hot);
    vec from_cold[VEC_BYTES];
    vec from_hot[VEC_BYTES];
    load_transposed(from_cold, cold, cold_pitch, width);
    load_transposed(from_hot, hot, hot_pitch, width);
    EACH (k, VEC_BYTES / width)
        vec_store(hot + k * hot_pitch, from_cold[k]);
    EACH (k, VEC_BYTES / width)
        vec_store(cold + k * cold_pitch, from_hot[k]);
}

#endif

SPECIALISED void swap_matrices(struct swap s, size_t width)
{
    size_t rows = 0, columns = 0; /* Those in whole blocks. */
#if VEC_BYTES > 8
    const size_t block = VEC_BYTES / width;
    const size_t rows_to_fetch = MAX(block * VEC_BYTES / LINE_BYTES, 1);
    rows = s.rows / block * block;
    columns = s.columns / block * block;
    for (size_t i = 0; i < rows; i += block) {
        for (size_t j = 0; j < (s.hot == s.cold ? i + 1 : columns); j += block) {
            char *cold = s.cold + i * s.cold_pitch + j * width;
            /* The blocks along a line share the fetching of the lines below them. */
            const size_t first = block + j / block * rows_to_fetch % block;
            EACH (k, rows_to_fetch)
                fetch_to_l2((uintptr_t)cold + (first + k) * s.cold_pitch + LINE_BYTES / 2);
            swap_blocks(cold, s.cold_pitch, s.hot + j * s.hot_pitch + i * width, s.hot_pitch,
                        width);
        }
    }
#endif
    for (size_t i = 0; i < s.rows; i++) {
        for (size_t j = i < rows ? columns : 0; j < (s.hot == s.cold ? i : s.columns); j++) {
            char *cold = s.cold + i * s.cold_pitch + j * width;
            char *hot = s.hot + j * s.hot_pitch + i * width;
            char held[SEGMENT];
            memcpy(held, cold, width);
            memcpy(cold, hot, width);
            memcpy(hot, held, width);
        }
    }
}

void FOR_TIER(mdli_swap)(const struct swap *swap)
{
    if (swap->width == 1 && VEC_BYTES > 32) /* Two blocks would be four times the registers. */
        FOR_TIER(mdli_tier).narrower->swap(swap);
    else if (swap->width == 1)
        swap_matrices(*swap, 1);
    else if (swap->width == 2)
        swap_matrices(*swap, 2);
    else if (swap->width == 4)
        swap_matrices(*swap, 4);
    else if (swap->width == 8)
        swap_matrices(*swap, 8);
    else
        swap_matrices(*swap, SEGMENT);
}

#if WINDOW_BYTES

SPECIALISED vec load_cells(const char *from, ptrdiff_t step)
{
    const char *segments[SEGMENTS];
    EACH (s, SEGMENTS)
        segments[s] = from + (ptrdiff_t)s * step;
    return vec_load_segments(segments);
}

/* A segment holds `step` bytes of whole cells, at its outer end. Its other bytes are stored as they
 * were, and the next segments are loaded first so as not to wait for those stores. */
size_t FOR_TIER(mdli_mirror)(const struct mirror *mirror)
{
    const struct mirror m = *mirror;
    const size_t step = SEGMENT / m.width * m.width, spare = SEGMENT - step;
    uint8_t picks[4][SEGMENT];
    memset(picks, NOT_PICKED, sizeof picks);
    for (size_t cell = 0; cell < step; cell += m.width) {
        for (size_t k = 0; k < m.width; k++) {
            const size_t across = SEGMENT - m.width - cell + k;
            picks[0][cell + k] = (uint8_t)across;
            picks[1][across] = (uint8_t)(cell + k);
        }
    }
    for (size_t k = 0; k < spare; k++) {
        picks[2][step + k] = (uint8_t)(step + k);
        picks[3][k] = (uint8_t)k;
    }
    const vec to_left = vec_repeat_segment(picks[0]), to_right = vec_repeat_segment(picks[1]);
    const vec left_kept = vec_repeat_segment(picks[2]), right_kept = vec_repeat_segment(picks[3]);
    const size_t stride = SEGMENTS * step;
    if (m.bytes < stride + spare)
        return 0;
    char *left = m.left, *right = m.right_end - SEGMENT;
    vec a = load_cells(left, (ptrdiff_t)step), b = load_cells(right, -(ptrdiff_t)step);
    for (size_t done = stride;; done += stride, left += stride, right -= stride) {
        const vec new_left = vec_shuffle(b, to_left) | vec_shuffle(a, left_kept);
        const vec new_right = vec_shuffle(a, to_right) | vec_shuffle(b, right_kept);
        const bool more = done + stride + spare <= m.bytes;
        if (more) {
            a = load_cells(left + stride, (ptrdiff_t)step);
            b = load_cells(right - stride, -(ptrdiff_t)step);
        }
        fetch_to_l2((uintptr_t)left + (uintptr_t)m.left_ahead);
        fetch_to_l2((uintptr_t)right + (uintptr_t)m.right_ahead);
        EACH (s, SEGMENTS)
            vec_store_segment(left + s * step, new_left, s);
        EACH (s, SEGMENTS)
            vec_store_segment(right - s * step, new_right, s);
        if (!more)
            return done;
    }
}

#endif
