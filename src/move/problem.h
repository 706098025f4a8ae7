/* What a strategy decides from. */
#ifndef MDL_MOVE_PROBLEM_H
#define MDL_MOVE_PROBLEM_H

#include "move/tiling.h"

/* A box whose innermost run, if it is contiguous on both sides, has become the element. */
struct problem {
    const struct tuning *tuning;
    const struct conversion *element; /* The original one. */
    bool reused, converts;
    size_t bytes, dst_bytes; /* Of the run. They differ only in a conversion. */
    size_t runs;
    bool source_stays_cached;
    size_t rank;
    const struct axis *axes;
};

#endif
