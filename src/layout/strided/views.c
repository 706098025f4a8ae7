/* Views of strided layouts, whose kinds follow those of C++. */
#include <stdckdint.h>

#include "layout/strided/state.h"

mdl_status mdli_strided_open_view(const mdl_mapping *m, struct draft *draft)
{
    draft->unique = m->kind != MDL_LAYOUT_STRIDE_RELAXED;
    draft->order = order_of_kind(m->kind);
    for (size_t r = 0; r < m->rank; r++)
        draft->strides[r] = plain_strides(m)[r];
    return MDL_OK;
}

/* As in std::linalg::transposed, left and right swap, and the other kinds stay. */
mdl_status mdli_strided_transpose(const mdl_mapping *m, mdl_mapping **out)
{
    mdl_layout_kind kind = m->kind;
    if (is_ordered_kind(kind))
        kind = ordered_kind(other_order(order_of_kind(kind)), is_padded_kind(kind));
    mdl_mapping *view = *out = allocate(kind, m->rank, m->size, m->span, m->origin);
    REQUIRE(view, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t r = 0; r < m->rank; r++) {
        view->extents[r] = m->extents[m->rank - 1 - r];
        view->extents[m->rank + r] = plain_strides(m)[m->rank - 1 - r];
    }
    return MDL_OK;
}

/* The kind that C++'s submdspan gives. Read from the fastest axis, with U for a step of 1: `all* U
 * at*` keeps an unpadded source's kind, as `U at*` does for a padded one; `U at* all* U at*` is
 * padded; the rest is stride. */
static mdl_layout_kind ordered_result(const mdl_mapping *m, const mdl_slice *slices)
{
    mdl_order order = order_of_kind(m->kind);
    bool padded = false;
    size_t kept = 0;
    size_t previous = 0;
    for (size_t k = 0; k < m->rank; k++) {
        const mdl_slice *slice = &slices[kth_fastest(k, m->rank, order)];
        if (slice->kind == MDL_SLICE_AT)
            continue;
        if ((slice->kind == MDL_SLICE_RANGE && slice->step != 1) || (kept == 0 && k > 0))
            return MDL_LAYOUT_STRIDE;
        bool follows_all =
            kept == 0 || (previous + 1 == k &&
                          slices[kth_fastest(previous, m->rank, order)].kind == MDL_SLICE_ALL);
        if (kept > 1 && !follows_all)
            return MDL_LAYOUT_STRIDE;
        padded |= kept == 1 && (!follows_all || is_padded_kind(m->kind));
        previous = k;
        kept++;
    }
    return ordered_kind(order, padded);
}

/* The stride of a range. Only an empty source can overflow, and its strides address nothing. */
static int64_t range_stride(const mdl_slice *slice, int64_t stride)
{
    int64_t scaled;
    return slice->count > 1 && !ckd_mul(&scaled, stride, slice->step) ? scaled : stride;
}

mdl_status mdli_strided_slice(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                              int64_t *offset)
{
    struct draft view;
    view.rank = 0;
    set_axis(&view, 0, 0, 0); /* GCC cannot see that rank 0 reads nothing. */
    uint64_t first_offset = (uint64_t)m->origin;
    bool starts_at_end = false;
    bool backwards = false;
    for (size_t r = 0; r < m->rank; r++) {
        const mdl_slice *slice = &slices[r];
        int64_t extent = m->extents[r];
        int64_t stride = plain_strides(m)[r];
        if (slice->kind == MDL_SLICE_ALL) {
            set_axis(&view, view.rank++, extent, stride);
            starts_at_end |= extent == 0;
            continue;
        }
        TRY(check_slice(slice, extent));
        if (slice->kind == MDL_SLICE_RANGE) {
            set_axis(&view, view.rank++, slice->count, range_stride(slice, stride));
            starts_at_end |= slice->first == extent;
            backwards |= slice->count > 1 && slice->step < 0;
        }
        first_offset += (uint64_t)slice->first * (uint64_t)stride;
    }

    mdl_layout_kind kind = backwards ? MDL_LAYOUT_STRIDE_RELAXED : m->kind;
    if (is_ordered_kind(kind) && m->rank > 0)
        kind = ordered_result(m, slices);
    /* A width of 0 pads to 0, which makes every slower stride 0. */
    mdl_order order = order_of_kind(kind);
    if (is_padded_kind(kind) && view.rank > 1 &&
        view.extents[kth_fastest(0, view.rank, order)] == 0)
        for (size_t k = 1; k < view.rank; k++)
            view.strides[kth_fastest(k, view.rank, order)] = 0;
    TRY(mdli_new_strided(kind, view.rank, view.extents, view.strides, out));
    *offset = starts_at_end ? m->span : (int64_t)first_offset - (*out)->origin;
    return MDL_OK;
}
