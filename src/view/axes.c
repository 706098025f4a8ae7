/* Views that reorder, add or remove axes. */
#include "mapping/packed.h"
#include "view/draft.h"

static mdl_layout_kind transposed_kind(mdl_layout_kind kind)
{
    if (is_ordered_kind(kind))
        return ordered_kind(other_order(order_of_kind(kind)), is_padded_kind(kind));
    return kind == MDL_LAYOUT_CUSTOM ? MDL_LAYOUT_STRIDE_RELAXED : kind;
}

mdl_status mdl_transpose(const mdl_mapping *m, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    if (mdl_kind(m) == MDL_LAYOUT_BLAS_PACKED) {
        mdl_triangle other = packed_of(m)->triangle == MDL_UPPER ? MDL_LOWER : MDL_UPPER;
        return mdl_layout_blas_packed(m->extents[0], other, other_order(packed_of(m)->order), out);
    }
    struct draft source;
    TRY(mdli_open_draft(m, &source));
    struct draft view;
    blank_draft(&view, false, MDL_ROW_MAJOR);
    for (size_t r = source.rank; r-- > 0;)
        append_axis(&view, source.extents[r], source.strides[r]);
    return mdli_new_strided(transposed_kind(m->kind), view.rank, view.extents, view.strides, out);
}

mdl_status mdl_permute(const mdl_mapping *m, size_t rank, const size_t *axes, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m && (axes || rank == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(rank == m->rank, MDL_ERROR_RANK_MISMATCH);
    uint64_t seen = 0;
    bool identity = true;
    bool reversal = true;
    for (size_t r = 0; r < rank; r++) {
        REQUIRE(axes[r] < rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
        REQUIRE(!(seen >> axes[r] & 1), MDL_ERROR_REPEATED_AXIS);
        seen |= (uint64_t)1 << axes[r];
        identity &= axes[r] == r;
        reversal &= axes[r] == rank - 1 - r;
    }
    if (identity)
        return mdl_clone(m, out);
    if (reversal)
        return mdl_transpose(m, out);
    struct draft source;
    TRY(mdli_open_draft(m, &source));
    struct draft view;
    blank_draft(&view, source.unique, source.order);
    for (size_t r = 0; r < rank; r++)
        append_axis(&view, source.extents[axes[r]], source.strides[axes[r]]);
    return mdli_finish_draft(&view, out);
}

mdl_status mdl_flip(const mdl_mapping *m, size_t axis, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(mdli_open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    if (m->size > 0 && view.extents[axis] > 1)
        view.strides[axis] = -view.strides[axis];
    return mdli_finish_draft(&view, out);
}

mdl_status mdl_broadcast(const mdl_mapping *m, size_t rank, const int64_t *extents,
                         mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft source;
    int64_t size;
    TRY(mdli_open_draft(m, &source));
    TRY(measure_shape(rank, extents, &size));
    REQUIRE(broadcasts_to(m->rank, m->extents, rank, extents), MDL_ERROR_SHAPE_MISMATCH);
    struct draft view;
    blank_draft(&view, source.unique && size <= m->size, source.order);
    for (size_t r = 0; r < rank; r++)
        append_axis(&view, extents[r],
                    broadcast_stride(m->rank, m->extents, source.strides, rank, r));
    return mdli_finish_draft(&view, out);
}

mdl_status mdl_insert_axis(const mdl_mapping *m, size_t axis, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(mdli_open_draft(m, &view));
    REQUIRE(axis <= view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    for (size_t r = view.rank++; r > axis; r--) {
        view.extents[r] = view.extents[r - 1];
        view.strides[r] = view.strides[r - 1];
    }
    view.extents[axis] = view.strides[axis] = 1;
    return mdli_finish_draft(&view, out);
}

static void drop_axis(struct draft *draft, size_t axis)
{
    draft->rank--;
    for (size_t r = axis; r < draft->rank; r++) {
        draft->extents[r] = draft->extents[r + 1];
        draft->strides[r] = draft->strides[r + 1];
    }
}

mdl_status mdl_remove_axis(const mdl_mapping *m, size_t axis, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(mdli_open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    REQUIRE(view.extents[axis] == 1, MDL_ERROR_NOT_UNIT_AXIS);
    drop_axis(&view, axis);
    return mdli_finish_draft(&view, out);
}

mdl_status mdl_diagonal(const mdl_mapping *m, size_t row_axis, size_t column_axis, int64_t shift,
                        mdl_mapping **out, int64_t *offset)
{
    CLEAR_OUTPUT(out);
    REQUIRE(offset, MDL_ERROR_NULL_POINTER);
    struct draft view;
    TRY(mdli_open_draft(m, &view));
    REQUIRE(row_axis < view.rank && column_axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    REQUIRE(row_axis != column_axis, MDL_ERROR_REPEATED_AXIS);
    size_t shifted = shift < 0 ? row_axis : column_axis;
    size_t other = shift < 0 ? column_axis : row_axis;
    int64_t skipped = (int64_t)MIN(magnitude(shift), (uint64_t)view.extents[shifted]);
    int64_t length = MIN(view.extents[shifted] - skipped, view.extents[other]);
    bool empty = m->size == 0 || length == 0;
    int64_t first = empty ? 0 : m->origin + skipped * view.strides[shifted];
    int64_t stride = !empty && length > 1 ? view.strides[shifted] + view.strides[other] : 1;
    drop_axis(&view, MAX(row_axis, column_axis));
    drop_axis(&view, MIN(row_axis, column_axis));
    append_axis(&view, length, stride);
    TRY(mdli_finish_draft(&view, out));
    *offset = first - (*out)->origin;
    return MDL_OK;
}

mdl_status mdl_sliding_window(const mdl_mapping *m, size_t axis, int64_t width, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(mdli_open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    REQUIRE(width >= 0 && width <= view.extents[axis], MDL_ERROR_SLICE_OUT_OF_RANGE);
    REQUIRE(!add_overflows(view.extents[axis] - width, 1, &view.extents[axis]), MDL_ERROR_OVERFLOW);
    view.unique &= width <= 1 || view.extents[axis] == 1;
    append_axis(&view, width, view.strides[axis]);
    return mdli_finish_draft(&view, out);
}
