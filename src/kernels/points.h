/* Batches of points: from coordinates to offsets and back, by a formula. */
#ifndef MDL_KERNELS_POINTS_H
#define MDL_KERNELS_POINTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Coordinate r of point k is axes[r][k * step]. Either `axes` or `offsets` is only read. */
struct points {
    size_t rank, count, step;
    int64_t *const *axes;
    int64_t *offsets;
};

static inline void get_point(const struct points *points, size_t k, int64_t *index)
{
    for (size_t r = 0; r < points->rank; r++)
        index[r] = points->axes[r][k * points->step];
}

static inline void set_point(const struct points *points, size_t k, const int64_t *index)
{
    for (size_t r = 0; r < points->rank; r++)
        points->axes[r][k * points->step] = index[r];
}

/* Division by a constant. If narrow, n / d is n * multiplier >> shift, with 32-bit factors.
 * Otherwise it is the high half of 2n * multiplier, >> shift. */
struct reciprocal {
    uint64_t multiplier;
    unsigned shift;
    bool narrow;
};

/* Exact for dividends below `limit`, where divisor < limit <= 2^63. */
struct reciprocal mdli_reciprocal(uint64_t divisor, uint64_t limit);

/* One coordinate, read off as a digit of an offset. */
struct digit {
    size_t axis;
    uint64_t weight;
    uint64_t most;
    bool reversed;                /* The coordinate is `most` minus the digit. */
    struct reciprocal reciprocal; /* Of the weight, unless that is 1. */
};

enum point_kernel {
    STRIDED_OFFSETS, /* Reads extents, strides and origin. */
    STRIDED_INDICES, /* Reads span and one digit for each axis, heaviest first. */
    DENSE_INDICES,   /* The same, for a span with no gaps and digits that are not reversed. */
    PACKED_OFFSETS,  /* Reads extents, span and shrinking. */
    PACKED_INDICES,  /* Reads those and line_axis. */
    POINT_KERNELS
};

struct formula {
    const int64_t *extents, *strides;
    const struct digit *digits;
    int64_t origin, span;
    bool shrinking;   /* The triangle's longest line comes first. */
    size_t line_axis; /* The axis whose coordinate picks the line. */
};

/* Returns the number of the first point that is out of range, or the count if none is. */
size_t mdli_map_points(enum point_kernel kernel, const struct points *points,
                       const struct formula *formula);

#endif
