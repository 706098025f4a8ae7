#include "copy/job.h"

#include "base/compiler.h"
#include "copy/irregular.h"
#include "copy/triangle.h"
#include "mapping/strided.h"
#include "mapping/walk.h"
#include "shape/strides.h"

/* Goes by the strides alone, since the strategies must not rest on a user's promise. */
OUT_OF_LINE static mdl_status require_unique_strides(const mdl_mapping *m, const int64_t *strides)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, strides);
    return uniqueness_status(mdli_lattice_collides(&lattice, 0));
}

SPECIALISED mdl_status reduce_to_box(struct job *job, const int64_t *dst_strides,
                                     const int64_t *src_strides)
{
    const mdl_mapping *dst = job->dst_map;
    const mdl_mapping *src = job->src_map;
    const int64_t size = (int64_t)job->element_size;
    struct box *box = &job->box;
    REQUIRE(dst->size <= dst->span, MDL_ERROR_NOT_UNIQUE);
    box->scale_start = 0;
    box->dst_start = (ptrdiff_t)(dst->origin * size);
    box->src_start = (ptrdiff_t)(src->origin * size);
    box->rank = 0;
    for (size_t r = dst->rank; r-- > 0;) {
        if (dst->extents[r] == 1)
            continue;
        int64_t src_stride = broadcast_stride(src->rank, src->extents, src_strides, dst->rank, r);
        box_add_axis(box, (struct axis){(size_t)dst->extents[r], (ptrdiff_t)(dst_strides[r] * size),
                                        (ptrdiff_t)(src_stride * size), 0});
    }
    box_merge_axes(box);
    if (!box_is_nested(box, job->element_size))
        TRY(require_unique_strides(dst, dst_strides));
    job->route = BY_BOX;
    job->setting.traffic = mdli_box_traffic(box, &job->setting.element);
    return MDL_OK;
}

/* A copy must not fail halfway, so a user-defined layout shows all its offsets first. */
static mdl_status check_offsets(const mdl_mapping *m)
{
    struct walk walk = {.m = m};
    while (m->kind == MDL_LAYOUT_CUSTOM && walk_on(&walk))
        continue;
    return walk.status;
}

OUT_OF_LINE static mdl_status route_without_strides(struct job *job)
{
    const mdl_mapping *dst = job->dst_map;
    const mdl_mapping *src = job->src_map;
    bool packs = dst->kind == MDL_LAYOUT_BLAS_PACKED;
    int64_t dst_strides[MDL_MAX_RANK];
    int64_t src_strides[MDL_MAX_RANK];
    if (!packs && dst->layout->strides(dst, dst_strides) == MDL_OK &&
        src->layout->strides(src, src_strides) == MDL_OK)
        return reduce_to_box(job, dst_strides, src_strides);
    if (!packs)
        TRY(mdli_require_unique(dst, has_strides(dst) ? 0 : UINT64_MAX));
    TRY(check_offsets(dst));
    TRY(check_offsets(src));
    bool built_in = dst->kind != MDL_LAYOUT_CUSTOM && src->kind != MDL_LAYOUT_CUSTOM;
    job->route = built_in && dst->rank == 2 && dst->size > 1 && (has_strides(src) || src->size > 1)
                     ? BY_TRIANGLE
                     : BY_INDEX;
    job->setting.traffic = (uint64_t)job->dst_bytes + job->src_bytes;
    return MDL_OK;
}

mdl_status mdli_route_job(struct job *job)
{
    const mdl_mapping *dst_map = job->dst_map;
    const mdl_mapping *src_map = job->src_map;
    job->route = NOTHING_TO_COPY;
    job->setting = (struct move_setting){
        .tuning = job->tuning, .element = no_conversion(job->element_size), .threads = 1};
    job->move = NULL;
    if (dst_map->size == 0)
        return MDL_OK;
    if (has_strides(dst_map) && has_strides(src_map))
        return reduce_to_box(job, strides_of(dst_map), strides_of(src_map));
    return route_without_strides(job);
}

OUT_OF_LINE static void run_share_of_box(const struct job *job, const struct buffers *buffers,
                                         size_t part, size_t parts)
{
    struct box share = job->box;
    if (mdli_share_box(&share, part, parts))
        mdli_move_box(&share, &job->setting, buffers);
}

mdl_status mdli_run_job(const struct job *job, void *dst, const void *src, size_t part,
                        size_t parts)
{
    if (job->route == BY_INDEX)
        return mdli_copy_by_index(job->dst_map, dst, job->src_map, src, job->element_size, part,
                                  parts);
    if (job->route == NOTHING_TO_COPY)
        return MDL_OK;
    const struct buffers buffers = {dst, src, (const char *)src + job->src_bytes};
    if (job->route == BY_TRIANGLE)
        mdli_copy_triangles(job->dst_map, job->src_map, &job->setting, &buffers, part, parts);
    else if (job->move)
        mdli_run_move(job->move, &buffers, part, parts);
    else if (parts > 1)
        run_share_of_box(job, &buffers, part, parts);
    else
        mdli_move_box(&job->box, &job->setting, &buffers);
    return MDL_OK;
}
