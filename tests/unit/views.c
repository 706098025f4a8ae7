/* Views: random chains, result kinds and refusals. */
#include "expect.h"
#include "support/generate.h"
#include "support/oracle.h"
#include "support/view_chain.h"

#define ALL {MDL_SLICE_ALL, 0, 0, 0}
#define AT(first) {MDL_SLICE_AT, first, 0, 0}
#define RANGE(first, count, step) {MDL_SLICE_RANGE, first, count, step}
#define SLICES(...)                                                                                \
    COUNT(((const mdl_slice[]){__VA_ARGS__})), (const mdl_slice[])                                 \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define AXES(...)                                                                                  \
    COUNT(((const size_t[]){__VA_ARGS__})), (const size_t[])                                       \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static mdl_mapping *view;
static int64_t offset;

/* `call` must write such a mapping to `view`. */
#define expect_view(call, kind, ...)                                                               \
    do {                                                                                           \
        assert_ok(call);                                                                           \
        cr_expect(mdl_kind(hold(view)) == (kind) && has_strides(view, __VA_ARGS__), "%s gave %s",  \
                  #call, text_of(view));                                                           \
    } while (0)

Test(views, random_chains_agree_with_enumeration)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(6000); trial++, release_to(0)) {
        shape s = random_shape(&d, 5, 12, 200);
        check_view_chain(&d, random_mapping(&d, &s), 5);
    }
}

Test(views, random_chains_hold_at_extreme_values)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(10000); trial++, release_to(0)) {
        const mdl_mapping *m = extreme_mapping(&d);
        if (m)
            check_view_chain(&d, m, 4);
    }
}

Test(views, slices_have_the_kinds_of_submdspan)
{
    const mdl_mapping *m = right(SHAPE(4, 5));
    expect_view(mdl_submapping(m, SLICES(RANGE(2, 2, 1), RANGE(3, 2, 1)), &view, &offset),
                MDL_LAYOUT_RIGHT_PADDED, SHAPE(2, 2), I64(5, 1));
    cr_expect(offset == 13 && mdl_required_span_size(view) == 7);
    expect_view(mdl_submapping(left(SHAPE(4, 5)), SLICES(RANGE(1, 2, 1), ALL), &view, &offset),
                MDL_LAYOUT_LEFT_PADDED, SHAPE(2, 5), I64(1, 4));
    expect_view(mdl_submapping(m, SLICES(RANGE(3, 2, -2), AT(1)), &view, &offset),
                MDL_LAYOUT_STRIDE_RELAXED, SHAPE(2), I64(-10));
    cr_expect_eq(offset, 6);
    expect_view(mdl_submapping(m, SLICES(RANGE(4, 0, 1), ALL), &view, &offset), MDL_LAYOUT_RIGHT,
                SHAPE(0, 5), I64(5, 1));
    cr_expect_eq(offset, 20);
}

Test(views, transposes_have_the_kinds_of_linalg)
{
    expect_view(mdl_transpose(left(SHAPE(2, 3)), &view), MDL_LAYOUT_RIGHT, SHAPE(3, 2), I64(2, 1));
    expect_view(mdl_transpose(right(SHAPE(1, 1)), &view), MDL_LAYOUT_LEFT, SHAPE(1, 1), I64(1, 1));
    expect_view(mdl_transpose(left_padded(SHAPE(4, 3), 4), &view), MDL_LAYOUT_RIGHT_PADDED,
                SHAPE(3, 4), I64(4, 1));
    expect_view(mdl_transpose(right_padded(SHAPE(2, 3), 4), &view), MDL_LAYOUT_LEFT_PADDED,
                SHAPE(3, 2), I64(1, 4));
    expect_view(mdl_transpose(strided(SHAPE(2, 3), I64(3, 1)), &view), MDL_LAYOUT_STRIDE,
                SHAPE(3, 2), I64(1, 3));
    mdl_triangle triangle = MDL_UPPER;
    mdl_order order = MDL_ROW_MAJOR;
    assert_ok(mdl_transpose(packed(4, triangle, order), &view));
    assert_ok(mdl_packed_variant(hold(view), &triangle, &order));
    cr_expect(triangle == MDL_LOWER && order == MDL_COLUMN_MAJOR);
}

Test(views, other_views_have_the_most_specific_kind)
{
    const mdl_mapping *m = right(SHAPE(2, 3, 4));
    expect_view(mdl_permute(m, AXES(2, 1, 0), &view), MDL_LAYOUT_LEFT, SHAPE(4, 3, 2),
                I64(1, 4, 12));
    expect_view(mdl_permute(m, AXES(1, 0, 2), &view), MDL_LAYOUT_STRIDE, SHAPE(3, 2, 4),
                I64(4, 12, 1));
    expect_view(mdl_insert_axis(m, 0, &view), MDL_LAYOUT_RIGHT, SHAPE(1, 2, 3, 4),
                I64(24, 12, 4, 1));
    expect_view(mdl_flip(m, 1, &view), MDL_LAYOUT_STRIDE_RELAXED, SHAPE(2, 3, 4), I64(12, -4, 1));
    expect_view(mdl_flip(view, 1, &view), MDL_LAYOUT_RIGHT, SHAPE(2, 3, 4), I64(12, 4, 1));
    expect_view(mdl_coalesce(right_padded(SHAPE(2, 3, 4), 8), MDL_ROW_MAJOR, &view),
                MDL_LAYOUT_RIGHT_PADDED, SHAPE(6, 4), I64(8, 1));
    expect_view(mdl_broadcast(right(SHAPE(3)), SHAPE(2, 3), &view), MDL_LAYOUT_STRIDE_RELAXED,
                SHAPE(2, 3), I64(0, 1));
    expect_view(mdl_sliding_window(right(SHAPE(4)), 0, 2, &view), MDL_LAYOUT_STRIDE_RELAXED,
                SHAPE(3, 2), I64(1, 1));
    expect_view(mdl_diagonal(right(SHAPE(3, 4)), 0, 1, -1, &view, &offset), MDL_LAYOUT_STRIDE,
                SHAPE(2), I64(5));
    cr_expect_eq(offset, 4);
}

Test(views, reshape_depends_on_the_order)
{
    const mdl_mapping *m = strided(SHAPE(2, 3), I64(1, 2));
    expect_refused(mdl_reshape(m, SHAPE(6), MDL_ROW_MAJOR, out), MDL_ERROR_NEEDS_COPY);
    assert_ok(mdl_reshape(m, SHAPE(6), MDL_COLUMN_MAJOR, &view));
    cr_expect(has_strides(hold(view), SHAPE(6), I64(1)));
}

/* Tries every way to write the size as three extents, on strides that often line up by chance. */
Test(views, reshape_is_a_view_whenever_one_exists)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(1500); trial++, release_to(0)) {
        shape from = random_shape(&d, 4, 6, 72);
        int64_t strides[MDL_MAX_RANK];
        for (size_t r = 0; r < from.rank; r++)
            strides[r] = I64(0, 1, 2, 3, 4, 6, 12)[pick(&d, 7)] * (one_in(&d, 5) ? -1 : 1);
        const mdl_mapping *m = relaxed(from.rank, from.extents, strides);
        mdl_order order = (mdl_order)(trial % 2);
        const int64_t *offsets = offsets_in_order(m, order);
        int64_t size = mdl_size(m);
        for (int64_t k = 0; k < size * size; k++) {
            int64_t a = 1 + k / size;
            int64_t b = 1 + k % size;
            if (size % (a * b) != 0)
                continue;
            const shape to = {3, {a, b, size / a / b}};
            bool exists = fit_strides(&to, order, offsets, strides);
            expect_status(mdl_reshape(m, to.rank, to.extents, order, &view),
                          exists ? MDL_OK : MDL_ERROR_NEEDS_COPY);
            cr_assert(!hold(view) || has_strides(view, to.rank, to.extents, strides));
        }
    }
}

/* The offset of each byte, with `axis` and the bytes of an element run together. */
static int64_t byte_offset(const mdl_mapping *m, const int64_t *index, size_t axis, int64_t size)
{
    int64_t element[MDL_MAX_RANK];
    memcpy(element, index, mdl_rank(m) * sizeof *index);
    element[axis] /= size;
    return mdl_offset(m, element) * size + index[axis] % size;
}

Test(views, another_element_size_keeps_every_byte_in_place)
{
    dice d = {};
    int made = 0;
    for (int trial = 0; trial < TRIALS(5000); trial++, release_to(0)) {
        shape s = random_shape(&d, 3, 8, 60);
        const mdl_mapping *m = random_array_view(&d, &s);
        size_t axis = pick(&d, 3);
        int64_t size = roll(&d, 1, 6);
        int64_t new_size = roll(&d, 1, 6);
        if (mdl_reinterpret(m, axis, (size_t)size, (size_t)new_size, &view) != MDL_OK)
            continue;
        made++;
        s.extents[axis] *= size;
        cr_assert_eq(mdl_extents(hold(view))[axis] * new_size, s.extents[axis]);
        for (int64_t k = 0; k < size_of(&s); k++) {
            int64_t index[MDL_MAX_RANK];
            index_at(&s, MDL_ROW_MAJOR, k, index);
            cr_assert_eq(byte_offset(view, index, axis, new_size),
                         byte_offset(m, index, axis, size), "%s", text_of(m));
        }
    }
    cr_expect_gt(made, TRIALS(300));
}

Test(views, python_slices_select_what_python_selects)
{
    for (int64_t k = 0; k < INT64_C(5) * 15 * 15 * 9; k++) {
        int64_t given[4];
        index_at(&(shape){4, {5, 15, 15, 9}}, MDL_ROW_MAJOR, k, given);
        int64_t extent = given[0];
        int64_t ends[] = {given[1] - 7, given[2] - 7}; /* -7 stands for None. */
        int64_t step = I64(1, 2, 3, 5, INT64_MAX, -1, -2, -3, INT64_MIN)[given[3]];
        mdl_slice slice;
        assert_ok(mdl_python_slice(extent, given[1] ? &ends[0] : nullptr,
                                   given[2] ? &ends[1] : nullptr, step, &slice));
        cr_assert_eq(slice.kind == MDL_SLICE_ALL, !given[1] && !given[2] && step == 1);
        int64_t start = ends[0] < 0 ? ends[0] + extent : ends[0];
        int64_t stop = ends[1] < 0 ? ends[1] + extent : ends[1];
        int64_t passed = 0;
        int64_t count = 0;
        for (int64_t n = 0; n < extent; n++) {
            int64_t i = step > 0 ? n : extent - 1 - n;
            bool started = !given[1] || (step > 0 ? i >= start : i <= start);
            bool stopped = given[2] && (step > 0 ? i >= stop : i <= stop);
            if (started && !stopped && passed++ % step == 0)
                cr_assert_eq(slice.first + count++ * slice.step, i);
        }
        cr_assert_eq(slice.count, count);
        assert_ok(mdl_submapping(right(1, &extent), 1, &slice, &view, &offset));
        hold(view);
        release_to(0);
    }
}

Test(views, bad_slices_name_their_cause)
{
    const mdl_mapping *m = right(SHAPE(5));
    static const mdl_slice outside[] = {AT(5),
                                        AT(-1),
                                        RANGE(6, 0, 1),
                                        RANGE(-1, 0, 1),
                                        RANGE(5, 1, 1),
                                        RANGE(0, 6, 1),
                                        RANGE(0, -1, 1),
                                        RANGE(1, 3, -1),
                                        RANGE(1, 2, INT64_MAX),
                                        RANGE(1, 2, INT64_MIN),
                                        RANGE(0, POW2(32) + 1, POW2(32)),
                                        RANGE(INT64_MAX, 2, 1)};
    offset = 7;
    for (size_t k = 0; k < COUNT(outside); k++)
        expect_refused(mdl_submapping(m, 1, &outside[k], out, &offset),
                       MDL_ERROR_SLICE_OUT_OF_RANGE);
    expect_refused(mdl_submapping(m, SLICES(RANGE(0, 2, 0)), out, &offset), MDL_ERROR_ZERO_STEP);
    expect_refused(mdl_submapping(m, SLICES(ALL, ALL), out, &offset), MDL_ERROR_RANK_MISMATCH);
    expect_refused(mdl_submapping(m, SLICES({(mdl_slice_kind)3, 0, 0, 0}), out, &offset),
                   MDL_ERROR_BAD_ENUM);
    expect_refused(
        mdl_submapping(packed(3, MDL_UPPER, MDL_ROW_MAJOR), SLICES(ALL, ALL), out, &offset),
        MDL_ERROR_NOT_STRIDED);
    cr_expect_eq(offset, 7);
    expect_status(mdl_python_slice(5, nullptr, nullptr, 0, &(mdl_slice){0}), MDL_ERROR_ZERO_STEP);
    expect_status(mdl_python_slice(-1, nullptr, nullptr, 1, &(mdl_slice){0}),
                  MDL_ERROR_NEGATIVE_EXTENT);
}

Test(views, bad_axes_name_their_cause)
{
    static const int64_t zeros[MDL_MAX_RANK];
    const mdl_mapping *m = right(SHAPE(2, 3));
    expect_refused(mdl_permute(m, AXES(0), out), MDL_ERROR_RANK_MISMATCH);
    expect_refused(mdl_permute(m, AXES(1, 1), out), MDL_ERROR_REPEATED_AXIS);
    expect_refused(mdl_permute(m, AXES(0, 65), out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_flip(m, 2, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_insert_axis(m, 3, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_insert_axis(right(64, zeros), 3, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_refused(mdl_remove_axis(m, 2, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_remove_axis(m, 1, out), MDL_ERROR_NOT_UNIT_AXIS);
    expect_refused(mdl_diagonal(m, 1, 1, 0, out, &offset), MDL_ERROR_REPEATED_AXIS);
    expect_refused(mdl_diagonal(m, 0, 2, 0, out, &offset), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_diagonal(m, 2, 0, 0, out, &offset), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_sliding_window(m, 2, 1, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refused(mdl_sliding_window(right(64, zeros), 0, 0, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_refused(mdl_reinterpret(m, 2, 1, 1, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
}

Test(views, bad_sizes_name_their_cause)
{
    static const int64_t zeros[MDL_MAX_RANK + 1];
    const mdl_mapping *m = right(SHAPE(2, 3));
    const mdl_mapping *longest = right(SHAPE(INT64_MAX));
    expect_refused(mdl_sliding_window(m, 1, 4, out), MDL_ERROR_SLICE_OUT_OF_RANGE);
    expect_refused(mdl_sliding_window(m, 1, -1, out), MDL_ERROR_SLICE_OUT_OF_RANGE);
    expect_refused(mdl_sliding_window(longest, 0, 0, out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_sliding_window(longest, 0, 2, out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_broadcast(m, SHAPE(3), out), MDL_ERROR_SHAPE_MISMATCH);
    expect_refused(mdl_broadcast(m, SHAPE(2, 1), out), MDL_ERROR_SHAPE_MISMATCH);
    expect_refused(mdl_broadcast(m, SHAPE(-1, 2, 3), out), MDL_ERROR_NEGATIVE_EXTENT);
    expect_refused(mdl_broadcast(m, SHAPE(POW2(61), 2, 3), out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_broadcast(m, 65, zeros, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_refused(mdl_reshape(m, SHAPE(7), MDL_ROW_MAJOR, out), MDL_ERROR_SIZE_MISMATCH);
    expect_refused(mdl_reshape(m, SHAPE(-2, -3), MDL_ROW_MAJOR, out), MDL_ERROR_NEGATIVE_EXTENT);
    expect_refused(mdl_reshape(m, 65, zeros, MDL_ROW_MAJOR, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_refused(mdl_reshape(m, SHAPE(6), (mdl_order)2, out), MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_coalesce(m, (mdl_order)2, out), MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_reinterpret(m, 1, 4, 8, out), MDL_ERROR_SIZE_MISMATCH);
    expect_refused(mdl_reinterpret(m, 0, 4, 8, out), MDL_ERROR_NEEDS_COPY);
    expect_refused(mdl_reinterpret(right_padded(SHAPE(2, 2), 3), 1, 4, 8, out),
                   MDL_ERROR_NEEDS_COPY);
    expect_refused(mdl_reinterpret(m, 1, 0, 1, out), MDL_ERROR_ZERO_ELEMENT_SIZE);
    expect_refused(mdl_reinterpret(m, 1, 1, 0, out), MDL_ERROR_ZERO_ELEMENT_SIZE);
    expect_refused(mdl_reinterpret(longest, 0, 2, 1, out), MDL_ERROR_TOO_MANY_BYTES);
    expect_refused(mdl_reinterpret(right(SHAPE(0, INT64_MAX)), 1, 2, 1, out), MDL_ERROR_OVERFLOW);
}
