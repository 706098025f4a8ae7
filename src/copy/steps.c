/* Cuts the destination's indices into patches, which strips.c turns into steps.
 *
 * 1. A constant border is two windows for each axis, around the interior.
 * 2. Each window is intersected with each piece of the destination and then of the source.
 *
 * So a band of 3 diagonals goes into a 6 x 6 matrix, at (1, 1) in 8 x 8 with a constant border, in
 * seven patches: the band, the two corners that it reads as zeros, and four sides of the border. */
#include "copy/steps.h"

#include "copy/border.h"
#include "copy/strips.h"

static mdl_status visit_patch(struct lowering *l, struct window *window,
                              const struct region *region)
{
    if (l->job->sharing == IN_ITS_PLACE && l->source == FROM_ARRAY && !has_rule(l->job))
        return MDL_OK;
    l->patch.region = region;
    narrow_window(window, region);
    return mdli_visit_strips(l);
}

/* Whether the source's first two axes are the destination's, shifted, so that its pieces are
 * regions of the destination too. */
static bool is_aligned(const struct job *job)
{
    bool aligned = job->src.rank == job->dst.rank && !has_rule(job);
    for (size_t r = 0; aligned && !job->placed && r < MIN(job->dst.rank, 2); r++)
        aligned = job->src.map->extents[r] == job->dst.map->extents[r];
    return aligned;
}

/* From the source's coordinates to the destination's, or back if `sign` is -1. */
static inline void shift_region(struct region *region, const struct job *job, int64_t sign)
{
    for (size_t r = 0; job->before && r < MIN(job->dst.rank, 2); r++) {
        const int64_t shift = sign * job->before[r];
        region->begin[r] += shift;
        region->end[r] += shift;
        region->lowest += r ? shift : -shift;
        region->highest += r ? shift : -shift;
    }
}

/* For a region that lies in one piece of the destination. */
static mdl_status visit_source(struct lowering *l, struct window *window,
                               const struct region *region, enum source source)
{
    const struct side *src = &l->job->src;
    l->source = source;
    l->patch.src = nullptr;
    if (source == FROM_ARRAY && is_one_piece(src->map, src->pieces)) {
        get_piece(src->map, 0, &l->src);
        l->patch.src = &l->src;
    }
    if (source != FROM_ARRAY || l->patch.src || src->pieces == 0 || !is_aligned(l->job))
        return visit_patch(l, window, region);
    struct piece_cursor cursor = {.m = src->map, .count = src->pieces, .within = *region};
    shift_region(&cursor.within, l->job, -1);
    while (mdli_next_piece(&cursor, &l->src)) {
        l->source = l->src.absent ? FROM_ZERO : FROM_ARRAY;
        l->patch.src = l->src.absent ? nullptr : &l->src;
        shift_region(&l->src.region, l->job, 1);
        TRY(visit_patch(l, window, &l->src.region));
    }
    return MDL_OK;
}

/* Leaves the window as it was. */
static mdl_status visit_window(struct lowering *l, struct window *window, enum source source)
{
    const struct job *job = l->job;
    const struct side *dst = &job->dst;
    const struct region whole = region_of(window);
    /* A triangle that is asked for goes into a symmetric layout, whichever one that stores. Of a
     * partial layout, only the first piece has offsets. */
    struct piece_cursor cursor = {.m = dst->map,
                                  .count = is_known(dst->map, PARTIAL) ? 1 : dst->pieces,
                                  .within = whole,
                                  .stored_only = job->lowest < 0 && job->highest > 0};
    cursor.within.lowest = MAX(whole.lowest, job->lowest);
    cursor.within.highest = MIN(whole.highest, job->highest);
    mdl_status status = MDL_OK;
    l->patch.window = window;
    l->patch.dst = dst->pieces ? &l->dst : nullptr;
    if (dst->pieces > 1 || is_known(dst->map, SYMMETRIC)) {
        while (status == MDL_OK && mdli_next_piece(&cursor, &l->dst))
            status = visit_source(l, window, &l->dst.region, source);
    } else if (clip_region(&cursor.within, &whole)) {
        if (dst->pieces)
            get_piece(dst->map, 0, &l->dst);
        status = visit_source(l, window, &cursor.within, source);
    }
    narrow_window(window, &whole);
    return status;
}

/* Narrows one axis of a window to the interior. False if nothing is left. */
static bool keep_interior(const struct job *job, struct window *window, size_t axis)
{
    int64_t begin, end;
    find_interior(job, axis, &begin, &end);
    begin = MIN(MAX(begin, window->begin[axis]), window->end[axis]);
    end = MAX(MIN(end, window->end[axis]), begin);
    window->begin[axis] = begin;
    window->end[axis] = end;
    return begin < end;
}

mdl_status mdli_visit_steps(const struct job *job, const struct slab *slab, step_visitor *visit,
                            void *context)
{
    struct lowering l;
    l.job = job;
    l.visit = visit;
    l.context = context;
    const size_t rank = job->dst.rank;
    struct window part;
    open_window(&part, &job->dst, slab);
    bool inside = true;
    for (size_t r = 0; inside && job->placed && !has_rule(job) && r < rank; r++)
        inside = keep_interior(job, &part, r);
    if (inside)
        TRY(visit_window(&l, &part, FROM_ARRAY));
    if (job->border != MDL_BORDER_CONSTANT)
        return MDL_OK;

    open_window(&part, &job->dst, slab);
    inside = true;
    for (size_t r = 0; inside && r < rank; r++) {
        const int64_t begin = part.begin[r], end = part.end[r];
        inside = keep_interior(job, &part, r);
        const int64_t edges[] = {begin, part.begin[r], part.end[r], end};
        for (size_t side = 0; side < 4; side += 2) {
            part.begin[r] = edges[side];
            part.end[r] = edges[side + 1];
            if (part.begin[r] < part.end[r])
                TRY(visit_window(&l, &part, FROM_FILL));
        }
        part.begin[r] = edges[1];
        part.end[r] = edges[2];
    }
    return MDL_OK;
}
