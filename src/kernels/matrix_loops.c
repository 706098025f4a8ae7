/* Kernels for a whole matrix that is small, or cut along diagonals.
 *
 * A transposition goes down the destination in strips of a few rows, and along each in blocks that
 * turn in registers. In a trapezoid the blocks take the columns that all rows of a strip have, and
 * the ragged ends go cell by cell. One strip of a band of 7 diagonals, with B for a block:
 *     c c c B B B B . . .
 *     . c c B B B B c . .
 *     . . c B B B B c c .
 *     . . . B B B B c c c
 * A long and narrow band, whose strips would be mostly ends, goes along its diagonals instead. */
#include "kernels/loops.h"
#include "kernels/trapezoids.h"
#include "kernels/vec_bytes.h"

/* Cursors here hold addresses, which spares a register and an addition for each side. */
SPECIALISED char *pointer_to(size_t address)
{
    return (char *)address; // NOLINT(performance-no-int-to-ptr)
}

SPECIALISED void move_bytes(size_t to, size_t from, size_t bytes)
{
    memcpy(pointer_to(to), pointer_to(from), bytes);
}

/* The rows of the destination from some row on, and those of the source from some row or column. */
struct corner {
    struct cursor to, from;
};

SPECIALISED struct corner first_corner(const char *dst, const char *src, const struct trapezoid *t,
                                       enum coordinate source_rows)
{
    struct corner c = {.to = start_cursor(&t->dst, ROW),
                       .from = start_cursor(&t->src, source_rows)};
    c.to.at += (uintptr_t)dst;
    c.from.at += (uintptr_t)src;
    return c;
}

/* Up to twice `chunk` bytes, as two chunks that may overlap. False if there are too few. */
SPECIALISED bool copy_ends(size_t to, size_t from, size_t bytes, size_t chunk)
{
    if (chunk >= VEC_BYTES || bytes < chunk)
        return false;
    move_bytes(to, from, chunk);
    move_bytes(to + bytes - chunk, from + bytes - chunk, chunk);
    return true;
}

SPECIALISED void copy_vector(size_t to, size_t distance)
{
    vec_store(pointer_to(to), vec_load(pointer_to(to + distance)));
}

/* A store that is not aligned costs double, so in a long row only those at the ends are. */
SPECIALISED void copy_row(size_t to, size_t from, size_t bytes)
{
    enum { PAIR = 2 * VEC_BYTES, LONG_ROW = 16 * VEC_BYTES };
    const size_t last = to + bytes - VEC_BYTES, distance = from - to;
    if (VEC_BYTES < 32 && bytes >= LONG_ROW) { /* The C library may have wider vectors. */
        move_bytes(to, from, bytes);
    } else if (__builtin_expect(bytes >= VEC_BYTES, true)) {
        copy_vector(to, distance);
        copy_vector(last, distance);
        if (bytes <= PAIR)
            return;
        if (bytes <= 2 * (size_t)PAIR)
            copy_vector(to + VEC_BYTES, distance);
        else
            for (size_t at = (to | (VEC_BYTES - 1)) + 1; at < last - VEC_BYTES; at += PAIR) {
                OPAQUE(at); /* Or Clang calls memcpy. */
                copy_vector(at, distance);
                copy_vector(at + VEC_BYTES, distance);
            }
        copy_vector(last - VEC_BYTES, distance);
    } else if (!copy_ends(to, from, bytes, 32) && !copy_ends(to, from, bytes, 16) &&
               !copy_ends(to, from, bytes, 8) && !copy_ends(to, from, bytes, 4) &&
               !copy_ends(to, from, bytes, 2)) {
        move_bytes(to, from, 1);
    }
}

/* Each end of a row follows either a diagonal or an edge of the matrix. Between the rows where one
 * changes over, starts and lengths need only be stepped. */
void FOR_TIER(mdli_copy_trapezoid)(char *dst, const char *src, const struct trapezoid *t)
{
    const size_t width = (size_t)t->dst.stride[COLUMN], rows = t->extents[ROW];
    const size_t leaves_left = (size_t)-t->lowest;
    const size_t meets_right = t->extents[COLUMN] - 1 - (size_t)t->highest;
    struct corner c = first_corner(dst, src, t, ROW);
    size_t bytes = ((size_t)t->highest + 1) * width, lengthening = width;
    for (size_t row = 0; row < rows;) {
        const size_t slant = row == leaves_left ? width : 0;
        c.to.step += slant;
        c.from.step += slant;
        lengthening -= slant + (row == meets_right ? width : 0);
        const size_t end =
            MIN(row < leaves_left ? leaves_left : rows, row < meets_right ? meets_right : rows);
        size_t left = MIN(end, rows) - row;
        for (row += left; left > 0; left--, bytes += lengthening) {
            OPAQUE(left); /* Or GCC works out the cursors' last values anew. */
            copy_row(step_on(&c.to), step_on(&c.from), bytes);
        }
    }
}

#if VEC_BYTES > 8

enum { QUAD = 4 }; /* Fewer rows in a strip would use too little of each line of the source. */

/* A block is `depth` squares high, and as wide as `count` vectors. A square has `side` cells each
 * way, which fill a segment, or else the start of a vector that has only one. */
struct form {
    size_t width, side, depth, count;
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
                from[s] = pointer_to(step_on(&segments[s]));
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
            char *to = pointer_to(step_on(&c.to));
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
    const struct corner first = {.to = {.at = (uintptr_t)dst, .step = (size_t)t.dst_pitch},
                                 .from = {.at = (uintptr_t)src, .step = (size_t)t.src_pitch}};
    const size_t height = form.depth * form.side;
    for (size_t i = 0; i < t.rows; i += height)
        transpose_strip(corner_at(first, MIN(i, t.rows - height), 0, form.width), t.columns, form);
}

SPECIALISED struct form single_square(size_t width, size_t side)
{
    return (struct form){.width = width, .side = side, .depth = 1, .count = 1};
}

/* With the largest blocks that fit. Those of less than a segment are left to the narrowest tier. */
SPECIALISED void transpose_small(char *dst, const char *src, struct transposition t, size_t width)
{
    const struct form full = full_form(width);
    const size_t room = SEGMENTS == 1 ? MIN(t.rows, t.columns) : full.side;
    if (full.side > 4 && room < 8)
        transpose_strips(dst, src, t, single_square(width, 4));
    else if (full.side > 8 && room != 16 &&
             room <= 24) /* Or large squares would overlap too much. */
        transpose_strips(dst, src, t, single_square(width, 8));
    else if (full.depth > 1 && t.rows < QUAD)
        transpose_strips(dst, src, t, single_square(width, full.side));
    else
        transpose_strips(dst, src, t, full);
}

/* Moves the cells of column j in rows `first` to `last` of a quad. */
SPECIALISED void move_column(const size_t *rows, size_t j, size_t from, size_t first, size_t last,
                             size_t width)
{
    EACH (k, QUAD)
        if (first <= k && k <= last)
            move_bytes(rows[k] + j * width, from + k * width, width);
}

/* Four rows, cell by cell, but for the columns that are `done`. */
SPECIALISED void move_quad(struct corner c, const struct trapezoid *t, size_t top,
                           struct interval shared, struct interval done, size_t width)
{
    size_t rows[QUAD];
    EACH (k, QUAD)
        rows[k] = step_on(&c.to);
    size_t j = columns_of(t, top).begin;
    struct cursor from = cursor_after(c.from, j);
    EACH (k, QUAD - 1)
        if (shared.begin >= QUAD - 1 - k)
            move_column(rows, j++, step_on(&from), 0, k, width);
    if (done.end > 0) {
        for (; SEGMENT / width > QUAD && j < done.begin; j++)
            move_column(rows, j, step_on(&from), 0, QUAD - 1, width);
        from = cursor_after(c.from, j = done.end);
    }
    for (; j < shared.end; j++)
        move_column(rows, j, step_on(&from), 0, QUAD - 1, width);
    EACH (k, QUAD - 1)
        if (j + k < t->extents[COLUMN])
            move_column(rows, j + k, step_on(&from), k + 1, QUAD - 1, width);
}

SPECIALISED void move_row(struct corner c, struct interval columns, size_t width)
{
    c.from = cursor_after(c.from, columns.begin);
    for (size_t j = columns.begin; j < columns.end; j++)
        move_bytes(c.to.at + j * width, step_on(&c.from), width);
}

/* The last strip and the last quad back up. A band too narrow for quads goes row by row. */
SPECIALISED void transpose_by_strips(struct corner first, const struct trapezoid *t, size_t width)
{
    const struct form form = full_form(width);
    const size_t height = form.depth * form.side, rows = t->extents[ROW];
    struct interval done = {.end = 0};
    size_t row = 0;
    for (; row < rows && rows >= QUAD; row += QUAD) {
        if (row % height == 0 && rows >= height) {
            const size_t top = MIN(row, rows - height);
            done = shared_columns(t, top, height);
            if (done.begin + VEC_BYTES / width <= done.end)
                transpose_strip(corner_at(first, top, done.begin, width), done.end - done.begin,
                                form);
            else
                done.end = 0;
        }
        const size_t top = MIN(row, rows - QUAD);
        const struct interval shared = shared_columns(t, top, QUAD);
        if (shared.begin > shared.end)
            break;
        move_quad(corner_at(first, top, 0, width), t, top, shared, done, width);
    }
    for (; row < rows; row++)
        move_row(corner_at(first, row, 0, width), columns_of(t, row), width);
}

/* Loads come before stores, which lets the compiler join those. */
SPECIALISED void move_neighbours(size_t *to, size_t *from, struct corner c, size_t count,
                                 size_t width)
{
    char cells[QUAD * SEGMENT];
    size_t later = *from + 2 * c.from.step;
    if (count == QUAD)
        OPAQUE(later);
    EACH (k, count)
        memcpy(cells + k * width, pointer_to((k < 2 ? *from : later) + k % 2 * c.from.step), width);
    EACH (k, count)
        memcpy(pointer_to(*to + k * width), cells + k * width, width);
    *to += c.to.step + width;
    *from += c.from.step + width;
    OPAQUE(*to);
    OPAQUE(*from);
}

/* Moves `count` neighbouring diagonals of some rows, and returns the corner of the next diagonal.
 */
SPECIALISED struct corner move_diagonals(struct corner c, size_t rows, size_t count, size_t width)
{
    size_t to = c.to.at, from = c.from.at;
    for (size_t left = rows / 2; left > 0; left--)
        EACH (k, 2)
            move_neighbours(&to, &from, c, count, width);
    if (rows % 2)
        move_neighbours(&to, &from, c, count, width);
    return corner_at(c, 0, count, width);
}

/* The rows that have every diagonal go in passes, each of so few that the source's pages stay in
 * the TLB. Neighbouring diagonals go together, since stores to one line are quicker. */
SPECIALISED void transpose_by_diagonals(struct corner c, const struct trapezoid *t, size_t width)
{
    enum { PASS = 32 };
    const size_t rows = t->extents[ROW], diagonals = count_diagonals(t);
    const size_t first = full_rows(t).begin, end = MAX(full_rows(t).end, first);
    for (size_t row = first ? 0 : end; row < rows; row = row + 1 == first ? end : row + 1)
        move_row(corner_at(c, row, 0, width), columns_of(t, row), width);
    for (size_t top = first; top < end; top += PASS) {
        const size_t height = MIN(end - top, PASS);
        struct corner next = corner_at(c, top, top - first, width);
        for (size_t left = diagonals / QUAD; left > 0; left--)
            next = move_diagonals(next, height, QUAD, width);
        if (diagonals & 2)
            next = move_diagonals(next, height, 2, width);
        if (diagonals & 1)
            move_diagonals(next, height, 1, width);
    }
}

SPECIALISED void transpose_trapezoid(char *dst, const char *src, const struct trapezoid *t,
                                     size_t width)
{
    enum { NARROW = 16, LONG = 4 };
    const struct corner first = first_corner(dst, src, t, COLUMN);
    const struct corner even = {.to = {.at = first.to.at, .step = first.to.step},
                                .from = {.at = first.from.at, .step = first.from.step}};
    const bool grows = first.to.growth || first.from.growth;
    const size_t side = SEGMENT / width;
    const size_t spread = count_diagonals(t) - 1;
    if (!grows && spread < MAX((1 + SEGMENTS) * side, NARROW) && spread <= t->extents[ROW] / LONG)
        transpose_by_diagonals(even, t, width);
    else if (!grows && (side == 2 || side == 4)) /* Stepping is much of these small blocks' work. */
        transpose_by_strips(even, t, width);
    else
        transpose_by_strips(first, t, width);
}

#define DEFINE_TRANSPOSERS(width)                                                                  \
    static void small_##width(char *dst, const char *src, const struct transposition *t)           \
    {                                                                                              \
        transpose_small(dst, src, *t, width);                                                      \
    }                                                                                              \
    static inline void trapezoid_##width(char *dst, const char *src, const struct trapezoid *t)    \
    {                                                                                              \
        transpose_trapezoid(dst, src, t, width);                                                   \
    }
DEFINE_TRANSPOSERS(1)
DEFINE_TRANSPOSERS(2)
DEFINE_TRANSPOSERS(4)
DEFINE_TRANSPOSERS(8)
DEFINE_TRANSPOSERS(16)

#define LIST_TRANSPOSERS(width)                                                                    \
    {.small = small_##width,                                                                       \
     .trapezoid = VEC_BYTES > WIDEST_FOR_TRAPEZOIDS ? nullptr : trapezoid_##width}
const struct matrix_transposer FOR_TIER(mdli_matrix_transposers)[CELL_WIDTHS] = {
    LIST_TRANSPOSERS(1), LIST_TRANSPOSERS(2), LIST_TRANSPOSERS(4), LIST_TRANSPOSERS(8),
    LIST_TRANSPOSERS(16)};

#else

const struct matrix_transposer FOR_TIER(mdli_matrix_transposers)[CELL_WIDTHS] = {
    {.small = nullptr}};

#endif
