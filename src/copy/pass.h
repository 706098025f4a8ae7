/* Keeps a copy whose steps share cache lines to one pass over memory. */
#ifndef MDL_COPY_PASS_H
#define MDL_COPY_PASS_H

#include "copy/steps.h"
#include "move/fused.h"

/* How to keep the steps of a copy from each fetching the same lines of the destination. */
enum pass {
    STEP_BY_STEP, /* They hardly share any. */
    FUSED,        /* Those that can be are moved together, in the destination's order. */
    IN_SLABS,     /* One tile of the destination after another, while it is in the cache. */
};

enum pass mdli_choose_pass(const struct job *job);

/* The extents of a slab. */
void mdli_shape_slab(const struct job *job, int64_t *slab);

/* What the steps of one slab share: it is small, and is to stay in the cache. */
static inline struct job slab_job(const struct job *job)
{
    struct job cached = *job;
    cached.setting.cached = true;
    cached.setting.threads = 1;
    cached.setting.traffic = job->setting.tuning->l2_bytes / 2;
    return cached;
}

/* Whether a step is fused, in a pass that fuses. */
static inline bool is_fused(const struct job *job, const struct step *step)
{
    const struct move_setting setting = setting_for(job, step->source);
    return step->box && mdli_can_fuse(step->box, &setting);
}

#endif
