#include "copy/run.h"

#include <stdatomic.h>

#include "base/compiler.h"
#include "copy/in_place.h"
#include "copy/listed.h"
#include "copy/pass.h"
#include "copy/threads.h"
#include "move/fused.h"

struct share {
    const struct job *job;
    const struct buffers *arrays; /* nullptr in a rehearsal. */
    size_t part, parts;
    bool fuses;            /* The steps that can be fused are moved apart from the others, */
    struct fusion *fusion; /* and gathered here. */
    size_t others;         /* How many steps a gathering has passed over. */
};

static void flush_fusion(const struct share *share)
{
    mdli_close_fusion(share->fusion);
    if (share->fusion->count > 0)
        mdli_run_fused(share->fusion, &share->job->setting, share->arrays, share->job->fill,
                       share->part, share->parts);
    share->fusion->count = 0;
}

static mdl_status gather_step(void *context, const struct step *step)
{
    struct share *share = context;
    const struct job *job = share->job;
    if (!is_fused(job, step)) {
        share->others++;
        return MDL_OK;
    }
    if (may_stay_put(job) && step->source == FROM_ARRAY && stays_put(step->box, share->arrays))
        return MDL_OK;
    if (share->fusion->count == MOST_FUSED_BOXES)
        flush_fusion(share);
    mdli_fuse(share->fusion, step->box, &job->setting, step->source == FROM_FILL);
    return MDL_OK;
}

/* Runs the steps that can be fused, and returns how many others there are. */
OUT_OF_LINE static size_t run_fused_steps(struct share share, const struct slab *slab)
{
    struct fusion fusion;
    fusion.count = 0;
    share.fusion = &fusion;
    (void)mdli_visit_steps(share.job, slab, gather_step, &share);
    flush_fusion(&share);
    return share.others;
}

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
    if (!share->arrays || (share->fuses && is_fused(job, step)))
        return MDL_OK;
    const struct move_setting setting = setting_for(job, step->source);
    const struct buffers buffers = buffers_for(job, step->source, share->arrays);
    if (step->trapezoid)
        mdli_move_trapezoid(step->trapezoid, &setting, &buffers, share->part, share->parts);
    else if (may_stay_put(job) && stays_put(step->box, &buffers))
        return job->sharing == SAME_PLACES ? mdli_move_overlapping(step->box, &setting, &buffers)
                                           : MDL_OK;
    else if (share->parts > 1)
        move_share_of_box(step->box, &setting, &buffers, share->part, share->parts);
    else
        mdli_move_box(step->box, &setting, &buffers);
    return MDL_OK;
}

static mdl_status run_steps(struct share *share, const struct slab *slab)
{
    if (share->fuses && share->arrays && run_fused_steps(*share, slab) == 0)
        return MDL_OK;
    return mdli_visit_steps(share->job, slab, run_step, share);
}

OUT_OF_LINE static mdl_status run_slabs(const struct share *share)
{
    struct slab slab;
    mdli_shape_slab(share->job, slab.extents);
    const struct job cached = slab_job(share->job);
    struct share whole = {.job = &cached, .arrays = share->arrays, .parts = 1, .fuses = true};
    const uint64_t slabs = count_slabs(&cached.dst, &slab);
    const uint64_t end = share_start(slabs, (uint64_t)share->part + 1, share->parts);
    for (slab.number = share_start(slabs, share->part, share->parts); slab.number < end;
         slab.number++)
        TRY(run_steps(&whole, &slab));
    return MDL_OK;
}

OUT_OF_LINE static mdl_status lower_and_run(const struct job *job, const struct buffers *arrays,
                                            size_t part, size_t parts)
{
    const enum pass pass = mdli_choose_pass(job);
    struct share share = {
        .job = job, .arrays = arrays, .part = part, .parts = parts, .fuses = pass == FUSED};
    return pass == IN_SLABS ? run_slabs(&share) : run_steps(&share, nullptr);
}

mdl_status mdli_run_share(const struct job *job, const struct program *program,
                          const struct buffers *arrays, size_t part, size_t parts)
{
    if (!program)
        return lower_and_run(job, arrays, part, parts);
    mdli_run_program(job, program, arrays, part, parts);
    return MDL_OK;
}

mdl_status mdli_rehearse(const struct job *job)
{
    return mdli_run_share(job, nullptr, nullptr, 0, 1);
}

struct team {
    const struct job *job;
    const struct program *program;
    const struct buffers *arrays;
    _Atomic mdl_status status;
};

static void run_part(void *context, size_t part, size_t parts)
{
    struct team *team = context;
    const mdl_status status = mdli_run_share(team->job, team->program, team->arrays, part, parts);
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
    struct team team = {.job = job, .program = program, .arrays = arrays};
    mdli_run_parts(run_part, &team, mdli_useful_threads(job->setting.tuning, work, threads));
    return team.status;
}
