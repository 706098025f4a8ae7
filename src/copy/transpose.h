/* Copies whose destination and source are contiguous along different axes. */
#ifndef MDL_COPY_TRANSPOSE_H
#define MDL_COPY_TRANSPOSE_H

#include "copy/work.h"

/* Axes that run on from each other on one side, numbered as one line of positions. Each position
 * starts a row on the other side. */
struct group {
    size_t positions;
    size_t tile;
    size_t rank;
    size_t extents[MDL_MAX_RANK];
    ptrdiff_t strides[MDL_MAX_RANK]; /* On the other side. */
    ptrdiff_t growth;                /* In a packed triangle each step is this much longer. */
    bool alignable;                  /* On its own side, all rows lie alike in their lines. */
};

struct transposition {
    const struct tier *tier;
    strip_loop *kernel;
    size_t block; /* The side of the kernel's square; 1 for the plain kernel. */
    bool staged, prefetch;
    struct cell cell;
    ptrdiff_t dst_start, src_start;
    struct group along, across; /* Along the destination's rows, and along the source's. */
    size_t outer_rank;
    struct axis outer[MDL_MAX_RANK];
};

/* Sorts the axes into groups. False if the work is no transposition. */
bool mdli_group_axes(struct transposition *t, const struct work *work);

/* Picks the widest kernel that the groups fill. Needs only the groups and the cell's sizes. */
void mdli_choose_kernel(struct transposition *t, const struct machine *machine, bool stream);

void mdli_transpose(const struct transposition *t, char *dst, const char *src);

#endif
