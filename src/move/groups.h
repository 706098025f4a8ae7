/* Sees a copy as a stack of matrices to be transposed. Rows are found through tables of offsets, so
 * each side of a matrix may consist of many short axes. */
#ifndef MDL_MOVE_GROUPS_H
#define MDL_MOVE_GROUPS_H

#include "move/work.h"

/* Axes that run on from each other on one side, numbered as one line of positions. Each position
 * starts a row on the other side. */
struct group {
    size_t positions;
    size_t rank;
    size_t extents[MDL_MAX_RANK];
    ptrdiff_t strides[MDL_MAX_RANK]; /* On the other side. */
    ptrdiff_t growth;                /* In a packed triangle each step is this much longer. */
};

struct groups {
    size_t cell_bytes;
    ptrdiff_t dst_pitch, src_pitch; /* From one cell of a row to the next. */
    ptrdiff_t dst_start, src_start;
    struct group along, across; /* Along the destination's rows, and along the source's. */
    size_t outer_rank;
    struct loop outer[MDL_MAX_RANK];
};

/* False if the work is no transposition. */
bool mdli_group_axes(struct groups *g, const struct work *work);

/* The offsets of the rows that start at these positions. */
void mdli_list_rows(const struct group *group, size_t first, size_t rows, ptrdiff_t *table);

#endif
