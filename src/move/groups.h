/* Deals a box's axes out to the roles of a tiling, and lists the offsets of rows. */
#ifndef MDL_MOVE_GROUPS_H
#define MDL_MOVE_GROUPS_H

#include "move/problem.h"

/* Makes `columns` the only axis of its role, and all of `outer` the outer axes. */
void mdli_start_groups(struct tiling *t, struct axis columns, const struct axis *outer,
                       size_t outer_rank);

/* Moves an outer axis to the end of an earlier role's. Those that run in the source are turned
 * forwards. */
void mdli_promote_axis(struct tiling *t, size_t outer_axis, enum role role);

/* Makes two axes of the first outer one, the faster of them `extent` long, which must divide it. */
void mdli_split_axis(struct tiling *t, size_t extent);

/* The outer axis with the least source stride of at least `least`, or SIZE_MAX. */
size_t mdli_next_in_source(const struct tiling *t, uint64_t least);

/* The short outer axis along which the source runs on from the end of a row, or SIZE_MAX. Only for
 * rows of a few lines, which lose little by being written apart. */
size_t mdli_continuing_axis(const struct tiling *t);

/* Finds columns that run on in the destination and rows that run on in the source. False if the
 * source runs best along the first axis too. */
bool mdli_group_for_transposing(struct tiling *t, const struct problem *p);

/* The power of 2, up to `most`, that divides the distance between any two rows on one side. */
size_t mdli_common_alignment(const struct tiling *t, bool in_dst, size_t most);

/* The offsets on one side of `count` positions. */
void mdli_list_offsets(const struct tiling *t, enum role role, bool in_dst, size_t first,
                       size_t count, ptrdiff_t *table);

static inline void list_evenly(ptrdiff_t *table, size_t count, ptrdiff_t first, ptrdiff_t stride)
{
    size_t offset = (size_t)first;
    for (size_t k = 0; k < count; k++, offset += (size_t)stride)
        table[k] = (ptrdiff_t)offset;
}

#endif
