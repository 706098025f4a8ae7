#include "copy/program.h"

#include "copy/pass.h"

enum { MOST_KEPT_STEPS = 32 };

struct program {
    struct fusion fusion;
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

struct compilation {
    const struct job *job;
    bool fuses;
    size_t fused, others;
    struct program *program;
};

static mdl_status count_step(void *context, const struct step *step)
{
    struct compilation *c = context;
    ++*(c->fuses && is_fused(c->job, step) ? &c->fused : &c->others);
    return step->listed || c->others > MOST_KEPT_STEPS || c->fused > MOST_FUSED_BOXES
               ? MDL_ERROR_UNDECIDED
               : MDL_OK;
}

static mdl_status keep_step(void *context, const struct step *step)
{
    const struct compilation *c = context;
    if (c->fuses && is_fused(c->job, step)) {
        mdli_fuse(&c->program->fusion, step->box, &c->job->setting, step->source == FROM_FILL);
        return MDL_OK;
    }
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
    const enum pass pass = mdli_choose_pass(job);
    struct compilation c = {.job = job, .fuses = pass == FUSED};
    *out = nullptr;
    if (pass == IN_SLABS || mdli_visit_steps(job, nullptr, count_step, &c) != MDL_OK)
        return MDL_OK;
    *out = c.program = malloc(sizeof **out + c.others * sizeof(struct kept_step));
    REQUIRE(*out, MDL_ERROR_OUT_OF_MEMORY);
    c.program->count = c.program->fusion.count = 0;
    (void)mdli_visit_steps(job, nullptr, keep_step, &c);
    mdli_close_fusion(&c.program->fusion);
    return MDL_OK;
}

const struct move *mdli_only_move(const struct program *program)
{
    const bool is_one_move = program && program->count == 1 && program->fusion.count == 0 &&
                             program->steps->is_box && program->steps->source == FROM_ARRAY;
    return is_one_move ? &program->steps->move : nullptr;
}

void mdli_run_program(const struct job *job, const struct program *program,
                      const struct buffers *arrays, size_t part, size_t parts)
{
    if (program->fusion.count > 0)
        mdli_run_fused(&program->fusion, &job->setting, arrays, job->fill, part, parts);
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
}
