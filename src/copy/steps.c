/* A copy is cut three times over.
 *
 * 1. A constant border is two windows for each axis, around the interior.
 * 2. Each window is intersected with each piece of the destination and then of the source.
 * 3. Each axis of what is left is cut into strips on which both sides are strided: at the ends of
 *    blocks, and where a border rule turns round. One strip of each axis makes a box, or a
 *    trapezoid if a diagonal cuts it.
 *
 * So 35 plain channels go into 48 in blocks of 16, with zeros, in three steps: a box of 16 x 2
 * channels, a box of 3, and a fill of 13. Where boxes would be tiny, or a side has no pieces, the
 * indices stay one step, whose offsets are listed. That bounds the work at any rank. */
#include "copy/steps.h"

#include "base/compiler.h"
#include "copy/border.h"

struct lowering {
    const struct job *job;
    step_visitor *visit;
    void *context;
    enum source source;
    struct patch patch;
    struct piece dst, src; /* For the patch to point to. */
};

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

/* One side of a trapezoid whose first corner is the piece's index `from`. */
SPECIALISED struct surface surface_of(const struct piece *piece, const struct side *side,
                                      const int64_t from[2], const int64_t direction[2])
{
    struct surface surface = {.start = 0};
    const size_t missing = 2 - side->rank;
    if (piece)
        surface.start =
            (ptrdiff_t)((uint64_t)piece_offset(piece, side->rank, from + missing) * side->unit);
    for (size_t k = missing; piece && k < 2; k++) {
        const uint64_t growth = (uint64_t)piece->growth[k - missing];
        const uint64_t stride =
            (uint64_t)piece_axis(piece, k - missing).stride + growth * (uint64_t)from[k];
        surface.stride[k] = (ptrdiff_t)(stride * (uint64_t)direction[k] * side->unit);
        surface.growth[k] = (ptrdiff_t)(growth * (uint64_t)direction[k] * side->unit);
    }
    return surface;
}

static mdl_status visit_trapezoid(const struct lowering *l, struct region region)
{
    const struct job *job = l->job;
    const int64_t corner = region.begin[1] - region.begin[0];
    struct trapezoid t = {.lowest = (ptrdiff_t)(region.lowest - corner),
                          .highest = (ptrdiff_t)(region.highest - corner)};
    int64_t from[2], forwards[2], direction[2];
    for (size_t k = 0; k < 2; k++) {
        const struct segment segment =
            l->patch.src ? segment_at(job, k, region.begin[k]) : (struct segment){.from = 0};
        t.extents[k] = (size_t)(region.end[k] - region.begin[k]);
        from[k] = segment.from;
        forwards[k] = t.extents[k] > 1;
        direction[k] = forwards[k] * segment.direction;
    }
    t.dst = surface_of(l->patch.dst, &job->dst, region.begin, forwards);
    t.src = surface_of(l->patch.src, &job->src, from, direction);
    if (job->scale_axis != NO_AXIS && l->source != FROM_FILL) {
        t.scale.start = (ptrdiff_t)region.begin[job->scale_axis];
        t.scale.stride[job->scale_axis] = 1;
    }
    const struct trapezoid ready = oriented(t);
    return l->visit(l->context, &(struct step){.source = l->source, .trapezoid = &ready});
}

OUT_OF_LINE static mdl_status visit_trapezoids(const struct lowering *l)
{
    const struct region *region = &l->patch.region;
    for (int64_t top = region->begin[0], bottom; top < region->end[0]; top = bottom) {
        bottom = end_of_run(l, 0, top);
        for (int64_t left = row_begin(region, top), right; left < row_end(region, bottom - 1);
             left = right) {
            right = end_of_run(l, 1, left);
            struct region part = rectangle(top, bottom, left, right);
            if (clip_region(&part, region))
                TRY(visit_trapezoid(l, part));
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

static bool has_one_strip(const struct lowering *l)
{
    return !l->patch.dst->blocking &&
           (!l->patch.src || (!l->patch.src->blocking && !has_rule(l->job)));
}

static mdl_status visit_patch(struct lowering *l, struct window *window,
                              const struct region *region)
{
    const struct patch *patch = &l->patch;
    if (l->job->sharing == IN_ITS_PLACE && l->source == FROM_ARRAY && !has_rule(l->job))
        return MDL_OK;
    l->patch.region = *region;
    narrow_window(window, region);
    if (patch->dst && (patch->src || l->source != FROM_ARRAY)) {
        const bool cut =
            is_cut(region) || piece_grows(patch->dst) || (patch->src && piece_grows(patch->src));
        /* Only a listed step copes with a trapezoid whose elements stay where they are. */
        const bool listed = (cut && may_stay_put(l->job) && l->source == FROM_ARRAY) ||
                            (!has_one_strip(l) && makes_tiny_steps(l, cut));
        if (!listed && cut && has_one_strip(l))
            return visit_trapezoid(l, *region);
        if (!listed)
            return cut ? visit_trapezoids(l) : visit_boxes(l);
    }
    return l->visit(l->context, &(struct step){.source = l->source, .listed = patch});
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

static struct region shifted(struct region region, const struct job *job, int64_t sign)
{
    for (size_t r = 0; r < MIN(job->dst.rank, 2); r++) {
        const int64_t shift = sign * before_on(job, r);
        region.begin[r] += shift;
        region.end[r] += shift;
        region.lowest += r ? shift : -shift;
        region.highest += r ? shift : -shift;
    }
    return region;
}

/* For a region that lies in one piece of the destination. */
static mdl_status visit_source(struct lowering *l, struct window *window,
                               const struct region *region, enum source source)
{
    const struct side *src = &l->job->src;
    l->source = source;
    l->patch.src = NULL;
    if (l->source == FROM_ARRAY && is_one_piece(src->map, src->pieces)) {
        get_piece(src->map, 0, &l->src);
        l->patch.src = &l->src;
    }
    if (l->source != FROM_ARRAY || l->patch.src || src->pieces == 0 || !is_aligned(l->job))
        return visit_patch(l, window, region);
    struct piece_cursor cursor = {
        .m = src->map, .count = src->pieces, .within = shifted(*region, l->job, -1)};
    while (mdli_next_piece(&cursor, &l->src)) {
        l->source = l->src.absent ? FROM_ZERO : FROM_ARRAY;
        l->patch.src = l->src.absent ? NULL : &l->src;
        const struct region part = shifted(l->src.region, l->job, 1);
        TRY(visit_patch(l, window, &part));
    }
    return MDL_OK;
}

/* Leaves the window as it was. */
static mdl_status visit_window(struct lowering *l, struct window *window, enum source source)
{
    const struct job *job = l->job;
    const struct region whole = region_of(window);
    struct region wanted = whole;
    wanted.lowest = job->lowest;
    wanted.highest = job->highest;
    if (!clip_region(&wanted, &whole))
        return MDL_OK;
    l->patch.window = window;
    l->patch.dst = NULL;
    mdl_status status = job->dst.pieces ? MDL_OK : visit_source(l, window, &wanted, source);
    /* A triangle that is asked for goes into a symmetric layout, whichever one that stores. */
    struct piece_cursor cursor = {.m = job->dst.map,
                                  .count = job->dst.pieces,
                                  .within = wanted,
                                  .stored_only = job->lowest < 0 && job->highest > 0};
    while (status == MDL_OK && mdli_next_piece(&cursor, &l->dst)) {
        l->patch.dst = &l->dst;
        status = l->dst.absent ? MDL_OK : visit_source(l, window, &l->dst.region, source);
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
