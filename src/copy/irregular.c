#include "copy/irregular.h"

#include "kernels/tuning.h"
#include "mapping/packed.h"

static bool is_stored(const mdl_mapping *m, const int64_t *index)
{
    if (m->kind != MDL_LAYOUT_BLAS_PACKED)
        return true;
    return packed_of(m)->triangle == MDL_UPPER ? index[0] <= index[1] : index[0] >= index[1];
}

mdl_status mdli_copy_by_index(const mdl_mapping *dst_map, char *dst, const mdl_mapping *src_map,
                              const char *src, size_t element_size, size_t part, size_t parts)
{
    enum { BATCH = 128 };
    uint64_t position = share_start((uint64_t)dst_map->size, part, parts);
    uint64_t end = share_start((uint64_t)dst_map->size, (uint64_t)part + 1, parts);
    int64_t index[MDL_MAX_RANK];
    int64_t src_index[MDL_MAX_RANK];
    if (position < end)
        TRY(mdl_unlinearize(dst_map->rank, dst_map->extents, (int64_t)position, index));
    bool broadcasts = src_map->rank != dst_map->rank || src_map->size != dst_map->size;
    while (position < end) {
        ptrdiff_t dst_at[BATCH];
        ptrdiff_t src_at[BATCH];
        struct rows batch = {.dst_at = dst_at, .src_at = src_at, .count = 1};
        for (; position < end && batch.rows < BATCH; position++) {
            if (is_stored(dst_map, index)) {
                if (broadcasts)
                    project_index(src_map->rank, src_map->extents, dst_map->rank, index, src_index);
                int64_t to = dst_map->layout->offset(dst_map, index);
                int64_t from = src_map->layout->offset(src_map, broadcasts ? src_index : index);
                REQUIRE(is_below(to, dst_map->span) && is_below(from, src_map->span),
                        MDL_ERROR_BROKEN_LAYOUT);
                dst_at[batch.rows] = (ptrdiff_t)to * (ptrdiff_t)element_size;
                src_at[batch.rows++] = (ptrdiff_t)from * (ptrdiff_t)element_size;
            }
            advance_index(dst_map->rank, dst_map->extents, index);
        }
        mover_for(mdli_tuning()->tier, element_size)->rows(dst, src, &batch, element_size);
    }
    return MDL_OK;
}
