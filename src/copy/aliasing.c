#include "copy/aliasing.h"

#include <string.h>

#include "copy/threads.h"
#include "mapping/strided.h"
#include "shape/strides.h"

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

static bool is_translation(const struct box *box)
{
    for (size_t r = 0; r < box->rank; r++)
        if (box->axes[r].dst != box->axes[r].src)
            return false;
    return true;
}

/* If both sides have the same nested strides, runs can move in place, starting from the far end
 * when they move upwards. */
static void translate(const struct box *box, size_t run, char *dst, const char *src)
{
    size_t first = box->rank > 0 && (size_t)box->axes[0].dst == run;
    run *= first ? box->axes[0].extent : 1;
    ptrdiff_t last = 0;
    for (size_t r = first; r < box->rank; r++)
        last += box->axes[r].dst * (ptrdiff_t)(box->axes[r].extent - 1);
    struct odometer odometer;
    start_odometer(&odometer, box->rank - first);
    do {
        ptrdiff_t at = dst > src ? last - odometer.dst : odometer.dst;
        memmove(dst + at, src + at, run);
    } while (turn_odometer(&odometer, box->rank - first, box->axes + first));
}

mdl_status mdli_run_overlapping(const struct job *job, void *dst, const void *src, size_t threads)
{
    const struct box *box = &job->box;
    if (job->route == BY_BOX && is_translation(box) && box_is_nested(box, job->element_size)) {
        char *to = (char *)dst + box->dst_start;
        const char *from = (const char *)src + box->src_start;
        if (to != from)
            translate(box, job->element_size, to, from);
        return MDL_OK;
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
