/* User-defined layouts: the table, the context, the verifier, and layouts that lie. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/generate.h"
#include "support/listed.h"
#include "support/oracle.h"

/* A vector that runs backwards, and counts how often it is destroyed. */
typedef struct reversal {
    int64_t length;
    int destroyed;
} reversal;

static int64_t reversed_offset(void *context, const int64_t *index)
{
    return ((reversal *)context)->length - 1 - index[0];
}

static int64_t reversed_span(void *context)
{
    return ((reversal *)context)->length;
}

static void count_destruction(void *context)
{
    ((reversal *)context)->destroyed++;
}

static bool yes(void *)
{
    return true;
}

static bool no(void *context)
{
    return !yes(context);
}

static bool wild_index(void *context, int64_t offset, int64_t *index)
{
    index[0] = reversed_span(context) + offset;
    return true;
}

static const mdl_layout_table minimal = {
    .struct_size = sizeof minimal,
    .offset = reversed_offset,
    .required_span_size = reversed_span,
    .destroy = count_destruction,
};

static mdl_mapping *reversed(const mdl_layout_table *table, reversal *context)
{
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_custom(1, &context->length, table, context, &m));
    return hold(m);
}

Test(custom, the_context_lives_until_its_last_user_is_freed)
{
    for (int last = 0; last < 3; last++) {
        reversal context = {.length = 3};
        const mdl_mapping *m = reversed(&minimal, &context);
        mdl_mapping *clone = nullptr;
        mdl_iterator *iterator = nullptr;
        mdl_plan *plan = nullptr;
        assert_ok(last == 0   ? mdl_clone(m, &clone)
                  : last == 1 ? mdl_iterate(1, &m, MDL_VISIT_INDEX_ORDER, 0, 1, &iterator)
                              : mdl_plan_copy(right(SHAPE(3)), m, 1, &plan));
        release_to(0);
        char text[4] = "";
        cr_expect(!clone || (context.destroyed == 0 && mdl_offset(clone, I64(0)) == 2));
        cr_expect(!iterator || mdl_iterator_next(iterator)->offsets[0] == 2);
        cr_expect(!plan || (mdl_plan_run(plan, text, 3, "abc", 3) == MDL_OK && text[0] == 'c'));
        mdl_free(clone);
        mdl_iterator_free(iterator);
        mdl_plan_free(plan);
        cr_expect_eq(context.destroyed, 1);
    }
}

Test(custom, a_refused_context_stays_with_the_caller)
{
    reversal context = {.length = 3};
    mdl_layout_table table = minimal;
    expect_refused(mdl_layout_custom(SHAPE(-3), &table, &context, out), MDL_ERROR_NEGATIVE_EXTENT);
    expect_refused(mdl_layout_custom(SHAPE(INT64_MAX, 2), &table, &context, out),
                   MDL_ERROR_OVERFLOW);
    expect_refused(mdl_layout_custom(SHAPE(3), &table, &(reversal){0}, out),
                   MDL_ERROR_BROKEN_LAYOUT);
    table.offset = nullptr;
    expect_refused(mdl_layout_custom(SHAPE(3), &table, &context, out), MDL_ERROR_BAD_TABLE);
    table = minimal;
    table.required_span_size = nullptr;
    expect_refused(mdl_layout_custom(SHAPE(3), &table, &context, out), MDL_ERROR_BAD_TABLE);
    table = minimal;
    table.struct_size = 0;
    expect_refused(mdl_layout_custom(SHAPE(3), &table, &context, out), MDL_ERROR_BAD_TABLE);
    cr_expect_eq(context.destroyed, 0);
}

Test(custom, the_table_may_be_older_or_newer_than_the_library)
{
    reversal context = {.length = 3};
    mdl_layout_table *older = (void *)snapshot(&minimal, sizeof minimal);
    older->struct_size = offsetof(mdl_layout_table, destroy);
    cr_expect_eq(mdl_offset(reversed(older, &context), I64(0)), 2);
    release_to(0);
    cr_expect_eq(context.destroyed, 0, "a field past struct_size is not read");

    struct {
        mdl_layout_table known;
        bool (*unknown)(void *);
    } newer = {minimal, nullptr};
    newer.known.struct_size = sizeof newer;
    reversed(&newer.known, &context);
    newer.unknown = yes;
    expect_refused(mdl_layout_custom(SHAPE(3), &newer.known, &context, out), MDL_ERROR_BAD_TABLE);
    release_to(0);
}

Test(custom, false_is_no_promise)
{
    mdl_layout_table table = minimal;
    table.is_unique = table.is_exhaustive = table.is_strided = no;
    table.is_always_unique = table.is_always_exhaustive = table.is_always_strided = no;
    const mdl_mapping *m = reversed(&table, &(reversal){.length = 5});
    cr_expect(mdl_is_unique(m) && mdl_is_exhaustive(m) && mdl_is_strided(m));
    cr_expect_not(mdl_is_always_unique(m) || mdl_is_always_exhaustive(m) ||
                  mdl_is_always_strided(m));
    release_to(0); /* While the context lives. */
}

Test(custom, past_the_limit_of_enumeration_only_promises_count)
{
    reversal context = {.length = POW2(40)};
    const mdl_mapping *twin = relaxed(1, &context.length, I64(-1));
    const mdl_mapping *m = reversed(&minimal, &context);
    int64_t number = 0;
    mdl_answer answer = MDL_YES;
    cr_expect_not(mdl_is_unique(m) || mdl_is_exhaustive(m) || mdl_is_strided(m));
    cr_expect_not(mdl_equal(m, twin) || mdl_is_contiguous(m, MDL_ROW_MAJOR));
    expect_status(mdl_stride(m, 0, &number), MDL_ERROR_UNDECIDED);
    expect_status(mdl_index(m, 0, &number), MDL_ERROR_UNDECIDED);
    expect_refused(mdl_convert(m, MDL_LAYOUT_STRIDE_RELAXED, out), MDL_ERROR_UNDECIDED);
    expect_refused(mdl_flip(m, 0, out), MDL_ERROR_UNDECIDED);
    cr_expect(mdl_self_overlap(m, 0, &answer) == MDL_OK && answer == MDL_UNKNOWN);
    cr_expect(mdl_overlap(m, 0, twin, POW2(40), 0, &answer) == MDL_OK && answer == MDL_NO);

    mdl_layout_table table = minimal;
    table.is_always_unique = table.is_always_exhaustive = table.is_always_strided = yes;
    m = reversed(&table, &context);
    cr_expect(mdl_is_unique(m) && mdl_is_exhaustive(m) && has_strides(m, SHAPE(POW2(40)), I64(-1)));
    cr_expect(mdl_is_always_unique(m) && mdl_is_always_exhaustive(m) && mdl_is_always_strided(m));
    cr_expect(mdl_equal(m, twin) && mdl_hash(m) == mdl_hash(twin));
    release_to(0); /* While the context lives. */
}

Test(custom, a_copy_has_no_limit_of_enumeration)
{
    const size_t length = (1 << 24) + 1;
    const mdl_mapping *m = reversed(&minimal, &(reversal){.length = (int64_t)length});
    const unsigned char *src = noise(length, 1);
    unsigned char *dst = scratch(length, 1);
    assert_ok(mdl_copy(dst, length, m, src, length, right(1, mdl_extents(m)), 1));
    size_t k = 0;
    while (k < length && dst[k] == src[length - 1 - k])
        k++;
    cr_expect_eq(k, length);
    release_to(0); /* While the context lives. */
}

Test(custom, a_vast_span_does_not_stop_the_queries_of_a_few_indices)
{
    const mdl_mapping *m = listed(SHAPE(3), I64(5, INT64_MAX - 1, 0), INT64_MAX, 0);
    int64_t index = 0;
    cr_expect(mdl_is_unique(m) && !mdl_is_exhaustive(m) && !mdl_is_strided(m));
    cr_expect(mdl_index(m, INT64_MAX - 1, &index) == MDL_OK && index == 1);
    expect_status(mdl_verify(m, 0, nullptr), MDL_OK);
}

static void expect_counterexample(const mdl_mapping *m, mdl_counterexample expected)
{
    mdl_counterexample found;
    memset(&found, 1, sizeof found);
    expect_status(mdl_verify(m, 0, nullptr), MDL_ERROR_BROKEN_LAYOUT);
    expect_status(mdl_verify(m, 0, &found), MDL_ERROR_BROKEN_LAYOUT);
    cr_expect(found.claim == expected.claim && found.offset == expected.offset &&
                  same_items(MDL_MAX_RANK, found.index, expected.index) &&
                  same_items(MDL_MAX_RANK, found.other_index, expected.other_index),
              "claim %d, not %d", found.claim, expected.claim);
}

Test(custom, the_verifier_gives_a_counterexample_to_each_claim)
{
    expect_counterexample(listed(SHAPE(2, 2), I64(0, 1, 4, 3), 4, 0),
                          (mdl_counterexample){MDL_CLAIM_IN_SPAN, 4, {1, 0}, {0}});
    expect_counterexample(listed(SHAPE(2, 2), I64(0, -1, 2, 3), 4, 0),
                          (mdl_counterexample){MDL_CLAIM_IN_SPAN, -1, {0, 1}, {0}});
    expect_counterexample(listed(SHAPE(2, 2), I64(0, 3, 2, 1), 5, 0),
                          (mdl_counterexample){MDL_CLAIM_SPAN_IS_TIGHT, 3, {0, 1}, {0}});
    expect_counterexample(listed(SHAPE(2, 2), I64(0, 2, 3, 2), 4, SAYS_UNIQUE),
                          (mdl_counterexample){MDL_CLAIM_UNIQUE, 2, {1, 1}, {0, 1}});
    expect_counterexample(listed(SHAPE(2, 2), I64(0, 1, 3, 4), 5, SAYS_EXHAUSTIVE),
                          (mdl_counterexample){MDL_CLAIM_EXHAUSTIVE, 2, {0}, {0}});
    expect_counterexample(listed(SHAPE(2, 2), I64(0, 1, 2, 4), 5, SAYS_STRIDED),
                          (mdl_counterexample){MDL_CLAIM_STRIDED, 4, {1, 1}, {0}});
    mdl_layout_table table = minimal;
    table.index = wild_index;
    table.is_unique = yes;
    const mdl_mapping *m = reversed(&table, &(reversal){.length = 3});
    expect_counterexample(m, (mdl_counterexample){MDL_CLAIM_INVERSE, 2, {0}, {0}});
    expect_status(mdl_index(m, 1, &(int64_t){0}), MDL_ERROR_BROKEN_LAYOUT);
    release_to(0); /* While the context lives. */
}

Test(custom, the_verifier_keeps_to_its_budget)
{
    const mdl_mapping *m = listed(SHAPE(4), I64(0, 1, 2, 9), 4, 0);
    expect_status(mdl_verify(m, 3, nullptr), MDL_ERROR_UNDECIDED);
    expect_status(mdl_verify(m, 4, nullptr), MDL_ERROR_BROKEN_LAYOUT);
    expect_status(mdl_verify(right(SHAPE(4)), UINT64_MAX, nullptr), MDL_OK);
}

/* Copies to and from `liar` with margins around its buffer, which must stay as they are. */
static mdl_status copy_within_margins(const mdl_mapping *liar)
{
    enum { MARGIN = 256 };
    const mdl_mapping *plain = right(mdl_rank(liar), mdl_extents(liar));
    size_t bytes = bytes_for(liar, 1);
    size_t plain_bytes = bytes_for(plain, 1);
    unsigned char *buffer = noise(MARGIN + bytes + MARGIN, 1);
    unsigned char *other = noise(plain_bytes, 2);
    const unsigned char *before = snapshot(buffer, MARGIN + bytes + MARGIN);
    const unsigned char *other_before = snapshot(other, plain_bytes);
    mdl_status status = mdl_copy(buffer + MARGIN, bytes, liar, other, plain_bytes, plain, 1);
    cr_assert_eq(memcmp(buffer, before, MARGIN + (status == MDL_OK ? 0 : bytes)), 0);
    cr_assert_eq(memcmp(buffer + MARGIN + bytes, before + MARGIN + bytes, MARGIN), 0);
    if (mdl_copy(other, plain_bytes, plain, snapshot(before, bytes), bytes, liar, 1) != MDL_OK)
        cr_assert_eq(memcmp(other, other_before, plain_bytes), 0);
    return status;
}

/* No offset that the library hands out may lie outside the span, whatever the layout claims. */
static void check_containment(const mdl_mapping *liar)
{
    int64_t span = mdl_required_span_size(liar);
    const int64_t *offsets = offsets_in_order(liar, MDL_ROW_MAJOR);
    for (int64_t k = 0; k < mdl_size(liar); k++)
        cr_assert(offsets[k] >= -1 && offsets[k] < span);
    mdl_iterator *iterator = nullptr;
    int64_t visited = 0;
    if (mdl_iterate(1, &liar, MDL_VISIT_MEMORY_ORDER, 0, 1, &iterator) == MDL_OK) {
        for (const mdl_run *run; (run = mdl_iterator_next(iterator)); visited += run->length) {
            int64_t last = run->offsets[0] + (run->length - 1) * run->strides[0];
            cr_assert(run->offsets[0] >= 0 && run->offsets[0] < span && last >= 0 && last < span);
        }
        expect_status(mdl_iterator_status(iterator),
                      visited == mdl_size(liar) ? MDL_OK : MDL_ERROR_BROKEN_LAYOUT);
    }
    mdl_iterator_free(iterator);
    mdl_mapping *view = nullptr;
    mdl_transpose(liar, &view);
    cr_assert_leq(mdl_required_span_size(hold(view)), span);
    mdl_convert(liar, MDL_LAYOUT_STRIDE_RELAXED, &view);
    cr_assert_leq(mdl_required_span_size(hold(view)), span);
}

Test(custom, a_layout_that_lies_cannot_reach_outside_its_buffer)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(5000); trial++, release_to(0)) {
        shape s = random_shape(&d, 3, 6, 50);
        if (size_of(&s) < 2)
            continue;
        listing l = list_offsets(listed_like(random_mapping(&d, &s), 0));
        int64_t wild = one_in(&d, 2) ? roll(&d, -9, l.span + 9) : roll_extreme(&d);
        l.offsets[roll(&d, 1, size_of(&s) - 1)] = wild;
        unsigned claims = (unsigned)roll(&d, 0, SAYS_ALL);
        const mdl_mapping *liar = listed(s.rank, s.extents, l.offsets, l.span, claims);
        check_containment(liar);
        mdl_status status = copy_within_margins(liar);
        if (wild >= 0 && wild < l.span)
            continue;
        cr_assert(status != MDL_OK || claims & SAYS_STRIDED);
        expect_status(mdl_verify(liar, 0, nullptr), MDL_ERROR_BROKEN_LAYOUT);
    }
}

Test(custom, an_offset_outside_the_span_is_reported_by_every_call_that_meets_it)
{
    const mdl_mapping *liar = listed(SHAPE(4), I64(1, 0, 4, 3), 4, 0);
    int64_t out[4];
    size_t first_bad = 0;
    mdl_answer answer;
    cr_expect_eq(mdl_offset(liar, I64(2)), -1);
    expect_status(mdl_offsets(liar, 3, (const int64_t *[]){I64(0, 2, 1)}, 1, out, &first_bad),
                  MDL_ERROR_BROKEN_LAYOUT);
    cr_expect_eq(first_bad, 1);
    expect_status(mdl_index(liar, 3, out), MDL_ERROR_BROKEN_LAYOUT);
    expect_status(mdl_self_overlap(liar, 0, &answer), MDL_ERROR_BROKEN_LAYOUT);
    expect_status(mdl_overlap(liar, 0, right(0, nullptr), 2, 0, &answer), MDL_ERROR_BROKEN_LAYOUT);
    expect_status(copy_within_margins(liar), MDL_ERROR_BROKEN_LAYOUT);
    cr_expect_not(mdl_is_unique(liar) || mdl_is_exhaustive(liar) || mdl_is_strided(liar));
}

Test(custom, a_layout_that_changes_after_planning_cannot_reach_outside_its_buffer)
{
    int64_t offsets[] = {1, 0, 2, 3};
    mdl_plan *plan = nullptr;
    assert_ok(mdl_plan_copy(listed(SHAPE(4), offsets, 4, 0), right(SHAPE(4)), 1, &plan));
    offsets[2] = 5;
    char buffer[] = "........";
    expect_status(mdl_plan_run(plan, buffer, 4, "abcd", 4), MDL_ERROR_BROKEN_LAYOUT);
    cr_expect_str_eq(buffer + 4, "....");
    mdl_plan_free(plan);
}

/* Rows that run in alternate directions. It counts the offsets that it is asked for. */
typedef struct snake {
    int64_t side, calls;
} snake;

static int64_t snake_offset(void *context, const int64_t *index)
{
    snake *s = context;
    s->calls++;
    return index[0] * s->side + (index[0] % 2 ? s->side - 1 - index[1] : index[1]);
}

static int64_t snake_span(void *context)
{
    return ((snake *)context)->side * ((snake *)context)->side;
}

static bool snake_index(void *context, int64_t offset, int64_t *index)
{
    const int64_t side = ((snake *)context)->side;
    index[0] = offset / side;
    index[1] = index[0] % 2 ? side - 1 - offset % side : offset % side;
    return true;
}

static mdl_mapping *new_snake(snake *s)
{
    const mdl_layout_table table = {.struct_size = sizeof table,
                                    .offset = snake_offset,
                                    .required_span_size = snake_span,
                                    .index = snake_index};
    mdl_mapping *m = nullptr;
    assert_ok(mdl_layout_custom(SHAPE(s->side, s->side), &table, s, &m));
    return hold(m);
}

/* Every other row is a run, and rows of these lengths start anywhere in a batch. */
Test(custom, runs_among_listed_offsets)
{
    for (snake s = {.side = 31}; s.side < 300; s.side += 37) {
        const size_t count = (size_t)(s.side * s.side), bytes = count * sizeof(int32_t);
        int32_t *dst = scratch(count, sizeof *dst), *src = scratch(count, sizeof *src);
        for (size_t k = 0; k < count; k++)
            src[k] = (int32_t)k;
        assert_ok(mdl_copy(dst, bytes, right(SHAPE(s.side, s.side)), src, bytes, new_snake(&s),
                           sizeof *dst));
        int64_t wrong = 0;
        for (int64_t k = 0; k < (int64_t)count; k++)
            wrong += dst[k] != snake_offset(&s, (int64_t[]){k / s.side, k % s.side});
        cr_expect_eq(wrong, 0, "side %d", (int)s.side);
        release_to(0);
    }
}

Test(custom, what_a_walk_has_shown_is_remembered)
{
    snake s = {.side = 50};
    const mdl_mapping *m = new_snake(&s);
    int64_t index[2];
    char dst[50 * 50], src[sizeof dst] = "";
    for (int64_t offset = 0; offset < mdl_size(m); offset++)
        assert_ok(mdl_index(m, offset, index));
    cr_expect_lt(s.calls, mdl_size(m) + 10);
    assert_ok(mdl_copy(dst, sizeof dst, m, src, sizeof src, right(SHAPE(50, 50)), 1));
    s.calls = 0;
    assert_ok(mdl_copy(dst, sizeof dst, m, src, sizeof src, right(SHAPE(50, 50)), 1));
    cr_expect_eq(s.calls, mdl_size(m));
}

Test(custom, a_vast_layout_costs_only_what_is_copied)
{
    snake s = {.side = sizeof(size_t) < 8 ? 40000 : 3000000000};
    const mdl_mapping *m = new_snake(&s);
    const mdl_mapping *rows = right(SHAPE(s.side, s.side));
    mdl_plan *plan = nullptr;
    char text[] = "....";
    for (int way = 0; way < 2; way++) {
        assert_ok(mdl_plan_copy(way ? m : rows, way ? rows : m, 1, &plan));
        expect_status(mdl_plan_run(plan, text, 4, "abcd", 4), MDL_ERROR_BUFFER_TOO_SMALL);
        mdl_plan_free(plan);
    }
    cr_expect_lt(s.calls, 100);

    s = (snake){.side = 300};
    m = new_snake(&s);
    const unsigned char *src = noise(bytes_for(m, 1), 1);
    const mdl_copy_options corner = {.struct_size = sizeof corner, .before = I64(-1, -2)};
    assert_ok(mdl_copy_with(text, 4, right(SHAPE(2, 2)), src, bytes_for(m, 1), m, 1, &corner));
    cr_expect_lt(s.calls, 100);
    cr_expect_eq((unsigned char)text[3], src[mdl_offset(m, I64(2, 3))]);
}
