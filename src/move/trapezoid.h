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

static inline struct surface turned_surface(struct surface s)
{
    return (struct surface){.start = s.start,
                            .stride = {s.stride[COLUMN], s.stride[ROW]},
                            .growth = {s.growth[COLUMN], s.growth[ROW]}};
}

/* The same move, with the coordinates named so that a row is a stretch of the destination. */
static inline struct trapezoid oriented(struct trapezoid t)
{
    if (inner_coordinate(&t.dst) == COLUMN)
        return t;
    return (struct trapezoid){.extents = {t.extents[COLUMN], t.extents[ROW]},
                              .lowest = -t.highest,
                              .highest = -t.lowest,
                              .dst = turned_surface(t.dst),
                              .src = turned_surface(t.src),
                              .scale = turned_surface(t.scale)};
}

/* Moves share number `part` of `parts` of a trapezoid that is oriented(). */
void mdli_move_trapezoid(const struct trapezoid *t, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts);

#endif
