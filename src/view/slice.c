/* Slices, with the result kinds and offsets of C++'s submdspan. */
#include "view/draft.h"

/* Python counts a negative bound from the end, then clamps it to [lowest, lowest + extent]. */
static int64_t python_bound(int64_t bound, int64_t extent, int64_t lowest)
{
    return bound < 0 ? MAX(bound + extent, lowest) : MIN(bound, lowest + extent);
}

mdl_status mdl_python_slice(int64_t extent, const int64_t *start, const int64_t *stop, int64_t step,
                            mdl_slice *slice)
{
    REQUIRE(slice, MDL_ERROR_NULL_POINTER);
    REQUIRE(extent >= 0, MDL_ERROR_NEGATIVE_EXTENT);
    REQUIRE(step != 0, MDL_ERROR_ZERO_STEP);
    int64_t lowest = step < 0 ? -1 : 0;
    int64_t from = python_bound(start ? *start : step < 0 ? INT64_MAX : 0, extent, lowest);
    int64_t to = python_bound(stop ? *stop : step < 0 ? INT64_MIN : INT64_MAX, extent, lowest);
    int64_t distance = step < 0 ? from - to : to - from;
    slice->kind = !start && !stop && step == 1 ? MDL_SLICE_ALL : MDL_SLICE_RANGE;
    slice->first = MAX(from, 0);
    slice->count = distance > 0 ? (int64_t)divide_up((uint64_t)distance, magnitude(step)) : 0;
    slice->step = step;
    return MDL_OK;
}

static mdl_status check_range(const mdl_slice *slice, int64_t extent)
{
    REQUIRE(slice->count >= 0 && slice->first >= 0 && slice->first <= extent,
            MDL_ERROR_SLICE_OUT_OF_RANGE);
    if (slice->count == 0)
        return MDL_OK;
    REQUIRE(slice->step != 0 || slice->count == 1, MDL_ERROR_ZERO_STEP);
    int64_t last;
    REQUIRE(slice->first < extent && !multiply_overflows(slice->count - 1, slice->step, &last) &&
                !add_overflows(slice->first, last, &last) && is_below(last, extent),
            MDL_ERROR_SLICE_OUT_OF_RANGE);
    return MDL_OK;
}

/* Read from the fastest axis, with U for a step of 1: `all* U at*` keeps an unpadded source's
 * kind, as `U at*` does for a padded one; `U at* all* U at*` is padded; the rest is stride. */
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
    return slice->count > 1 && !multiply_overflows(stride, slice->step, &scaled) ? scaled : stride;
}

static mdl_status slice_strided(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                                int64_t *offset)
{
    struct draft view;
    blank_draft(&view, false, MDL_ROW_MAJOR);
    uint64_t first_offset = (uint64_t)m->origin;
    bool starts_at_end = false;
    bool backwards = false;
    for (size_t r = 0; r < m->rank; r++) {
        const mdl_slice *slice = &slices[r];
        int64_t extent = m->extents[r];
        int64_t stride = strides_of(m)[r];
        if (slice->kind == MDL_SLICE_ALL) {
            append_axis(&view, extent, stride);
            starts_at_end |= extent == 0;
            continue;
        }
        if (slice->kind == MDL_SLICE_RANGE) {
            TRY(check_range(slice, extent));
            append_axis(&view, slice->count, range_stride(slice, stride));
            starts_at_end |= slice->first == extent;
            backwards |= slice->count > 1 && slice->step < 0;
        } else {
            REQUIRE(slice->kind == MDL_SLICE_AT, MDL_ERROR_BAD_ENUM);
            REQUIRE(is_below(slice->first, extent), MDL_ERROR_SLICE_OUT_OF_RANGE);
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

mdl_status mdl_submapping(const mdl_mapping *m, size_t rank, const mdl_slice *slices,
                          mdl_mapping **out, int64_t *offset)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m && offset && (slices || rank == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(rank == m->rank, MDL_ERROR_RANK_MISMATCH);
    if (has_strides(m))
        return slice_strided(m, slices, out, offset);
    struct draft draft;
    mdl_mapping *strided;
    TRY(mdli_open_draft(m, &draft));
    TRY(mdli_finish_draft(&draft, &strided));
    mdl_status status = slice_strided(strided, slices, out, offset);
    mdl_free(strided);
    return status;
}
