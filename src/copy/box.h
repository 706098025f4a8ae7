/* A strided copy in canonical form, and the odometer that walks its axes. All strides and offsets
 * here count bytes. */
#ifndef MDL_COPY_BOX_H
#define MDL_COPY_BOX_H

#include <mdlayout/mdlayout.h>

#include "base/arithmetic.h"

struct axis {
    size_t extent;
    size_t piece; /* How much of it one tile covers. */
    ptrdiff_t dst, src;
};

/* No axis has extent 1, and none continues the one before it on both sides. Destination strides are
 * positive and ascending. */
struct box {
    size_t element_bytes;
    ptrdiff_t dst_start, src_start; /* Of the first element, from the buffers' lowest addresses. */
    size_t rank;
    struct axis axes[MDL_MAX_RANK];
};

/* Puts an axis in its place. Call merge_axes() after the last one. */
static inline void insert_axis(struct box *box, struct axis axis)
{
    if (axis.dst < 0) {
        box->dst_start += axis.dst * (ptrdiff_t)(axis.extent - 1);
        box->src_start += axis.src * (ptrdiff_t)(axis.extent - 1);
        axis.dst = -axis.dst;
        axis.src = -axis.src;
    }
    size_t k = box->rank++;
    for (; k > 0 && box->axes[k - 1].dst > axis.dst; k--)
        box->axes[k] = box->axes[k - 1];
    box->axes[k] = axis;
}

/* Whether `next` is `count` strides, a product that need not fit. */
static inline bool is_multiple(ptrdiff_t next, size_t count, ptrdiff_t stride)
{
    ptrdiff_t product;
    return !__builtin_mul_overflow(count, stride, &product) && product == next;
}

static inline void merge_axes(struct box *box)
{
    size_t kept = box->rank > 0;
    for (size_t r = 1; r < box->rank; r++) {
        struct axis *inner = &box->axes[kept - 1];
        const struct axis *outer = &box->axes[r];
        if (is_multiple(outer->dst, inner->extent, inner->dst) &&
            is_multiple(outer->src, inner->extent, inner->src))
            inner->extent *= outer->extent;
        else if (kept++ < r)
            box->axes[kept - 1] = *outer;
    }
    box->rank = kept;
}

/* Whether each destination stride clears everything inside it, which proves uniqueness. */
static inline bool box_is_nested(const struct box *box)
{
    size_t reach = box->element_bytes;
    for (size_t r = 0; r < box->rank; r++) {
        if ((size_t)box->axes[r].dst < reach)
            return false;
        reach += (size_t)box->axes[r].dst * (box->axes[r].extent - 1);
    }
    return true;
}

/* Shrinks a box to share number `part` of `parts`. False if that share is empty. */
bool mdli_share_box(struct box *box, size_t part, size_t parts);

struct odometer {
    ptrdiff_t dst, src;
    size_t at[MDL_MAX_RANK];
};

static inline void start_odometer(struct odometer *odometer, size_t rank)
{
    odometer->dst = odometer->src = 0;
    for (size_t r = 0; r < rank; r++)
        odometer->at[r] = 0;
}

/* Steps to the next tile. The last piece of an axis backs up to end where the axis does: copying a
 * few elements twice is harmless, and all tiles stay alike. */
static inline bool turn_odometer(struct odometer *odometer, size_t rank, const struct axis *axes)
{
    for (size_t r = 0; r < rank; r++) {
        size_t left = axes[r].extent - axes[r].piece - odometer->at[r];
        ptrdiff_t step = left ? (ptrdiff_t)MIN(left, axes[r].piece) : -(ptrdiff_t)odometer->at[r];
        odometer->at[r] += (size_t)step;
        odometer->dst += step * axes[r].dst;
        odometer->src += step * axes[r].src;
        if (left)
            return true;
    }
    return false;
}

static inline void list_offsets(ptrdiff_t *table, size_t count, ptrdiff_t first, ptrdiff_t stride)
{
    size_t offset = (size_t)first;
    for (size_t k = 0; k < count; k++, offset += (size_t)stride)
        table[k] = (ptrdiff_t)offset;
}

/* Repeats a table of `length` offsets so that it also covers `count` steps of `stride`. */
static inline void repeat_offsets(ptrdiff_t *table, size_t length, size_t count, ptrdiff_t stride)
{
    for (size_t k = 0; k < length; k++) {
        ptrdiff_t first = table[k];
        for (size_t step = 1; step < count; step++)
            table[step * length + k] = first + (ptrdiff_t)step * stride;
    }
}

#endif
