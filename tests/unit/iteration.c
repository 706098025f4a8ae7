/* Iterators against enumeration. */
#include "expect.h"
#include "support/generate.h"
#include "support/oracle.h"

#include <stdlib.h>

/* One offset for each operand. */
typedef struct visit {
    int64_t offsets[MDL_MAX_OPERANDS];
} visit;

static int compare_visits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(visit));
}

/* The next block, or the next run as a block of one. It has no runs at the end. */
static mdl_block next_either_way(dice *d, mdl_iterator *iterator)
{
    if (one_in(d, 4)) {
        const mdl_block *block = mdl_iterator_next_block(iterator);
        cr_assert(!block || block->runs >= 1);
        return block ? *block : (mdl_block){0};
    }
    const mdl_run *run = mdl_iterator_next(iterator);
    return run ? (mdl_block){.first = *run, .runs = 1} : (mdl_block){0};
}

/* Appends the iterator's visits, for which there is `room`, and returns their number. */
static size_t drain(dice *d, mdl_iterator *iterator, size_t operands, bool strided, visit *visits,
                    size_t room)
{
    size_t count = 0;
    mdl_run first = {};
    for (mdl_block block; (block = next_either_way(d, iterator)).runs > 0;) {
        const mdl_run *run = &block.first;
        cr_assert(run->length >= 1 && (uint64_t)(run->length * block.runs) <= room - count);
        first = count ? first : *run;
        cr_assert(!strided || same_items(operands, run->strides, first.strides));
        for (int64_t i = 0; i < run->length * block.runs; i++, count++) {
            for (size_t k = 0; k < operands; k++)
                visits[count].offsets[k] = run->offsets[k] + i / run->length * block.steps[k] +
                                           i % run->length * run->strides[k];
        }
    }
    cr_assert_null(mdl_iterator_next(iterator));
    assert_ok(mdl_iterator_status(iterator));
    return count;
}

static void check_walk(dice *d, const shape *s, size_t count, const mdl_mapping **operands)
{
    size_t size = (size_t)size_of(s);
    visit *expected = scratch(size, sizeof *expected);
    visit *actual = scratch(size, sizeof *actual);
    bool strided = true;
    bool *absent = scratch(size, sizeof *absent);
    for (size_t k = 0; k < count; k++) {
        strided &= mdl_is_always_strided(operands[k]);
        for (size_t position = 0; position < size; position++) {
            int64_t index[MDL_MAX_RANK];
            index_at(s, MDL_ROW_MAJOR, (int64_t)position, index);
            expected[position].offsets[k] = broadcast_offset(operands[k], s->rank, index);
            absent[position] |= expected[position].offsets[k] < 0;
        }
    }
    const size_t positions = size;
    size = 0;
    for (size_t position = 0; position < positions; position++)
        if (!absent[position])
            expected[size++] = expected[position];
    mdl_visit order = (mdl_visit)pick(d, 2);
    size_t parts = one_in(d, 2) ? 1 : 1 + pick(d, 9);
    size_t done = 0;
    for (size_t part = 0; part < parts; part++) {
        mdl_iterator *iterator = nullptr;
        assert_ok(mdl_iterate(count, operands, order, part, parts, &iterator));
        for (size_t skip = pick(d, 3); skip > 0; skip--)
            mdl_iterator_next(iterator);
        mdl_iterator_rewind(iterator);
        size_t share = drain(d, iterator, count, strided, actual + done, size - done);
        mdl_iterator_free(iterator);
        size_t slack = 1 + size / 100;
        cr_assert(share + slack >= size / parts && share <= size / parts + slack, "near-equal");
        done += share;
    }
    cr_assert_eq(done, size);
    if (order == MDL_VISIT_MEMORY_ORDER) {
        qsort(expected, size, sizeof *expected, compare_visits);
        qsort(actual, size, sizeof *actual, compare_visits);
    }
    cr_assert_eq(memcmp(actual, expected, size * sizeof *actual), 0, "%s", text_of(operands[0]));
}

static void check_random_walks(int trials, int64_t max_extent, int64_t max_size)
{
    dice d = {};
    for (int trial = 0; trial < trials; trial++, release_to(0)) {
        shape s = random_shape(&d, 5, max_extent, max_size);
        const mdl_mapping *operands[MDL_MAX_OPERANDS] = {};
        size_t count = 1 + pick(&d, one_in(&d, 4) ? MDL_MAX_OPERANDS : 3);
        size_t whole = pick(&d, count);
        for (size_t k = 0; k < count; k++) {
            shape own = k == whole ? s : random_source_shape(&d, &s);
            operands[k] = random_mapping(&d, &own);
        }
        check_walk(&d, &s, count, operands);
    }
}

Test(iteration, small_walks_visit_each_index_once)
{
    check_random_walks(10000, 9, 200);
}

Test(iteration, walks_larger_than_a_tile_visit_each_index_once)
{
    check_random_walks(150, 700, 30000);
    const shape s = {2, {515, 1024}};
    const mdl_mapping *crossed[] = {right(s.rank, s.extents), left(s.rank, s.extents)};
    for (uint64_t seed = 0; seed < 4; seed++, release_to(2))
        check_walk(&(dice){.seed = seed}, &s, 2, crossed);
}

static mdl_run first_run(const mdl_mapping *m, mdl_visit order, size_t part, size_t parts)
{
    mdl_iterator *iterator = nullptr;
    assert_ok(mdl_iterate(1, &m, order, part, parts, &iterator));
    const mdl_run *next = mdl_iterator_next(iterator);
    mdl_run run = next ? *next : (mdl_run){0};
    mdl_iterator_free(iterator);
    return run;
}

Test(iteration, runs_are_as_long_as_the_order_allows)
{
    const mdl_mapping *scrambled = relaxed(SHAPE(3, 1, 4, 5), I64(-5, 99, 15, 1));
    cr_expect_eq(first_run(right(SHAPE(3, 1, 4, 5)), MDL_VISIT_INDEX_ORDER, 0, 1).length, 60);
    cr_expect_eq(first_run(scrambled, MDL_VISIT_INDEX_ORDER, 0, 1).length, 5);
    mdl_run run = first_run(scrambled, MDL_VISIT_MEMORY_ORDER, 0, 1);
    cr_expect(run.length == 60 && run.offsets[0] == 0 && run.strides[0] == 1);
}

Test(iteration, a_sliced_matrix_is_one_block)
{
    const mdl_mapping *m = strided(SHAPE(30, 20), I64(25, 1));
    mdl_iterator *iterator = nullptr;
    assert_ok(mdl_iterate(1, &m, MDL_VISIT_MEMORY_ORDER, 0, 1, &iterator));
    const mdl_block *block = mdl_iterator_next_block(iterator);
    cr_expect(block->runs == 30 && block->steps[0] == 25 && block->first.length == 20);
    cr_expect_null(mdl_iterator_next_block(iterator));
    mdl_iterator_free(iterator);
}

Test(iteration, shares_of_the_longest_mapping_do_not_overflow)
{
    const mdl_mapping *m = right(SHAPE(INT64_MAX));
    mdl_run run = first_run(m, MDL_VISIT_INDEX_ORDER, 6, 7);
    cr_expect(run.length == INT64_MAX / 7 && run.offsets[0] == INT64_MAX - run.length);
    run = first_run(m, MDL_VISIT_INDEX_ORDER, SIZE_MAX - 1, SIZE_MAX);
    cr_expect(run.length == 0 || run.offsets[0] == INT64_MAX - run.length);
}

Test(iteration, extreme_mappings_start_their_shares_at_the_right_index)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(5000); trial++, release_to(0)) {
        const mdl_mapping *m = extreme_mapping(&d);
        shape s = shape_of(m);
        if (mdl_size(m) < 1 || (uint64_t)mdl_size(m) > SIZE_MAX)
            continue;
        if (mdl_kind(m) == MDL_LAYOUT_BAND && !mdl_is_strided(m))
            continue;
        int64_t position = roll_below(&d, mdl_size(m));
        int64_t index[MDL_MAX_RANK];
        index_at(&s, MDL_ROW_MAJOR, position, index);
        mdl_run run = first_run(m, MDL_VISIT_INDEX_ORDER, (size_t)position, (size_t)mdl_size(m));
        cr_assert(run.length == 1 && run.offsets[0] == mdl_offset(m, index), "%s", text_of(m));
        run = first_run(m, MDL_VISIT_MEMORY_ORDER, (size_t)position, (size_t)mdl_size(m));
        cr_assert(run.length <= 2 && run.offsets[0] < mdl_required_span_size(m), "%s", text_of(m));
    }
}

Test(iteration, a_vast_band_is_shared_by_the_indices_that_it_holds)
{
    /* Row 0 holds two indices, the last row two, and each other row three. */
    const int64_t n = POW2(30), held = 3 * n - 2;
    const mdl_mapping *m = band(n, n, 1, 1, MDL_BAND_BY_COLUMNS, 0);
    dice d = {};
    for (int trial = 0; trial < 100; trial++) {
        const int64_t k = trial ? roll_below(&d, held) : held - 1, row = (k + 1) / 3;
        const mdl_run run = first_run(m, MDL_VISIT_INDEX_ORDER, (size_t)k, (size_t)held);
        cr_assert(run.length == 1 && run.offsets[0] == mdl_offset(m, I64(row, k - 2 * row)));
    }
}

Test(iteration, bad_input_names_its_cause)
{
    const mdl_mapping *m = right(SHAPE(2, 3));
    const mdl_mapping *many[] = {m, m, m, m, m, m, m, m, m};
    const mdl_mapping *unlike[] = {m, right(SHAPE(2))};
    const mdl_mapping *vast[] = {right(SHAPE(POW2(32), 1)), right(SHAPE(POW2(32)))};
    const mdl_visit order = MDL_VISIT_INDEX_ORDER;
    mdl_iterator *out = (mdl_iterator *)many;
    expect_status(mdl_iterate(0, many, order, 0, 1, &out), MDL_ERROR_BAD_OPERAND_COUNT);
    cr_expect_null(out);
    expect_status(mdl_iterate(COUNT(many), many, order, 0, 1, &out), MDL_ERROR_BAD_OPERAND_COUNT);
    expect_status(mdl_iterate(2, unlike, order, 0, 1, &out), MDL_ERROR_SHAPE_MISMATCH);
    expect_status(mdl_iterate(2, vast, order, 0, 1, &out), MDL_ERROR_OVERFLOW);
    expect_status(mdl_iterate(1, many, order, 0, 0, &out), MDL_ERROR_BAD_PART);
    expect_status(mdl_iterate(1, many, order, 2, 2, &out), MDL_ERROR_BAD_PART);
    expect_status(mdl_iterate(1, many, (mdl_visit)2, 0, 1, &out), MDL_ERROR_BAD_ENUM);
}
