/* For those who move a box a part at a time: conversions, and work in place. */
#ifndef MDL_MOVE_BOX_PARTS_H
#define MDL_MOVE_BOX_PARTS_H

#include "move/box.h"

static inline size_t elements_of(const struct box *box)
{
    size_t elements = 1;
    for (size_t r = 0; r < box->rank; r++)
        elements *= box->axes[r].extent;
    return elements;
}

static inline void clear_box(struct box *box)
{
    box->dst_start = box->src_start = box->scale_start = 0;
    box->rank = 0;
}

/* Copies only the axes in use. */
static inline void copy_box(struct box *to, const struct box *from)
{
    to->dst_start = from->dst_start;
    to->src_start = from->src_start;
    to->scale_start = from->scale_start;
    to->rank = from->rank;
    for (size_t r = 0; r < from->rank; r++)
        to->axes[r] = from->axes[r];
}

/* Narrows an axis to `count` items from `first` on. The old extent and -first undo that. */
static inline void slice_axis(struct box *box, struct axis *axis, ptrdiff_t first, size_t count)
{
    box->dst_start += first * axis->dst;
    box->src_start += first * axis->src;
    box->scale_start += first * axis->scale;
    axis->extent = count;
}

/* How far the first element's source is above the lowest one. */
static inline ptrdiff_t source_origin(const struct box *box)
{
    ptrdiff_t origin = 0;
    for (size_t r = 0; r < box->rank; r++)
        origin -= MIN(box->axes[r].src, 0) * (ptrdiff_t)(box->axes[r].extent - 1);
    return origin;
}

/* Lists the axes' numbers from the shortest source stride up. A stride of 0 comes last. */
static inline void sort_by_source(const struct box *box, uint8_t *order)
{
    for (size_t r = 0; r < box->rank; r++) {
        size_t k = r;
        const uint64_t stride = magnitude(box->axes[r].src);
        for (; k > 0 && magnitude(box->axes[order[k - 1]].src) - 1 > stride - 1; k--)
            order[k] = order[k - 1];
        order[k] = (uint8_t)r;
    }
}

#endif
