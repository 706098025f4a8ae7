/* One instruction set's kernels. The *_loops.c files are compiled once for each tier. */
#ifndef MDL_KERNELS_TIER_H
#define MDL_KERNELS_TIER_H

#include "kernels/points.h"

enum { LINE_BYTES = 64, FEWEST_VECTOR_POINTS = 40 };

/* Maps whole blocks of points from `begin` on, and returns where it stopped: before `end` if less
 * than a block is left, or if the next block holds a bad point. A plain block is one point. */
typedef size_t point_loop(const struct points *points, const struct formula *formula, size_t begin,
                          size_t end, bool stream);

struct tier {
    const char *name;
    const struct tier *narrower;
    point_loop *const *point_loops;
};

#define DECLARE_TIER(name) extern point_loop *const mdli_point_loops_##name[POINT_KERNELS]
DECLARE_TIER(scalar);
DECLARE_TIER(sse2);
DECLARE_TIER(avx2);
DECLARE_TIER(avx512);
DECLARE_TIER(neon);

#endif
