/* Moves the part of a matrix between two diagonals: a triangle or a band, packed or not. */
#ifndef MDL_MOVE_TRAPEZOID_H
#define MDL_MOVE_TRAPEZOID_H

#include "kernels/trapezoids.h"
#include "move/setting.h"

/* The coordinate along which a surface's elements lie closest, and which has no growth. */
static inline enum coordinate inner_coordinate(const struct surface *s)
{
    if (s->growth[ROW] || s->growth[COLUMN])
        return s->growth[ROW] ? COLUMN : ROW;
    return magnitude(s->stride[COLUMN]) <= magnitude(s->stride[ROW]) ? COLUMN : ROW;
}

static inline void swap_pair(ptrdiff_t pair[2])
{
    const ptrdiff_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* Names the coordinates so that a row is a stretch of the destination. The move stays the same. */
static inline void orient(struct trapezoid *t)
{
    if (inner_coordinate(&t->dst) == COLUMN)
        return;
    const size_t rows = t->extents[COLUMN];
    const ptrdiff_t lowest = -t->highest;
    t->extents[COLUMN] = t->extents[ROW];
    t->extents[ROW] = rows;
    t->highest = -t->lowest;
    t->lowest = lowest;
    struct surface *const surfaces[] = {&t->dst, &t->src, &t->scale};
    EACH (k, COUNT_OF(surfaces)) {
        swap_pair(surfaces[k]->stride);
        swap_pair(surfaces[k]->growth);
    }
}

/* Moves share number `part` of `parts` of a trapezoid that has been through orient(). */
void mdli_move_trapezoid(const struct trapezoid *t, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts);

#endif
