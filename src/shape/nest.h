/* A nest of loops over several strided operands, and the order that suits the caches. */
#ifndef MDL_SHAPE_NEST_H
#define MDL_SHAPE_NEST_H

#include <mdlayout/mdlayout.h>

struct joint_axis {
    int64_t extent;
    int64_t at; /* For whoever walks the nest. */
    int64_t strides[MDL_MAX_OPERANDS];
};

struct nest {
    size_t count; /* Of operands. */
    int64_t origins[MDL_MAX_OPERANDS];
    size_t rank;
    struct joint_axis *axes; /* Innermost first, with room for one more. */
    /* If not 0, axis 0 is a tile of an axis with this extent. Axis 2 then numbers the tiles, and
     * the last tile has positions that hold no element. */
    int64_t whole_extent;
};

/* Leaves the origins to the caller. */
static inline void start_nest(struct nest *nest, size_t count, struct joint_axis *axes)
{
    nest->count = count;
    nest->rank = 0;
    nest->axes = axes;
    nest->whole_extent = 0;
}

/* Merges axes, and in memory order also sorts, reverses and tiles them. None may have extent 1. */
void mdli_arrange_nest(struct nest *nest, mdl_visit visit);

#endif
