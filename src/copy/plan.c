/* The public copies: at once, or by a plan. */
#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "copy/aliasing.h"
#include "copy/describe.h"
#include "copy/in_place.h"
#include "copy/run.h"
#include "copy/threads.h"
#include "copy/triangle.h"
#include "mapping/walk.h"
#include "move/move.h"

struct mdl_plan {
    struct job job;
    struct program *program;
    const struct move *only_move; /* Part of the program, if it is all that a run has to do. */
    atomic_bool
        offsets_checked; /* Or else a run checks them, once it knows that its buffers exist. */
    size_t threads;
    mdl_mapping *dst_map, *src_map;
    double borrowed[]; /* The plan's copy of all that the options point to. */
};

static inline mdl_status check_buffers(const struct job *job, const void *dst, size_t dst_bytes,
                                       const void *src, size_t src_bytes)
{
    REQUIRE((dst || job->dst.bytes == 0) && (src || job->src.bytes == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(dst_bytes >= job->dst.bytes && src_bytes >= job->src.bytes, MDL_ERROR_BUFFER_TOO_SMALL);
    return MDL_OK;
}

static inline struct buffers arrays_at(const struct job *job, char *dst, const char *src)
{
    const char *from = src ? src : mdli_zeros;
    return (struct buffers){.dst = dst, .src = from, .src_end = from + job->src.bytes};
}

static inline mdl_status run(const struct job *job, const struct program *program,
                             const struct buffers *arrays, size_t threads)
{
    if (operands_overlap(job, arrays))
        return mdli_run_overlapping(job, arrays, threads);
    return mdli_run(job, program, arrays, threads);
}

static void limit_threads(struct job *job)
{
    job->setting.threads =
        mdli_useful_threads(job->setting.tuning, job->setting.traffic, job->setting.threads);
}

/* Most copies are one box, and a small one takes less time than lowering it would. */
OUT_OF_LINE static mdl_status copy_one_box(struct job *job, const struct buffers *arrays)
{
    struct box box;
    TRY(make_box(job, &box));
    if (operands_overlap(job, arrays))
        return mdli_move_overlapping(&box, &job->setting, arrays);
    limit_threads(job);
    if (job->setting.threads > 1)
        return mdli_run(job, nullptr, arrays, job->setting.threads);
    mdli_move_box(&box, &job->setting, arrays);
    return MDL_OK;
}

OUT_OF_LINE static mdl_status copy_in_steps(struct job *job, const struct buffers *arrays)
{
    const size_t threads = job->setting.threads;
    TRY(mdli_finish_job(job));
    TRY(mdli_check_offsets(job));
    limit_threads(job);
    return run(job, nullptr, arrays, threads);
}

/* Whether the copy would overwrite something that the options point to. */
static bool overwrites_options(const struct job *job, const void *dst)
{
    const struct conversion *element = &job->setting.element;
    const size_t scale_bytes = job->scale_count * sizeof(double);
    return (element->scale && ranges_meet(dst, job->dst.bytes, element->scale, scale_bytes)) ||
           (element->bias && ranges_meet(dst, job->dst.bytes, element->bias, scale_bytes)) ||
           (job->before &&
            ranges_meet(dst, job->dst.bytes, job->before, job->dst.rank * sizeof(int64_t))) ||
           (job->fill != mdli_zeros &&
            ranges_meet(dst, job->dst.bytes, job->fill, element->dst_bytes));
}

OUT_OF_LINE static mdl_status copy_by_plan(const struct job *job, const struct buffers *arrays,
                                           size_t element_size, const mdl_copy_options *options)
{
    mdl_plan *plan;
    TRY(mdl_plan_copy_with(job->dst.map, job->src.map, element_size, options, &plan));
    const mdl_status status =
        mdl_plan_run(plan, arrays->dst, job->dst.bytes, arrays->src, job->src.bytes);
    mdl_plan_free(plan);
    return status;
}

mdl_status mdl_copy_with(void *dst, size_t dst_bytes, const mdl_mapping *dst_map, const void *src,
                         size_t src_bytes, const mdl_mapping *src_map, size_t element_size,
                         const mdl_copy_options *options)
{
    /* Buffers come first, so that checking a user-defined layout takes no longer than its copy. */
    struct job job;
    TRY(start_job(&job, dst_map, src_map, element_size, options, mdli_tuning()));
    TRY(check_buffers(&job, dst, dst_bytes, src, src_bytes));
    if (dst_map->size == 0)
        return MDL_OK;
    const struct buffers arrays = arrays_at(&job, dst, src);
    if (needs_large_zero(&job) || (options && overwrites_options(&job, dst)))
        return copy_by_plan(&job, &arrays, element_size, options);
    if (job.is_one_box)
        return copy_one_box(&job, &arrays);
    if (!ranges_meet(dst, job.dst.bytes, src, job.src.bytes) &&
        mdli_copy_small_triangle(&job, &arrays))
        return MDL_OK;
    return copy_in_steps(&job, &arrays);
}

/* The same steps for the commonest copy of all. No pointer to this job leaves the function, so the
 * compiler drops most of it. */
OUT_OF_LINE static mdl_status copy_plain_and_apart(void *dst, size_t dst_bytes,
                                                   const mdl_mapping *dst_map, const void *src,
                                                   size_t src_bytes, const mdl_mapping *src_map,
                                                   size_t element_size)
{
    struct job job;
    struct box box;
    TRY(start_job(&job, dst_map, src_map, element_size, nullptr, mdli_tuning()));
    TRY(check_buffers(&job, dst, dst_bytes, src, src_bytes));
    TRY(make_box(&job, &box));
    struct small_move small;
    if (plan_small_move(&small, &box, &job.setting)) {
        run_small_move(&small, dst, src);
        return MDL_OK;
    }
    const struct move_setting setting = job.setting;
    const struct buffers arrays = arrays_at(&job, dst, src);
    mdli_move_box(&box, &setting, &arrays);
    return MDL_OK;
}

mdl_status mdl_copy(void *dst, size_t dst_bytes, const mdl_mapping *dst_map, const void *src,
                    size_t src_bytes, const mdl_mapping *src_map, size_t element_size)
{
    if (dst_map && src_map && dst_map->known & src_map->known & PLAIN && dst_map->size > 0 &&
        !ranges_meet(dst, dst_bytes, src, src_bytes))
        return copy_plain_and_apart(dst, dst_bytes, dst_map, src, src_bytes, src_map, element_size);
    return mdl_copy_with(dst, dst_bytes, dst_map, src, src_bytes, src_map, element_size, nullptr);
}

/* Copies `bytes` to `*room`, moves that on, and returns the copy. nullptr stays nullptr. */
static const void *keep(char **room, const void *data, size_t bytes)
{
    char *copy = *room;
    *room += bytes;
    return data ? memcpy(copy, data, bytes) : nullptr;
}

static mdl_status new_plan(const struct job *job, mdl_plan **out)
{
    const struct conversion *element = &job->setting.element;
    const size_t before_bytes = job->dst.rank * sizeof *job->before;
    const size_t fill_bytes =
        job->fill != mdli_zeros && job->dst.map->size > 0 ? element->dst_bytes : 0;
    const size_t zero_bytes =
        needs_large_zero(job) && job->dst.map->size > 0 ? element->dst_bytes : 0;
    REQUIRE(job->scale_count <= PTRDIFF_MAX / 64 && MAX(fill_bytes, zero_bytes) <= PTRDIFF_MAX / 4,
            MDL_ERROR_OUT_OF_MEMORY);
    const size_t scale_bytes = job->scale_count * sizeof *element->scale;
    mdl_plan *plan = *out =
        calloc(1, sizeof *plan + 2 * scale_bytes + before_bytes + fill_bytes + zero_bytes);
    REQUIRE(plan, MDL_ERROR_OUT_OF_MEMORY);
    plan->job = *job;
    plan->threads = job->setting.threads;
    char *room = (char *)plan->borrowed;
    plan->job.setting.element.scale = keep(&room, element->scale, scale_bytes);
    plan->job.setting.element.bias = keep(&room, element->bias, scale_bytes);
    plan->job.before = keep(&room, job->before, before_bytes);
    const char *fill = keep(&room, job->fill, fill_bytes);
    plan->job.zero = zero_bytes ? room : mdli_zeros;
    plan->job.fill = fill_bytes ? fill : plan->job.zero;
    TRY(mdl_clone(job->dst.map, &plan->dst_map));
    TRY(mdl_clone(job->src.map, &plan->src_map));
    plan->job.dst.map = plan->dst_map;
    plan->job.src.map = plan->src_map;
    return MDL_OK;
}

static mdl_status prepare(mdl_plan *plan)
{
    struct job *job = &plan->job;
    if (job->is_one_box) {
        struct box box;
        TRY(make_box(job, &box));
    } else {
        TRY(mdli_finish_job(job));
    }
    const bool is_quick = (job->dst.pieces && job->src.pieces) ||
                          MIN(job->dst.map->size, job->dst.map->span) <= WALK_DEFAULT_WORK;
    atomic_init(&plan->offsets_checked, is_quick);
    if (is_quick)
        TRY(mdli_check_offsets(job));
    limit_threads(job);
    TRY(mdli_compile(job, &plan->program));
    plan->only_move = mdli_only_move(plan->program);
    return MDL_OK;
}

mdl_status mdl_plan_copy_with(const mdl_mapping *dst_map, const mdl_mapping *src_map,
                              size_t element_size, const mdl_copy_options *options, mdl_plan **out)
{
    CLEAR_OUTPUT(out);
    struct job job;
    TRY(start_job(&job, dst_map, src_map, element_size, options, mdli_tuning()));
    mdl_plan *plan = nullptr;
    mdl_status status = new_plan(&job, &plan);
    if (status == MDL_OK && dst_map->size > 0)
        status = prepare(plan);
    if (status == MDL_OK)
        *out = plan;
    else
        mdl_plan_free(plan);
    return status;
}

mdl_status mdl_plan_copy(const mdl_mapping *dst_map, const mdl_mapping *src_map,
                         size_t element_size, mdl_plan **out)
{
    return mdl_plan_copy_with(dst_map, src_map, element_size, nullptr, out);
}

mdl_status mdl_plan_run(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                        size_t src_bytes)
{
    return mdl_plan_run_threads(plan, dst, dst_bytes, src, src_bytes, plan ? plan->threads : 1);
}

/* Runs one share, or, if there is only one, the whole on `threads`. */
OUT_OF_LINE static mdl_status run_plan(const mdl_plan *plan, char *dst, const char *src,
                                       size_t part, size_t parts, size_t threads)
{
    const struct job *job = &plan->job;
    const struct buffers arrays = arrays_at(job, dst, src);
    if (job->dst.bytes == 0)
        return MDL_OK;
    if (!atomic_load_explicit(&plan->offsets_checked, memory_order_relaxed)) {
        TRY(mdli_check_offsets(job));
        atomic_store(&((mdl_plan *)plan)->offsets_checked, true);
    }
    if (parts == 1)
        return run(job, plan->program, &arrays, threads);
    REQUIRE(!operands_overlap(job, &arrays), MDL_ERROR_OPERANDS_OVERLAP);
    return mdli_run_share(job, plan->program, &arrays, part, parts);
}

mdl_status mdl_plan_run_threads(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                                size_t src_bytes, size_t threads)
{
    REQUIRE(plan, MDL_ERROR_NULL_POINTER);
    REQUIRE(threads > 0, MDL_ERROR_BAD_PART);
    TRY(check_buffers(&plan->job, dst, dst_bytes, src, src_bytes));
    if (!plan->only_move || threads > 1 ||
        ranges_meet(dst, plan->job.dst.bytes, src, plan->job.src.bytes))
        return run_plan(plan, dst, src, 0, 1, threads);
    if (plan->only_move->way == SMALL)
        run_small_move(&plan->only_move->small, dst, src);
    else
        mdli_run_move(plan->only_move,
                      &(struct buffers){.dst = dst,
                                        .src = src,
                                        .src_end = (const char *)src + plan->job.src.bytes},
                      0, 1);
    return MDL_OK;
}

mdl_status mdl_plan_run_part(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                             size_t src_bytes, size_t part, size_t parts)
{
    REQUIRE(plan, MDL_ERROR_NULL_POINTER);
    REQUIRE(part < parts, MDL_ERROR_BAD_PART);
    TRY(check_buffers(&plan->job, dst, dst_bytes, src, src_bytes));
    return run_plan(plan, dst, src, part, parts, 1);
}

size_t mdl_plan_describe(const mdl_plan *plan, char *text, size_t capacity)
{
    struct text line = {.buffer = text, .capacity = capacity};
    if (!plan)
        return TEXT_APPEND(&line, "%s", "");
    mdli_describe_steps(&plan->job, plan->program != nullptr, &line);
    return line.length;
}

void mdl_plan_free(mdl_plan *plan)
{
    if (!plan)
        return;
    mdl_free(plan->dst_map);
    mdl_free(plan->src_map);
    free(plan->program);
    free(plan);
}
