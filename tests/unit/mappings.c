/* Constructors and queries: known traps, refusals and random mappings. */
#include "expect.h"
#include "support/audit.h"
#include "support/generate.h"
#include "support/listed.h"
#include "support/oracle.h"

#include <stdio.h>

Test(mappings, known_traps)
{
    const mdl_mapping *m = strided(SHAPE(2, 3), I64(5, 2));
    cr_expect(mdl_is_unique(m) && mdl_required_span_size(m) == 10);
    m = relaxed(SHAPE(2, 2, 2), I64(1, 1, 5));
    cr_expect(!mdl_is_unique(m) && !mdl_is_exhaustive(m));
    cr_expect_eq(mdl_size(m), mdl_required_span_size(m));
    cr_expect(mdl_is_exhaustive(strided(SHAPE(1), I64(5))));
    m = strided(SHAPE(0, 3), I64(5, 9));
    cr_expect(mdl_required_span_size(m) == 0 && mdl_is_exhaustive(m));
    m = relaxed(SHAPE(3, 2), I64(-4, 1));
    cr_expect(mdl_origin(m) == 8 && mdl_required_span_size(m) == 10);
    cr_expect_eq(mdl_required_span_size(packed(65536, MDL_UPPER, MDL_ROW_MAJOR)), 2147516416);
    cr_expect(mdl_is_unique(strided(SHAPE(2, 3), I64(3, 2))));
    cr_expect(mdl_is_exhaustive(left_padded(SHAPE(3, 1), 4)));
    cr_expect(has_strides(packed(2, MDL_LOWER, MDL_ROW_MAJOR), SHAPE(2, 2), I64(1, 1)));
    cr_expect_eq(mdl_required_span_size(relaxed(SHAPE(1, 2), I64(INT64_MIN, 1))), 2);
    cr_expect_eq(mdl_required_span_size(right(SHAPE(INT64_MAX))), INT64_MAX);
}

Test(mappings, every_constructor_refuses_a_bad_shape)
{
    static const int64_t zeros[MDL_MAX_RANK + 1];
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind < MDL_LAYOUT_CUSTOM; kind++) {
        expect_refused(construct(kind, SHAPE(0, -1), 1, zeros, out), MDL_ERROR_NEGATIVE_EXTENT);
        expect_refused(construct(kind, 65, zeros, 1, zeros, out), MDL_ERROR_RANK_TOO_LARGE);
        expect_refused(construct(kind, SHAPE(INT64_MAX, 2), 1, zeros, out), MDL_ERROR_OVERFLOW);
    }
}

Test(mappings, constructors_name_the_cause)
{
    expect_refused(mdl_layout_left(SHAPE(POW2(40), POW2(40), 0), out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_left_padded(SHAPE(2, 3), 0, out), MDL_ERROR_BAD_PADDING);
    expect_refused(mdl_layout_right_padded(SHAPE(2), -4, out), MDL_ERROR_BAD_PADDING);
    expect_refused(mdl_layout_stride(SHAPE(3, 2), I64(-4, 1), out), MDL_ERROR_NEGATIVE_STRIDE);
    expect_refused(mdl_layout_stride(SHAPE(3, 3), I64(1, 1), out), MDL_ERROR_NOT_UNIQUE);
    expect_refused(mdl_layout_stride_relaxed(SHAPE(2), I64(INT64_MAX), out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_stride_relaxed(SHAPE(2), I64(INT64_MIN), out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_blas_packed(-1, MDL_UPPER, MDL_ROW_MAJOR, out),
                   MDL_ERROR_NEGATIVE_EXTENT);
    expect_refused(mdl_layout_blas_packed(LARGEST_PACKED + 1, MDL_UPPER, MDL_ROW_MAJOR, out),
                   MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_blas_packed(3, (mdl_triangle)2, MDL_ROW_MAJOR, out),
                   MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_layout_blas_packed(3, MDL_UPPER, (mdl_order)2, out), MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_convert(right(SHAPE(2, 3)), MDL_LAYOUT_LEFT, out),
                   MDL_ERROR_NOT_CONVERTIBLE);
    expect_refused(mdl_convert(right(SHAPE(2, 3)), MDL_LAYOUT_CUSTOM, out),
                   MDL_ERROR_NOT_CONVERTIBLE);
    expect_refused(mdl_convert(right(SHAPE(2, 3)), (mdl_layout_kind)99, out), MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_convert(right(SHAPE(2, 3)), MDL_LAYOUT_NONE, out), MDL_ERROR_BAD_ENUM);
}

Test(mappings, queries_name_the_cause_and_write_nothing)
{
    const mdl_mapping *padded = right_padded(SHAPE(2, 3), 4);
    const mdl_mapping *triangle = packed(3, MDL_UPPER, MDL_ROW_MAJOR);
    int64_t out[] = {7, 7};
    expect_status(mdl_index(padded, 3, out), MDL_ERROR_OFFSET_IN_GAP);
    expect_status(mdl_index(padded, 7, out), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    expect_status(mdl_index(triangle, -1, out), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    expect_status(mdl_index(strided(SHAPE(2, 3), I64(3, 2)), 1, out), MDL_ERROR_OFFSET_IN_GAP);
    expect_status(mdl_stride(padded, 2, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_status(mdl_stride(right(0, nullptr), 0, out), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_status(mdl_stride(triangle, 0, out), MDL_ERROR_NOT_STRIDED);
    expect_status(mdl_strides(listed_like(triangle, 0), out), MDL_ERROR_NOT_STRIDED);
    expect_status(mdl_packed_variant(padded, &(mdl_triangle){0}, &(mdl_order){0}),
                  MDL_ERROR_NOT_PACKED);
    cr_expect(same_items(2, out, I64(7, 7)));
    cr_expect_not(mdl_is_contiguous(right(SHAPE(3)), (mdl_order)2));
}

Test(mappings, byte_counts_are_checked)
{
    const mdl_mapping *m = right_padded(SHAPE(2, 3), 4);
    size_t bytes = 0;
    assert_ok(mdl_required_bytes(m, 8, &bytes));
    expect_status(mdl_required_bytes(m, 0, &bytes), MDL_ERROR_ZERO_ELEMENT_SIZE);
    expect_status(mdl_required_bytes(m, SIZE_MAX, &bytes), MDL_ERROR_TOO_MANY_BYTES);
    expect_status(mdl_required_bytes(right(SHAPE(POW2(61))), 8, &bytes), MDL_ERROR_TOO_MANY_BYTES);
    cr_expect_eq(bytes, 56);
    expect_status(mdl_check_buffer(m, 8, 56), MDL_OK);
    expect_status(mdl_check_buffer(m, 8, 55), MDL_ERROR_BUFFER_TOO_SMALL);
    expect_status(mdl_check_buffer(right(SHAPE(0)), 8, 0), MDL_OK);
    expect_status(mdl_check_buffer(right(SHAPE(PTRDIFF_MAX)), 1, SIZE_MAX), MDL_OK);
    expect_status(mdl_check_buffer(right(SHAPE(PTRDIFF_MAX / 2 + 1)), 2, SIZE_MAX),
                  MDL_ERROR_TOO_MANY_BYTES);
}

Test(mappings, byte_strides_gain_an_axis_for_the_element)
{
    static const int64_t zeros[MDL_MAX_RANK];
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_bytes(SHAPE(2, 3), I64(-28, 8), 8, &m));
    cr_expect(has_strides(hold(m), SHAPE(2, 3, 8), I64(-28, 8, 1)));
    cr_expect_eq(mdl_kind(m), MDL_LAYOUT_STRIDE_RELAXED);
    expect_refused(mdl_layout_bytes(SHAPE(2), I64(8), 0, out), MDL_ERROR_ZERO_ELEMENT_SIZE);
    expect_refused(mdl_layout_bytes(SHAPE(2), I64(8), SIZE_MAX, out), MDL_ERROR_TOO_MANY_BYTES);
    expect_refused(mdl_layout_bytes(64, zeros, zeros, 1, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_refused(mdl_layout_bytes(SIZE_MAX, zeros, zeros, 1, out), MDL_ERROR_RANK_TOO_LARGE);
}

Test(mappings, random_ones_agree_with_enumeration_and_outlive_their_originals)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(5000); trial++, release_to(0)) {
        shape s = random_shape(&d, 6, 12, 150);
        mdl_mapping *original = nullptr;
        mdl_mapping *clone = nullptr;
        const mdl_mapping *m = random_mapping(&d, &s);
        assert_ok(mdl_clone(m, &original));
        assert_ok(mdl_clone(original, &clone));
        mdl_free(original);
        cr_assert(mdl_kind(hold(clone)) == mdl_kind(m) && same_function(clone, m));
        audit(clone);
    }
}

Test(mappings, equal_means_the_same_function_whatever_the_kinds)
{
    dice d = {};
    int equal = 0;
    int collisions = 0;
    for (int trial = 0; trial < TRIALS(20000); trial++, release_to(0)) {
        shape s = random_shape(&d, 3, 4, 30);
        shape t = one_in(&d, 4) ? random_shape(&d, 3, 4, 30) : s;
        const mdl_mapping *a = random_mapping(&d, &s);
        const mdl_mapping *b = random_mapping(&d, &t);
        bool same = same_function(a, b);
        cr_assert_eq(mdl_equal(a, b), same, "%s", text_of(a));
        cr_assert(!same || mdl_hash(a) == mdl_hash(b), "%s", text_of(a));
        equal += same;
        collisions += !same && mdl_kind(a) != MDL_LAYOUT_CUSTOM &&
                      mdl_kind(b) != MDL_LAYOUT_CUSTOM && mdl_hash(a) == mdl_hash(b);
    }
    cr_expect_gt(equal, 1000);
    cr_expect_lt(collisions, 20);
}

Test(mappings, packed_variants_are_equal_in_pairs_at_any_size)
{
    const mdl_mapping *m = packed(LARGEST_PACKED, MDL_UPPER, MDL_COLUMN_MAJOR);
    const mdl_mapping *twin = packed(LARGEST_PACKED, MDL_LOWER, MDL_ROW_MAJOR);
    cr_expect(mdl_equal(m, twin) && mdl_hash(m) == mdl_hash(twin));
    cr_expect_not(mdl_equal(m, packed(LARGEST_PACKED, MDL_UPPER, MDL_ROW_MAJOR)));
    cr_expect_not(mdl_equal(m, right(SHAPE(LARGEST_PACKED, LARGEST_PACKED))));
}

Test(text, descriptions_are_cut_as_snprintf_cuts)
{
    const char *whole = "right_padded (2,3):(4,1) span 7";
    const mdl_mapping *m = right_padded(SHAPE(2, 3), 4);
    cr_expect_eq(mdl_describe(m, nullptr, 99), strlen(whole));
    for (size_t capacity = 0; capacity < 40; capacity++) {
        char text[40];
        char expected[40];
        memset(text, '?', sizeof text);
        memset(expected, '?', sizeof expected);
        cr_expect_eq((int)mdl_describe(m, text, capacity),
                     snprintf(expected, capacity, "%s", whole));
        cr_expect_arr_eq(text, expected, sizeof text);
    }
    cr_expect(strstr(text_of(packed(3, MDL_LOWER, MDL_ROW_MAJOR)), "lower"));
    cr_expect(strstr(text_of(listed_like(m, 0)), "custom (2,3)"));
}

Test(text, each_status_has_its_own_message)
{
    for (mdl_status status = MDL_OK; status <= MDL_ERROR_BAD_PARAMETERS; status++) {
        cr_expect_str_neq(mdl_status_message(status), mdl_status_message(MDL_STATUS_32_BITS));
        for (mdl_status earlier = MDL_OK; earlier < status; earlier++)
            cr_expect_str_neq(mdl_status_message(status), mdl_status_message(earlier));
    }
    cr_expect_str_not_empty(mdl_status_message((mdl_status)-1));
    cr_expect_str_not_empty(mdl_kind_name(MDL_LAYOUT_NONE));
    cr_expect_str_not_empty(mdl_kind_name(MDL_LAYOUT_32_BITS));
}

Test(text, the_version_is_the_headers)
{
    char expected[32];
    (void)snprintf(expected, sizeof expected, "%d.%d.%d", MDL_VERSION_MAJOR, MDL_VERSION_MINOR,
                   MDL_VERSION_PATCH);
    cr_expect_str_eq(mdl_version(), expected);
}
