#include "copy/pass.h"

#include "copy/border.h"

/* Whether a border, or the end of the source's last whole block, lies in the destination's short
 * rows along this axis. */
static bool is_cut_finely(const struct job *job, struct radix to, struct radix from, size_t axis)
{
    const int64_t extent = job->dst.map->extents[axis], src_extent = job->src.map->extents[axis];
    const bool is_cut = job->border != MDL_BORDER_NONE
                            ? before_on(job, axis) != 0 || src_extent < extent
                            : from.depth > 0 && (from.first || src_extent % from.jumps->period);
    return is_cut && magnitude(to.stride) * (uint64_t)radix_run(to, 0, extent) <=
                         job->setting.tuning->l1_bytes / 2 / job->dst.unit;
}

/* The coordinates in one step of the slowest level that `extent` of them span. */
static int64_t slowest_step(struct radix radix, int64_t extent)
{
    while (radix.depth > 0 && radix.jumps[radix.depth - 1].period >= extent)
        radix.depth--;
    return radix.depth > 0 ? radix.jumps[radix.depth - 1].period : 1;
}

void mdli_shape_slab(const struct job *job, int64_t *slab)
{
    enum { FAIR_SOURCE_ROW = 4 * LINE_BYTES };
    struct piece to, from;
    get_piece(job->dst.map, 0, &to);
    get_piece(job->src.map, 0, &from);
    const uint64_t most =
        MAX(job->setting.tuning->l2_bytes / 4 / job->setting.element.dst_bytes, 1);
    uint64_t elements = 1;
    int64_t least[MDL_MAX_RANK];
    for (size_t r = 0; r < job->dst.rank; r++) {
        const uint64_t stride =
            job->src.map->extents[r] > 1 ? magnitude(piece_axis(&from, r).stride) : 0;
        least[r] =
            stride ? (int64_t)divide_up(divide_up(FAIR_SOURCE_ROW, job->src.unit), stride) : 1;
        slab[r] = job->dst.map->extents[r];
        elements *= (uint64_t)slab[r];
    }
    /* Shortens the level with the largest stride, again and again. */
    while (elements > most) {
        size_t slowest = NO_AXIS;
        uint64_t largest = 0;
        for (size_t r = 0; r < job->dst.rank; r++) {
            struct radix radix = piece_axis(&to, r);
            radix.first = 0;
            const int64_t step = slowest_step(radix, slab[r]);
            const uint64_t stride = magnitude((int64_t)radix_offset(radix, step));
            if (slab[r] > MAX(step, least[r]) && stride > largest) {
                slowest = r;
                largest = stride;
            }
        }
        if (slowest == NO_AXIS)
            break;
        const int64_t step = slowest_step(piece_axis(&to, slowest), slab[slowest]);
        elements /= (uint64_t)slab[slowest];
        slab[slowest] = MAX((int64_t)(most / elements) / step * step, MAX(step, least[slowest]));
        elements *= (uint64_t)slab[slowest];
    }
}

enum pass mdli_choose_pass(const struct job *job)
{
    const mdl_mapping *dst = job->dst.map;
    const mdl_mapping *src = job->src.map;
    const bool is_small = job->setting.traffic <= job->setting.tuning->l2_bytes;
    const bool has_border = job->border != MDL_BORDER_NONE;
    if ((is_small && !has_border) || job->is_one_box || src->size == 0 || src->rank != dst->rank ||
        !is_one_piece(dst, job->dst.pieces) || !is_one_piece(src, job->src.pieces))
        return STEP_BY_STEP;
    if (is_small)
        return FUSED;
    struct piece to, from;
    get_piece(dst, 0, &to);
    get_piece(src, 0, &from);
    bool cut_finely = false;
    /* The ragged end of a blocked axis is a small part of the whole, and not worth slabs. */
    bool needs_engine = job->setting.element.converts;
    for (size_t r = 0; r < job->dst.rank; r++) {
        const struct radix radix = piece_axis(&to, r);
        cut_finely |= is_cut_finely(job, radix, piece_axis(&from, r), r);
        needs_engine |= magnitude(radix.stride) * job->dst.unit == job->setting.element.dst_bytes &&
                        radix.depth == 0 && src->extents[r] > 1 &&
                        !are_few_cells((uint64_t)src->extents[r], (uint64_t)dst->extents[r]) &&
                        radix.stride != piece_axis(&from, r).stride;
    }
    /* Operands that overlap have used the stack that slabs would need. */
    if (!cut_finely || !needs_engine || job->sharing != APART || !has_border)
        return cut_finely ? FUSED : STEP_BY_STEP;
    return IN_SLABS;
}
