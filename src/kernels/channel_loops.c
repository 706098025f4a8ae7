/* Splits pixels into planes and joins them again, for any number of channels. The channels are
 * padded to a power of 2, `ways`. One byte shuffle sorts the pixels of a segment by channel, which
 * leaves it with `ways` items whatever the size of an element, and `ways` segments are transposed.
 *
 * Three channels of 2 bytes, so 4 ways and 2 pixels to a segment:
 *     load       r0 g0 b0 r1 g1 b1 .. ..     and three more segments, 12 bytes apart
 *     shuffle    r0 r1|g0 g1|b0 b1|.. ..
 *     transpose  r0 r1|r2 r3|r4 r5|r6 r7     and the same for g and b
 * Joining goes the other way, and each store overwrites the padding of the one before it.
 * Some odd counts are joined without padding: see join_odd(). */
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

SPECIALISED void load_planes(vec *planes, const char *src, ptrdiff_t step, vec order, size_t ways)
{
    EACH (k, ways) {
        const char *from[SEGMENTS];
        src += k ? step : 0;
        OPAQUE(src);
        EACH (s, SEGMENTS)
            from[s] = src + (ptrdiff_t)(s * ways) * step;
        planes[k] = sort_segments(vec_load_segments(from), order, ways);
    }
    vec_transpose_segments(planes, ways);
}

/* `count` blocks side by side. The tile's rows are the channels. */
SPECIALISED void split_blocks(char *dst, const ptrdiff_t *dst_at, size_t rows, const char *src,
                              ptrdiff_t step, vec order, size_t ways, size_t count, bool streams)
{
    vec planes[LINE_VECTORS][SEGMENT];
    EACH (b, count)
        load_planes(planes[b], src + (ptrdiff_t)(b * SEGMENTS * ways) * step, step, order, ways);
    EACH (k, ways) {
        if (k >= 2 && k >= rows)
            continue;
        char *to = dst + dst_at[k];
        if (ways > FEW_WAYS)
            OPAQUE(to);
        EACH (b, count)
            vec_put(to + b * VEC_BYTES, planes[b][k], streams);
    }
}

/* Where registers allow, blocks go side by side so as to write whole lines. */
SPECIALISED void split(const struct tile *given, size_t ways, size_t rows, bool streams)
{
    const struct tile tile = *given;
    const struct cell *cell = tile.cell;
    const size_t bytes = cell->bytes, block = SEGMENTS * ways * cell->per_step;
    const size_t count = ways <= FEW_WAYS ? LINE_VECTORS : 1;
    const ptrdiff_t step = cell->src_step, segment_step = (ptrdiff_t)cell->per_step * step;
    const ptrdiff_t blocks_step = (ptrdiff_t)(count * block) * step;
    const ptrdiff_t lead = cell->lead;
    const char *const src = tile.src + cell->window_at[0];
    const ptrdiff_t last_safe =
        tile.src_end - src - SEGMENT - MAX(segment_step, 0) * (ptrdiff_t)(SEGMENTS * ways - 1);
    const vec order = vec_repeat_segment(cell->picks[0]);
    ptrdiff_t in_registers[FEW_WAYS] = {};
    EACH (k, MIN(ways, FEW_WAYS))
        in_registers[k] = tile.dst_at[MIN(k, rows - 1)];
    size_t j = 0;
    if (step < 0 && last_safe < 0) {
        j = MIN(LINE_BYTES / bytes, tile.columns);
        split_one_by_one(given, 0, j);
    }
    /* Only the block at the highest addresses can pass the end of the source. */
    size_t left = (tile.columns - j) / (count * block);
    left -= left && (ptrdiff_t)(j + (left * count - 1) * block) * step > last_safe;
    char *dst = tile.dst + j * bytes;
    ptrdiff_t from = (ptrdiff_t)j * step;
    j += left * count * block;
    for (; left > 0; left--, dst += count * VEC_BYTES, from += blocks_step) {
        if (lead)
            EACH (line, count * ways * VEC_BYTES / LINE_BYTES)
                prefetch(src + from, (ptrdiff_t)((size_t)lead + line * LINE_BYTES));
        split_blocks(dst, ways <= FEW_WAYS ? in_registers : tile.dst_at, rows, src + from,
                     segment_step, order, ways, count, streams);
    }
    for (; j < tile.columns; j += block) {
        j = MIN(j, tile.columns - block);
        if ((ptrdiff_t)j * step > last_safe)
            split_one_by_one(given, j, block);
        else
            split_blocks(tile.dst + j * bytes, tile.dst_at, rows, src + (ptrdiff_t)j * step,
                         segment_step, order, ways, 1, false);
    }
}

/* One vector from each of `count` planes. The last one stands in for those that are missing. */
SPECIALISED void load_vectors(vec *vectors, const char *src, ptrdiff_t plane_step, size_t count,
                              size_t ways)
{
    EACH (k, ways) {
        src += k && (k <= ways / 2 || k < count) ? plane_step : 0;
        OPAQUE(src);
        vectors[k] = vec_load(src);
    }
}

/* Segments are stored `step` apart, in ascending order. */
SPECIALISED void store_pixels(char *dst, const vec *pixels, size_t step, bool ends_row, size_t ways)
{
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

/* Pixels that fill the segments exactly need no sorting, if the elements themselves are zipped. */
SPECIALISED void join_exactly(struct tile tile, size_t ways, size_t width, bool streams)
{
    const ptrdiff_t plane_step = tile.cell->plane_step;
    const size_t plane_bytes = tile.columns * width;
    const ptrdiff_t lead = tile.cell->lead;
    for (size_t i = 0; i < tile.rows; i++) {
        char *dst = tile.dst + tile.dst_at[i];
        const char *src = tile.src + tile.src_at[i];
        for (size_t at = 0; at < plane_bytes; at += VEC_BYTES) {
            EACH (k, streams * ways)
                prefetch(src + at + (ptrdiff_t)k * plane_step, lead);
            at = MIN(at, plane_bytes - VEC_BYTES);
            vec pixels[SEGMENT];
            load_vectors(pixels, src + at, plane_step, ways, ways);
            vec_interleave(pixels, ways, width);
            EACH (s, SEGMENTS)
                EACH (k, ways / 2)
                    vec_store_two_segments(dst + at * ways + (s * ways + 2 * k) * SEGMENT,
                                           pixels[2 * k], pixels[2 * k + 1], s, streams);
        }
    }
}

/* The tile's cells are the pixels. One that is longer than a segment takes two passes or more. */
SPECIALISED void join(struct tile tile, size_t ways)
{
    const struct cell *cell = tile.cell;
    const size_t bytes = cell->bytes, planes = cell->windows, width = (size_t)cell->src_step;
    EACH (log, (size_t)__builtin_ctzll(SEGMENT / ways) + 1) {
        if (planes == ways && width == (size_t)1 << log) {
            if (STREAMS && ways <= FEW_WAYS && tile.streams)
                join_exactly(tile, ways, (size_t)1 << log, true);
            else
                join_exactly(tile, ways, (size_t)1 << log, false);
        }
    }
    if (planes == ways) /* A return inside the loop would keep GCC from specialising it. */
        return;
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
                vec pixels[SEGMENT];
                load_vectors(pixels, src + j * width + (ptrdiff_t)plane * plane_step, plane_step,
                             planes, ways);
                vec_transpose_segments(pixels, ways);
                EACH (k, ways)
                    pixels[k] = sort_segments(pixels[k], order, ways);
                store_pixels(dst + j * bytes + plane * width, pixels, step, ends_row, ways);
                if (plane == last_plane)
                    break;
            }
        }
    }
}

/* An odd number of planes needs no padding. Item p of the pixels' segment k comes from plane
 * (k * items + p) % planes, so each place in a segment takes from each plane once. A shuffle puts a
 * plane's items in their places, and rounds of selection then rotate the list of planes, by a
 * different amount in each place. If `paired`, each plane here is two that are zipped first. */
SPECIALISED void join_odd(struct tile tile, size_t planes, bool paired)
{
    const struct cell *cell = tile.cell;
    const size_t width = (size_t)cell->src_step, plane_bytes = tile.columns * width;
    const size_t halves = paired ? 2 : 1, rounds = planes < 4 ? 2 : planes < 8 ? 3 : 4;
    for (size_t i = 0; i < tile.rows; i++) {
        char *const dst = tile.dst + tile.dst_at[i];
        const char *const src = tile.src + tile.src_at[i];
        for (size_t at = 0; at < plane_bytes; at += VEC_BYTES) {
            at = MIN(at, plane_bytes - VEC_BYTES);
            EACH (half, halves) {
                vec list[MAX_LOADS], before[MAX_LOADS];
                EACH (c, planes) {
                    const char *from = src + at + cell->window_at[c];
                    vec items = vec_load(from);
                    if (paired)
                        items = vec_zip(items, vec_load(from + cell->plane_step), width, half);
                    list[c] = vec_shuffle(items, vec_repeat_segment(cell->picks[c]));
                }
                EACH (round, rounds) {
                    const vec rotates = vec_repeat_segment(cell->picks[round] + SEGMENT);
                    EACH (c, planes)
                        before[c] = list[c];
                    EACH (c, planes)
                        list[c] =
                            vec_select(rotates, before[(c + (1U << round)) % planes], before[c]);
                }
                EACH (s, SEGMENTS)
                    EACH (k, planes)
                        vec_store_segment(dst + (at + s * SEGMENT) * halves * planes +
                                              (half * planes + k) * SEGMENT,
                                          list[k], s);
            }
        }
    }
}

#define DEFINE_ODD(planes)                                                                         \
    static void join_odd_##planes(const struct tile *tile)                                         \
    {                                                                                              \
        join_odd(*tile, planes % 2 ? planes : planes / 2, planes % 2 == 0);                        \
    }
DEFINE_ODD(5)
DEFINE_ODD(6)
DEFINE_ODD(7)
DEFINE_ODD(9)
DEFINE_ODD(11)

tile_kernel *const FOR_TIER(mdli_odd_joiners)[SEGMENT] = {
    [5] = join_odd_5, [6] = join_odd_6, [7] = join_odd_7, [9] = join_odd_9, [11] = join_odd_11};

#define DEFINE_WAYS(ways)                                                                          \
    static void split_##ways(const struct tile *tile)                                              \
    {                                                                                              \
        if (ways <= FEW_WAYS && VEC_BYTES > SEGMENT && tile->streams)                              \
            split(tile, ways, tile->rows, true);                                                   \
        else if (ways == FEW_WAYS && tile->rows == TRIPLE)                                         \
            split(tile, ways, TRIPLE, false);                                                      \
        else                                                                                       \
            split(tile, ways, tile->rows, false);                                                  \
    }                                                                                              \
    static void join_##ways(const struct tile *tile)                                               \
    {                                                                                              \
        join(*tile, ways);                                                                         \
    }
DEFINE_WAYS(2)
DEFINE_WAYS(4)
DEFINE_WAYS(8)
DEFINE_WAYS(16)

tile_kernel *const FOR_TIER(mdli_splitters)[] = {nullptr, split_2, split_4, split_8, split_16};
tile_kernel *const FOR_TIER(mdli_joiners)[] = {nullptr, join_2, join_4, join_8, join_16};

#endif
