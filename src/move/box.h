/* A strided copy in canonical form, and the odometer that walks its axes. Strides and offsets count
 * bytes, but for `scale`, which counts positions in a conversion's scale and bias. */
#ifndef MDL_MOVE_BOX_H
#define MDL_MOVE_BOX_H

#include <mdlayout/mdlayout.h>

#include "kernels/conversion.h"
#include "shape/axes.h"

struct axis {
    size_t extent;
    ptrdiff_t dst, src, scale;
};

/* No axis has extent 1, and none continues the one before it on all sides. Destination strides are
 * positive and ascending. */
struct box {
    ptrdiff_t dst_start, src_start, scale_start; /* Of the first element. */
    size_t rank;
    struct axis axes[MDL_MAX_RANK];
};

/* The same elements in the opposite order. The box's starts move to the axis's other end. */
static inline void box_reverse_axis(struct box *box, struct axis *axis)
{
    const ptrdiff_t last = (ptrdiff_t)(axis->extent - 1);
    box->dst_start += axis->dst * last;
    box->src_start += axis->src * last;
    box->scale_start += axis->scale * last;
    axis->dst = -axis->dst;
    axis->src = -axis->src;
    axis->scale = -axis->scale;
}

/* Takes axes in any order and with any signs. Call box_merge_axes() after the last one. */
static inline void box_add_axis(struct box *box, struct axis axis)
{
    if (axis.extent == 1)
        return;
    if (axis.dst < 0)
        box_reverse_axis(box, &axis);
    size_t k = box->rank++;
    for (; k > 0 && box->axes[k - 1].dst > axis.dst; k--)
        box->axes[k] = box->axes[k - 1];
    box->axes[k] = axis;
}

static inline void box_merge_axes(struct box *box)
{
    size_t kept = box->rank > 0;
    for (size_t r = 1; r < box->rank; r++) {
        struct axis *inner = &box->axes[kept - 1];
        const struct axis *outer = &box->axes[r];
        const int64_t extent = (int64_t)inner->extent;
        if (stride_continues(extent, inner->src, outer->src) &&
            stride_continues(extent, inner->dst, outer->dst) &&
            stride_continues(extent, inner->scale, outer->scale))
            inner->extent *= outer->extent;
        else if (kept++ < r)
            box->axes[kept - 1] = *outer;
    }
    box->rank = kept;
}

/* Whether each destination stride clears everything inside it, which proves uniqueness. */
static inline bool box_is_nested(const struct box *box, size_t dst_element_bytes)
{
    uint64_t reach = dst_element_bytes;
    for (size_t r = 0; r < box->rank; r++)
        if (!reach_clears(&reach, box->axes[r].extent, (uint64_t)box->axes[r].dst))
            return false;
    return true;
}

/* The bytes that moving a box reads and writes. */
static inline uint64_t box_traffic(const struct box *box, const struct conversion *element)
{
    uint64_t elements = 1;
    uint64_t src_reach = element->src_bytes;
    for (size_t r = 0; r < box->rank; r++) {
        elements *= box->axes[r].extent;
        src_reach += magnitude(box->axes[r].src) * (box->axes[r].extent - 1);
    }
    /* A source with gaps is taken to drag in up to its own size again. */
    return elements * element->dst_bytes + MIN(src_reach, 2 * elements * element->src_bytes);
}

/* Shrinks a box to share number `part` of `parts`. False if that share is empty. */
bool mdli_share_box(struct box *box, size_t part, size_t parts);

/* A position in a list of axes, and its offsets. The first axis turns fastest. */
struct odometer {
    ptrdiff_t dst, src, scale;
    size_t at[MDL_MAX_RANK];
};

static inline void start_odometer(struct odometer *odometer, size_t rank)
{
    odometer->dst = odometer->src = odometer->scale = 0;
    for (size_t r = 0; r < rank; r++)
        odometer->at[r] = 0;
}

static inline void set_odometer(struct odometer *odometer, size_t rank, const struct axis *axes,
                                size_t position)
{
    start_odometer(odometer, rank);
    for (size_t r = 0; r < rank && position > 0; position /= axes[r++].extent) {
        odometer->at[r] = position % axes[r].extent;
        odometer->dst += (ptrdiff_t)odometer->at[r] * axes[r].dst;
        odometer->src += (ptrdiff_t)odometer->at[r] * axes[r].src;
        odometer->scale += (ptrdiff_t)odometer->at[r] * axes[r].scale;
    }
}

/* False after the last position, which leaves it at the first. */
static inline bool turn_odometer(struct odometer *odometer, size_t rank, const struct axis *axes)
{
    for (size_t r = 0; r < rank; r++) {
        const bool more = odometer->at[r] + 1 < axes[r].extent;
        const ptrdiff_t step = more ? 1 : -(ptrdiff_t)odometer->at[r];
        odometer->at[r] += (size_t)step;
        odometer->dst += step * axes[r].dst;
        odometer->src += step * axes[r].src;
        odometer->scale += step * axes[r].scale;
        if (more)
            return true;
    }
    return false;
}

#endif
