/* Blocked, band and RFP layouts: known storage, refusals, and sizes beyond enumeration. The
 * property tests cover them too, as the generators make them. */
#include "expect.h"
#include "support/audit.h"
#include "support/copy_check.h"
#include "support/generate.h"
#include "support/listed.h"
#include "support/oracle.h"

#define LEVELS(...) ((const mdl_level[]){__VA_ARGS__})
#define COUNTS(...) ((const size_t[]){__VA_ARGS__})

/* Copies row-major characters into `m`, whose gaps show as underscores. */
static void expect_storage(const mdl_mapping *m, const char *elements, const char *storage)
{
    char text[32] = "";
    const size_t bytes = strlen(storage);
    memset(text, '_', bytes);
    assert_ok(mdl_copy(text, bytes, m, elements, strlen(elements),
                       right(mdl_rank(m), mdl_extents(m)), 1));
    cr_expect_str_eq(text, storage);
}

static mdl_mapping *tiled(size_t rank, const int64_t *extents, const int64_t *tile,
                          mdl_order tile_order, mdl_order element_order)
{
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_tiled(rank, extents, tile, tile_order, element_order, &m));
    return hold(m);
}

static mdl_mapping *window(const mdl_mapping *m, const int64_t *first, const int64_t *count,
                           int64_t *offset)
{
    mdl_slice slices[MDL_MAX_RANK];
    for (size_t r = 0; r < mdl_rank(m); r++)
        slices[r] =
            (mdl_slice){.kind = MDL_SLICE_RANGE, .first = first[r], .count = count[r], .step = 1};
    mdl_mapping *view = nullptr;
    assert_ok(mdl_submapping(m, mdl_rank(m), slices, &view, offset));
    return hold(view);
}

Test(layouts, verifying_a_band_spends_nothing_on_absent_indices)
{
    const int64_t n = 100000;
    const mdl_mapping *m = band(n, 2 * n, 1, 2, MDL_BAND_BY_ROWS, 0);
    const uint64_t held = 4 * (uint64_t)n - 1;
    expect_status(mdl_verify(m, held, nullptr), MDL_OK);
    expect_status(mdl_verify(m, held - 1, nullptr), MDL_ERROR_UNDECIDED);
}

Test(layouts, known_storage)
{
    const mdl_mapping *tiles = tiled(SHAPE(3, 3), I64(2, 2), MDL_ROW_MAJOR, MDL_ROW_MAJOR);
    expect_storage(tiles, "012345678", "01342_5_67__8");
    cr_expect_eq(mdl_required_span_size(tiles), 13);
    cr_expect_eq(mdl_required_span_size(whole_blocks(tiles)), 16);
    expect_storage(tiled(SHAPE(3, 3), I64(2, 2), MDL_COLUMN_MAJOR, MDL_ROW_MAJOR), "012345678",
                   "013467__2_5_8");
    expect_storage(tiled(SHAPE(3, 3), I64(2, 2), MDL_ROW_MAJOR, MDL_COLUMN_MAJOR), "012345678",
                   "031425__6_7_8");
    expect_storage(tagged(SHAPE(3, 2), "Ab2a"), "123456", "13245_6_");
    expect_storage(band(3, 3, 1, 1, MDL_BAND_BY_COLUMNS, 0), "123456789", "_1425869_");
    expect_storage(band(3, 3, 1, 1, MDL_BAND_BY_ROWS, 0), "123456789", "_1245689_");
    expect_storage(band(3, 3, 1, 1, MDL_BAND_BY_DIAGONALS, 0), "123456789", "_2615948_");
    expect_storage(rfp(3, MDL_LOWER, false), "1..23.456", "124635");
}

Test(layouts, morton_order_interleaves_the_bits)
{
    enum { BITS = 31 };
    mdl_level levels[2 * BITS];
    for (int k = 0; k < BITS; k++) {
        levels[k] = (mdl_level){.extent = 2, .stride = POW2(2 * k + 1)};
        levels[BITS + k] = (mdl_level){.extent = 2, .stride = POW2(2 * k)};
    }
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_blocked(SHAPE(POW2(BITS), POW2(BITS)), COUNTS(BITS, BITS), levels, &m));
    cr_expect(mdl_is_unique(hold(m)) && mdl_is_exhaustive(m) && !mdl_is_strided(m));
    dice d = {};
    for (int trial = 0; trial < TRIALS(1000); trial++) {
        const int64_t offset = roll_below(&d, mdl_size(m));
        int64_t index[2] = {0, 0}, back[2];
        for (int bit = 0; bit < 2 * BITS; bit++)
            index[1 - bit % 2] |= (offset >> bit & 1) << bit / 2;
        cr_assert_eq(mdl_offset(m, index), offset);
        cr_assert(mdl_index(m, offset, back) == MDL_OK && same_items(2, index, back));
    }
}

/* The blocks of process (0, 0) of a 2 x 3 grid. Its last rows end with the global column. */
Test(layouts, a_block_cyclic_piece_is_unique_without_a_search)
{
    const int64_t rows = POW2(20) + 5, blocks = POW2(14);
    const int64_t last[] = {32 * blocks + 4, 32 * 1000 - 1};
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_blocked(SHAPE(last[0] + 1, last[1] + 1), COUNTS(2, 2),
                                 LEVELS({32, 1}, {blocks + 1, 64}, {32, rows}, {1000, 96 * rows}),
                                 &m));
    mdl_answer answer = MDL_UNKNOWN;
    int64_t back[2];
    cr_expect(mdl_self_overlap(hold(m), 1, &answer) == MDL_OK && answer == MDL_NO);
    cr_expect_eq(mdl_offset(m, last), rows - 1 + (999 * 96 + 31) * rows);
    cr_expect(mdl_index(m, mdl_offset(m, last), back) == MDL_OK && same_items(2, last, back));
    cr_expect(mdl_index(m, rows, back) == MDL_OK && same_items(2, I64(0, 1), back));
    expect_status(mdl_index(m, 32, back), MDL_ERROR_OFFSET_IN_GAP);
}

Test(layouts, tags_may_be_typed_in_many_ways)
{
    const mdl_mapping *m = tagged(SHAPE(2, 35, 3, 4), "aBcd16b");
    static const char *const alike[] = {"abcd16b", "ABCD16B", " a B c d 16b ", "a,B,c,d,16b",
                                        "nChw16c", "oIhw16i", "aBcd4b4b"};
    for (size_t k = 0; k < COUNT(alike); k++)
        cr_expect(mdl_equal(m, tagged(SHAPE(2, 35, 3, 4), alike[k])), "%s", alike[k]);
    cr_expect_eq(mdl_offset(m, I64(1, 18, 2, 3)), (((1 * 3 + 1) * 3 + 2) * 4 + 3) * 16 + 2);
    cr_expect(mdl_equal(tagged(SHAPE(2, 3, 4), "cba"), left(SHAPE(2, 3, 4))));
    cr_expect(mdl_equal(tagged(SHAPE(2, 3, 4, 5), "nhwc"), tagged(SHAPE(2, 3, 4, 5), "acdb")));
    static const char *const malformed[] = {"",      "aB16", "aa",  "aB16c",  "16bab",
                                            "aB4ba", "az",   "a-b", "aB1 6b", "a\xc3\xa9"};
    for (size_t k = 0; k < COUNT(malformed); k++)
        expect_refused(mdl_layout_tagged(SHAPE(2, 3), malformed[k], out), MDL_ERROR_BAD_TAG);
    expect_refused(mdl_layout_tagged(SHAPE(2, 3), "abc", out), MDL_ERROR_RANK_MISMATCH);
    expect_refused(mdl_layout_tagged(SHAPE(2, 3), "aB0b", out), MDL_ERROR_EMPTY_LEVEL);
    expect_refused(mdl_layout_tagged(SHAPE(2, 3), "aB99999999999999999999b", out),
                   MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_tagged(SHAPE(2, 3), nullptr, out), MDL_ERROR_NULL_POINTER);
}

Test(layouts, constructors_name_the_cause)
{
    mdl_level many[MDL_MAX_LEVELS + 1];
    for (size_t k = 0; k < COUNT(many); k++)
        many[k] = (mdl_level){.extent = 1, .stride = 1};
    expect_refused(mdl_layout_blocked(SHAPE(4), COUNTS(2), LEVELS({0, 1}, {4, 1}), out),
                   MDL_ERROR_EMPTY_LEVEL);
    expect_refused(mdl_layout_blocked(SHAPE(5), COUNTS(2), LEVELS({2, 1}, {2, 9}), out),
                   MDL_ERROR_LEVELS_TOO_SHORT);
    expect_refused(mdl_layout_blocked(SHAPE(4), COUNTS(2), LEVELS({2, 1}, {2, INT64_MAX}), out),
                   MDL_ERROR_OVERFLOW);
    expect_refused(
        mdl_layout_blocked(SHAPE(4), COUNTS(2), LEVELS({POW2(32), 0}, {POW2(32), 0}), out),
        MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_blocked(SHAPE(1), COUNTS(COUNT(many)), many, out),
                   MDL_ERROR_TOO_MANY_LEVELS);
    expect_refused(mdl_layout_blocked(SHAPE(1, 1), COUNTS(1, SIZE_MAX), many, out),
                   MDL_ERROR_TOO_MANY_LEVELS);
    expect_refused(mdl_layout_blocked(SHAPE(-1), COUNTS(1), many, out), MDL_ERROR_NEGATIVE_EXTENT);
    expect_refused(mdl_layout_blocked(SHAPE(1), COUNTS(1), nullptr, out), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_layout_blocked(SHAPE(1), nullptr, many, out), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_layout_tiled(SHAPE(4), I64(0), MDL_ROW_MAJOR, MDL_ROW_MAJOR, out),
                   MDL_ERROR_EMPTY_LEVEL);
    expect_refused(mdl_layout_tiled(SHAPE(4), I64(2), (mdl_order)2, MDL_ROW_MAJOR, out),
                   MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_layout_tiled(SHAPE(INT64_MAX), I64(2), MDL_ROW_MAJOR, MDL_ROW_MAJOR, out),
                   MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_band(3, 3, -1, 1, MDL_BAND_BY_ROWS, 0, out),
                   MDL_ERROR_NEGATIVE_BANDWIDTH);
    expect_refused(mdl_layout_band(3, 3, 1, 1, MDL_BAND_BY_ROWS, 2, out),
                   MDL_ERROR_LEADING_DIMENSION);
    expect_refused(mdl_layout_band(3, 9, 1, 1, MDL_BAND_BY_DIAGONALS, 8, out),
                   MDL_ERROR_LEADING_DIMENSION);
    expect_refused(mdl_layout_band(3, 3, 1, 1, MDL_BAND_BY_ROWS, POW2(62), out),
                   MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_band(3, 3, 1, 1, (mdl_band_order)4, 0, out), MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_layout_rfp(LARGEST_PACKED + 1, MDL_UPPER, false, out), MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_rfp(3, (mdl_triangle)2, false, out), MDL_ERROR_BAD_ENUM);
}

Test(layouts, stored_parameters_are_checked)
{
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind <= MDL_LAYOUT_RFP; kind++)
        expect_refused(mdl_layout_from_parameters(kind, SHAPE(3, 3), 5, I64(0, 9, 9, 9, 9), out),
                       kind == MDL_LAYOUT_CUSTOM ? MDL_ERROR_NOT_CONVERTIBLE
                                                 : MDL_ERROR_BAD_PARAMETERS);
    expect_refused(
        mdl_layout_from_parameters(MDL_LAYOUT_BLOCKED, SHAPE(3), 4, I64(INT64_MAX, 1, 4, 1), out),
        MDL_ERROR_LEVELS_TOO_SHORT);
    expect_refused(mdl_layout_from_parameters(MDL_LAYOUT_RIGHT, SHAPE(3), 1, I64(2), out),
                   MDL_ERROR_NOT_CONVERTIBLE);
    expect_refused(mdl_layout_from_parameters(MDL_LAYOUT_NONE, SHAPE(3), 1, I64(1), out),
                   MDL_ERROR_BAD_ENUM);
    expect_refused(mdl_layout_from_parameters(MDL_LAYOUT_RIGHT, SHAPE(3), 1, nullptr, out),
                   MDL_ERROR_NULL_POINTER);
    expect_status(mdl_parameters(nullptr, &(size_t){0}, &(int64_t){0}), MDL_ERROR_NULL_POINTER);
}

Test(layouts, a_window_leads_back_to_its_whole_blocks)
{
    const mdl_mapping *m = tagged(SHAPE(5, 7), "AB2a4b");
    int64_t there = 0, back = 0, first = 0;
    mdl_mapping *whole = nullptr;
    const mdl_mapping *view = window(m, I64(1, 3), I64(3, 3), &there);
    assert_ok(mdl_whole_blocks(view, &whole, &back));
    cr_expect(there == -back && has_shape(hold(whole), SHAPE(6, 8)) &&
              mdl_equal(whole, whole_blocks(m)));
    mdl_level levels[MDL_MAX_LEVELS];
    size_t count = 0;
    assert_ok(mdl_levels(view, 1, &first, &count, levels));
    cr_expect(first == 3 && count == 2 && levels[0].extent == 4 && levels[1].stride == 8);
    assert_ok(mdl_levels(left(SHAPE(2, 3)), 1, &first, &count, levels));
    cr_expect(first == 0 && count == 1 && levels[0].extent == 3 && levels[0].stride == 2);
    expect_status(mdl_levels(view, 2, &first, &count, levels), MDL_ERROR_AXIS_OUT_OF_RANGE);
    expect_status(mdl_levels(rfp(3, MDL_UPPER, false), 0, &first, &count, levels),
                  MDL_ERROR_NOT_STRIDED);
    cr_expect(mdl_equal(whole_blocks(left(SHAPE(2, 3))), left(SHAPE(2, 3))));
}

Test(layouts, views_of_blocks_exist_where_the_levels_allow)
{
    const mdl_mapping *m = tagged(SHAPE(2, 40, 3, 5), "aBcd8b");
    mdl_mapping *view = nullptr;
    mdl_slice slices[4] = {[1] = {.kind = MDL_SLICE_RANGE, .first = 1, .count = 3}};
    for (slices[1].step = 1; slices[1].step <= 16; slices[1].step++) {
        const int64_t step = slices[1].step;
        const bool fits = step <= 3 || 8 % step == 0 || step % 8 == 0;
        expect_status(mdl_submapping(m, 4, slices, &view, &(int64_t){0}),
                      fits ? MDL_OK : MDL_ERROR_NEEDS_COPY);
        hold(view);
    }
    assert_ok(mdl_reshape(m, SHAPE(2, 40, 15), MDL_ROW_MAJOR, &view));
    cr_expect(mdl_equal(hold(view), tagged(SHAPE(2, 40, 15), "aBc8b")));
    expect_refused(mdl_reshape(m, SHAPE(80, 15), MDL_ROW_MAJOR, out), MDL_ERROR_NEEDS_COPY);
    expect_refused(mdl_reinterpret(m, 1, 2, 1, out), MDL_ERROR_NEEDS_COPY);
    expect_status(
        mdl_blas_matrix(tagged(SHAPE(8, 8), "AB2a2b"), MDL_ROW_MAJOR, &(bool){0}, &(int64_t){0}),
        MDL_ERROR_NEEDS_COPY);
}

Test(layouts, other_kinds_convert_to_the_new_ones)
{
    const mdl_mapping *mappings[] = {tagged(SHAPE(7, 9), "BA2a2b2a"),
                                     band(3, 4, 2, 5, MDL_BAND_BY_COLUMNS, 11),
                                     band(3, 4, 4, 3, MDL_BAND_BY_ROWS, 0),
                                     band(3, 4, 2, 3, MDL_BAND_BY_DIAGONALS, 6),
                                     band(4, 3, 3, 2, MDL_BAND_BY_DIAGONALS_T, 0),
                                     rfp(5, MDL_UPPER, true)};
    for (size_t k = 0; k < COUNT(mappings); k++) {
        mdl_mapping *m = nullptr;
        assert_ok(mdl_convert(listed_like(mappings[k], 0), mdl_kind(mappings[k]), &m));
        cr_expect(same_function(hold(m), mappings[k]), "%s", text_of(m));
    }
}

Test(layouts, an_index_outside_the_band_says_so)
{
    const mdl_mapping *m = band(4, 4, 1, 0, MDL_BAND_BY_COLUMNS, 0);
    int64_t offsets[3];
    size_t first_bad = 0;
    cr_expect(mdl_offset(m, I64(0, 1)) == -1 && mdl_offset_unchecked(m, I64(2, 0)) == -1);
    expect_status(
        mdl_offsets(m, 3, (const int64_t *[]){I64(1, 0, 3), I64(0, 1, 3)}, 1, offsets, &first_bad),
        MDL_ERROR_NO_OFFSET);
    cr_expect_eq(first_bad, 1);
}

Test(layouts, every_small_band_and_rfp_agrees_with_enumeration)
{
    const shape cases = {6, {5, 5, 5, 5, 4, 2}};
    for (int64_t k = 0; k < size_of(&cases); k++, release_to(0)) {
        int64_t n[6];
        index_at(&cases, MDL_ROW_MAJOR, k, n);
        audit(band(n[0], n[1], n[2], n[3], (mdl_band_order)n[4], n[5] * 10));
    }
    for (int64_t k = 0; k < INT64_C(4) * 20; k++, release_to(0))
        audit(rfp(k / 4, (mdl_triangle)(k % 2), k / 2 % 2));
}

static mdl_answer overlap(const mdl_mapping *a, int64_t here, const mdl_mapping *b, int64_t there)
{
    mdl_answer answer = MDL_UNKNOWN;
    assert_ok(mdl_overlap(a, here, b, there, 0, &answer));
    return answer;
}

Test(layouts, overlap_needs_no_enumeration)
{
    const mdl_mapping *narrow = band(POW2(30), POW2(30), 2, 1, MDL_BAND_BY_COLUMNS, 8);
    cr_expect_eq(overlap(narrow, 0, narrow, 4), MDL_NO);
    cr_expect_eq(overlap(narrow, 0, narrow, 3), MDL_YES);
    const mdl_mapping *chunks =
        tiled(SHAPE(9000, 9000, 9000), I64(64, 50, 30), MDL_ROW_MAJOR, MDL_ROW_MAJOR);
    int64_t here = 0, there = 0;
    const mdl_mapping *a = window(chunks, I64(7, 9, 11), I64(5000, 5000, 5000), &here);
    for (int64_t first = 5010; first <= 5011; first++) {
        const mdl_mapping *b = window(chunks, I64(3, 5, first), I64(7000, 7000, 2000), &there);
        cr_expect_eq(overlap(a, here, b, there), first < 5011 ? MDL_YES : MDL_NO);
    }
}

static mdl_mapping *with_levels(const int64_t *extents, const size_t *counts,
                                const mdl_level *levels)
{
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_blocked(2, extents, counts, levels, &m));
    return hold(m);
}

static mdl_mapping *morton(size_t bits)
{
    mdl_level levels[MDL_MAX_LEVELS];
    for (size_t k = 0; k < bits; k++) {
        levels[k] = (mdl_level){.extent = 2, .stride = POW2(2 * k + 1)};
        levels[bits + k] = (mdl_level){.extent = 2, .stride = POW2(2 * k)};
    }
    return with_levels(I64(POW2(bits), POW2(bits)), COUNTS(bits, bits), levels);
}

Test(layouts, windows_of_one_array_meet_where_their_indices_do)
{
    dice d = {};
    for (int trial = 0; trial < 300; trial++, release_to(0)) {
        const size_t bits = trial % 2 ? 16 : 3;
        const mdl_mapping *m = morton(bits);
        int64_t first[2][2], count[2][2], at[2];
        const mdl_mapping *windows[2];
        for (size_t k = 0; k < 2; k++) {
            for (size_t r = 0; r < 2; r++) {
                first[k][r] = roll(&d, 0, POW2(bits) - 1);
                count[k][r] = roll(&d, 1, POW2(bits) - first[k][r]);
            }
            windows[k] = window(m, first[k], count[k], &at[k]);
        }
        bool meet = true;
        for (size_t r = 0; r < 2; r++)
            meet &=
                first[0][r] + count[0][r] > first[1][r] && first[1][r] + count[1][r] > first[0][r];
        cr_assert_eq(overlap(windows[0], at[0], windows[1], at[1]), meet ? MDL_YES : MDL_NO);
    }
}

Test(layouts, levels_that_are_not_nested_need_no_enumeration)
{
    const mdl_mapping *m = with_levels(I64(5999, 2999), COUNTS(2, 2),
                                       LEVELS({2, 3}, {3000, 8}, {3, 2}, {1000, 24000}));
    dice d = {};
    for (int trial = 0; trial < 100; trial++) {
        const int64_t index[] = {roll(&d, 0, 5998), roll(&d, 0, 2998)};
        int64_t found[2];
        assert_ok(mdl_index(m, mdl_offset(m, index), found));
        cr_assert_arr_eq(found, index, sizeof index);
    }
    expect_status(mdl_index(m, 3 + 2999 * 8, (int64_t[2]){}), MDL_ERROR_OFFSET_IN_GAP);

    mdl_answer collides = MDL_NO;
    m = with_levels(I64(5001, 5000), COUNTS(2, 1), LEVELS({2, 0}, {2501, 100000}, {5000, 1}));
    assert_ok(mdl_self_overlap(m, 0, &collides));
    cr_expect_eq(collides, MDL_YES);
}

Test(layouts, a_window_across_blocks_may_have_strides_far_beyond_its_span)
{
    const mdl_mapping *m = with_levels(I64(4, 1000), COUNTS(2, 1),
                                       LEVELS({2, POW2(61)}, {2, POW2(61) + 1000}, {1000, 1}));
    copy_case c = {.dst.map = right(SHAPE(400, 1002)),
                   .src.map = window(m, I64(1, 0), I64(2, 1000), &(int64_t){0}),
                   .options = {.struct_size = sizeof c.options,
                               .dst_type = MDL_TYPE_FLOAT32,
                               .src_type = MDL_TYPE_FLOAT64,
                               .border = MDL_BORDER_CONSTANT,
                               .before = I64(1, 1)}};
    check_copy_case(&(dice){0}, c, copy_by_any_call);
}

static int64_t count_runs(const mdl_mapping *m, mdl_visit visit)
{
    mdl_iterator *iterator = nullptr;
    assert_ok(mdl_iterate(1, &m, visit, 0, 1, &iterator));
    int64_t runs = 0;
    while (mdl_iterator_next(iterator))
        runs++;
    mdl_iterator_free(iterator);
    return runs;
}

Test(layouts, iteration_goes_in_long_runs)
{
    cr_expect_eq(count_runs(tagged(SHAPE(2, 32, 50, 50), "aBcd16b"), MDL_VISIT_MEMORY_ORDER), 1);
    cr_expect_leq(count_runs(tagged(SHAPE(2, 35, 50, 50), "aBcd16b"), MDL_VISIT_MEMORY_ORDER), 200);
    cr_expect_leq(count_runs(tagged(SHAPE(2, 35, 50, 50), "aBcd16b"), MDL_VISIT_INDEX_ORDER),
                  INT64_C(2) * 35 * 50);
    cr_expect_eq(count_runs(band(100000, 100000, 2, 1, MDL_BAND_BY_ROWS, 0), MDL_VISIT_INDEX_ORDER),
                 100000);
    cr_expect_eq(count_runs(band(POW2(40), 4, 1, 1, MDL_BAND_BY_COLUMNS, 0), MDL_VISIT_INDEX_ORDER),
                 5);
}

Test(layouts, a_narrow_band_is_copied_in_the_time_of_its_storage)
{
    enum { N = 300000 };
    const mdl_mapping *to = band(N, N, 1, 2, MDL_BAND_BY_COLUMNS, 0);
    const mdl_mapping *from = band(N, N, 1, 1, MDL_BAND_BY_DIAGONALS, 0);
    unsigned char *dst = noise(bytes_for(to, 1), 1);
    const unsigned char *src = noise(bytes_for(from, 1), 2);
    assert_ok(mdl_copy(dst, bytes_for(to, 1), to, src, bytes_for(from, 1), from, 1));
    for (int64_t k = 0; k < INT64_C(4) * (N - 3); k++) {
        const int64_t index[] = {1 + k / 4, k / 4 + k % 4};
        if (dst[mdl_offset(to, index)] != (k % 4 == 3 ? 0 : src[mdl_offset(from, index)]))
            cr_assert_fail("row %d", (int)index[0]);
    }
}
