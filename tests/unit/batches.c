/* Batches against single calls. Meson runs this once for each MDLAYOUT_ISA. */
#include "expect.h"
#include "support/generate.h"
#include "support/oracle.h"

#include <fenv.h>
#include <stdlib.h>

enum { CANARY = 0x5a };

/* Coordinates in one block of memory: as an array per axis, as rows, or as rows with gaps.
 * Some rows begin with the last axis. */
typedef struct points {
    size_t step;
    size_t bytes;
    int64_t *block;
    int64_t *axes[MDL_MAX_RANK];
} points;

static points make_points(size_t rank, size_t count, size_t step, size_t misalignment)
{
    points p = {.step = step};
    size_t items = misalignment + count * (step == 1 ? rank : step);
    p.bytes = items * sizeof *p.block;
    p.block = memset(scratch(items, sizeof *p.block), CANARY, p.bytes);
    for (size_t r = 0; r < rank; r++) {
        const size_t place = (r + (misalignment % 3 == 2)) % rank;
        p.axes[r] = p.block + misalignment + (step == 1 ? place * count : count ? place : 0);
    }
    return p;
}

static mdl_status offsets_of(const mdl_mapping *m, size_t count, const points *p, int64_t *offsets,
                             size_t *first_bad)
{
    return mdl_offsets(m, count, (const int64_t *const *)p->axes, p->step, offsets, first_bad);
}

static int64_t number_outside(dice *d, int64_t limit)
{
    /* Adding 2^32 or 2^52 keeps the low bits of a good number. */
    int64_t wrapped = limit < POW2(32) ? POW2(32) : limit < POW2(52) ? POW2(52) : INT64_MIN;
    return I64(-1, limit, wrapped, INT64_MIN, INT64_MAX)[pick(d, 5)];
}

/* Spoils two points, the later one first, and expects to hear of the earlier one. */
static void check_bad_points(dice *d, const mdl_mapping *m, size_t count, points *p,
                             int64_t *offsets)
{
    int64_t *ignored = scratch(count, sizeof *ignored);
    size_t spoiled = count - 1;
    for (int turn = 0; turn < 2; turn++) {
        size_t first_bad = SIZE_MAX;
        spoiled = (size_t)roll_below(d, (int64_t)spoiled + 1);
        if (mdl_rank(m) > 0) {
            size_t r = pick(d, mdl_rank(m));
            p->axes[r][spoiled * p->step] = number_outside(d, mdl_extents(m)[r]);
            expect_status(offsets_of(m, count, p, ignored, &first_bad),
                          MDL_ERROR_INDEX_OUT_OF_RANGE);
            cr_assert_eq(first_bad, spoiled, "%s", text_of(m));
        }
        if (!offsets)
            continue;
        int64_t index[MDL_MAX_RANK];
        int64_t span = mdl_required_span_size(m);
        offsets[spoiled] = roll_below(d, span);
        if (mdl_index(m, offsets[spoiled], index) != MDL_ERROR_OFFSET_IN_GAP)
            offsets[spoiled] = number_outside(d, span);
        points out = make_points(mdl_rank(m), count, p->step, 0);
        expect_status(mdl_indices(m, count, offsets, out.axes, out.step, &first_bad),
                      mdl_index(m, offsets[spoiled], index));
        cr_assert_eq(first_bad, spoiled, "%s", text_of(m));
    }
}

static void check_batch(dice *d, const mdl_mapping *m, size_t count, size_t step)
{
    size_t mark = held_count();
    shape s = shape_of(m);
    size_t misalignment = pick(d, 8);
    points p = make_points(s.rank, count, step, misalignment);
    int64_t *expected = scratch(count, sizeof *expected);
    for (size_t k = 0; k < count; k++) {
        int64_t index[MDL_MAX_RANK];
        random_index(d, &s, index);
        if (mdl_offset(m, index) < 0)
            index[0] = index[1] = index[0] < index[1] ? index[0] : index[1];
        expected[k] = mdl_offset(m, index);
        bool mirrored = !is_stored(m, index);
        for (size_t r = 0; r < s.rank; r++)
            p.axes[r][k * step] = index[mirrored ? 1 - r : r];
    }
    int64_t *offsets = make_points(1, count, 1, pick(d, 8)).axes[0];
    assert_ok(offsets_of(m, count, &p, offsets, nullptr));
    cr_assert(same_items(count, offsets, expected), "offsets of %s", text_of(m));

    points back = make_points(s.rank, count, step, misalignment);
    mdl_status status = mdl_indices(m, count, offsets, back.axes, step, nullptr);
    if (is_symmetric(m)) {
        const points mirror = {.step = step, .axes = {p.axes[1], p.axes[0]}};
        assert_ok(offsets_of(m, count, &mirror, offsets, nullptr));
        cr_assert(same_items(count, offsets, expected), "mirrored offsets of %s", text_of(m));
    }
    if (mdl_is_unique(m) || is_symmetric(m))
        cr_assert(status == MDL_OK && memcmp(back.block, p.block, p.bytes) == 0,
                  "%zu indices of %s, step %zu: %s", count, text_of(m), step,
                  mdl_status_message(status));
    else
        cr_assert(count == 0 || status == MDL_ERROR_NOT_UNIQUE || status == MDL_ERROR_UNDECIDED);
    if (count > 0)
        check_bad_points(d, m, count, &p, status == MDL_OK ? offsets : nullptr);
    release_to(mark);
}

static void check_every_step(dice *d, const mdl_mapping *m, size_t count)
{
    check_batch(d, m, count, 1);
    if (mdl_rank(m) > 1)
        check_batch(d, m, count, mdl_rank(m));
    check_batch(d, m, count, mdl_rank(m) + 1);
}

static size_t random_count(dice *d)
{
    return one_in(d, 20) ? (size_t)(POW2(roll(d, 6, 10)) + roll(d, -1, 1)) : pick(d, 40);
}

Test(batches, small_mappings_of_every_kind)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(1500); trial++, release_to(0)) {
        shape s = random_shape(&d, 9, 20, 300);
        check_every_step(&d, random_mapping(&d, &s), size_of(&s) ? random_count(&d) : 0);
    }
}

Test(batches, mappings_at_extreme_values)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(4000); trial++, release_to(0)) {
        const mdl_mapping *m = extreme_mapping(&d);
        if (mdl_size(m) > 0)
            check_every_step(&d, m, random_count(&d));
    }
}

Test(batches, views_of_arrays_of_every_magnitude)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(2000); trial++, release_to(0)) {
        shape s = random_shape(&d, 4, POW2(1 + trial % 40), POW2(48));
        if (size_of(&s) > 0)
            check_every_step(&d, random_array_view(&d, &s), random_count(&d));
    }
}

/* Long enough for the kernels that must be prepared, and for several stages of rows. */
Test(batches, long_batches_of_every_kind)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(600); trial++, release_to(0)) {
        shape s = random_shape(&d, 6, POW2(2 + trial % 12), POW2(34));
        const mdl_mapping *m = size_of(&s) > 2000 ? random_blocked(&d, &s) : random_mapping(&d, &s);
        if (size_of(&s) > 0)
            check_every_step(&d, m, 128 + pick(&d, 200));
    }
}

/* Where a kernel that works in 32 bits or in doubles must give way to a wider one. */
Test(batches, spans_beside_each_power_of_two)
{
    dice d = {};
    for (int bits = 12; bits <= 63; bits++, release_to(0)) {
        for (int64_t span = (INT64_MAX >> (63 - bits)) - 1, k = 0; k < 4; k++) {
            int64_t divisor = I64(1, 3, 7, 641, POW2(bits / 2) + 1)[pick(&d, 5)];
            check_every_step(&d, right(SHAPE(span / divisor, divisor)), 67);
            check_every_step(&d, right(SHAPE(divisor, span / divisor)), 67);
            check_every_step(&d, left(SHAPE(1, span)), 67);
            if (bits < 60)
                check_every_step(&d, tagged(SHAPE(span / divisor, divisor), "AB3a4b"), 131);
            check_every_step(&d, relaxed(SHAPE(2, 5), I64(5 - span, 1)), 67);
            span += span < INT64_MAX;
        }
    }
}

Test(batches, packed_up_to_the_largest_n)
{
    static const int64_t sizes[] = {
        1,     2,     3,        4096,     5793,      46340,    46341,        65535,         65536,
        92681, 92682, 47453133, 94906266, 134217729, POW2(31), POW2(31) + 1, LARGEST_PACKED};
    dice d = {};
    for (size_t k = 0; k < 4 * COUNT(sizes); k++)
        check_every_step(&d, packed(sizes[k / 4], (mdl_triangle)(k % 2), (mdl_order)(k / 2 % 2)),
                         1001);
}

/* Kernels may divide in floating point. Programs that trap invalid operations must not notice. */
Test(batches, the_floating_point_environment_does_not_matter)
{
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    dice d = {};
    feclearexcept(FE_ALL_EXCEPT);
    for (int trial = 0; trial < TRIALS(2000); trial++, release_to(0)) {
        cr_assert_eq(fesetround(modes[trial % 4]), 0);
        const mdl_mapping *m = extreme_mapping(&d);
        if (mdl_size(m) > 0)
            check_every_step(&d, m, 50);
        cr_assert_not(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), "%s", text_of(m));
    }
}

Test(batches, outputs_larger_than_the_last_level_cache)
{
    const size_t count = 5000003;
    const mdl_mapping *m = right(SHAPE(2003, 2503));
    int64_t *offsets = make_points(1, count, 1, 3).axes[0];
    int64_t *back = make_points(1, count, 1, 5).axes[0];
    for (size_t k = 0; k < count; k++)
        offsets[k] = (int64_t)k;
    for (size_t step = 1; step <= 2; step++) {
        points p = make_points(2, count, step, 1);
        assert_ok(mdl_indices(m, count, offsets, p.axes, step, nullptr));
        size_t k = 0;
        while (k < count && p.axes[0][k * step] == offsets[k] / 2503 &&
               p.axes[1][k * step] == offsets[k] % 2503)
            k++;
        cr_assert_eq(k, count);
        memset(back, CANARY, count * sizeof *back);
        assert_ok(offsets_of(m, count, &p, back, nullptr));
        cr_assert(same_items(count, back, offsets));
        p.axes[1][(count - 100) * step] = 2503;
        expect_status(offsets_of(m, count, &p, back, &k), MDL_ERROR_INDEX_OUT_OF_RANGE);
        cr_assert_eq(k, count - 100);
    }
}

Test(batches, bad_arguments_name_their_cause)
{
    const mdl_mapping *m = right(SHAPE(4));
    int64_t items[1] = {};
    int64_t *axes[] = {items};
    const int64_t *zeros[] = {I64(0)};
    size_t first_bad = 7;
    expect_status(mdl_offsets(m, 1, zeros, 0, items, &first_bad), MDL_ERROR_ZERO_STEP);
    expect_status(mdl_indices(m, 1, zeros[0], axes, 0, &first_bad), MDL_ERROR_ZERO_STEP);
    expect_status(mdl_offsets(m, SIZE_MAX / 8, zeros, 1, items, nullptr), MDL_ERROR_TOO_MANY_BYTES);
    expect_status(mdl_indices(m, 4, zeros[0], axes, SIZE_MAX / 2, nullptr),
                  MDL_ERROR_TOO_MANY_BYTES);
    expect_status(mdl_offsets(m, 0, (const int64_t *[]){nullptr}, 1, nullptr, &first_bad), MDL_OK);
    expect_status(mdl_indices(m, 0, nullptr, (int64_t *[]){nullptr}, 1, &first_bad), MDL_OK);
    cr_expect_eq(first_bad, 7);
    expect_status(mdl_offsets(right(SHAPE(0)), 1, zeros, 1, items, nullptr),
                  MDL_ERROR_INDEX_OUT_OF_RANGE);
    expect_status(mdl_indices(right(SHAPE(0)), 1, zeros[0], axes, 1, &first_bad),
                  MDL_ERROR_OFFSET_OUT_OF_SPAN);
    cr_expect_eq(first_bad, 0);
}

Test(batches, the_environment_caps_the_instruction_set)
{
    static const char *const tiers[] = {"scalar", "neon", "sse2", "avx2", "avx512"};
    const char *cap = getenv("MDLAYOUT_ISA");
    size_t tier = 0;
    for (; strcmp(mdl_isa(), tiers[tier]) != 0; tier++) {
        cr_assert_lt(tier + 1, COUNT(tiers));
        cr_assert(!cap || strcmp(cap, tiers[tier]) != 0, "%s exceeds %s", mdl_isa(), cap);
    }
}
