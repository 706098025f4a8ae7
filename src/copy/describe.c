#include "copy/describe.h"

#include "copy/pass.h"
#include "move/move.h"

enum { MOST_DESCRIBED = 32 };

struct description {
    const struct job *job;
    bool fuses, reused;
    struct text *text;
    size_t count;
};

static void describe_fused(const struct box *box, struct text *text)
{
    TEXT_APPEND(text, "fused rows");
    for (const struct axis *axis = box->axes; axis < box->axes + box->rank; axis++)
        TEXT_APPEND(text, "%s %" PRIu64 " (%" PRId64 " <- %" PRId64 ")",
                    axis > box->axes ? "," : ", axes", (uint64_t)axis->extent, (int64_t)axis->dst,
                    (int64_t)axis->src);
}

/* The same box and setting always get the same plan, so this is the one that runs. */
static mdl_status describe_step(void *context, const struct step *step)
{
    static const char *const sources[] = {
        [FROM_ARRAY] = "", [FROM_FILL] = "border: ", [FROM_ZERO] = "zeros: "};
    struct description *d = context;
    if (d->count == MOST_DESCRIBED) {
        TEXT_APPEND(d->text, "; and more");
        return MDL_ERROR_UNDECIDED;
    }
    TEXT_APPEND(d->text, "%s%s", d->count++ ? "; " : "", sources[step->source]);
    const struct trapezoid *t = step->trapezoid;
    if (t) {
        TEXT_APPEND(d->text,
                    "trapezoid %" PRIu64 " x %" PRIu64 ", diagonals %" PRId64 " to %" PRId64,
                    (uint64_t)t->extents[0], (uint64_t)t->extents[1], (int64_t)t->lowest,
                    (int64_t)t->highest);
    } else if (step->listed) {
        TEXT_APPEND(d->text, "listed offsets");
    } else if (d->fuses && is_fused(d->job, step)) {
        describe_fused(step->box, d->text);
    } else {
        struct move_setting setting = setting_for(d->job, step->source);
        struct move move;
        setting.reused = d->reused;
        mdli_plan_move(&move, step->box, &setting);
        mdli_describe_move(&move, d->text);
    }
    return MDL_OK;
}

void mdli_describe_steps(const struct job *job, bool reused, struct text *text)
{
    struct description d = {.job = job, .reused = reused, .text = text};
    if (job->dst.map->size > 0) {
        struct slab slab = {.number = 0};
        const struct job cached = slab_job(job);
        const enum pass pass = mdli_choose_pass(job);
        d.fuses = pass != STEP_BY_STEP;
        if (pass == IN_SLABS) {
            d.job = &cached;
            mdli_shape_slab(job, slab.extents);
            TEXT_APPEND(text, "in %" PRIu64 " slabs of ", count_slabs(&job->dst, &slab));
            text_append_tuple(text, job->dst.rank, slab.extents);
            TEXT_APPEND(text, ", the first being: ");
        }
        (void)mdli_visit_steps(d.job, pass == IN_SLABS ? &slab : nullptr, describe_step, &d);
    }
    if (d.count == 0)
        TEXT_APPEND(text, "nothing");
}
