/* Moves the part of a matrix between two diagonals: a triangle or a band, packed or not. */
#ifndef MDL_MOVE_TRAPEZOID_H
#define MDL_MOVE_TRAPEZOID_H

#include "move/setting.h"

/* The offset of x is start + the sum of stride[k] * x[k] + growth[k] * x[k] * (x[k] + 1) / 2,
 * modulo 2^N. At least one growth is 0. */
struct surface {
    ptrdiff_t start, stride[2], growth[2];
};

/* The x with 0 <= x[k] < extents[k] and lowest <= x[1] - x[0] <= highest. All bounds are tight. */
struct trapezoid {
    size_t extents[2];
    ptrdiff_t lowest, highest;
    struct surface dst, src, scale;
};

/* Unsigned, because the terms may overflow though their sum does not. */
static inline ptrdiff_t surface_offset(const struct surface *surface, size_t x0, size_t x1)
{
    return (ptrdiff_t)((uint64_t)surface->start + (uint64_t)surface->stride[0] * x0 +
                       (uint64_t)surface->stride[1] * x1 +
                       (uint64_t)surface->growth[0] * ((uint64_t)x0 * (x0 + 1) / 2) +
                       (uint64_t)surface->growth[1] * ((uint64_t)x1 * (x1 + 1) / 2));
}

/* Moves share number `part` of `parts`. */
void mdli_move_trapezoid(const struct trapezoid *trapezoid, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts);

#endif
