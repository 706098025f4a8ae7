/* One axis of a blocked layout, in a form that is the same for all levels with the same offsets.
 *
 * Position p lies at p * stride, plus a jump for each block boundary at or before it. Channels in
 * blocks of 16 that lie 1000 apart have the levels (16, 1), (n, 1000). That is the stride 1 and one
 * jump, of 1000 - 16 every 16 positions: position 35 lies at 35 + 2 * 984. Levels that continue
 * each other jump by 0 and vanish, so a strided axis has no jumps. Sums wrap around modulo 2^64. */
#ifndef MDL_SHAPE_RADIX_H
#define MDL_SHAPE_RADIX_H

#include <mdlayout/mdlayout.h>

#include "kernels/points.h"

struct radix {
    int64_t first; /* The position of coordinate 0. */
    int64_t stride;
    size_t depth;
    const struct jump *jumps; /* Each period divides the next. */
};

static inline uint64_t radix_offset(struct radix radix, int64_t coordinate)
{
    const uint64_t position = (uint64_t)radix.first + (uint64_t)coordinate;
    uint64_t offset = position * (uint64_t)radix.stride;
    for (size_t k = 0; k < radix.depth && position >= (uint64_t)radix.jumps[k].period; k++)
        offset += position / (uint64_t)radix.jumps[k].period * (uint64_t)radix.jumps[k].size;
    return offset;
}

/* How far the offset moves from `coordinate` to `step` further on. */
static inline int64_t radix_distance(struct radix radix, int64_t coordinate, int64_t step)
{
    return (int64_t)(radix_offset(radix, coordinate + step) - radix_offset(radix, coordinate));
}

/* The form of `extent` positions from `first` on, up to a constant offset. It keeps only the jumps
 * that lie among them, in `jumps`, which needs room for one for each level. */
struct radix mdli_radix_of(size_t count, const mdl_level *levels, int64_t first, int64_t extent,
                           struct jump *jumps);

/* Level k of depth + 1, for the fewest whole blocks that hold the axis. */
mdl_level mdli_radix_level(struct radix radix, int64_t extent, size_t k);

/* Whether one stride gives all offsets of the axis, as it may across a jump. */
bool mdli_radix_stride(struct radix radix, int64_t extent, int64_t *stride);

/* The lowest and highest offset of an axis that is not empty. */
void mdli_radix_range(struct radix radix, int64_t extent, int64_t *lowest, int64_t *highest);

/* An axis is cut into strips, on each of which every operand is strided. A strip holds the sums of
 * its start and of some multiple of each `step`. */
struct strip_level {
    int64_t extent, step;
};

/* How far the cutting has got. Begin with {.at = the first coordinate}. */
struct cutter {
    int64_t at;                          /* The start of the next strip. */
    int64_t period, period_end, repeats; /* Until period_end, strips recur `repeats` times. */
};

/* Lets the strips of one period stand for all periods in the next `length` coordinates. */
static inline void begin_period(struct cutter *cut, uint64_t period, int64_t length)
{
    if (cut->period == 0 && period <= (uint64_t)length / 2) {
        cut->period = (int64_t)period;
        cut->period_end = cut->at + cut->period;
        cut->repeats = length / cut->period;
    }
}

/* Cuts off the next strip before `end`, as large as it can be. Returns the number of its levels,
 * for which `levels` needs MDL_MAX_RANK items. Levels of extent 1 are left out. */
size_t mdli_cut_strip(size_t count, const struct radix *operands, int64_t end, struct cutter *cut,
                      struct strip_level *levels);

/* How many coordinates from `at` on come before the next jump, or before `end`. */
static inline int64_t radix_run(struct radix radix, int64_t at, int64_t end)
{
    if (radix.depth == 0)
        return end - at;
    const int64_t room = radix.jumps->period - (radix.first + at) % radix.jumps->period;
    return room < end - at ? room : end - at;
}

#endif
