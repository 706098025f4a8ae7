#include "copy/run.h"

#include <stdatomic.h>

#include "base/compiler.h"
#include "copy/in_place.h"
#include "copy/listed.h"
#include "copy/threads.h"
#include "move/move.h"

enum { MOST_KEPT_STEPS = 32 };

struct program {
    size_t count;
    struct kept_step {
        enum source source;
        bool is_box;
        union {
            struct move move;
            struct trapezoid trapezoid;
        };
    } steps[];
};

struct share {
    const struct job *job;
    const struct buffers *arrays; /* NULL in a rehearsal. */
    size_t part, parts;
};

OUT_OF_LINE static void move_share_of_box(const struct box *box, const struct move_setting *setting,
                                          const struct buffers *buffers, size_t part, size_t parts)
{
    struct move move;
    mdli_plan_move(&move, box, setting);
    mdli_run_move(&move, buffers, part, parts);
}

static mdl_status run_step(void *context, const struct step *step)
{
    const struct share *share = context;
    const struct job *job = share->job;
    if (step->listed)
        return mdli_copy_listed(job, step, share->arrays, share->part, share->parts);
    if (!share->arrays)
        return MDL_OK;
    const struct move_setting setting = setting_for(job, step->source);
    const struct buffers buffers = buffers_for(job, step->source, share->arrays);
    if (step->trapezoid)
        mdli_move_trapezoid(step->trapezoid, &setting, &buffers, share->part, share->parts);
    else if (job->sharing != APART && stays_put(step->box, &buffers))
        return job->sharing == SAME_PLACES ? mdli_move_overlapping(step->box, &setting, &buffers)
                                           : MDL_OK;
    else if (share->parts > 1)
        move_share_of_box(step->box, &setting, &buffers, share->part, share->parts);
    else
        mdli_move_box(step->box, &setting, &buffers);
    return MDL_OK;
}

/* Makes `window` slab number `k`, counting in row-major order, and returns how many there are. */
static uint64_t find_slab(const struct job *job, const int64_t *slab, uint64_t k,
                          struct window *window)
{
    uint64_t count = 1;
    for (size_t r = job->dst.rank; r-- > 0;) {
        const int64_t extent = job->dst.map->extents[r];
        const uint64_t along = divide_up((uint64_t)extent, (uint64_t)slab[r]);
        window->begin[r] = (int64_t)(k % along) * slab[r];
        window->end[r] = window->begin[r] + MIN(slab[r], extent - window->begin[r]);
        k /= along;
        count *= along;
    }
    return count;
}

/* What the steps of one slab share: it is small, and is to stay in the cache. */
static struct job slab_job(const struct job *job)
{
    struct job cached = *job;
    cached.setting.cached = true;
    cached.setting.threads = 1;
    return cached;
}

OUT_OF_LINE static mdl_status lower_and_run(struct share share)
{
    const struct job *job = share.job;
    struct window window;
    int64_t slab[MDL_MAX_RANK];
    whole_window(&window, &job->dst);
    if (!mdli_shape_slab(job, slab))
        return mdli_visit_steps(job, &window, run_step, &share);
    const struct job cached = slab_job(job);
    const uint64_t slabs = find_slab(job, slab, 0, &window);
    const uint64_t end = share_start(slabs, (uint64_t)share.part + 1, share.parts);
    for (uint64_t k = share_start(slabs, share.part, share.parts); k < end; k++) {
        find_slab(job, slab, k, &window);
        TRY(mdli_visit_steps(&cached, &window, run_step,
                             &(struct share){.job = &cached, .arrays = share.arrays, .parts = 1}));
    }
    return MDL_OK;
}

mdl_status mdli_run_share(const struct job *job, const struct program *program,
                          const struct buffers *arrays, size_t part, size_t parts)
{
    if (!program)
        return lower_and_run(
            (struct share){.job = job, .arrays = arrays, .part = part, .parts = parts});
    for (const struct kept_step *step = program->steps; step < program->steps + program->count;
         step++) {
        const struct buffers buffers = buffers_for(job, step->source, arrays);
        if (step->is_box) {
            mdli_run_move(&step->move, &buffers, part, parts);
        } else {
            const struct move_setting setting = setting_for(job, step->source);
            mdli_move_trapezoid(&step->trapezoid, &setting, &buffers, part, parts);
        }
    }
    return MDL_OK;
}

mdl_status mdli_rehearse(const struct job *job)
{
    return mdli_run_share(job, NULL, NULL, 0, 1);
}

struct team {
    struct job job;
    const struct program *program;
    const struct buffers *arrays;
    _Atomic mdl_status status;
};

static void run_part(void *context, size_t part, size_t parts)
{
    struct team *team = context;
    const mdl_status status = mdli_run_share(&team->job, team->program, team->arrays, part, parts);
    if (status != MDL_OK)
        team->status = status;
}

mdl_status mdli_run(const struct job *job, const struct program *program,
                    const struct buffers *arrays, size_t threads)
{
    enum { SLOWDOWN_BY_OFFSETS = 16 };
    if (threads == 1)
        return mdli_run_share(job, program, arrays, 0, 1);
    const uint64_t slowdown = job->dst.pieces && job->src.pieces ? 1 : SLOWDOWN_BY_OFFSETS;
    const uint64_t work = MIN(job->setting.traffic, UINT64_MAX / slowdown) * slowdown;
    struct team team = {.job = *job, .program = program, .arrays = arrays};
    mdli_run_parts(run_part, &team, mdli_useful_threads(job->setting.tuning, work, threads));
    return team.status;
}

static mdl_status count_step(void *context, const struct step *step)
{
    size_t *count = context;
    return step->listed || ++*count > MOST_KEPT_STEPS ? MDL_ERROR_UNDECIDED : MDL_OK;
}

struct compilation {
    const struct job *job;
    struct program *program;
};

static mdl_status keep_step(void *context, const struct step *step)
{
    const struct compilation *c = context;
    struct kept_step *kept = &c->program->steps[c->program->count++];
    struct move_setting setting = setting_for(c->job, step->source);
    setting.reused = true;
    kept->source = step->source;
    kept->is_box = step->box;
    if (step->box)
        mdli_plan_move(&kept->move, step->box, &setting);
    else
        kept->trapezoid = *step->trapezoid;
    return MDL_OK;
}

mdl_status mdli_compile(const struct job *job, struct program **out)
{
    struct window window;
    int64_t slab[MDL_MAX_RANK];
    size_t count = 0;
    *out = NULL;
    whole_window(&window, &job->dst);
    if (mdli_shape_slab(job, slab) || mdli_visit_steps(job, &window, count_step, &count) != MDL_OK)
        return MDL_OK;
    *out = malloc(sizeof **out + count * sizeof(struct kept_step));
    REQUIRE(*out, MDL_ERROR_OUT_OF_MEMORY);
    (*out)->count = 0;
    return mdli_visit_steps(job, &window, keep_step,
                            &(struct compilation){.job = job, .program = *out});
}

struct description {
    const struct job *job;
    struct text *text;
    size_t count;
};

static void open_step(struct description *d, enum source source)
{
    static const char *const sources[] = {
        [FROM_ARRAY] = "", [FROM_FILL] = "border: ", [FROM_ZERO] = "zeros: "};
    TEXT_APPEND(d->text, "%s%s", d->count++ ? "; " : "", sources[source]);
}

static void describe_trapezoid(const struct trapezoid *t, struct text *text)
{
    TEXT_APPEND(text, "trapezoid %" PRIu64 " x %" PRIu64 ", diagonals %" PRId64 " to %" PRId64,
                (uint64_t)t->extents[0], (uint64_t)t->extents[1], (int64_t)t->lowest,
                (int64_t)t->highest);
}

static mdl_status describe_step(void *context, const struct step *step)
{
    struct description *d = context;
    if (d->count == MOST_KEPT_STEPS) {
        TEXT_APPEND(d->text, "; and more");
        return MDL_ERROR_UNDECIDED;
    }
    open_step(d, step->source);
    if (step->trapezoid) {
        describe_trapezoid(step->trapezoid, d->text);
    } else if (step->box) {
        const struct move_setting setting = setting_for(d->job, step->source);
        struct move move;
        mdli_plan_move(&move, step->box, &setting);
        mdli_describe_move(&move, d->text);
    } else {
        TEXT_APPEND(d->text, "listed offsets");
    }
    return MDL_OK;
}

void mdli_describe_steps(const struct job *job, const struct program *program, struct text *text)
{
    struct description d = {.job = job, .text = text};
    for (size_t k = 0; program && k < program->count; k++) {
        open_step(&d, program->steps[k].source);
        if (program->steps[k].is_box)
            mdli_describe_move(&program->steps[k].move, text);
        else
            describe_trapezoid(&program->steps[k].trapezoid, text);
    }
    if (!program && job->dst.map->size > 0) {
        struct window window;
        int64_t slab[MDL_MAX_RANK];
        const struct job cached = slab_job(job);
        whole_window(&window, &job->dst);
        if (mdli_shape_slab(job, slab)) {
            d.job = &cached;
            TEXT_APPEND(text, "in %" PRIu64 " slabs of ", find_slab(job, slab, 0, &window));
            text_append_tuple(text, job->dst.rank, slab);
            TEXT_APPEND(text, ", the first being: ");
        }
        (void)mdli_visit_steps(d.job, &window, describe_step, &d);
    }
    if (d.count == 0)
        TEXT_APPEND(text, "nothing");
}
