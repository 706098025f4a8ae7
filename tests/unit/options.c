/* Known results and refusals of copies with options. The random copies cover their combinations. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/listed.h"
#include "support/oracle.h"

#include <math.h>

#define OPTIONS(...) (&(mdl_copy_options){.struct_size = sizeof(mdl_copy_options), __VA_ARGS__})
#define COPY(dst, to, src, from, options)                                                          \
    assert_ok(mdl_copy_with(dst, sizeof(dst), to, src, sizeof(src), from, 1, options))

static bool same_floats(const float *a, const float *b, size_t count)
{
    while (count > 0 && a[count - 1] == b[count - 1])
        count--;
    return count == 0;
}

Test(options, known_conversions)
{
    float floats[6];
    const uint8_t pixels[] = {0, 1, 2, 3, 4, 5};
    COPY(floats, strided(SHAPE(1, 2, 3), I64(2, 1, 2)), pixels, right(SHAPE(1, 2, 3)),
         OPTIONS(.dst_type = MDL_TYPE_FLOAT32, .src_type = MDL_TYPE_UINT8));
    cr_expect(same_floats(floats, (float[]){0, 3, 1, 4, 2, 5}, 6));

    const uint8_t two[] = {0, 1, 1, 0};
    COPY(floats, right(SHAPE(2)), two, right(SHAPE(2)),
         OPTIONS(.dst_type = MDL_TYPE_FLOAT32, .src_type = MDL_TYPE_UINT16,
                 .src_byte_order = MDL_BIG_ENDIAN));
    cr_expect(same_floats(floats, (float[]){1, 256}, 2));

    uint16_t native[6];
    const uint8_t big[] = {0, 0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5};
    COPY(native, left(SHAPE(2, 3)), big, right(SHAPE(2, 3)),
         OPTIONS(.dst_type = MDL_TYPE_UINT16, .src_type = MDL_TYPE_UINT16,
                 .src_byte_order = MDL_BIG_ENDIAN));
    cr_expect_arr_eq(native, ((uint16_t[]){0, 3, 1, 4, 2, 5}), sizeof native);

    uint8_t bytes[6];
    const float reals[] = {-3, 0.5F, 1.5F, 254.5F, 300, NAN};
    COPY(bytes, right(SHAPE(6)), reals, right(SHAPE(6)),
         OPTIONS(.dst_type = MDL_TYPE_UINT8, .src_type = MDL_TYPE_FLOAT32));
    cr_expect_arr_eq(bytes, ((uint8_t[]){0, 0, 2, 254, 255, 0}), sizeof bytes);
    COPY(bytes, right(SHAPE(6)), reals, right(SHAPE(6)),
         OPTIONS(.dst_type = MDL_TYPE_UINT8, .src_type = MDL_TYPE_FLOAT32,
                 .rounding = MDL_TRUNCATE));
    cr_expect_arr_eq(bytes, ((uint8_t[]){0, 0, 1, 254, 255, 0}), sizeof bytes);

    const double just_over_a_tie[] = {1 + 0x1p-11 + 0x1p-40};
    COPY(native, right(0, nullptr), just_over_a_tie, right(0, nullptr),
         OPTIONS(.dst_type = MDL_TYPE_FLOAT16, .src_type = MDL_TYPE_FLOAT64));
    cr_expect_eq(native[0], 0x3c01);
}

Test(options, known_borders)
{
    static const char *const padded[] = {
        [MDL_BORDER_NONE] = "_____abc_____",    [MDL_BORDER_CONSTANT] = "00000abc00000",
        [MDL_BORDER_EDGE] = "aaaaaabcccccc",    [MDL_BORDER_WRAP] = "bcabcabcabcab",
        [MDL_BORDER_REFLECT] = "babcbabcbabcb", [MDL_BORDER_SYMMETRIC] = "bccbaabccbaab"};
    for (mdl_border border = MDL_BORDER_NONE; border <= MDL_BORDER_SYMMETRIC; border++) {
        char text[] = "_____________";
        COPY(text, right(SHAPE(13)), "abc", right(SHAPE(3)),
             OPTIONS(.before = I64(5), .border = border, .fill = "0"));
        cr_expect_str_eq(text, padded[border]);
    }
    char ring[] = "01234";
    COPY(ring, right(SHAPE(5)), ring, right(SHAPE(5)),
         OPTIONS(.before = I64(2), .border = MDL_BORDER_WRAP));
    cr_expect_str_eq(ring, "34012");
    COPY(ring, right(SHAPE(5)), "01234", right(SHAPE(5)),
         OPTIONS(.before = I64(INT64_MIN), .border = MDL_BORDER_WRAP));
    cr_expect_str_eq(ring, "34012");
    char blocks[] = "________";
    COPY(blocks, whole_blocks(tagged(SHAPE(3, 2), "Ab2a")), "123456", right(SHAPE(3, 2)),
         OPTIONS(.border = MDL_BORDER_CONSTANT, .fill = "0"));
    cr_expect_str_eq(blocks, "13245060");
}

Test(options, one_triangle_leaves_the_other_alone)
{
    char square[] = "0000";
    COPY(square, right(SHAPE(2, 2)), "123", packed(2, MDL_LOWER, MDL_ROW_MAJOR),
         OPTIONS(.region = MDL_REGION_LOWER));
    cr_expect_str_eq(square, "1023");
    COPY(square, right(SHAPE(2, 2)), square, left(SHAPE(2, 2)),
         OPTIONS(.region = MDL_REGION_UPPER));
    cr_expect_str_eq(square, "1223");
}

Test(options, the_constant_is_not_scaled_and_scales_may_end_with_the_source)
{
    float out[4];
    const uint8_t in[] = {1, 2};
    COPY(out, right(SHAPE(4)), in, right(SHAPE(2)),
         OPTIONS(.dst_type = MDL_TYPE_FLOAT32, .src_type = MDL_TYPE_UINT8,
                 .scale = (double[]){9, 10, 100}, .scale_count = 3, .before = I64(1),
                 .border = MDL_BORDER_CONSTANT, .fill = &(float){7}));
    cr_expect(same_floats(out, (float[]){7, 10, 200, 7}, 4));
}

Test(options, zeros_may_be_elements_of_any_size)
{
    for (uint64_t seed = 0; seed < 24; seed++, release_to(0)) {
        const copy_case c = {
            .dst.map = right(SHAPE(4, 2)),
            .src.map = band(4, 2, 1, 0, MDL_BAND_BY_DIAGONALS_T, 9),
            .element_size = 3000,
            .options = *OPTIONS(.border = seed % 2 ? MDL_BORDER_CONSTANT : MDL_BORDER_NONE,
                                .before = I64(1, 0)),
            .one_buffer = true};
        check_copy_case(&(dice){.seed = seed}, c, copy_by_any_call);
    }
}

Test(options, they_may_point_into_the_destination)
{
    double items[] = {2, 3, 4, 5};
    const double tens[] = {10, 20};
    COPY(items, right(SHAPE(4)), tens, right(SHAPE(2)),
         OPTIONS(.dst_type = MDL_TYPE_FLOAT64, .src_type = MDL_TYPE_FLOAT64, .scale = items,
                 .scale_count = 1, .border = MDL_BORDER_CONSTANT, .fill = items + 1));
    cr_expect(items[0] == 20 && items[1] == 40 && items[2] == 3 && items[3] == 3);
}

Test(options, a_plan_keeps_what_they_point_to)
{
    double scale = 2, bias = 1;
    int64_t before = 1;
    uint8_t fill = 9, out[3];
    mdl_plan *plan = nullptr;
    assert_ok(
        mdl_plan_copy_with(right(SHAPE(3)), right(SHAPE(1)), 0,
                           OPTIONS(.dst_type = MDL_TYPE_UINT8, .src_type = MDL_TYPE_UINT8,
                                   .scale = &scale, .bias = &bias, .scale_count = 1,
                                   .before = &before, .border = MDL_BORDER_CONSTANT, .fill = &fill),
                           &plan));
    memset(&scale, 0, sizeof scale);
    memset(&bias, 0, sizeof bias);
    memset(&before, 0, sizeof before);
    memset(&fill, 0, sizeof fill);
    assert_ok(mdl_plan_run(plan, out, sizeof out, &(uint8_t){3}, 1));
    cr_expect_arr_eq(out, ((uint8_t[]){9, 7, 9}), sizeof out);
    mdl_plan_free(plan);
}

static size_t count_steps(const mdl_mapping *to, const mdl_mapping *from,
                          const mdl_copy_options *options)
{
    mdl_plan *plan = nullptr;
    char text[8192];
    assert_ok(mdl_plan_copy_with(to, from, 1, options, &plan));
    cr_assert_lt(mdl_plan_describe(plan, text, sizeof text), sizeof text);
    mdl_plan_free(plan);
    size_t steps = 1;
    for (const char *at = text; (at = strstr(at, "; ")); at++)
        steps++;
    return steps;
}

Test(options, steps_stay_few)
{
    cr_expect_eq(count_steps(tagged(SHAPE(48, 50), "Ab16a"), right(SHAPE(35, 50)),
                             OPTIONS(.border = MDL_BORDER_CONSTANT)),
                 3);
    cr_expect_leq(
        count_steps(tagged(SHAPE(2, 6000), "Ba4b"), tagged(SHAPE(2, 6000), "Ba3b"), nullptr), 6);
    cr_expect_leq(
        count_steps(right(SHAPE(20000)), right(SHAPE(3)), OPTIONS(.border = MDL_BORDER_REFLECT)),
        5);
    cr_expect_eq(count_steps(packed(50, MDL_UPPER, MDL_ROW_MAJOR),
                             packed(50, MDL_LOWER, MDL_ROW_MAJOR), nullptr),
                 1);

    /* 3^9 boxes of a few elements each would do this one. */
    const shape outer = {9, {4, 4, 4, 4, 4, 4, 4, 4, 4}}, inner = {9, {2, 2, 2, 2, 2, 2, 2, 2, 2}};
    copy_case c = {
        .dst.map = right(outer.rank, outer.extents),
        .src.map = right(inner.rank, inner.extents),
        .element_size = 1,
        .options = *OPTIONS(.border = MDL_BORDER_WRAP, .before = I64(1, 1, 1, 1, 1, 1, 1, 1, 1))};
    cr_expect_eq(count_steps(c.dst.map, c.src.map, &c.options), 1);
    check_copy_case(&(dice){0}, c, copy_by_any_call);
}

static void expect_refusal(const mdl_mapping *to, const mdl_mapping *from,
                           const mdl_copy_options *options, mdl_status cause)
{
    static const char zeros[128];
    char dst[128] = "", src[128];
    memset(src, 1, sizeof src);
    expect_status(mdl_copy_with(dst, sizeof dst, to, src, sizeof src, from, 1, options), cause);
    cr_expect_arr_eq(dst, zeros, sizeof dst);
    mdl_plan *plan = (mdl_plan *)dst;
    expect_status(mdl_plan_copy_with(to, from, 1, options, &plan), cause);
    cr_expect_null(plan);
}

Test(options, a_refusal_names_its_cause_and_writes_nothing)
{
    const mdl_mapping *m = right(SHAPE(2, 3));
    const double *ones = (double[]){1, 1, 1};
#define BYTES .dst_type = MDL_TYPE_UINT8, .src_type = MDL_TYPE_UINT8
    expect_refusal(m, m, &(mdl_copy_options){0}, MDL_ERROR_BAD_OPTIONS);
    expect_refusal(m, m, OPTIONS(.dst_type = MDL_TYPE_INT8), MDL_ERROR_UNKNOWN_TYPE);
    expect_refusal(m, m, OPTIONS(.dst_type = MDL_TYPE_INT8, .src_type = (mdl_type)16),
                   MDL_ERROR_UNKNOWN_TYPE);
    expect_refusal(m, m, OPTIONS(.scale = ones, .scale_count = 1), MDL_ERROR_UNKNOWN_TYPE);
    expect_refusal(m, m, OPTIONS(.src_byte_order = MDL_BIG_ENDIAN), MDL_ERROR_UNKNOWN_TYPE);
    expect_refusal(m, m, OPTIONS(.dst_type = MDL_TYPE_FLOAT64, .src_type = MDL_TYPE_COMPLEX64),
                   MDL_ERROR_COMPLEX_TO_REAL);
    expect_refusal(m, m, OPTIONS(BYTES, .scale = ones, .scale_count = 3), MDL_ERROR_SCALE_LENGTH);
    expect_refusal(m, m, OPTIONS(BYTES, .bias = ones), MDL_ERROR_SCALE_LENGTH);
    expect_refusal(m, m, OPTIONS(BYTES, .scale = ones, .scale_count = 3, .scale_axis = 2),
                   MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_refusal(m, m, OPTIONS(.border = (mdl_border)6), MDL_ERROR_BAD_ENUM);
    expect_refusal(m, m, OPTIONS(.rounding = (mdl_rounding)-1), MDL_ERROR_BAD_ENUM);
    expect_refusal(m, right(SHAPE(3)), OPTIONS(.border = MDL_BORDER_EDGE), MDL_ERROR_RANK_MISMATCH);
    expect_refusal(m, right(SHAPE(0, 3)), OPTIONS(.border = MDL_BORDER_EDGE),
                   MDL_ERROR_EMPTY_SOURCE);
    expect_refusal(right(SHAPE(3)), right(SHAPE(3)), OPTIONS(.region = MDL_REGION_UPPER),
                   MDL_ERROR_RANK_MISMATCH);
    expect_refusal(m, m, OPTIONS(BYTES, .units = MDL_IN_BYTES), MDL_ERROR_ELEMENT_MISMATCH);
    expect_refusal(m, left(SHAPE(2, 3)), OPTIONS(.units = MDL_IN_BYTES),
                   MDL_ERROR_ELEMENT_MISMATCH);
    expect_refusal(m, listed_like(m, 0), OPTIONS(.units = MDL_IN_BYTES), MDL_ERROR_NOT_STRIDED);
    expect_refusal(relaxed(SHAPE(2, 3), I64(2, 1)), m, OPTIONS(.units = MDL_IN_BYTES),
                   MDL_ERROR_NOT_UNIQUE);
#undef BYTES
}

Test(options, the_struct_may_be_older_or_newer_than_the_library)
{
    char text[] = "___";
    mdl_copy_options older = {.struct_size = offsetof(mdl_copy_options, before), .before = I64(1)};
    COPY(text, right(SHAPE(3)), "a", right(SHAPE(1)), &older);
    cr_expect_str_eq(text, "aaa");
    struct {
        mdl_copy_options known;
        size_t unknown;
    } newer = {.known.struct_size = sizeof newer};
    COPY(text, right(SHAPE(3)), "b", right(SHAPE(1)), &newer.known);
    newer.unknown = 1;
    expect_refusal(right(SHAPE(3)), right(SHAPE(3)), &newer.known, MDL_ERROR_BAD_OPTIONS);
}
