/* Transposes in registers. A block loads one segment from each of a vector's worth of source rows,
 * and stores a whole vector to each of a segment's worth of destination rows. Loading by segments
 * does the part of the transposition that would have to cross them.
 *
 * With 32-byte vectors and 8-byte cells, from the source rows a, b, c and d:
 *     load  a0 a1 | c0 c1     zip  a0 b0 | c0 d0
 *           b0 b1 | d0 d1          a1 b1 | c1 d1
 * Blocks go side by side until they make whole cache lines, which are then written at once. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if VEC_BYTES > 8

/* A widened cell is padded to `width` bytes while it is in registers. */
struct form {
    size_t width;
    bool widened;
    size_t bytes;
    vec widen, narrow;
};

/* The source rows from some column on. Stepping to them takes fewer instructions than a table. */
struct source {
    const char *base;
    const ptrdiff_t *at;
    ptrdiff_t pitch;
    size_t skip; /* Bytes of each row. */
    bool listed;
};

SPECIALISED struct source source_of(const struct tile *tile, size_t offset, bool listed)
{
    return (struct source){
        .base = tile->src + offset, .at = tile->src_at, .pitch = tile->src_pitch, .listed = listed};
}

SPECIALISED void load_block(vec *block, struct source src, size_t column, struct form form)
{
    enum { REACH = 4 }; /* So many rows are addressed from one pointer. */
    const size_t side = SEGMENT / form.width;
    const char *first = src.base + (src.listed ? 0 : (ptrdiff_t)column * src.pitch);
    const char *near[SEGMENTS];
    EACH (k, side) {
        const char *from[SEGMENTS];
        EACH (s, SEGMENTS) {
            if (!src.listed && k % REACH == 0) {
                near[s] = k   ? near[s] + REACH * src.pitch
                          : s ? near[s - (s > 0)] + (ptrdiff_t)side * src.pitch
                              : first;
                OPAQUE(near[s]);
            }
            from[s] = src.listed ? first + src.at[column + s * side + k]
                                 : near[s] + (ptrdiff_t)(k % REACH) * src.pitch;
            from[s] += src.skip;
        }
        block[k] = vec_load_segments(from);
#if WINDOW_BYTES
        if (form.widened)
            block[k] = vec_shuffle(block[k], form.widen);
#endif
    }
    vec_transpose_segments(block, side);
}

SPECIALISED void transpose_blocks(char *dst, const ptrdiff_t *dst_at, struct source src,
                                  size_t column, size_t width, size_t count, bool streams,
                                  size_t rows_done)
{
    dst += column * width;
    OPAQUE(dst);
    OPAQUE(src.base);
    vec blocks[LINE_VECTORS][SEGMENT];
    EACH (b, count)
        load_block(blocks[b], src, column + b * VEC_BYTES / width, (struct form){.width = width});
    EACH (k, SEGMENT / width) {
        if (streams && k < rows_done)
            continue;
        char *to = dst + dst_at[k];
        OPAQUE(to);
        EACH (b, count)
            vec_put(to + b * VEC_BYTES, blocks[b][k], streams);
    }
}

/* One segment's worth of rows, from column `j` to `end`. */
SPECIALISED void transpose_strip(char *dst, const ptrdiff_t *dst_at, struct source src, size_t j,
                                 size_t end, size_t width)
{
    const size_t block = VEC_BYTES / width;
    for (; j < end; j += block) {
        j = MIN(j, end - block);
        transpose_blocks(dst, dst_at, src, j, width, 1, false, 0);
    }
}

/* The same for whole rows. If cells are large, a segment makes so few rows that `depth` strips go
 * together. */
SPECIALISED void transpose_rows(const struct tile *tile, size_t i, size_t rows_done, size_t *unpaid,
                                ptrdiff_t lead, size_t width, size_t depth, bool listed,
                                bool streams)
{
    enum { SPARE_REGISTERS = 4 };
    const size_t side = SEGMENT / width;
    const size_t count = width == 1 ? 1 : LINE_VECTORS;
    const size_t together = count * VEC_BYTES / width;
    const size_t turn = LINES_PER_TURN * (size_t)LINE_BYTES / SEGMENT / depth; /* In columns. */
    ptrdiff_t in_registers[SPARE_REGISTERS];
    EACH (k, (depth * side <= SPARE_REGISTERS) * depth * side)
        in_registers[k] = tile->dst_at[i + k];
    struct source src = source_of(tile, i * width, listed);
    char *dst = tile->dst;
    if (!streams && lead)
        EACH (k, depth * side)
            prefetch(dst + tile->dst_at[i + k], lead);
    for (size_t left = tile->columns / together; left > 0; left--) {
        const ptrdiff_t *dst_at = tile->dst_at + i;
        if (depth * side > SPARE_REGISTERS)
            OPAQUE(dst_at);
        *unpaid += together % turn;
        if (tile->ahead && (together >= turn || *unpaid % turn == 0))
            EACH (k, (together + turn - 1) / turn)
                look_ahead(tile->ahead);
        EACH (d, depth) {
            src.skip = d * SEGMENT;
            transpose_blocks(dst,
                             (depth * side > SPARE_REGISTERS ? dst_at : in_registers) + d * side,
                             src, 0, width, count, streams, rows_done);
        }
        dst += together * width;
        if (listed)
            src.at += together;
        else if (left > 1)
            src.base += (ptrdiff_t)together * src.pitch;
    }
    EACH (d, depth)
        transpose_strip(tile->dst, tile->dst_at + i + d * side,
                        source_of(tile, (i + d * side) * width, listed),
                        tile->columns / together * together, tile->columns, width);
}

SPECIALISED void transpose_tile(struct tile tile, size_t width, bool listed, bool streams)
{
    const size_t side = SEGMENT / width;
    const ptrdiff_t lead = tile.cell->lead;
    size_t unpaid = 0, done = 0;
    for (; side <= 4 && !streams && done + 2 * side <= tile.rows; done += 2 * side)
        transpose_rows(&tile, done, 0, &unpaid, lead, width, side <= 4 ? 2 : 1, listed, false);
    for (; done < tile.rows; done += side) {
        const size_t i = MIN(done, tile.rows - side);
        transpose_rows(&tile, i, done - i, &unpaid, lead, width, 1, listed, streams);
    }
}

/* A vector of the cells from column `j` on. */
SPECIALISED vec collect(struct source src, size_t j, size_t width)
{
    const char *first = src.base + (src.listed ? 0 : (ptrdiff_t)j * src.pitch);
    const char *from[LANES];
    OPAQUE(first);
    EACH (k, VEC_BYTES / width)
        from[k] = first + (src.listed ? src.at[j + k] : (ptrdiff_t)k * src.pitch);
    if (width == SEGMENT)
        return vec_load_segments(from);
    vec cells = {};
    EACH (k, LANES) {
        uint64_t cell;
        memcpy(&cell, from[k], sizeof cell);
        cells[k] = cell;
    }
    return cells;
}

SPECIALISED void move_cells(char *dst, struct source src, size_t j, size_t end, size_t width)
{
    for (; j < end; j++)
        memcpy(dst + j * width, src.base + (src.listed ? src.at[j] : (ptrdiff_t)j * src.pitch),
               width);
}

/* Wide cells need no block, so each row streams by itself, from its own first whole line. Rows that
 * took turns would stall where they lie a multiple of a page apart. */
SPECIALISED void stream_row_by_row(struct tile tile, size_t width, bool listed)
{
    enum { ROWS_AHEAD = 8 };
    const size_t per_line = LINE_BYTES / width;
    const bool starts = tile.seams.from == SIZE_MAX, ends = tile.seams.to == SIZE_MAX;
    const size_t first = starts ? 0 : tile.seams.from,
                 end = ends ? tile.columns - MIN(tile.columns, per_line - 1) : tile.seams.to;
    size_t unpaid = 0;
    for (size_t i = 0; i < tile.rows; i++) {
        char *const dst = tile.dst + tile.dst_at[i];
        const struct source src = source_of(&tile, i * width, listed);
        const ptrdiff_t later = tile.dst_at[MIN(i + ROWS_AHEAD, tile.rows - 1)];
        const bool whole = (uintptr_t)dst % width == 0;
        size_t j = whole ? MIN(first + -((uintptr_t)dst + first * width) % LINE_BYTES / width,
                               tile.columns)
                         : tile.columns;
        if ((starts && j > 0) || !whole) {
            prefetch(tile.dst, later);
            move_cells(dst, src, 0, j, width);
        }
        for (; j < end; j += per_line) {
            if (tile.ahead && ++unpaid % LINES_PER_TURN == 0)
                look_ahead(tile.ahead);
            EACH (k, LINE_BYTES / VEC_BYTES)
                vec_stream(dst + j * width + k * VEC_BYTES,
                           collect(src, j + k * VEC_BYTES / width, width));
        }
        if (ends && j < tile.columns) {
            prefetch(tile.dst, later + (ptrdiff_t)(tile.columns * width - 1));
            move_cells(dst, src, j, tile.columns, width);
        }
    }
}

SPECIALISED void stream_tile(struct tile tile, size_t width, bool listed)
{
    if (width >= LEAST_COLLECTED)
        stream_row_by_row(tile, width, listed);
    else
        transpose_tile(tile, width, listed, true);
}

#if STREAMS
/* Rows of `count` vectors, which a strip's blocks finish one after another. */
SPECIALISED void stream_short_rows(struct tile tile, size_t width, size_t count)
{
    const size_t side = SEGMENT / width;
    size_t unpaid = 0;
    for (size_t done = 0; done < tile.rows; done += side) {
        const size_t i = MIN(done, tile.rows - side);
        if (tile.ahead)
            look_ahead_for(tile.ahead, &unpaid, side * count * VEC_BYTES);
        vec blocks[LINE_VECTORS][SEGMENT];
        EACH (b, count)
            load_block(blocks[b], source_of(&tile, i * width, true), b * VEC_BYTES / width,
                       (struct form){.width = width});
        EACH (k, side)
            EACH (b, count)
                if (i + k >= done)
                    vec_stream_segments(tile.dst + tile.dst_at[i + k] + b * VEC_BYTES,
                                        blocks[b][k]);
    }
}

#define DEFINE_STREAMER(width)                                                                     \
    static void streamer_##width(const struct tile *tile)                                          \
    {                                                                                              \
        if (tile->columns * width == VEC_BYTES)                                                    \
            stream_short_rows(*tile, width, 1);                                                    \
        else                                                                                       \
            stream_short_rows(*tile, width, LINE_VECTORS);                                         \
    }
DEFINE_STREAMER(2)
DEFINE_STREAMER(4)
DEFINE_STREAMER(8)
#define STREAMER(width) streamer_##width
#else
#define STREAMER(width) nullptr
#endif

#define DEFINE_EXACT(width)                                                                        \
    static void exact_##width(const struct tile *tile)                                             \
    {                                                                                              \
        const bool streams = VEC_BYTES > SEGMENT && width > 1 && tile->streams;                    \
        if (tile->src_pitch && !streams)                                                           \
            transpose_tile(*tile, width, false, false);                                            \
        else if (tile->src_pitch)                                                                  \
            stream_tile(*tile, width, false);                                                      \
        else if (!streams)                                                                         \
            transpose_tile(*tile, width, true, false);                                             \
        else                                                                                       \
            stream_tile(*tile, width, true);                                                       \
    }
DEFINE_EXACT(1)
DEFINE_EXACT(2)
DEFINE_EXACT(4)
DEFINE_EXACT(8)
DEFINE_EXACT(16)

#if WINDOW_BYTES

/* A narrowed segment is stored whole, and the next one overwrites its padding. */
SPECIALISED void store_narrowed(char *to, vec row, struct form form, bool ends_row)
{
    const size_t filled = SEGMENT / form.width * form.bytes;
    row = vec_shuffle(row, form.narrow);
    EACH (s, SEGMENTS) {
        if (s == SEGMENTS - 1 && ends_row)
            vec_store_short_segment(to + s * filled, row, s, filled);
        else
            vec_store_segment(to + s * filled, row, s);
    }
}

/* Near the end of the source's rows a segment starts early, so as to stay inside them. */
SPECIALISED void transpose_widened(struct tile tile, size_t width, bool listed)
{
    const size_t side = SEGMENT / width, block = VEC_BYTES / width;
    const size_t bytes = tile.cell->bytes, step = (size_t)tile.cell->src_step;
    const size_t last_row = tile.rows - side, last_column = tile.columns - block;
    const size_t last_start = (tile.rows - 1) * step + bytes - SEGMENT;
    struct form form = {.width = width, .widened = true, .bytes = bytes};
    size_t unpaid = 0;
    form.narrow = vec_repeat_segment(tile.cell->picks[1]);
    for (size_t i = 0;; i = MIN(i + side, last_row)) {
        const size_t start = MIN(i * step, last_start);
        form.widen =
            vec_repeat_segment(tile.cell->picks[0]) + (i * step - start) * (UINT64_MAX / 255);
        for (size_t j = 0;; j = MIN(j + block, last_column)) {
            if (tile.ahead)
                look_ahead_for(tile.ahead, &unpaid, side * block * bytes);
            vec rows[SEGMENT];
            load_block(rows, source_of(&tile, start, listed), j, form);
            if ((last_column - j + side) * bytes < SEGMENT)
                EACH (k, side)
                    store_narrowed(tile.dst + tile.dst_at[i + k] + j * bytes, rows[k], form, true);
            else
                EACH (k, side)
                    store_narrowed(tile.dst + tile.dst_at[i + k] + j * bytes, rows[k], form, false);
            if (j == last_column)
                break;
        }
        if (i == last_row)
            break;
    }
}

#define DEFINE_WIDENED(width)                                                                      \
    static void widened_##width(const struct tile *tile)                                           \
    {                                                                                              \
        if (tile->src_pitch)                                                                       \
            transpose_widened(*tile, width, false);                                                \
        else                                                                                       \
            transpose_widened(*tile, width, true);                                                 \
    }
DEFINE_WIDENED(2)
DEFINE_WIDENED(4)
DEFINE_WIDENED(8)
#define WIDENED(width) widened_##width
#else
#define WIDENED(width) nullptr
#endif

const struct transposer FOR_TIER(mdli_transposers)[CELL_WIDTHS] = {
    {.exact = exact_1},
    {.exact = exact_2, .widened = WIDENED(2), .streamer = STREAMER(2)},
    {.exact = exact_4, .widened = WIDENED(4), .streamer = STREAMER(4)},
    {.exact = exact_8, .widened = WIDENED(8), .streamer = STREAMER(8)},
    {.exact = exact_16},
};

#else

const struct transposer FOR_TIER(mdli_transposers)[CELL_WIDTHS] = {{.exact = nullptr}};

#endif
