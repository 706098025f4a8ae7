/* Kernels for a whole matrix that is small, or cut along diagonals.
 *
 * A transposition goes down the destination in strips of a few rows, and along each in blocks that
 * turn in registers. In a trapezoid the blocks take the columns that all rows of a strip have, and
 * the ragged ends go cell by cell. One strip of a band of 7 diagonals, with B for a block:
 *     c c c B B B B . . .
 *     . c c B B B B c . .
 *     . . c B B B B c c .
 *     . . . B B B B c c c */
#include "kernels/loops.h"
#include "kernels/trapezoids.h"
#include "kernels/vec_bytes.h"

/* Stores that straddle two vectors' places cost double, so only those at the ends do. */
SPECIALISED void copy_row(char *dst, const char *src, size_t bytes)
{
    enum { PAIR = 2 * VEC_BYTES, LONG_ROW = 16 * VEC_BYTES };
    if (bytes < VEC_BYTES || (VEC_BYTES < 32 && bytes >= LONG_ROW)) {
        EACH (k, 3) {
            const size_t half = VEC_BYTES / 2 >> k;
            if (half >= 4 && bytes >= half && bytes < VEC_BYTES) {
                memcpy(dst, src, half);
                memcpy(dst + bytes - half, src + bytes - half, half);
                return;
            }
        }
        memcpy(dst, src, bytes);
        return;
    }
    const size_t last = bytes - VEC_BYTES;
    vec_store(dst, vec_load(src));
    if (bytes > PAIR) {
        size_t at = VEC_BYTES - (uintptr_t)dst % VEC_BYTES;
        for (; at + VEC_BYTES < last; at += PAIR) {
            OPAQUE(at); /* Or Clang calls memcpy. */
            vec_store(dst + at, vec_load(src + at));
            vec_store(dst + at + VEC_BYTES, vec_load(src + at + VEC_BYTES));
        }
        if (at < last)
            vec_store(dst + at, vec_load(src + at));
    }
    vec_store(dst + last, vec_load(src + last));
}

void FOR_TIER(mdli_copy_trapezoid)(char *dst, const char *src, const struct trapezoid *t)
{
    const ptrdiff_t width = t->dst.stride[COLUMN], limit = (ptrdiff_t)t->extents[COLUMN] * width;
    struct cursor to = start_cursor(&t->dst, ROW), from = start_cursor(&t->src, ROW);
    ptrdiff_t begin = t->lowest * width, end = (t->highest + 1) * width;
    for (size_t left = t->extents[ROW]; left > 0; left--, begin += width, end += width) {
        const size_t skipped = (size_t)MAX(begin, 0);
        copy_row(dst + (ptrdiff_t)(step_on(&to) + skipped),
                 src + (ptrdiff_t)(step_on(&from) + skipped), (size_t)MIN(end, limit) - skipped);
    }
}

#if VEC_BYTES > 8

enum { QUAD = 4 }; /* Fewer rows in a strip would use too little of each line of the source. */

/* A block is `depth` squares high, and as wide as `count` vectors. A square has `side` cells each
 * way, which fill a segment, or else the start of a vector that has only one. */
struct form {
    size_t width, side, depth, count;
};

/* The rows of the destination from some row on, and those of the source from some column on. */
struct corner {
    char *dst;
    const char *src;
    struct cursor to, from;
};

SPECIALISED struct corner corner_at(struct corner c, size_t row, size_t column, size_t width)
{
    c.to = cursor_after(c.to, row);
    c.to.at += column * width;
    c.from = cursor_after(c.from, column);
    c.from.at += row * width;
    return c;
}

SPECIALISED vec load_square_rows(const char *const from[SEGMENTS], size_t bytes)
{
    uint64_t word = 0;
    if (bytes == SEGMENT)
        return vec_load_segments(from);
    memcpy(&word, from[0], bytes);
    return (vec){word};
}

/* The short rows of a small square lie end to end in its first vectors. */
SPECIALISED void store_square_row(char *to, const vec *square, size_t row, size_t bytes)
{
    const size_t at = row * bytes;
    const uint64_t word = square[at / SEGMENT][at / 8 % 2] >> at % 8 * 8;
    if (bytes == SEGMENT)
        vec_store(to, square[row]);
    else
        memcpy(to, &word, bytes);
}

SPECIALISED void transpose_block(struct corner c, struct form form)
{
    const size_t bytes = form.side * form.width;
    vec squares[QUAD][LINE_VECTORS][SEGMENT];
    EACH (v, form.count) {
        struct cursor segments[SEGMENTS];
        EACH (s, SEGMENTS)
            segments[s] = cursor_after(c.from, (v * SEGMENTS + s) * form.side);
        EACH (k, form.side) {
            const char *from[SEGMENTS];
            EACH (s, SEGMENTS) {
                OPAQUE(segments[s].at);
                from[s] = c.src + (ptrdiff_t)step_on(&segments[s]);
            }
            EACH (d, form.depth) {
                squares[d][v][k] = load_square_rows(from, bytes);
                EACH (s, SEGMENTS)
                    from[s] += bytes;
            }
        }
    }
    EACH (d, form.depth) {
        EACH (v, form.count)
            vec_interleave(squares[d][v], form.side, form.width);
        EACH (k, form.side) {
            OPAQUE(c.to.at);
            char *to = c.dst + (ptrdiff_t)step_on(&c.to);
            EACH (v, form.count)
                store_square_row(to + v * VEC_BYTES, squares[d][v], k, bytes);
        }
    }
}

/* Whole lines of the destination come first, if the form has them. The last block backs up. */
SPECIALISED void transpose_strip(struct corner c, size_t columns, struct form form)
{
    const size_t block = SEGMENTS * form.side, together = form.count * block;
    size_t j = 0;
    for (struct corner next = c; form.count > 1 && j + together <= columns; j += together) {
        transpose_block(next, form);
        next = corner_at(next, 0, together, form.width);
    }
    form.count = 1;
    for (; j < columns; j += block)
        transpose_block(corner_at(c, 0, MIN(j, columns - block), form.width), form);
}

SPECIALISED struct form full_form(size_t width)
{
    const size_t side = SEGMENT / width;
    return (struct form){.width = width,
                         .side = side,
                         .depth = MAX(QUAD / side, 1),
                         .count = side > QUAD ? 1 : LINE_VECTORS};
}

SPECIALISED void transpose_strips(char *dst, const char *src, struct transposition t,
                                  struct form form)
{
    const struct corner first = {.dst = dst,
                                 .src = src,
                                 .to = {.step = (size_t)t.dst_pitch},
                                 .from = {.step = (size_t)t.src_pitch}};
    const size_t height = form.depth * form.side;
    for (size_t i = 0; i < t.rows; i += height)
        transpose_strip(corner_at(first, MIN(i, t.rows - height), 0, form.width), t.columns, form);
}

SPECIALISED struct form single_square(size_t width, size_t side)
{
    return (struct form){.width = width, .side = side, .depth = 1, .count = 1};
}

SPECIALISED void transpose_small(char *dst, const char *src, struct transposition t, size_t width)
{
    const struct form full = full_form(width);
    const size_t shorter = MIN(t.rows, t.columns);
    if (SEGMENTS == 1 && full.side > QUAD && shorter < 2 * QUAD)
        transpose_strips(dst, src, t, single_square(width, QUAD));
    else if (SEGMENTS == 1 && full.side > 2 * QUAD && shorter < full.side)
        transpose_strips(dst, src, t, single_square(width, 2 * QUAD));
    else if (full.depth > 1 && t.rows < QUAD)
        transpose_strips(dst, src, t, single_square(width, full.side));
    else
        transpose_strips(dst, src, t, full);
}

/* Moves rows `first` to `last` of a quad in the corner's column, and steps to the next column. */
SPECIALISED void move_column(struct corner *c, size_t first, size_t last, size_t width)
{
    struct cursor to = c->to;
    const size_t from = step_on(&c->from);
    EACH (k, QUAD) {
        const size_t at = step_on(&to);
        if (first <= k && k <= last)
            memcpy(c->dst + (ptrdiff_t)at, c->src + (ptrdiff_t)(from + k * width), width);
    }
    c->to.at += width;
}

/* The columns that all of `height` rows have. If there are none, `begin` may lie past `end`. */
SPECIALISED struct interval shared_columns(const struct trapezoid *t, size_t top, size_t height)
{
    return (struct interval){.begin = columns_of(t, top + height - 1).begin,
                             .end = columns_of(t, top).end};
}

/* Cell by cell, but for the columns that are `done`. */
SPECIALISED void move_quad(struct corner first, const struct trapezoid *t, size_t top,
                           struct interval shared, struct interval done, size_t width)
{
    struct corner c = corner_at(first, top, columns_of(t, top).begin, width);
    EACH (k, QUAD - 1)
        if (shared.begin >= QUAD - 1 - k)
            move_column(&c, 0, k, width);
    size_t j = shared.begin;
    if (done.end > 0) {
        for (; j < done.begin; j++)
            move_column(&c, 0, QUAD - 1, width);
        c = corner_at(first, top, j = done.end, width);
    }
    for (; j < shared.end; j++)
        move_column(&c, 0, QUAD - 1, width);
    EACH (k, QUAD - 1)
        if (shared.end + k < t->extents[COLUMN])
            move_column(&c, k + 1, QUAD - 1, width);
}

SPECIALISED void move_row(struct corner first, const struct trapezoid *t, size_t row, size_t width)
{
    const struct interval columns = columns_of(t, row);
    struct corner c = corner_at(first, row, columns.begin, width);
    for (size_t j = columns.begin; j < columns.end; j++)
        move_column(&c, 0, 0, width);
}

SPECIALISED void transpose_trapezoid(char *dst, const char *src, struct trapezoid t, size_t width)
{
    const struct corner first = {.dst = dst,
                                 .src = src,
                                 .to = start_cursor(&t.dst, ROW),
                                 .from = start_cursor(&t.src, COLUMN)};
    const struct form form = full_form(width);
    const size_t height = form.depth * form.side, rows = t.extents[ROW];
    for (size_t top = 0; top < rows; top += height) {
        struct interval done = shared_columns(&t, top, height);
        if (top + height <= rows && done.begin + VEC_BYTES / width <= done.end)
            transpose_strip(corner_at(first, top, done.begin, width), done.end - done.begin, form);
        else
            done.end = 0;
        for (size_t i = top; i < MIN(top + height, rows); i += QUAD) {
            const struct interval shared = shared_columns(&t, i, QUAD);
            if (i + QUAD <= rows && shared.begin <= shared.end)
                move_quad(first, &t, i, shared, done, width);
            else
                for (size_t row = i; row < MIN(i + QUAD, rows); row++)
                    move_row(first, &t, row, width);
        }
    }
}

#define DEFINE_TRANSPOSERS(width)                                                                  \
    static void small_##width(char *dst, const char *src, const struct transposition *t)           \
    {                                                                                              \
        transpose_small(dst, src, *t, width);                                                      \
    }                                                                                              \
    static void trapezoid_##width(char *dst, const char *src, const struct trapezoid *t)           \
    {                                                                                              \
        transpose_trapezoid(dst, src, *t, width);                                                  \
    }
DEFINE_TRANSPOSERS(1)
DEFINE_TRANSPOSERS(2)
DEFINE_TRANSPOSERS(4)
DEFINE_TRANSPOSERS(8)
DEFINE_TRANSPOSERS(16)

const struct matrix_transposer FOR_TIER(mdli_matrix_transposers)[CELL_WIDTHS] = {
    {.small = small_1, .trapezoid = trapezoid_1},   {.small = small_2, .trapezoid = trapezoid_2},
    {.small = small_4, .trapezoid = trapezoid_4},   {.small = small_8, .trapezoid = trapezoid_8},
    {.small = small_16, .trapezoid = trapezoid_16},
};

#else

const struct matrix_transposer FOR_TIER(mdli_matrix_transposers)[CELL_WIDTHS] = {{.small = NULL}};

#endif
