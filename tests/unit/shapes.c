/* The laws of shapes and coordinates. */
#include "expect.h"
#include "support/generate.h"
#include "support/oracle.h"

enum { TRIALS = 2000 };

static int64_t size(size_t rank, const int64_t *extents)
{
    int64_t result = -1;
    assert_ok(mdl_shape_size(rank, extents, &result));
    return result;
}

static int64_t linearize(size_t rank, const int64_t *extents, const int64_t *index)
{
    int64_t result = -1;
    assert_ok(mdl_linearize(rank, extents, index, &result));
    return result;
}

Test(shapes, size_is_one_at_rank_zero_and_multiplies_under_concatenation)
{
    cr_assert_eq(size(0, nullptr), 1);
    dice d = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        shape s = random_shape(&d, 32, 1000, POW2(31));
        shape t = random_shape(&d, 32, 1000, POW2(31));
        int64_t both[MDL_MAX_RANK];
        assert_ok(mdl_shape_concat(s.rank, s.extents, t.rank, t.extents, both));
        cr_assert(same_items(s.rank, both, s.extents));
        cr_assert(same_items(t.rank, both + s.rank, t.extents));
        cr_assert_eq(size(s.rank + t.rank, both),
                     size(s.rank, s.extents) * size(t.rank, t.extents));
    }
}

Test(shapes, size_is_zero_exactly_when_an_extent_is)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        shape s = {.rank = pick(&d, 6)};
        bool has_zero = false;
        for (size_t r = 0; r < s.rank; r++) {
            s.extents[r] = roll_magnitude(&d);
            has_zero |= s.extents[r] == 0;
        }
        int64_t result = -1;
        expect_status(mdl_shape_size(s.rank, s.extents, &result),
                      size_of(&s) < 0 ? MDL_ERROR_OVERFLOW : MDL_OK);
        cr_assert(result == size_of(&s) && (result == 0) == has_zero);
    }
}

Test(shapes, enumeration_gives_size_coordinates_and_linearize_counts_them)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        shape s = random_shape(&d, 6, 9, 200);
        int64_t index[MDL_MAX_RANK];
        int64_t back[MDL_MAX_RANK];
        int64_t count = 0;
        for (bool more = mdl_first_index(s.rank, s.extents, index); more;
             more = mdl_next_index(s.rank, s.extents, index)) {
            assert_ok(mdl_check_index(s.rank, s.extents, index));
            cr_assert_eq(linearize(s.rank, s.extents, index), count);
            assert_ok(mdl_unlinearize(s.rank, s.extents, count++, back));
            cr_assert(mdl_index_equal(s.rank, index, s.rank, back));
        }
        cr_assert_eq(count, size(s.rank, s.extents));
        cr_assert(count == 0 || same_items(s.rank, index, back), "the last index is untouched");
        expect_status(mdl_unlinearize(s.rank, s.extents, count, back),
                      MDL_ERROR_OFFSET_OUT_OF_SPAN);
    }
}

Test(shapes, linearize_is_horners_rule_and_self_broadcast_is_the_identity)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        shape s = random_shape(&d, 8, POW2(trial % 62), INT64_MAX);
        if (s.rank == 0 || size_of(&s) == 0)
            continue;
        int64_t index[MDL_MAX_RANK];
        int64_t back[MDL_MAX_RANK];
        random_index(&d, &s, index);
        int64_t flat = linearize(s.rank, s.extents, index);
        cr_assert_eq(flat, linearize(s.rank - 1, s.extents + 1, index + 1) +
                               size(s.rank - 1, s.extents + 1) * index[0]);
        assert_ok(mdl_unlinearize(s.rank, s.extents, flat, back));
        cr_assert(same_items(s.rank, index, back));
        memset(back, 0, sizeof back);
        assert_ok(mdl_broadcast_index(s.rank, s.extents, s.rank, s.extents, index, back));
        cr_assert(same_items(s.rank, index, back));
    }
}

Test(shapes, indices_differ_by_rank_or_by_coordinate)
{
    cr_expect(mdl_index_equal(0, nullptr, 0, nullptr));
    cr_expect_not(mdl_index_equal(SHAPE(1, 2), SHAPE(1, 3)));
    cr_expect_not(mdl_index_equal(SHAPE(1, 2), SHAPE(1, 2, 0)));
}

Test(shapes, no_shapes_broadcast_to_rank_zero)
{
    size_t rank = 9;
    assert_ok(mdl_broadcast_shapes(0, nullptr, nullptr, &rank, nullptr));
    cr_expect_eq(rank, 0);
}

Test(shapes, bad_input_names_its_cause_and_writes_nothing)
{
    static const int64_t zeros[MDL_MAX_RANK + 1];
    int64_t out[MDL_MAX_RANK + 1] = {7, 7, 7};
    size_t rank = 7;
    expect_status(mdl_shape_size(SHAPE(0, -1), out), MDL_ERROR_NEGATIVE_EXTENT);
    expect_status(mdl_shape_size(65, zeros, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_status(mdl_shape_concat(33, zeros, 32, zeros, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_status(mdl_shape_concat(SIZE_MAX, zeros, 2, zeros, out), MDL_ERROR_RANK_TOO_LARGE);
    expect_status(mdl_shape_concat(SHAPE(2), SHAPE(-2), out), MDL_ERROR_NEGATIVE_EXTENT);
    expect_status(mdl_shape_concat(SHAPE(INT64_MAX), SHAPE(2), out), MDL_ERROR_OVERFLOW);
    expect_status(mdl_check_index(SHAPE(2, 3), I64(1, 3)), MDL_ERROR_INDEX_OUT_OF_RANGE);
    expect_status(mdl_check_index(SHAPE(2, 3), I64(-1, 0)), MDL_ERROR_INDEX_OUT_OF_RANGE);
    expect_status(mdl_check_index(SHAPE(2, -3), I64(0, 0)), MDL_ERROR_NEGATIVE_EXTENT);
    expect_status(mdl_linearize(SHAPE(2, 3), I64(1, 3), out), MDL_ERROR_INDEX_OUT_OF_RANGE);
    expect_status(mdl_linearize(SHAPE(INT64_MAX, 2), I64(0, 0), out), MDL_ERROR_OVERFLOW);
    expect_status(mdl_linearize(SHAPE(INT64_MAX, INT64_MAX, 0), I64(9, 9, 0), out),
                  MDL_ERROR_INDEX_OUT_OF_RANGE);
    expect_status(mdl_unlinearize(SHAPE(2, 3), -1, out), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    expect_status(mdl_unlinearize(SHAPE(INT64_MAX, 2), 0, out), MDL_ERROR_OVERFLOW);
    expect_status(mdl_broadcast_index(SHAPE(2, 2), SHAPE(2, 3), I64(1, 1), out),
                  MDL_ERROR_SHAPE_MISMATCH);
    expect_status(mdl_broadcast_index(SHAPE(1, 3), SHAPE(3), I64(1), out),
                  MDL_ERROR_SHAPE_MISMATCH);
    expect_status(mdl_broadcast_index(SHAPE(2, 1), SHAPE(2, 3), I64(1, 3), out),
                  MDL_ERROR_INDEX_OUT_OF_RANGE);
    const size_t ranks[] = {2, 2};
    expect_status(
        mdl_broadcast_shapes(2, ranks, (const int64_t *[]){I64(2, 0), I64(2, 3)}, &rank, out),
        MDL_ERROR_SHAPE_MISMATCH);
    expect_status(mdl_broadcast_shapes(2, ranks,
                                       (const int64_t *[]){I64(POW2(32), 1), I64(1, POW2(31))},
                                       &rank, out),
                  MDL_ERROR_OVERFLOW);
    expect_status(mdl_broadcast_shapes(1, ranks, (const int64_t *[]){I64(1, -1)}, &rank, out),
                  MDL_ERROR_NEGATIVE_EXTENT);
    cr_expect_not(mdl_first_index(SHAPE(2, 0), out));
    cr_expect_not(mdl_first_index(SHAPE(2, -1), out));
    cr_expect_not(mdl_next_index(SHAPE(7, 9), out));
    cr_expect(rank == 7 && same_items(3, out, I64(7, 7, 7)));
}
