/* From offsets back to the indices of a strided mapping. */
#ifndef MDL_SHAPE_INVERSE_H
#define MDL_SHAPE_INVERSE_H

#include "kernels/points.h"
#include "shape/lattice.h"

/* Makes a digit of each term of a nested lattice, whose offsets lie below `limit`. The caller says
 * what each digit means. */
void mdli_digits_of(const struct lattice *lattice, uint64_t limit, struct digit *digits);

/* For a mapping that is not empty, and whose lowest offset is 0. Sets `*bad` to the first bad
 * point, if a point is at fault. Fails if the mapping is not unique, unless it `is_unique` already.
 */
mdl_status mdli_invert_strides(const int64_t *extents, const int64_t *strides, int64_t span,
                               bool is_unique, const struct points *points, size_t *bad);

static inline mdl_status why_no_index(int64_t offset, int64_t span)
{
    return is_below(offset, span) ? MDL_ERROR_OFFSET_IN_GAP : MDL_ERROR_OFFSET_OUT_OF_SPAN;
}

#endif
