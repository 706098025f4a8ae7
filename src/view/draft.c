#include "view/draft.h"

#include "shape/strides.h"

mdl_status mdli_open_draft(const mdl_mapping *m, struct draft *draft)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    REQUIRE(m->kind != MDL_LAYOUT_BLAS_PACKED, MDL_ERROR_NOT_STRIDED);
    TRY(mdli_anchored_strides(m, draft->strides));
    draft->rank = m->rank;
    for (size_t r = 0; r < m->rank; r++)
        draft->extents[r] = m->extents[r];
    draft->unique = has_strides(m) && m->kind != MDL_LAYOUT_STRIDE_RELAXED;
    draft->order = order_of_kind(m->kind);
    return MDL_OK;
}

mdl_status mdli_finish_draft(const struct draft *draft, mdl_mapping **out)
{
    size_t rank = draft->rank;
    REQUIRE(rank <= MDL_MAX_RANK, MDL_ERROR_RANK_TOO_LARGE);
    mdl_layout_kind kind = draft->unique ? MDL_LAYOUT_STRIDE : MDL_LAYOUT_STRIDE_RELAXED;
    for (size_t r = 0; r < rank; r++)
        if (draft->strides[r] < 0)
            kind = MDL_LAYOUT_STRIDE_RELAXED;
    int64_t padding = 0;
    const mdl_order orders[] = {draft->order, other_order(draft->order)};
    for (size_t k = 0; k < 2; k++) {
        int64_t pitch;
        if (!mdli_find_pitch(rank, draft->extents, draft->strides, orders[k], &pitch))
            continue;
        if (rank == 0 || pitch == draft->extents[kth_fastest(0, rank, orders[k])])
            return mdli_new_ordered(ordered_kind(orders[k], false), rank, draft->extents, 1, out);
        if (padding == 0) {
            kind = ordered_kind(orders[k], true);
            padding = pitch;
        }
    }
    if (padding > 0)
        return mdli_new_ordered(kind, rank, draft->extents, padding, out);
    return mdli_new_strided(kind, rank, draft->extents, draft->strides, out);
}
