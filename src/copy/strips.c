/* Each axis of a patch is cut into strips on which both sides are strided: at the ends of blocks,
 * and where a border rule turns round. One strip of each axis makes a box, or a trapezoid if a
 * diagonal cuts it.
 *
 * So 35 plain channels go into blocks of 16 as a box of 16 x 2 channels and a box of 3. Where boxes
 * would be tiny, or a side has no pieces, the patch stays one step, whose offsets are listed. That
 * bounds the work at any rank. */
#include "copy/strips.h"

#include "base/compiler.h"
#include "copy/border.h"
#include "copy/surfaces.h"

/* One axis of a patch, from some coordinate on. */
struct stretch {
    struct radix dst, src;
    struct segment segment;
    int64_t end;
};

static struct stretch stretch_at(const struct lowering *l, size_t axis, int64_t at)
{
    const struct patch *patch = &l->patch;
    struct stretch s = {.dst = piece_axis(patch->dst, axis), .end = patch->window->end[axis]};
    if (!patch->src)
        return s;
    s.segment = segment_at(l->job, axis, at);
    s.end = at + MIN(s.segment.length, s.end - at);
    if (source_axis(l->job, axis) < l->job->src.rank)
        s.src = piece_axis(patch->src, source_axis(l->job, axis));
    return s;
}

static size_t cut_strip(const struct lowering *l, size_t axis, const struct stretch *s,
                        struct cutter *cut, struct strip_level *levels)
{
    /* The cutter wants only the boundaries of blocks, as the destination's coordinates meet them.
     */
    struct radix radices[2] = {s->dst, s->src};
    if (s->segment.direction == 0 || s->src.depth == 0) {
        radices[1].depth = 0;
    } else {
        const int64_t block = s->src.jumps[s->src.depth - 1].period;
        const int64_t phase = (s->src.first + s->segment.from) % block;
        radices[1].first = (s->segment.direction > 0 ? phase : block - 1 - phase) - cut->at;
    }
    if (s->segment.period && s->dst.depth == 0 && s->src.depth == 0)
        begin_period(cut, s->segment.period,
                     MIN(s->segment.recurs_for, l->patch.window->end[axis] - cut->at));
    return mdli_cut_strip(2, radices, s->end, cut, levels);
}

/* Adds the strip at `cut` to a box, and moves `cut` on to the next. */
OUT_OF_LINE static void add_strip(const struct lowering *l, size_t axis, struct cutter *cut,
                                  struct box *box)
{
    const struct job *job = l->job;
    const int64_t at = cut->at;
    const struct stretch s = stretch_at(l, axis, at);
    const bool scaled = axis == job->scale_axis && l->source != FROM_FILL;
    struct strip_level levels[MDL_MAX_RANK];
    for (size_t k = cut_strip(l, axis, &s, cut, levels); k-- > 0;) {
        const int64_t step = levels[k].step;
        /* A step that leaves the segment is a whole period of the border. */
        const int64_t along = step < s.end - at ? step * s.segment.direction : 0;
        box_add_axis(box,
                     (struct axis){.extent = (size_t)levels[k].extent,
                                   .dst = (ptrdiff_t)radix_distance(s.dst, at, step) *
                                          (ptrdiff_t)job->dst.unit,
                                   .src = (ptrdiff_t)radix_distance(s.src, s.segment.from, along) *
                                          (ptrdiff_t)job->src.unit,
                                   .scale = scaled ? (ptrdiff_t)step : 0});
    }
}

/* Starts a box at the index where the cuts stand. */
static void start_box(const struct lowering *l, const struct cutter *cuts, struct box *box)
{
    const struct job *job = l->job;
    const struct patch *patch = &l->patch;
    uint64_t dst = (uint64_t)patch->dst->base;
    uint64_t src = patch->src ? (uint64_t)patch->src->base : 0;
    for (size_t r = 0; r < job->dst.rank; r++) {
        dst += piece_term(patch->dst, r, cuts[r].at);
        if (patch->src && source_axis(job, r) < job->src.rank)
            src += piece_term(patch->src, source_axis(job, r), segment_at(job, r, cuts[r].at).from);
    }
    box->dst_start = (ptrdiff_t)(dst * job->dst.unit);
    box->src_start = (ptrdiff_t)(src * job->src.unit);
    box->scale_start = job->scale_axis != NO_AXIS && l->source != FROM_FILL
                           ? (ptrdiff_t)cuts[job->scale_axis].at
                           : 0;
    box->rank = 0;
}

OUT_OF_LINE static mdl_status visit_boxes(const struct lowering *l)
{
    const struct job *job = l->job;
    const struct window *window = l->patch.window;
    struct cutter cuts[MDL_MAX_RANK];
    for (size_t r = 0; r < job->dst.rank; r++)
        cuts[r] = (struct cutter){.at = window->begin[r]};
    for (bool last = false; !last;) {
        struct box box;
        start_box(l, cuts, &box);
        last = true;
        for (size_t r = job->dst.rank; r-- > 0;) {
            struct cutter cut = cuts[r];
            add_strip(l, r, &cut, &box);
            if (last) {
                last = cut.at == window->end[r];
                cuts[r] = last ? (struct cutter){.at = window->begin[r]} : cut;
            }
        }
        box_merge_axes(&box);
        TRY(l->visit(l->context, &(struct step){.source = l->source, .box = &box}));
    }
    return MDL_OK;
}

/* The coordinates from `at` on, up to the returned one, have one stride on each side. */
static int64_t end_of_run(const struct lowering *l, size_t axis, int64_t at)
{
    const struct stretch s = stretch_at(l, axis, at);
    int64_t end = radix_run(s.dst, at, s.end) + at;
    if (s.src.depth > 0 && s.segment.direction != 0) {
        const int64_t block = s.src.jumps->period;
        const int64_t phase = (s.src.first + s.segment.from) % block;
        end = at + MIN(end - at, s.segment.direction > 0 ? block - phase : phase + 1);
    }
    return end;
}

static mdl_status visit_trapezoid(const struct lowering *l, const struct region *region)
{
    struct trapezoid t; /* GCC would clear the whole of it with a slow string instruction. */
    make_trapezoid(&t, l->job, region, l->patch.dst, l->patch.src, l->source, false);
    return l->visit(l->context, &(struct step){.source = l->source, .trapezoid = &t});
}

OUT_OF_LINE static mdl_status visit_trapezoids(const struct lowering *l)
{
    const struct region *region = l->patch.region;
    for (int64_t top = region->begin[0], bottom; top < region->end[0]; top = bottom) {
        bottom = end_of_run(l, 0, top);
        for (int64_t left = row_begin(region, top), right; left < row_end(region, bottom - 1);
             left = right) {
            right = end_of_run(l, 1, left);
            struct region part = rectangle(top, bottom, left, right);
            if (clip_region(&part, region))
                TRY(visit_trapezoid(l, &part));
        }
    }
    return MDL_OK;
}

/* Counts the strips at the start of each axis, and takes the rest to be alike. */
OUT_OF_LINE static bool makes_tiny_steps(const struct lowering *l, bool as_trapezoids)
{
    enum { SAMPLE = 256, FEW_STEPS = 4 };
    const struct window *window = l->patch.window;
    double steps = 1, elements = 1;
    for (size_t r = 0; r < l->job->dst.rank; r++) {
        struct cutter cut = {.at = window->begin[r]};
        struct strip_level levels[MDL_MAX_RANK];
        int strips = 0;
        for (; strips < SAMPLE && cut.at < window->end[r]; strips++) {
            const struct stretch s = stretch_at(l, r, cut.at);
            if (as_trapezoids)
                cut.at = end_of_run(l, r, cut.at);
            else
                cut_strip(l, r, &s, &cut, levels);
        }
        const double extent = (double)(window->end[r] - window->begin[r]);
        const double covered =
            (double)(cut.at - window->begin[r]) * (cut.period ? (double)cut.repeats : 1);
        steps *= strips * MAX(extent / covered, 1);
        elements *= extent;
    }
    return steps > FEW_STEPS && steps * (double)l->job->elements_for_a_box > elements;
}

mdl_status mdli_visit_strips(const struct lowering *l)
{
    const struct patch *patch = &l->patch;
    const struct piece *dst = patch->dst, *src = patch->src;
    if (dst && (src || l->source != FROM_ARRAY)) {
        const bool cut = is_cut(patch->region) || piece_grows(dst) || (src && piece_grows(src));
        const bool has_one_strip =
            !dst->blocking && (!src || (!src->blocking && !has_rule(l->job)));
        /* Only a listed step copes with a trapezoid whose elements stay where they are. */
        const bool listed = (cut && may_stay_put(l->job) && l->source == FROM_ARRAY) ||
                            (!has_one_strip && makes_tiny_steps(l, cut));
        if (!listed && cut && has_one_strip)
            return visit_trapezoid(l, patch->region);
        if (!listed)
            return cut ? visit_trapezoids(l) : visit_boxes(l);
    }
    return l->visit(l->context, &(struct step){.source = l->source, .listed = patch});
}
