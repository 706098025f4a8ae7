#include "copy/aliasing.h"

#include <stdatomic.h>

#include "copy/in_place.h"
#include "copy/threads.h"
#include "mapping/strided.h"
#include "shape/strides.h"

struct shared_job {
    const struct job *job;
    void *dst;
    const void *src;
    _Atomic mdl_status status;
};

static void run_share(void *context, size_t part, size_t parts)
{
    struct shared_job *shared = context;
    const mdl_status status = mdli_run_job(shared->job, shared->dst, shared->src, part, parts);
    if (status != MDL_OK)
        shared->status = status;
}

mdl_status mdli_run_on_threads(const struct job *job, void *dst, const void *src, size_t threads)
{
    enum { SLOWDOWN_BY_INDEX = 16 };
    const uint64_t traffic = (uint64_t)MIN(job->dst_map->size, job->dst_map->span) * 2 *
                             job->element_size * (job->route == BY_INDEX ? SLOWDOWN_BY_INDEX : 1);
    struct shared_job shared = {.job = job, .dst = dst, .src = src, .status = MDL_OK};
    mdli_run_parts(run_share, &shared, mdli_useful_threads(job->tuning, traffic, threads));
    return shared.status;
}

/* Operands that are no whole number of elements apart meet at either of the two nearest shifts. */
bool mdli_may_overlap(const struct job *job, const void *dst, const void *src)
{
    const int64_t size = (int64_t)job->element_size;
    const int64_t distance = (intptr_t)((uintptr_t)src - (uintptr_t)dst);
    const int64_t rest = distance % size;
    /* The budget grows with the copy, as the cost of a needless temporary does. */
    const uint64_t work = MAX((uint64_t)MAX(job->dst_map->size, job->src_map->size), 4096);
    for (int64_t shift = distance / size - (rest < 0); shift <= distance / size + (rest > 0);
         shift++) {
        mdl_answer answer;
        if (mdl_overlap(job->dst_map, 0, job->src_map, shift, work, &answer) != MDL_OK ||
            answer != MDL_NO)
            return true;
    }
    return false;
}

/* A dense mapping for the elements of a strided one, in the same order in memory. */
static mdl_status compact(const mdl_mapping *m, mdl_mapping **distinct, mdl_mapping **dense)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, strides_of(m));
    int64_t extents[MDL_MAX_RANK];
    int64_t strides[MDL_MAX_RANK];
    for (size_t r = 0; r < MDL_MAX_RANK; r++)
        extents[r] = strides[r] = 1;
    int64_t stride = 1;
    for (size_t k = lattice.count; k-- > 0;) {
        size_t axis = lattice.axes[k];
        extents[axis] = m->extents[axis];
        strides[axis] = strides_of(m)[axis] < 0 ? -stride : stride;
        stride *= extents[axis];
    }
    TRY(mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, m->rank, extents, strides_of(m), distinct));
    return mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, m->rank, extents, strides, dense);
}

/* Copies the source, read through `from`, to a temporary that it writes through `to` and then reads
 * through `saved`. */
static mdl_status run_through(const struct job *job, void *dst, const void *src,
                              const mdl_mapping *from, const mdl_mapping *to,
                              const mdl_mapping *saved, size_t threads)
{
    struct job save;
    struct job restore;
    TRY(start_job(&save, to, from, job->element_size, job->tuning));
    TRY(start_job(&restore, job->dst_map, saved, job->element_size, job->tuning));
    TRY(mdli_route_job(&save));
    TRY(mdli_route_job(&restore));
    void *temporary = malloc(save.dst_bytes);
    REQUIRE(temporary, MDL_ERROR_OUT_OF_MEMORY);
    mdl_status status = mdli_run_on_threads(&save, temporary, src, threads);
    if (status == MDL_OK)
        status = mdli_run_on_threads(&restore, dst, temporary, threads);
    free(temporary);
    return status;
}

mdl_status mdli_run_overlapping(const struct job *job, void *dst, const void *src, size_t threads)
{
    if (job->route == BY_BOX) {
        struct move_setting setting = job->setting;
        setting.threads = threads;
        setting.traffic = mdli_box_traffic(&job->box, &setting.element);
        return mdli_move_overlapping(
            &job->box, &setting, &(struct buffers){dst, src, (const char *)src + job->src_bytes});
    }
    const mdl_mapping *m = job->src_map;
    mdl_mapping *from = NULL;
    mdl_mapping *to = NULL;
    mdl_status status = has_strides(m) ? compact(m, &from, &to) : MDL_OK;
    if (status == MDL_OK && to && to->span < m->span) {
        status = run_through(job, dst, src, from, to, to, threads);
    } else if (status == MDL_OK) {
        mdl_mapping *whole_span;
        status = mdl_layout_right(1, &m->span, &whole_span);
        if (status == MDL_OK)
            status = run_through(job, dst, src, whole_span, whole_span, m, threads);
        mdl_free(whole_span);
    }
    mdl_free(from);
    mdl_free(to);
    return status;
}
