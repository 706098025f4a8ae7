/* Overlap against enumeration, and the reach of the default budget. */
#include <stdckdint.h>

#include "expect.h"
#include "support/generate.h"
#include "support/oracle.h"

static mdl_answer overlap(const mdl_mapping *one, int64_t here, const mdl_mapping *other,
                          int64_t there, uint64_t max_work)
{
    mdl_answer answer = MDL_ANSWER_32_BITS;
    assert_ok(mdl_overlap(one, here, other, there, max_work, &answer));
    return answer;
}

static mdl_answer self_overlap(const mdl_mapping *m, uint64_t max_work)
{
    mdl_answer answer = MDL_ANSWER_32_BITS;
    assert_ok(mdl_self_overlap(m, max_work, &answer));
    return answer;
}

/* `b` starts `distance` elements after `a`, which is anywhere. */
static void check_pair(dice *d, const mdl_mapping *a, const mdl_mapping *b, int64_t distance)
{
    listing in_a = list_offsets(a);
    listing in_b = list_offsets(b);
    mdl_answer truth = MDL_NO;
    for (size_t k = 0; k < in_b.count; k++) {
        int64_t offset = 0;
        if (!ckd_add(&offset, in_b.offsets[k], distance) && lists_offset(&in_a, offset))
            truth = MDL_YES;
    }
    int64_t a_offset = 0;
    int64_t b_offset = 0;
    do
        a_offset = roll_extreme(d);
    while (ckd_add(&b_offset, a_offset, distance));
    cr_assert_eq(overlap(a, a_offset, b, b_offset, 0), truth, "%s", text_of(a));
    cr_assert_eq(overlap(b, b_offset, a, a_offset, UINT64_MAX), truth, "%s", text_of(a));
    mdl_answer hurried = overlap(a, a_offset, b, b_offset, 1 + pick(d, 20));
    cr_assert(hurried == truth || hurried == MDL_UNKNOWN, "%s", text_of(a));
}

Test(overlap, mappings_of_every_kind_agree_with_enumeration)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(20000); trial++, release_to(0)) {
        shape s = random_shape(&d, 4, 6, 40);
        shape t = random_shape(&d, 4, 6, 10);
        const mdl_mapping *a = random_mapping(&d, &s);
        const mdl_mapping *b = random_mapping(&d, &t);
        check_pair(&d, a, b, roll(&d, -mdl_required_span_size(b), mdl_required_span_size(a)));
    }
}

static mdl_mapping *few_far_apart(dice *d, int64_t max_stride)
{
    shape s = {.rank = 1 + pick(d, 4)};
    int64_t strides[4];
    for (size_t r = 0; r < s.rank; r++) {
        s.extents[r] = roll(d, 2, 5);
        int64_t limit = max_stride / (int64_t)s.rank / (s.extents[r] - 1);
        strides[r] = roll(d, -limit, limit);
    }
    return relaxed(s.rank, s.extents, strides);
}

Test(overlap, strides_of_every_magnitude_agree_with_enumeration)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(6000); trial++, release_to(0)) {
        int64_t max_stride = (INT64_MAX >> (trial % 2 ? 0 : trial % 56)) - 1;
        const mdl_mapping *a = few_far_apart(&d, max_stride);
        const mdl_mapping *b = few_far_apart(&d, max_stride);
        listing in_a = list_offsets(a);
        listing in_b = list_offsets(b);
        int64_t meeting = in_a.offsets[pick(&d, in_a.count)];
        meeting -= in_b.offsets[pick(&d, in_b.count)];
        check_pair(&d, a, b, meeting + roll(&d, 0, 1));
        cr_assert_eq(self_overlap(a, 0), in_a.distinct < in_a.count ? MDL_YES : MDL_NO);
    }
}

Test(overlap, even_and_odd_items_are_disjoint)
{
    const mdl_mapping *alternate = strided(SHAPE(POW2(61)), I64(2));
    cr_expect_eq(overlap(alternate, 0, alternate, 1, 0), MDL_NO);
    cr_expect_eq(overlap(alternate, 0, alternate, 2, 0), MDL_YES);
    cr_expect_eq(overlap(alternate, INT64_MIN, alternate, INT64_MAX - 1, 0), MDL_NO);
}

/* Two progressions meet, if at all, among the first |a.step| items of b that are inside a. */
static bool ranges_meet(mdl_slice a, mdl_slice b)
{
    for (mdl_slice *s = &a; s; s = s == &a ? &b : nullptr) {
        if (s->step < 0)
            *s = (mdl_slice){s->kind, s->first + (s->count - 1) * s->step, s->count, -s->step};
    }
    int64_t start = a.first > b.first ? (a.first - b.first + b.step - 1) / b.step : 0;
    for (int64_t k = start; k < b.count && k < start + a.step; k++) {
        int64_t distance = b.first + k * b.step - a.first;
        if (distance % a.step == 0 && distance / a.step < a.count)
            return true;
    }
    return false;
}

static mdl_slice random_range(dice *d, int64_t extent, int64_t max_step)
{
    int64_t step = roll(d, 1, max_step);
    int64_t first = roll(d, 0, extent / 3);
    int64_t most = (extent - 1 - first) / step + 1;
    int64_t count = roll(d, (most + 1) / 2, most);
    if (one_in(d, 4))
        return (mdl_slice){MDL_SLICE_RANGE, first + (count - 1) * step, count, -step};
    return (mdl_slice){MDL_SLICE_RANGE, first, count, step};
}

/* Two slices of one array share an element exactly if they meet on every axis. */
Test(overlap, the_default_budget_decides_slices_of_huge_arrays)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(6000); trial++, release_to(0)) {
        shape s = {.rank = 1 + pick(&d, trial % 10 ? 6 : 20)};
        for (size_t r = 0; r < s.rank; r++)
            s.extents[r] = roll(&d, 2, POW2(50 / s.rank));
        const mdl_mapping *array = random_array_view(&d, &s);
        int64_t max_step = I64(2, 7, 100, 3000)[pick(&d, 4)];
        mdl_slice slices[2][MDL_MAX_RANK];
        size_t free_axis = pick(&d, s.rank);
        bool meet = true;
        for (size_t r = 0; r < s.rank; r++) {
            do {
                slices[0][r] = random_range(&d, s.extents[r], max_step);
                slices[1][r] = random_range(&d, s.extents[r], max_step);
            } while (r != free_axis && !ranges_meet(slices[0][r], slices[1][r]));
            meet &= ranges_meet(slices[0][r], slices[1][r]);
        }
        mdl_mapping *views[2];
        int64_t offsets[2];
        for (size_t k = 0; k < 2; k++) {
            assert_ok(mdl_submapping(array, s.rank, slices[k], &views[k], &offsets[k]));
            cr_assert_eq(self_overlap(hold(views[k]), 0), MDL_NO, "%s", text_of(views[k]));
        }
        mdl_answer answer = overlap(views[0], offsets[0], views[1], offsets[1], 0);
        cr_assert_eq(answer, meet ? MDL_YES : MDL_NO, "answer %d in trial %d, for slices of %s",
                     answer, trial, text_of(array));
    }
}

/* Subset sum: many axes of two items, with strides that have nothing in common. */
static mdl_mapping *knapsack(size_t rank, size_t items, int64_t *strides)
{
    uint64_t seed = 1;
    int64_t extents[MDL_MAX_RANK];
    for (size_t r = 0; r < rank; r++) {
        extents[r] = r < items ? 2 : 1;
        strides[r] = random_between(&seed, POW2(55), POW2(56));
    }
    return relaxed(rank, extents, strides);
}

Test(overlap, a_hard_case_ends_as_unknown_and_no_call_guesses)
{
    int64_t strides[MDL_MAX_RANK];
    int64_t index[MDL_MAX_RANK];
    const mdl_mapping *m = knapsack(MDL_MAX_RANK, 62, strides);
    cr_expect_eq(overlap(m, 0, right(0, nullptr), mdl_required_span_size(m) / 2, 0), MDL_UNKNOWN);
    m = knapsack(MDL_MAX_RANK, 36, strides);
    cr_expect_eq(self_overlap(m, 0), MDL_UNKNOWN);
    cr_expect_not(mdl_is_unique(m));
    expect_status(mdl_index(m, 0, index), MDL_ERROR_UNDECIDED);
    expect_refused(mdl_convert(m, MDL_LAYOUT_STRIDE, out), MDL_ERROR_UNDECIDED);
    expect_refused(mdl_layout_stride(MDL_MAX_RANK, mdl_extents(m), strides, out),
                   MDL_ERROR_UNDECIDED);
    expect_status(mdl_plan_copy(m, right(0, nullptr), 1, &(mdl_plan *){nullptr}),
                  sizeof(size_t) < 8 ? MDL_ERROR_TOO_MANY_BYTES : MDL_ERROR_UNDECIDED);
}

Test(overlap, a_larger_budget_decides_what_a_small_one_cannot)
{
    int64_t strides[MDL_MAX_RANK];
    const mdl_mapping *m = knapsack(13, 13, strides);
    listing l = list_offsets(m);
    cr_assert_eq(l.distinct, l.count);
    cr_expect_eq(self_overlap(m, 10), MDL_UNKNOWN);
    cr_expect_eq(self_overlap(m, UINT64_MAX), MDL_NO);
}

Test(overlap, packed_needs_no_enumeration)
{
    const mdl_mapping *m = packed(LARGEST_PACKED, MDL_LOWER, MDL_COLUMN_MAJOR);
    int64_t span = mdl_required_span_size(m);
    cr_expect_eq(self_overlap(m, 0), MDL_YES);
    cr_expect_eq(overlap(m, 0, m, span - 1, 0), MDL_YES);
    cr_expect_eq(overlap(m, 0, m, span, 0), MDL_NO);
}

static bool count_down(void *turns)
{
    return --*(int *)turns > 0;
}

Test(overlap, a_search_with_no_limit_can_be_cancelled)
{
    int64_t strides[MDL_MAX_RANK];
    const mdl_mapping *m = knapsack(MDL_MAX_RANK, 62, strides);
    int turns = 2;
    mdl_answer answer = MDL_NO;
    assert_ok(mdl_overlap_while(m, 0, right(0, nullptr), mdl_required_span_size(m) / 2, UINT64_MAX,
                                count_down, &turns, &answer));
    cr_expect(answer == MDL_UNKNOWN && turns == 0);
}
