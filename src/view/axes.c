/* Views that reorder, add or remove axes. */
#include <stdckdint.h>

#include "mapping/draft.h"

mdl_status mdl_transpose(const mdl_mapping *m, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    if (m && m->layout->transpose)
        return m->layout->transpose(m, out);
    struct draft source;
    struct draft view;
    TRY(open_draft(m, &source));
    blank_draft(&view, &source);
    for (size_t r = source.rank; r-- > 0;)
        copy_axis(&view, view.rank++, &source, r);
    return finish_draft(&view, out);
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
    TRY(open_draft(m, &source));
    struct draft view;
    blank_draft(&view, &source);
    for (size_t r = 0; r < rank; r++)
        copy_axis(&view, view.rank++, &source, axes[r]);
    return finish_draft(&view, out);
}

mdl_status mdl_flip(const mdl_mapping *m, size_t axis, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    if (m->size > 0 && view.extents[axis] > 1) {
        view.strides[axis] = -view.strides[axis];
        view.lineage[axis] = (int16_t)-view.lineage[axis];
    }
    return finish_draft(&view, out);
}

mdl_status mdl_broadcast(const mdl_mapping *m, size_t rank, const int64_t *extents,
                         mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft source;
    int64_t size;
    TRY(open_draft(m, &source));
    TRY(measure_shape(rank, extents, &size));
    REQUIRE(broadcasts_to(m->rank, m->extents, rank, extents), MDL_ERROR_SHAPE_MISMATCH);
    struct draft view;
    blank_draft(&view, &source);
    view.unique &= size <= m->size;
    for (size_t own = m->rank - rank; view.rank < rank; own++, view.rank++) {
        if (own < m->rank && m->extents[own] == extents[view.rank])
            copy_axis(&view, view.rank, &source, own);
        else
            set_axis(&view, view.rank, extents[view.rank], 0);
        view.strides[view.rank] =
            broadcast_stride(m->rank, m->extents, source.strides, rank, view.rank);
    }
    return finish_draft(&view, out);
}

mdl_status mdl_insert_axis(const mdl_mapping *m, size_t axis, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(open_draft(m, &view));
    REQUIRE(axis <= view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    for (size_t r = view.rank++; r > axis; r--)
        copy_axis(&view, r, &view, r - 1);
    set_axis(&view, axis, 1, 1);
    return finish_draft(&view, out);
}

mdl_status mdl_remove_axis(const mdl_mapping *m, size_t axis, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    REQUIRE(view.extents[axis] == 1, MDL_ERROR_NOT_UNIT_AXIS);
    view.rank--;
    for (size_t r = axis; r < view.rank; r++)
        copy_axis(&view, r, &view, r + 1);
    return finish_draft(&view, out);
}

mdl_status mdl_diagonal(const mdl_mapping *m, size_t row_axis, size_t column_axis, int64_t shift,
                        mdl_mapping **out, int64_t *offset)
{
    CLEAR_OUTPUT(out);
    REQUIRE(offset, MDL_ERROR_NULL_POINTER);
    struct draft view;
    TRY(open_draft(m, &view));
    REQUIRE(row_axis < view.rank && column_axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    REQUIRE(row_axis != column_axis, MDL_ERROR_REPEATED_AXIS);
    REQUIRE(has_stride(&view, row_axis) && has_stride(&view, column_axis), MDL_ERROR_NEEDS_COPY);
    size_t shifted = shift < 0 ? row_axis : column_axis;
    size_t other = shift < 0 ? column_axis : row_axis;
    int64_t skipped = (int64_t)MIN(magnitude(shift), (uint64_t)view.extents[shifted]);
    int64_t length = MIN(view.extents[shifted] - skipped, view.extents[other]);
    bool empty = m->size == 0 || length == 0;
    int64_t first = empty ? 0 : m->origin + skipped * view.strides[shifted];
    int64_t stride = !empty && length > 1 ? view.strides[shifted] + view.strides[other] : 1;
    size_t kept = MIN(row_axis, column_axis);
    for (size_t r = kept + 1; r < view.rank; r++)
        if (r != MAX(row_axis, column_axis))
            copy_axis(&view, kept++, &view, r);
    view.rank = kept;
    set_axis(&view, view.rank++, length, stride);
    TRY(finish_draft(&view, out));
    *offset = first - (*out)->origin;
    return MDL_OK;
}

mdl_status mdl_sliding_window(const mdl_mapping *m, size_t axis, int64_t width, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    TRY(open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    REQUIRE(width >= 0 && width <= view.extents[axis], MDL_ERROR_SLICE_OUT_OF_RANGE);
    REQUIRE(has_stride(&view, axis), MDL_ERROR_NEEDS_COPY);
    int64_t windows;
    REQUIRE(!ckd_add(&windows, view.extents[axis] - width, 1), MDL_ERROR_OVERFLOW);
    view.unique &= width <= 1 || windows == 1;
    set_axis(&view, axis, windows, view.strides[axis]);
    set_axis(&view, view.rank++, width, view.strides[axis]);
    return finish_draft(&view, out);
}
