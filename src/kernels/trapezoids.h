/* The part of a matrix between two diagonals, and where its elements lie: a triangle or a band,
 * packed or not. Offsets and strides count bytes, but for those of `scale`. */
#ifndef MDL_KERNELS_TRAPEZOIDS_H
#define MDL_KERNELS_TRAPEZOIDS_H

#include <stddef.h>

#include "base/arithmetic.h"

enum coordinate { ROW, COLUMN };

/* The offset of x is start + the sum of stride[k] * x[k] + growth[k] * x[k] * (x[k] + 1) / 2,
 * modulo 2^N. At least one growth is 0. */
struct surface {
    ptrdiff_t start, stride[2], growth[2];
};

/* The x with 0 <= x[k] < extents[k] and lowest <= x[COLUMN] - x[ROW] <= highest. All bounds are
 * tight, so no row or column is empty. */
struct trapezoid {
    size_t extents[2];
    ptrdiff_t lowest, highest;
    struct surface dst, src, scale;
};

/* In bytes. Blocks of wider vectors would fit in few trapezoids, so such a tier has no transposers
 * for them, and uses those of the next. */
enum { WIDEST_FOR_TRAPEZOIDS = 32 };

struct interval {
    size_t begin, end;
};

static inline struct interval columns_of(const struct trapezoid *t, size_t row)
{
    return (struct interval){.begin = (size_t)MAX((ptrdiff_t)row + t->lowest, 0),
                             .end = MIN(row + (size_t)t->highest + 1, t->extents[COLUMN])};
}

/* The columns that all of `height` rows have. If there are none, `begin` may lie past `end`. */
static inline struct interval shared_columns(const struct trapezoid *t, size_t top, size_t height)
{
    return (struct interval){.begin = columns_of(t, top + height - 1).begin,
                             .end = columns_of(t, top).end};
}

static inline size_t count_diagonals(const struct trapezoid *t)
{
    return (size_t)(t->highest - t->lowest) + 1;
}

/* The rows that have every diagonal. If there are none, `begin` may lie past `end`. */
static inline struct interval full_rows(const struct trapezoid *t)
{
    return (struct interval){.begin = (size_t)-t->lowest,
                             .end = MIN(t->extents[ROW], t->extents[COLUMN] - (size_t)t->highest)};
}

/* Walks a surface along one coordinate. Unsigned, because it may leave the trapezoid. */
struct cursor {
    size_t at, step, growth;
};

static inline struct cursor start_cursor(const struct surface *s, enum coordinate along)
{
    return (struct cursor){.at = (size_t)s->start,
                           .step = (size_t)s->stride[along],
                           .growth = (size_t)s->growth[along]};
}

static inline struct cursor cursor_after(struct cursor cursor, uint64_t count)
{
    const size_t steps = (size_t)count, growths = (size_t)(count * (count + 1) / 2);
    return (struct cursor){.at = cursor.at + steps * cursor.step + growths * cursor.growth,
                           .step = cursor.step + steps * cursor.growth,
                           .growth = cursor.growth};
}

/* Returns the offset that it leaves. */
static inline size_t step_on(struct cursor *cursor)
{
    const size_t at = cursor->at;
    cursor->step += cursor->growth;
    cursor->at += cursor->step;
    return at;
}

static inline struct cursor cursor_along_row(const struct surface *s, size_t row, size_t column)
{
    struct cursor cursor = start_cursor(s, COLUMN);
    cursor.at = cursor_after(start_cursor(s, ROW), row).at;
    return cursor_after(cursor, column);
}

static inline ptrdiff_t surface_offset(const struct surface *s, size_t row, size_t column)
{
    return (ptrdiff_t)cursor_along_row(s, row, column).at;
}

#endif
