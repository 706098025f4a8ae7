/* What copies do, through the public API. tests/copy covers each kernel. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/generate.h"
#include "support/listed.h"

Test(copies, random_ones_agree_with_the_plain_loop)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(12000); trial++, release_to(0))
        check_random_copy(&d, trial % 8 ? 500 : 20000);
}

Test(copies, results_larger_than_the_last_level_cache)
{
    dice d = {};
    const mdl_mapping *rows = right_padded(SHAPE(1500, 1501), 5);
    const mdl_mapping *sources[] = {left(SHAPE(1500, 1501)), right(SHAPE(1500, 1501)),
                                    right(SHAPE(1500, 1))};
    for (size_t k = 0, mark = held_count(); k < COUNT(sources); k++, release_to(mark))
        check_copy(&d, rows, sources[k], 16);
    release_to(0);
}

Test(copies, a_packed_matrix_of_one_element_broadcasts)
{
    dice d = {};
    const mdl_mapping *one = packed(1, MDL_LOWER, MDL_COLUMN_MAJOR);
    check_copy(&d, right(SHAPE(5, 2)), one, 4);
    check_copy(&d, packed(15, MDL_LOWER, MDL_COLUMN_MAJOR), one, 4);
}

Test(copies, overlapping_operands_behave_as_through_a_temporary)
{
    const mdl_mapping *block = right_padded(SHAPE(2, 3), 4);
    char text[] = "01234567";
    assert_ok(mdl_copy(text + 1, 7, block, text, 7, block, 1));
    cr_expect_str_eq(text, "00124456");
    assert_ok(mdl_copy(text, 8, right(SHAPE(8)), text, 8, relaxed(SHAPE(8), I64(-1)), 1));
    cr_expect_str_eq(text, "65442100");
    assert_ok(mdl_copy(text, 8, right(SHAPE(4, 2)), text + 1, 2, right(SHAPE(2)), 1));
    cr_expect_str_eq(text, "54545454");
}

static void check_in_place(const mdl_mapping *to, const mdl_mapping *from, size_t element_size)
{
    size_t bytes = bytes_for(mdl_is_unique(to) ? to : from, element_size);
    unsigned char *data = noise(bytes, 1);
    unsigned char *expected = snapshot(data, bytes);
    plain_copy(expected, to, data, from, element_size);
    assert_ok(mdl_copy(data, bytes, to, data, bytes, from, element_size));
    cr_expect_eq(memcmp(data, expected, bytes), 0, "%s", text_of(to));
}

Test(copies, transposing_and_packing_work_in_place)
{
    for (size_t element_size = 1; element_size <= 8; element_size++, release_to(0)) {
        const mdl_mapping *square = right(SHAPE(130, 130));
        const mdl_mapping *triangle = packed(130, MDL_UPPER, MDL_COLUMN_MAJOR);
        check_in_place(right(SHAPE(301, 77)), left(SHAPE(301, 77)), element_size);
        check_in_place(square, left(SHAPE(130, 130)), element_size);
        check_in_place(square, square, element_size);
        check_in_place(triangle, square, element_size);
        check_in_place(square, triangle, element_size);
    }
}

Test(copies, long_rows_are_filled_whether_or_not_the_bytes_are_alike)
{
    enum { ROWS = 3, LENGTH = 20001, PITCH = LENGTH + 2 };
    static uint32_t items[ROWS][PITCH];
    const uint32_t values[ROWS] = {0x07070707, 0x07070708, 0x08070707};
    assert_ok(mdl_copy(items, sizeof items, strided(SHAPE(ROWS, LENGTH), I64(PITCH, 1)), values,
                       sizeof values, right(SHAPE(ROWS, 1)), sizeof *values));
    for (size_t row = 0; row < ROWS; row++)
        for (size_t k = 0; k < PITCH; k++)
            cr_assert_eq(items[row][k], k < LENGTH ? values[row] : 0);
}

Test(copies, a_scalar_fills_the_elements_and_not_the_gaps)
{
    char text[] = "..............";
    assert_ok(mdl_copy(text, 14, right_padded(SHAPE(2, 3), 4), "ab", 2, right(0, nullptr), 2));
    cr_expect_str_eq(text, "ababab..ababab");
}

static void expect_refusal(const mdl_mapping *to, size_t dst_bytes, const mdl_mapping *from,
                           size_t src_bytes, size_t element_size, mdl_status cause)
{
    char dst[] = "................";
    const char *src = "0123456789abcdef";
    expect_status(mdl_copy(dst, dst_bytes, to, src, src_bytes, from, element_size), cause);
    mdl_plan *plan = (mdl_plan *)dst;
    bool by_buffers = cause == MDL_ERROR_BUFFER_TOO_SMALL;
    expect_status(mdl_plan_copy(to, from, element_size, &plan), by_buffers ? MDL_OK : cause);
    cr_assert_eq(plan != nullptr, by_buffers);
    if (plan) {
        expect_status(mdl_plan_run(plan, dst, dst_bytes, src, src_bytes), cause);
        expect_status(mdl_plan_run_part(plan, dst, dst_bytes, src, src_bytes, 0, 2), cause);
        expect_status(mdl_plan_run_threads(plan, dst, dst_bytes, src, src_bytes, 2), cause);
    }
    mdl_plan_free(plan);
    cr_expect_str_eq(dst, "................");
}

Test(copies, a_refusal_names_its_cause_and_writes_nothing)
{
    const mdl_mapping *m = right(SHAPE(3, 3));
    const mdl_mapping *row = right(SHAPE(3));
    const mdl_mapping *one = right(0, nullptr);
    const mdl_mapping *vast = strided(SHAPE(3), I64(POW2(60)));
    const mdl_mapping *triangle = packed(3, MDL_UPPER, MDL_ROW_MAJOR);
    expect_refusal(m, 8, m, 9, 1, MDL_ERROR_BUFFER_TOO_SMALL);
    expect_refusal(m, 9, m, 8, 1, MDL_ERROR_BUFFER_TOO_SMALL);
    expect_refusal(triangle, 5, m, 9, 1, MDL_ERROR_BUFFER_TOO_SMALL);
    expect_refusal(row, 16, m, 16, 1, MDL_ERROR_SHAPE_MISMATCH);
    expect_refusal(m, 16, right(SHAPE(2)), 16, 1, MDL_ERROR_SHAPE_MISMATCH);
    expect_refusal(right(SHAPE(1)), 16, right(SHAPE(0)), 16, 1, MDL_ERROR_SHAPE_MISMATCH);
    expect_refusal(right(SHAPE(0)), 16, row, 16, 1, MDL_ERROR_SHAPE_MISMATCH);
    expect_refusal(m, 16, m, 16, 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    expect_refusal(right(SHAPE(POW2(61))), SIZE_MAX, one, 8, 8, MDL_ERROR_TOO_MANY_BYTES);
    expect_refusal(row, 16, vast, SIZE_MAX, 4, MDL_ERROR_TOO_MANY_BYTES);
    expect_refusal(relaxed(SHAPE(3), I64(0)), 16, row, 16, 1, MDL_ERROR_NOT_UNIQUE);
    expect_refusal(relaxed(SHAPE(3, 3), I64(1, 1)), 16, m, 16, 1, MDL_ERROR_NOT_UNIQUE);
    expect_refusal(listed_like(triangle, 0), 16, m, 16, 1, MDL_ERROR_NOT_UNIQUE);
    expect_refusal(row, 16, listed(SHAPE(3), I64(0, 1, 3), 3, 0), 16, 1, MDL_ERROR_BROKEN_LAYOUT);
}

Test(copies, strides_that_address_nothing_may_be_extreme)
{
    char text[] = "......";
    const mdl_mapping *m = relaxed(SHAPE(1, 3, 1), I64(INT64_MIN, -1, INT64_MAX));
    assert_ok(mdl_copy(text, 6, m, "aabbcc", 6, right(SHAPE(1, 3, 1)), 2));
    cr_expect_str_eq(text, "ccbbaa");
    m = relaxed(SHAPE(INT64_MAX, 0, INT64_MAX), I64(INT64_MAX, INT64_MIN, INT64_MAX));
    assert_ok(mdl_copy(nullptr, 0, m, nullptr, 0, m, PTRDIFF_MAX));
}

Test(plans, a_plan_outlives_its_mappings_and_serves_any_buffers)
{
    mdl_plan *plan = nullptr;
    assert_ok(mdl_plan_copy(left(SHAPE(2, 3)), right(SHAPE(2, 3)), 1, &plan));
    release_to(0);
    char text[] = "......";
    assert_ok(mdl_plan_run(plan, text, 6, "abcdef", 6));
    cr_expect_str_eq(text, "adbecf");
    assert_ok(mdl_plan_run_part(plan, text, 6, text, 6, 0, 1));
    cr_expect_str_eq(text, "aedcbf");

    expect_status(mdl_plan_run_part(plan, text, 6, text, 6, 0, 2), MDL_ERROR_OPERANDS_OVERLAP);
    expect_status(mdl_plan_run_part(plan, text, 6, "abcdef", 6, 2, 2), MDL_ERROR_BAD_PART);
    expect_status(mdl_plan_run_part(plan, text, 6, "abcdef", 6, 0, 0), MDL_ERROR_BAD_PART);
    expect_status(mdl_plan_run_threads(plan, text, 6, "abcdef", 6, 0), MDL_ERROR_BAD_PART);
    cr_expect_str_eq(text, "aedcbf");

    assert_ok(mdl_plan_run_threads(plan, text, 6, "abcdef", 6, SIZE_MAX));
    assert_ok(mdl_plan_run_part(plan, text, 6, "abcdef", 6, SIZE_MAX - 1, SIZE_MAX));
    cr_expect_str_eq(text, "adbecf");
    cr_expect_gt(mdl_plan_describe(plan, text, 4), 3);
    cr_expect_eq(strlen(text), 3);
    mdl_plan_free(plan);
}

/* Each part copies ones into its own buffer of zeros. */
static void check_parts_are_disjoint(const mdl_mapping *to, const mdl_mapping *from,
                                     size_t element_size, size_t parts)
{
    size_t dst_bytes = bytes_for(to, element_size);
    size_t src_bytes = bytes_for(from, element_size);
    const unsigned char *ones = memset(scratch(src_bytes, 1), 1, src_bytes);
    unsigned char *writers = scratch(dst_bytes, 1);
    unsigned char *expected = scratch(dst_bytes, 1);
    mdl_plan *plan = nullptr;
    if (mdl_plan_copy(to, from, element_size, &plan) == MDL_ERROR_NOT_UNIQUE)
        return;
    for (size_t part = 0; part < parts; part++) {
        unsigned char *dst = scratch(dst_bytes, 1);
        assert_ok(mdl_plan_run_part(plan, dst, dst_bytes, ones, src_bytes, part, parts));
        for (size_t k = 0; k < dst_bytes; k++)
            writers[k] += dst[k];
    }
    mdl_plan_free(plan);
    plain_copy(expected, to, ones, from, element_size);
    cr_assert_eq(memcmp(writers, expected, dst_bytes), 0, "%s", text_of(to));
}

Test(plans, each_byte_is_written_by_exactly_one_part)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(2000); trial++, release_to(0)) {
        shape s = random_shape(&d, 4, 150, 8000);
        shape source = random_source_shape(&d, &s);
        const mdl_mapping *to = random_mapping(&d, &s);
        const mdl_mapping *from = random_mapping(&d, &source);
        check_parts_are_disjoint(to, from, 1 + (size_t)trial % 8, 2 + pick(&d, 6));
    }
}

Test(copies, interleaved_axes_stay_unique_when_they_are_split)
{
    shape twos = {.rank = 20};
    for (size_t r = 0; r < twos.rank; r++)
        twos.extents[r] = 2;
    const mdl_mapping *whole = strided(SHAPE(1024, 1024), I64(1025, 1024));
    mdl_mapping *split = nullptr, *unproven = nullptr;
    assert_ok(mdl_reshape(whole, twos.rank, twos.extents, MDL_ROW_MAJOR, &split));
    assert_ok(mdl_convert(hold(split), MDL_LAYOUT_STRIDE_RELAXED, &unproven));
    const size_t bytes = bytes_for(whole, 1);
    const unsigned char *src = noise(bytes, 1);
    unsigned char *expected = scratch(bytes, 1);
    plain_copy(expected, whole, src, right(SHAPE(1024, 1024)), 1);
    for (const mdl_mapping *m = hold(unproven); m; m = m == split ? nullptr : split) {
        unsigned char *dst = scratch(bytes, 1);
        int64_t index[MDL_MAX_RANK];
        assert_ok(mdl_copy(dst, bytes, m, src, bytes, right(twos.rank, twos.extents), 1));
        cr_expect_arr_eq(dst, expected, bytes);
        assert_ok(mdl_index(m, 700 * 1025 + 333 * 1024, index));
        cr_expect_eq(mdl_offset(m, index), 700 * 1025 + 333 * 1024);
    }
}
