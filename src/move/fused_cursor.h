/* Walks the boxes of a fusion in order of address. */
#ifndef MDL_MOVE_FUSED_CURSOR_H
#define MDL_MOVE_FUSED_CURSOR_H

#include "move/fused.h"

/* The next position of a box along its outer axes. */
struct cursor {
    ptrdiff_t dst, src; /* `dst` is PTRDIFF_MAX after the last. */
    size_t at[MOST_FUSED_AXES];
};

/* Goes on by `steps`, at most to the end of the first outer axis. */
static inline void advance(struct cursor *cursor, const struct fused_box *box, size_t steps)
{
    for (size_t r = box->inner; r < box->rank; r++, steps = 1) {
        const bool carries = cursor->at[r] + steps == box->axes[r].extent;
        const ptrdiff_t move = carries ? -(ptrdiff_t)cursor->at[r] : (ptrdiff_t)steps;
        cursor->at[r] += (size_t)move;
        cursor->dst += move * box->axes[r].dst;
        cursor->src += move * box->axes[r].src;
        if (!carries)
            return;
    }
    cursor->dst = PTRDIFF_MAX;
}

/* The first position that starts at `begin` or later. */
static inline void seek(struct cursor *cursor, const struct fused_box *box, ptrdiff_t begin)
{
    *cursor = (struct cursor){.dst = box->dst_start, .src = box->src_start};
    if (cursor->dst >= begin)
        return;
    for (size_t r = box->rank; r-- > box->inner;) {
        cursor->at[r] =
            MIN((size_t)((begin - 1 - cursor->dst) / box->axes[r].dst), box->axes[r].extent - 1);
        cursor->dst += (ptrdiff_t)cursor->at[r] * box->axes[r].dst;
        cursor->src += (ptrdiff_t)cursor->at[r] * box->axes[r].src;
    }
    advance(cursor, box, 1);
}

/* The runs in one position of a box, less any margins. */
static inline size_t width_of(const struct fused_box *box)
{
    return box->inner ? box->axes[0].extent : 1;
}

#endif
