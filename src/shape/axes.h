/* The two rules that every list of axes is simplified by, whatever its units and operands. */
#ifndef MDL_SHAPE_AXES_H
#define MDL_SHAPE_AXES_H

#include <stdckdint.h>

#include "base/arithmetic.h"

/* Whether an axis with `outer_stride` carries on where an inner one ends, so that the two are one
 * longer axis. The product need not fit. */
static inline bool stride_continues(int64_t inner_extent, int64_t inner_stride,
                                    int64_t outer_stride)
{
    int64_t end;
    return !ckd_mul(&end, inner_extent, inner_stride) && end == outer_stride;
}

/* Axes are nested if, taken by ascending |stride|, each clears all that the earlier ones reach. No
 * two indices then share an offset. `*reach` starts as the size of one element, and grows to take
 * in this axis. */
static inline bool reach_clears(uint64_t *reach, uint64_t extent, uint64_t stride)
{
    const bool clears = stride >= *reach;
    *reach += stride * (extent - 1);
    return clears;
}

#endif
