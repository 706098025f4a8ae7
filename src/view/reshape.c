/* Views that regroup the elements or their bytes. */
#include <stdckdint.h>

#include "mapping/draft.h"
#include "shape/axes.h"

/* The fewest axes that give the same offsets in `order`, fastest first. Not for empty mappings. */
static void merge_axes(const struct draft *source, mdl_order order, struct draft *merged)
{
    blank_draft(merged, source);
    const size_t step = order == MDL_COLUMN_MAJOR ? 1 : SIZE_MAX;
    for (size_t r = kth_fastest(0, source->rank, order); r < source->rank;) {
        const size_t first = r;
        int64_t extent = source->extents[first];
        r += step;
        if (extent == 1)
            continue;
        for (; r < source->rank && has_stride(source, first); r += step) {
            if (source->extents[r] > 1 &&
                !(has_stride(source, r) &&
                  stride_continues(extent, source->strides[first], source->strides[r])))
                break;
            extent *= source->extents[r];
        }
        if (extent == source->extents[first])
            copy_axis(merged, merged->rank++, source, first);
        else
            set_axis(merged, merged->rank++, extent, source->strides[first]);
    }
}

/* A new axis has a stride only if it lies within one merged axis, so the new extents must split
 * the merged ones exactly. */
static mdl_status split_axes(const struct draft *merged, struct draft *view)
{
    size_t next = 0;
    int64_t left = 1;
    int64_t stride = 1;
    for (size_t k = 0; k < view->rank; k++) {
        size_t r = kth_fastest(k, view->rank, view->order);
        if (view->extents[r] == 1)
            continue;
        if (left == 1 && view->extents[r] == merged->extents[next]) {
            copy_axis(view, r, merged, next++);
            continue;
        }
        if (left == 1) {
            REQUIRE(has_stride(merged, next), MDL_ERROR_NEEDS_COPY);
            left = merged->extents[next];
            stride = merged->strides[next++];
        }
        REQUIRE(left % view->extents[r] == 0, MDL_ERROR_NEEDS_COPY);
        view->strides[r] = stride;
        left /= view->extents[r];
        if (left > 1)
            stride *= view->extents[r];
    }
    return MDL_OK;
}

mdl_status mdl_reshape(const mdl_mapping *m, size_t rank, const int64_t *extents, mdl_order order,
                       mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(is_order(order), MDL_ERROR_BAD_ENUM);
    struct draft source;
    int64_t size;
    TRY(open_draft(m, &source));
    TRY(measure_shape(rank, extents, &size));
    REQUIRE(size == m->size, MDL_ERROR_SIZE_MISMATCH);
    struct draft view;
    blank_draft(&view, &source);
    view.order = order;
    view.rank = rank;
    for (size_t r = 0; r < rank; r++) {
        set_axis(&view, r, extents[r], 1);
        OPAQUE(r); /* As in copy_axes(). */
    }
    if (size > 0) {
        struct draft merged;
        merge_axes(&source, order, &merged);
        TRY(split_axes(&merged, &view));
    }
    return finish_draft(&view, out);
}

mdl_status mdl_coalesce(const mdl_mapping *m, mdl_order order, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(is_order(order), MDL_ERROR_BAD_ENUM);
    struct draft view;
    TRY(open_draft(m, &view));
    if (m->size == 0)
        return mdl_reshape(m, 1, &m->size, order, out);
    struct draft merged;
    merge_axes(&view, order, &merged);
    view.rank = merged.rank;
    view.order = order;
    for (size_t r = 0; r < merged.rank; r++)
        copy_axis(&view, r, &merged, kth_fastest(r, merged.rank, order));
    return finish_draft(&view, out);
}

/* Turns a count of old elements into one of new elements, for sizes in the ratio `from` : `to`. */
static mdl_status rescale(int64_t *count, int64_t from, int64_t to, mdl_status if_inexact)
{
    REQUIRE(*count % to == 0, if_inexact);
    return ckd_mul(count, *count / to, from) ? MDL_ERROR_OVERFLOW : MDL_OK;
}

mdl_status mdl_reinterpret(const mdl_mapping *m, size_t axis, size_t element_size,
                           size_t new_element_size, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    struct draft view;
    size_t bytes;
    TRY(open_draft(m, &view));
    REQUIRE(axis < view.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    TRY(span_bytes(m, element_size, &bytes));
    REQUIRE(new_element_size > 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    REQUIRE(MAX(element_size, new_element_size) <= PTRDIFF_MAX, MDL_ERROR_TOO_MANY_BYTES);
    if (element_size == new_element_size)
        return mdl_clone(m, out);
    uint64_t common = gcd(element_size, new_element_size);
    int64_t from = (int64_t)(element_size / common);
    int64_t to = (int64_t)(new_element_size / common);
    REQUIRE(!view.unstrided, MDL_ERROR_NEEDS_COPY);
    REQUIRE(m->size == 0 || view.extents[axis] == 1 || view.strides[axis] == 1,
            MDL_ERROR_NEEDS_COPY);
    TRY(rescale(&view.extents[axis], from, to, MDL_ERROR_SIZE_MISMATCH));
    for (size_t r = 0; r < view.rank; r++) {
        view.lineage[r] = 0;
        if (r == axis || m->size == 0 || view.extents[r] == 1)
            view.strides[r] = 1;
        else
            TRY(rescale(&view.strides[r], from, to, MDL_ERROR_NEEDS_COPY));
    }
    return finish_draft(&view, out);
}
