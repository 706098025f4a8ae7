/* Batches of points: from coordinates to offsets and back, by a formula. */
#ifndef MDL_KERNELS_POINTS_H
#define MDL_KERNELS_POINTS_H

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

/* The ways to divide n by a constant, cheapest first. */
enum division {
    BY_SHIFT,       /* n >> shift */
    BY_PRODUCT,     /* n * multiplier >> shift, with 32-bit factors */
    BY_ESTIMATE,    /* (n >> shift) * multiplier >> 33, which may fall 1 short */
    BY_LONG_PRODUCT /* The high half of 2n * multiplier, >> shift */
};

struct reciprocal {
    uint64_t multiplier;
    unsigned shift;
    uint8_t method;
    bool narrow; /* Dividends are narrow. */
};

/* Numbers below this are narrow: they fit a 32-bit lane, with a sign bit to spare. */
#define NARROW_LIMIT (INT64_C(1) << 31)

/* Whether a narrow dividend needs no more than its own lane. */
static inline bool divides_in_lane(const struct reciprocal *by)
{
    return by->narrow && by->shift < 32;
}

/* Exact for dividends below `limit`, where divisor < limit <= 2^63. */
struct reciprocal mdli_reciprocal(uint64_t divisor, uint64_t limit);

/* At each multiple of `period`, the offsets of a blocked axis move `size` further than its stride
 * says. */
struct jump {
    int64_t period, size;
    struct reciprocal reciprocal; /* Of the period. */
};

/* One axis's share of a list of jumps. Its coordinate 0 is at position `first`. */
struct blocking {
    int64_t first;
    uint32_t first_jump, depth;
};

/* At most this many axes have several levels, as each has 4 or more positions. */
enum { MOST_BLOCKED_AXES = 32 };

/* A coordinate, or one level of it, read off as a digit of an offset. */
struct digit {
    uint64_t weight;
    uint64_t most;
    struct reciprocal reciprocal; /* Of the weight. */
    uint8_t axis;
    bool reversed; /* What counts is `most` minus the digit. */
    /* For an axis of several levels: */
    bool opens, closes; /* Whether this is the first or the last of its digits. */
    uint8_t sum;        /* Which sum they go into, below MOST_BLOCKED_AXES. */
    uint64_t place;     /* What one step of this one adds; 0 if the axis has one level. */
};

/* An axis of extent 1 is a digit that is always 0: what is left after the others. */
static inline struct digit unit_digit(size_t axis)
{
    return (struct digit){.weight = 1, .axis = (uint8_t)axis};
}

/* Where the position along an axis lies in a word that holds a whole index. */
struct field {
    uint32_t shift, mask;
    bool exact; /* It is the coordinate, and cannot be out of range. */
};

enum point_kernel {
    STRIDED_OFFSETS, /* Reads extents, strides and origin. */
    BLOCKED_OFFSETS, /* Reads those, blocking and jumps. */
    PACKED_OFFSETS,  /* Reads extents, span and shrinking. */
    STRIDED_INDICES, /* Reads span and one digit for each axis, heaviest first. */
    DENSE_INDICES,   /* The same, for a span with no gaps and digits that are not reversed. */
    /* Reads span, digits, digit_count, extents, blocking and origin. If narrow, it also reads the
     * fields of the word that one stride and jump_count jumps make of an offset. */
    BLOCKED_INDICES,
    PACKED_INDICES, /* Reads extents, span, shrinking and line_axis. */
    POINT_KERNELS
};

struct formula {
    const int64_t *extents, *strides;
    const struct blocking *blocking;
    const struct jump *jumps;
    const struct digit *digits;
    const struct field *fields;
    int64_t origin; /* Is added to each offset, whether that is written or read. */
    int64_t span;
    uint8_t digit_count, jump_count;
    bool narrow;    /* All positions and offsets are, and an axis's jumps divide in their lanes. */
    bool shrinking; /* The triangle's longest line comes first. */
    uint8_t line_axis; /* The axis whose coordinate picks the line. */
};

/* A tier's kernels. They map whole blocks of points from `begin` on, and return where they stopped:
 * where less than a block is left, or at a block with a bad point. A plain block is one point. */
typedef size_t point_loop(enum point_kernel kernel, const struct points *points,
                          const struct formula *formula, size_t begin, size_t end, bool stream);

/* Returns the number of the first point that is out of range, or the count if none is. */
size_t mdli_map_points(enum point_kernel kernel, const struct points *points,
                       const struct formula *formula);

#endif
