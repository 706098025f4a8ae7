/* From a region of a matrix, and the piece of each side that it lies in, to a trapezoid. */
#ifndef MDL_COPY_SURFACES_H
#define MDL_COPY_SURFACES_H

#include "copy/border.h"
#include "move/trapezoid.h"

/* What the ends of blocks add to the offset of a coordinate. */
static inline uint64_t jumps_before(const struct piece *piece, size_t axis, int64_t at)
{
    const struct radix radix = piece_axis(piece, axis);
    return radix_offset(radix, at) - (uint64_t)radix.stride * (uint64_t)at;
}

/* Makes one coordinate of a surface follow a segment of a piece's axis. */
SPECIALISED void follow_axis(struct surface *surface, size_t k, const struct piece *piece,
                             size_t axis, struct segment segment, size_t unit, bool is_simple)
{
    const struct cursor zero = {.step = (size_t)piece_axis(piece, axis).stride,
                                .growth = (size_t)piece->growth[axis]};
    struct cursor first = cursor_after(zero, (uint64_t)segment.from);
    if (!is_simple && piece->blocking)
        first.at += (size_t)jumps_before(piece, axis, segment.from);
    surface->start = (ptrdiff_t)((size_t)surface->start + first.at * unit);
    surface->stride[k] = (ptrdiff_t)(first.step * (size_t)segment.direction * unit);
    surface->growth[k] = (ptrdiff_t)(first.growth * (size_t)segment.direction * unit);
}

/* `src` is nullptr for a constant. A simple job has sides of one shape, and no blocks, placement or
 * scales. */
SPECIALISED void make_trapezoid(struct trapezoid *t, const struct job *job,
                                const struct region *region, const struct piece *dst,
                                const struct piece *src, enum source source, bool is_simple)
{
    const int64_t corner = region->begin[1] - region->begin[0];
    t->lowest = (ptrdiff_t)(region->lowest - corner);
    t->highest = (ptrdiff_t)(region->highest - corner);
    t->dst = (struct surface){.start = (ptrdiff_t)((size_t)dst->base * job->dst.unit)};
    t->src = (struct surface){.start = src ? (ptrdiff_t)((size_t)src->base * job->src.unit) : 0};
    t->scale = (struct surface){.start = 0};
    EACH (k, 2) {
        const int64_t at = region->begin[k];
        t->extents[k] = (size_t)(region->end[k] - at);
        /* Along an extent of 1 the strides are 0, so that equal surfaces compare equal. */
        const struct segment own = {.from = at, .direction = t->extents[k] > 1};
        follow_axis(&t->dst, k, dst, k, own, job->dst.unit, is_simple);
        if (is_simple) {
            follow_axis(&t->src, k, src, k, own, job->src.unit, true);
            continue;
        }
        if (src && source_axis(job, k) < job->src.rank) {
            struct segment segment = segment_at(job, k, at);
            segment.direction *= own.direction;
            follow_axis(&t->src, k, src, source_axis(job, k), segment, job->src.unit, false);
        }
        if (k == job->scale_axis && source != FROM_FILL) {
            t->scale.start = (ptrdiff_t)at;
            t->scale.stride[k] = 1;
        }
    }
    orient(t);
}

#endif
