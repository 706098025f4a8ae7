/* One box that overlaps itself is left to copy/in_place. A job of several steps needs no scratch if
 * its elements stay where they are, if it mirrors one triangle onto the other, or if it is a roll
 * or a single box with a constant border. Any other goes through a temporary. */
#include "copy/aliasing.h"

#include "base/compiler.h"
#include "copy/border.h"
#include "copy/in_place.h"
#include "copy/run.h"
#include "shape/lattice.h"

static void add_bytes(struct lattice *lattice, const struct side *side)
{
    const mdl_mapping *m = side->map;
    for (size_t r = 0; r < m->rank; r++)
        if (m->extents[r] > 1)
            lattice_add(lattice, m->extents[r], plain_strides(m)[r] * (int64_t)side->unit, 0);
    lattice_add(lattice, (int64_t)side->unit, 1, 0);
}

bool mdli_may_overlap(const struct job *job, const struct buffers *arrays)
{
    const int64_t distance = (intptr_t)((uintptr_t)arrays->src - (uintptr_t)arrays->dst);
    /* The budget grows with the copy, as the cost of a needless temporary does. */
    const uint64_t work = MAX(job->setting.traffic / job->setting.element.dst_bytes, 4096);
    if (job->dst.map->known & job->src.map->known & PLAIN) {
        if (distance == 0)
            return true;
        struct lattice lattice;
        lattice_init(&lattice, 0, nullptr, nullptr);
        add_bytes(&lattice, &job->dst);
        add_bytes(&lattice, &job->src);
        struct budget budget = budget_of(work);
        return mdli_lattice_holds(&lattice, (uint64_t)distance + job->src.bytes - 1, &budget) !=
               MDL_NO;
    }
    if (job->dst.unit != job->src.unit)
        return true;
    /* Operands that are no whole number of elements apart meet at one of the two nearest shifts. */
    const int64_t size = (int64_t)job->dst.unit;
    const int64_t rest = distance % size;
    for (int64_t shift = distance / size - (rest < 0); shift <= distance / size + (rest > 0);
         shift++) {
        mdl_answer answer;
        if (mdl_overlap(job->dst.map, 0, job->src.map, shift, work, &answer) != MDL_OK ||
            answer != MDL_NO)
            return true;
    }
    return false;
}

/* What the steps that read the source have in common. */
struct survey {
    const struct buffers *arrays;
    size_t steps;
    bool stay_put;
    bool is_box; /* There is one step, and it is this: */
    struct box box;
};

static bool same_surface(const struct surface *a, const struct surface *b)
{
    return a->stride[0] == b->stride[0] && a->stride[1] == b->stride[1] &&
           a->growth[0] == b->growth[0] && a->growth[1] == b->growth[1];
}

static mdl_status survey_step(void *context, const struct step *step)
{
    struct survey *s = context;
    s->is_box = s->steps++ == 0 && step->box && step->source == FROM_ARRAY;
    if (s->is_box)
        s->box = *step->box;
    if (step->source == FROM_ARRAY && step->box)
        s->stay_put &= stays_put(step->box, s->arrays);
    else if (step->source == FROM_ARRAY)
        s->stay_put &= step->trapezoid &&
                       same_surface(&step->trapezoid->dst, &step->trapezoid->src) &&
                       (uintptr_t)s->arrays->dst + (uintptr_t)step->trapezoid->dst.start ==
                           (uintptr_t)s->arrays->src + (uintptr_t)step->trapezoid->src.start;
    return s->stay_put || s->is_box ? MDL_OK : MDL_ERROR_UNDECIDED;
}

OUT_OF_LINE static void survey_interior(const struct job *job, struct survey *survey)
{
    struct job interior = *job;
    interior.border = MDL_BORDER_NONE;
    interior.elements_for_a_box = 0;
    survey->steps = 0;
    survey->stay_put = job->setting.element.dst_bytes == job->setting.element.src_bytes;
    survey->is_box = false;
    if (job->dst.pieces && job->src.pieces)
        (void)mdli_visit_steps(&interior, nullptr, survey_step, survey);
    else
        survey->stay_put &= !job->placed && survey->arrays->dst == survey->arrays->src &&
                            mdl_equal(job->dst.map, job->src.map);
}

/* Whether a rule reads only elements that are also the destination's interior. */
static bool lies_inside(const struct job *job)
{
    bool inside =
        is_one_piece(job->dst.map, job->dst.pieces) && job->lowest < 0 && job->highest > 0;
    for (size_t r = 0; inside && r < job->dst.rank; r++)
        inside = before_on(job, r) >= 0 &&
                 before_on(job, r) <= job->dst.map->extents[r] - job->src.map->extents[r];
    return inside;
}

/* Whether the two sides are one array, whose axes are swapped if `turned`. */
static bool is_same_array(const struct job *job, const struct buffers *arrays, bool turned)
{
    const mdl_mapping *dst = job->dst.map;
    const mdl_mapping *src = job->src.map;
    bool same = dst->known & src->known & PLAIN && arrays->dst == arrays->src &&
                job->dst.rank == job->src.rank && !job->setting.element.converts;
    for (size_t r = 0; same && r < job->dst.rank; r++)
        same = dst->extents[r] == src->extents[r] &&
               dst->extents[r] == src->extents[turned ? 1 - r : r] &&
               (dst->extents[r] == 1 ||
                plain_strides(dst)[r] == plain_strides(src)[turned ? 1 - r : r]);
    return same;
}

OUT_OF_LINE static bool has_nested_strides(const mdl_mapping *m)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, plain_strides(m));
    return mdli_lattice_is_nested(&lattice);
}

/* False if the job is no roll of an array with nested strides. */
OUT_OF_LINE static bool roll(const struct job *job, const struct buffers *arrays,
                             mdl_status *status)
{
    const mdl_mapping *m = job->dst.map;
    if (job->border != MDL_BORDER_WRAP || job->lowest == 0 || job->highest == 0 ||
        !is_same_array(job, arrays, false))
        return false;
    if (!has_nested_strides(m))
        return false;
    struct axis axes[MDL_MAX_RANK];
    size_t shifts[MDL_MAX_RANK], rank = 0;
    for (size_t r = 0; r < job->dst.rank; r++) {
        const int64_t extent = m->extents[r];
        const int64_t shift = before_on(job, r) % extent;
        if (extent == 1)
            continue;
        shifts[rank] = (size_t)(shift < 0 ? shift + extent : shift);
        axes[rank++] =
            (struct axis){.extent = (size_t)extent,
                          .dst = (ptrdiff_t)plain_strides(m)[r] * (ptrdiff_t)job->dst.unit};
    }
    *status = mdli_roll_in_place(rank, axes, shifts, &job->setting,
                                 arrays->dst + (size_t)m->origin * job->dst.unit);
    return true;
}

/* How one side of a job is kept in a temporary. */
struct stand_in {
    const mdl_mapping *in_array, *in_temporary; /* For the plain copy between the two. */
    const mdl_mapping *for_job;                 /* The side itself, in the temporary. */
    mdl_mapping *made[4];
};

/* Packs the different elements of a plain mapping, in the same order in memory. */
OUT_OF_LINE static mdl_status pack_strides(struct stand_in *s, const mdl_mapping *m)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, plain_strides(m));
    int64_t extents[MDL_MAX_RANK];
    int64_t strides[MDL_MAX_RANK] = {};
    for (size_t r = 0; r < MDL_MAX_RANK; r++)
        extents[r] = 1;
    int64_t stride = 1;
    for (size_t k = lattice.count; k-- > 0;) {
        size_t axis = lattice.axes[k];
        extents[axis] = m->extents[axis];
        strides[axis] = plain_strides(m)[axis] < 0 ? -stride : stride;
        stride *= extents[axis];
    }
    TRY(mdl_layout_stride_relaxed(m->rank, extents, strides, &s->made[0]));
    TRY(mdl_layout_stride_relaxed(m->rank, extents, plain_strides(m), &s->made[1]));
    return mdl_layout_stride_relaxed(m->rank, m->extents, strides, &s->made[2]);
}

/* Keeps the elements or the whole span, whichever is smaller. */
static mdl_status make_stand_in(struct stand_in *s, const mdl_mapping *m)
{
    const bool plain = is_known(m, PLAIN);
    TRY(plain ? pack_strides(s, m) : mdl_layout_right(m->rank, m->extents, &s->made[0]));
    if (s->made[0]->span < m->span) {
        s->in_temporary = s->made[0];
        s->in_array = plain ? s->made[1] : m;
        s->for_job = plain ? s->made[2] : s->made[0];
    } else {
        TRY(mdl_layout_right(1, &m->span, &s->made[3]));
        s->in_array = s->in_temporary = s->made[3];
        s->for_job = m;
    }
    return MDL_OK;
}

/* A job that only moves bytes, on behalf of one that has been checked. */
OUT_OF_LINE static mdl_status copy_plainly(const struct job *job, const mdl_mapping *to,
                                           const mdl_mapping *from, size_t unit,
                                           const struct buffers *buffers)
{
    struct job plain;
    TRY(start_job(&plain, to, from, unit, nullptr, job->setting.tuning));
    TRY(mdli_finish_job(&plain));
    TRY(mdli_check_offsets(&plain));
    plain.setting.cached = true;
    plain.zero = job->zero;
    return mdli_run(&plain, nullptr, buffers, job->setting.threads);
}

/* A crop with a border writes all of a destination that is smaller than its source. */
static bool is_small_crop(const struct job *job)
{
    const mdl_mapping *src = job->src.map;
    return job->border != MDL_BORDER_NONE && job->lowest < 0 && job->highest > 0 &&
           is_known(job->dst.map, PLAIN) &&
           (uint64_t)job->dst.map->size * job->dst.unit <
               (uint64_t)MIN(src->size, src->span) * job->src.unit;
}

/* The temporary holds the source, or else the result of a small crop. */
OUT_OF_LINE static mdl_status run_through_temporary(struct job *job, const struct buffers *arrays)
{
    struct side *side = is_small_crop(job) ? &job->dst : &job->src;
    struct stand_in s = {};
    char *temporary = nullptr;
    mdl_status status = make_stand_in(&s, side->map);
    if (status == MDL_OK) {
        side->pieces = s.for_job == side->map ? side->pieces : 1;
        side->map = s.for_job;
        side->bytes = (size_t)s.in_temporary->span * side->unit;
        temporary = malloc(side->bytes);
        status = temporary ? MDL_OK : MDL_ERROR_OUT_OF_MEMORY;
    }
    for (int leg = 0; leg < 2 && status == MDL_OK; leg++) {
        const struct buffers ends = {.dst = leg ? arrays->dst : temporary,
                                     .src = leg ? temporary : arrays->src,
                                     .src_end = leg ? temporary + side->bytes : arrays->src_end};
        status = side == (leg ? &job->src : &job->dst)
                     ? mdli_run(job, nullptr, &ends, job->setting.threads)
                     : copy_plainly(job, leg ? s.in_array : s.in_temporary,
                                    leg ? s.in_temporary : s.in_array, side->unit, &ends);
    }
    free(temporary);
    for (size_t k = 0; k < COUNT_OF(s.made); k++)
        mdl_free(s.made[k]);
    return status;
}

/* Sets `job->sharing`, and deals with the interior if it needs no temporary. */
OUT_OF_LINE static mdl_status settle_interior(struct job *job, const struct buffers *arrays)
{
    struct survey survey;
    survey.arrays = arrays;
    survey_interior(job, &survey);
    const bool converts = job->setting.element.converts;
    if (survey.is_box && !has_rule(job)) {
        job->sharing = IN_ITS_PLACE;
        return mdli_move_overlapping(&survey.box, &job->setting, arrays);
    }
    if (survey.stay_put && (!has_rule(job) || (!converts && lies_inside(job))))
        job->sharing = converts ? SAME_PLACES : IN_ITS_PLACE;
    else
        job->sharing = IN_ANY_WAY;
    return MDL_OK;
}

mdl_status mdli_run_overlapping(const struct job *given, const struct buffers *arrays,
                                size_t threads)
{
    struct job job = *given;
    job.setting.threads = threads;
    mdl_status status;
    if (roll(&job, arrays, &status))
        return status;
    if ((job.lowest == 0 || job.highest == 0) && !job.placed && is_same_array(&job, arrays, true)) {
        job.lowest += job.lowest == 0;
        job.highest -= job.highest == 0;
        return mdli_run(&job, nullptr, arrays, threads);
    }
    TRY(settle_interior(&job, arrays));
    if (job.sharing == IN_ANY_WAY)
        return run_through_temporary(&job, arrays);
    return mdli_run(&job, nullptr, arrays, job.sharing == SAME_PLACES ? 1 : threads);
}
