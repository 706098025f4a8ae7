/* The public copies: at once, or by a plan. */
#include "base/text.h"
#include "copy/aliasing.h"
#include "copy/threads.h"

struct mdl_plan {
    struct job job;
    struct move move;
    mdl_mapping *dst_map, *src_map;
};

static inline mdl_status check_buffers(const struct job *job, const void *dst, size_t dst_bytes,
                                       const void *src, size_t src_bytes)
{
    REQUIRE((dst || job->dst_bytes == 0) && (src || job->src_bytes == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(dst_bytes >= job->dst_bytes && src_bytes >= job->src_bytes, MDL_ERROR_BUFFER_TOO_SMALL);
    return MDL_OK;
}

static inline bool operands_overlap(const struct job *job, const void *dst, const void *src)
{
    return job->route != NOTHING_TO_COPY && spans_meet(job, dst, src) &&
           mdli_may_overlap(job, dst, src);
}

static inline mdl_status run(const struct job *job, void *dst, const void *src, size_t threads)
{
    if (operands_overlap(job, dst, src))
        return mdli_run_overlapping(job, dst, src, threads);
    return threads > 1 ? mdli_run_on_threads(job, dst, src, threads)
                       : mdli_run_job(job, dst, src, 0, 1);
}

mdl_status mdl_copy(void *dst, size_t dst_bytes, const mdl_mapping *dst_map, const void *src,
                    size_t src_bytes, const mdl_mapping *src_map, size_t element_size)
{
    /* Buffers come first, so that checking a user-defined layout takes no longer than its copy. */
    struct job job;
    TRY(start_job(&job, dst_map, src_map, element_size, mdli_tuning()));
    TRY(check_buffers(&job, dst, dst_bytes, src, src_bytes));
    TRY(mdli_route_job(&job));
    return run(&job, dst, src, 1);
}

static mdl_status fill_plan(mdl_plan *plan, const mdl_mapping *dst_map, const mdl_mapping *src_map,
                            size_t element_size)
{
    struct job *job = &plan->job;
    TRY(mdl_clone(dst_map, &plan->dst_map));
    TRY(mdl_clone(src_map, &plan->src_map));
    TRY(start_job(job, plan->dst_map, plan->src_map, element_size, mdli_tuning()));
    TRY(mdli_route_job(job));
    if (job->route == BY_BOX) {
        job->setting.reused = true;
        mdli_plan_move(&plan->move, &job->box, &job->setting);
        job->move = &plan->move;
    }
    return MDL_OK;
}

mdl_status mdl_plan_copy(const mdl_mapping *dst_map, const mdl_mapping *src_map,
                         size_t element_size, mdl_plan **out)
{
    CLEAR_OUTPUT(out);
    mdl_plan *plan = malloc(sizeof *plan);
    REQUIRE(plan, MDL_ERROR_OUT_OF_MEMORY);
    plan->dst_map = plan->src_map = NULL;
    mdl_status status = fill_plan(plan, dst_map, src_map, element_size);
    if (status == MDL_OK)
        *out = plan;
    else
        mdl_plan_free(plan);
    return status;
}

mdl_status mdl_plan_run(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                        size_t src_bytes)
{
    return mdl_plan_run_threads(plan, dst, dst_bytes, src, src_bytes, 1);
}

mdl_status mdl_plan_run_threads(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                                size_t src_bytes, size_t threads)
{
    REQUIRE(plan, MDL_ERROR_NULL_POINTER);
    REQUIRE(threads > 0, MDL_ERROR_BAD_PART);
    TRY(check_buffers(&plan->job, dst, dst_bytes, src, src_bytes));
    return run(&plan->job, dst, src, threads);
}

mdl_status mdl_plan_run_part(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                             size_t src_bytes, size_t part, size_t parts)
{
    REQUIRE(plan, MDL_ERROR_NULL_POINTER);
    REQUIRE(part < parts, MDL_ERROR_BAD_PART);
    if (parts == 1)
        return mdl_plan_run(plan, dst, dst_bytes, src, src_bytes);
    TRY(check_buffers(&plan->job, dst, dst_bytes, src, src_bytes));
    REQUIRE(!operands_overlap(&plan->job, dst, src), MDL_ERROR_OPERANDS_OVERLAP);
    return mdli_run_job(&plan->job, dst, src, part, parts);
}

size_t mdl_plan_describe(const mdl_plan *plan, char *text, size_t capacity)
{
    static const char *const routes[] = {
        [NOTHING_TO_COPY] = "nothing", [BY_TRIANGLE] = "triangles", [BY_INDEX] = "index by index"};
    struct text line = {text, capacity, 0};
    if (!plan)
        return TEXT_APPEND(&line, "%s", "");
    const struct job *job = &plan->job;
    if (job->move)
        mdli_describe_move(job->move, &line);
    else
        TEXT_APPEND(&line, "%s on %s, %" PRIu64 "-byte elements", routes[job->route],
                    job->tuning->tier->name, (uint64_t)job->element_size);
    return line.length;
}

void mdl_plan_free(mdl_plan *plan)
{
    if (!plan)
        return;
    mdl_free(plan->dst_map);
    mdl_free(plan->src_map);
    free(plan);
}
