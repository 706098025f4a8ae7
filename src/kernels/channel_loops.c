/* Splits pixels into planes and joins them again, for any number of channels. The channels are
 * padded to a power of 2, `ways`. One byte shuffle sorts the pixels of a segment by channel, which
 * leaves it with `ways` items whatever the size of an element, and `ways` segments are transposed.
 *
 * Three channels of 2 bytes, so 4 ways and 2 pixels to a segment:
 *     load       r0 g0 b0 r1 g1 b1 .. ..     and three more segments, 12 bytes apart
 *     shuffle    r0 r1|g0 g1|b0 b1|.. ..
 *     transpose  r0 r1|r2 r3|r4 r5|r6 r7     and the same for g and b
 * Joining goes the other way, and each store overwrites the padding of the one before it. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if WINDOW_BYTES

/* With 16 ways a segment holds one pixel, which is sorted already. */
SPECIALISED vec sort_segments(vec v, vec order, size_t ways)
{
    return ways == SEGMENT ? v : vec_shuffle(v, order);
}

OUT_OF_LINE static void split_one_by_one(const struct tile *tile, size_t first, size_t count)
{
    struct tile part = *tile;
    part.dst += (ptrdiff_t)first * tile->cell->dst_step;
    part.src += (ptrdiff_t)first * tile->cell->src_step;
    part.columns = count;
    FOR_TIER(mdli_move_cells)(&part);
}

/* The tile's rows are the channels. */
SPECIALISED void split(const struct tile *given, size_t ways)
{
    const struct tile tile = *given;
    const struct cell *cell = tile.cell;
    const size_t bytes = cell->bytes, block = SEGMENTS * ways * cell->per_step;
    const ptrdiff_t step = cell->src_step, segment_step = (ptrdiff_t)cell->per_step * step;
    const char *const src = tile.src + cell->window_at[0];
    const ptrdiff_t last_safe =
        tile.src_end - src - SEGMENT - MAX(segment_step, 0) * (ptrdiff_t)(SEGMENTS * ways - 1);
    const vec order = vec_repeat_segment(cell->picks[0]);
    for (size_t j = 0; j < tile.columns; j += block) {
        j = MIN(j, tile.columns - block);
        if ((ptrdiff_t)j * step > last_safe) {
            split_one_by_one(given, j, block);
            continue;
        }
        vec planes[SEGMENT];
        const char *first = src + (ptrdiff_t)j * step;
        EACH (k, ways) {
            const char *from[SEGMENTS];
            first += k ? segment_step : 0;
            OPAQUE(first);
            EACH (s, SEGMENTS)
                from[s] = first + (ptrdiff_t)(s * ways) * segment_step;
            planes[k] = sort_segments(vec_load_segments(from), order, ways);
        }
        vec_transpose_segments(planes, ways);
        char *dst = tile.dst + j * bytes;
        OPAQUE(dst);
        EACH (k, ways)
            if (k < 2 || k < tile.rows)
                vec_store(dst + tile.dst_at[k], planes[k]);
    }
}

/* One vector from each of `count` planes. Segments are stored `step` apart, in ascending order. */
SPECIALISED void join_block(char *dst, size_t step, bool ends_row, const char *src,
                            ptrdiff_t plane_step, size_t count, vec order, size_t ways)
{
    vec pixels[SEGMENT];
    EACH (k, ways) {
        src += k && (k <= ways / 2 || k < count) ? plane_step : 0;
        OPAQUE(src);
        pixels[k] = vec_load(src);
    }
    vec_transpose_segments(pixels, ways);
    EACH (k, ways)
        pixels[k] = sort_segments(pixels[k], order, ways);
    EACH (s, SEGMENTS) {
        EACH (k, ways) {
            dst += s || k ? step : 0;
            OPAQUE(dst);
            if (s == SEGMENTS - 1 && k == ways - 1 && ends_row)
                vec_store_short_segment(dst, pixels[k], s, step);
            else
                vec_store_segment(dst, pixels[k], s);
        }
    }
}

/* The tile's cells are the pixels. One that is longer than a segment takes several passes. */
SPECIALISED void join(struct tile tile, size_t ways)
{
    const struct cell *cell = tile.cell;
    const size_t bytes = cell->bytes, planes = cell->windows, width = (size_t)cell->src_step;
    const size_t block = SEGMENTS * ways * cell->per_step, step = cell->per_step * bytes;
    const size_t last_column = tile.columns - block, last_plane = planes - MIN(planes, ways);
    const ptrdiff_t plane_step = cell->plane_step;
    const vec order = vec_repeat_segment(cell->picks[0]);
    for (size_t i = 0; i < tile.rows; i++) {
        char *dst = tile.dst + tile.dst_at[i];
        const char *src = tile.src + tile.src_at[i];
        for (size_t j = 0; j < tile.columns; j += block) {
            j = MIN(j, last_column);
            const bool ends_row = (last_column - j) * bytes + step < SEGMENT;
            for (size_t plane = 0;; plane = MIN(plane + ways, last_plane)) {
                join_block(dst + j * bytes + plane * width, step, ends_row,
                           src + j * width + (ptrdiff_t)plane * plane_step, plane_step, planes,
                           order, ways);
                if (plane == last_plane)
                    break;
            }
        }
    }
}

#define DEFINE_WAYS(ways)                                                                          \
    static void split_##ways(const struct tile *tile)                                              \
    {                                                                                              \
        split(tile, ways);                                                                         \
    }                                                                                              \
    static void join_##ways(const struct tile *tile)                                               \
    {                                                                                              \
        join(*tile, ways);                                                                         \
    }
DEFINE_WAYS(2)
DEFINE_WAYS(4)
DEFINE_WAYS(8)
DEFINE_WAYS(16)

tile_kernel *const FOR_TIER(mdli_splitters)[] = {NULL, split_2, split_4, split_8, split_16};
tile_kernel *const FOR_TIER(mdli_joiners)[] = {NULL, join_2, join_4, join_8, join_16};

#endif
