#include "copy/window.h"

#include "copy/border.h"

/* Whether some steps end in the middle of the destination's short rows along this axis. */
static bool is_cut_finely(const struct job *job, const struct piece *to, const struct piece *from,
                          size_t axis)
{
    enum { LONG_ROW = 4096 };
    const int64_t extent = job->dst.map->extents[axis];
    const size_t own = source_axis(job, axis);
    struct radix radices[2] = {piece_axis(to, axis)};
    if (extent == 1 || magnitude(radices[0].stride) * (uint64_t)radix_run(radices[0], 0, extent) >
                           LONG_ROW / job->dst.unit)
        return false;
    if (job->placed && (before_on(job, axis) != 0 || job->src.map->extents[axis] < extent))
        return job->border != MDL_BORDER_NONE;
    if (own < job->src.rank && job->src.map->extents[own] > 1)
        radices[1] = piece_axis(from, own);
    struct cutter cut = {.at = 0};
    struct strip_level levels[MDL_MAX_RANK];
    mdli_cut_strip(2, radices, extent, &cut, levels);
    return cut.at < extent && (radices[0].depth == 0 || radices[1].depth > 0);
}

/* The coordinates in one step of the slowest level that `extent` of them span. */
static int64_t slowest_step(struct radix radix, int64_t extent)
{
    while (radix.depth > 0 && radix.jumps[radix.depth - 1].period >= extent)
        radix.depth--;
    return radix.depth > 0 ? radix.jumps[radix.depth - 1].period : 1;
}

bool mdli_shape_slab(const struct job *job, int64_t *slab)
{
    enum { FAIR_SOURCE_ROW = 4 * LINE_BYTES };
    const struct conversion *element = &job->setting.element;
    const mdl_mapping *dst = job->dst.map;
    const mdl_mapping *src = job->src.map;
    const uint64_t most = MAX(job->setting.tuning->l2_bytes / 4 / element->dst_bytes, 1);
    if (job->setting.traffic <= job->setting.tuning->l2_bytes || src->size == 0 ||
        !is_one_piece(dst, job->dst.pieces) || !is_one_piece(src, job->src.pieces))
        return false;
    struct piece to, from;
    get_piece(dst, 0, &to);
    get_piece(src, 0, &from);
    uint64_t elements = 1;
    int64_t least[MDL_MAX_RANK];
    bool cut_finely = false;
    for (size_t r = 0; r < job->dst.rank; r++) {
        const size_t own = source_axis(job, r);
        const uint64_t stride = own < job->src.rank && src->extents[own] > 1
                                    ? magnitude(piece_axis(&from, own).stride)
                                    : 0;
        least[r] = stride ? (int64_t)divide_up(FAIR_SOURCE_ROW, stride * job->src.unit) : 1;
        slab[r] = dst->extents[r];
        elements *= (uint64_t)slab[r];
        cut_finely |= is_cut_finely(job, &to, &from, r);
    }
    /* Shortens the level with the largest stride, again and again. */
    while (cut_finely && elements > most) {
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
    return cut_finely;
}
