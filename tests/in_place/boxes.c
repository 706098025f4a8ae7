/* Random boxes and rolls against a plain loop that reads a snapshot. The tier, the caches and the
 * floor on scratch are drawn too, so that small arrays take the paths of large ones. */
#include "copy/in_place.h"
#include "copy/in_place/permute.h"
#include "move/move.h"
#include "support/convert_oracle.h"
#include "support/dice.h"
#include "support/heap.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS UINT64_C(1) /* Raise it for a longer search. */
#endif

enum { MOST_AXES = 17, MOST_BYTES = 1 << 17 };

struct trial {
    dice dice;
    uint64_t seed;
    struct tuning tuning;
    struct move_setting setting;
    mdl_copy_options options; /* The same conversion, for the oracle. */
    size_t rank;
    struct axis axes[MOST_AXES + 1];
    ptrdiff_t dst_start, src_start; /* Of the element at all zeros. */
    bool rolls;
    size_t shifts[MOST_AXES + 1];
    size_t most_scratch;
};

static void draw_setting(struct trial *t, uint64_t seed)
{
    static const size_t sizes[] = {1, 1, 2, 3, 4, 4, 6, 8, 8, 12, 16, 24, 40, 257, 5003};
    *t = (struct trial){.dice.seed = seed, .seed = seed};
    dice *d = &t->dice;
    const struct tier *tier = mdli_tuning()->tier;
    while (tier->narrower && one_in(d, 2))
        tier = tier->narrower;
    const size_t l1 = (size_t)2048 << pick(d, 5);
    const struct caches caches = {
        .l1.bytes = l1, .l2.bytes = l1 << roll(d, 2, 4), .l3.bytes = l1 << roll(d, 4, 8)};
    t->tuning = mdli_derive_tuning(tier, &caches);
    t->tuning.scratch_floor = (size_t)4096 << pick(d, 4);
    t->tuning.traffic_for_a_thread = 4096;
    t->setting = (struct move_setting){.tuning = &t->tuning,
                                       .element = no_conversion(sizes[pick(d, COUNT_OF(sizes))]),
                                       .threads = one_in(d, 4) ? (size_t)roll(d, 2, 4) : 1};
}

static void draw_conversion(struct trial *t, bool same_size)
{
    static double factors[MOST_BYTES];
    for (size_t k = 0; k < MOST_BYTES && factors[k] == 0; k++)
        factors[k] = (double)(k % 7) + 0.5;
    dice *d = &t->dice;
    const bool scaled = one_in(d, 2);
    const mdl_type from = (mdl_type)roll(d, MDL_TYPE_INT8, MDL_TYPE_UINT64);
    mdl_type to;
    do
        to = (mdl_type)roll(d, MDL_TYPE_INT8, MDL_TYPE_FLOAT64);
    while (same_size && mdl_type_size(to) != mdl_type_size(from));
    const bool is_big = *(const uint8_t *)&(const uint16_t){1} == 0;
    const bool swapped = one_in(d, 2);
    t->options =
        (mdl_copy_options){.dst_type = to,
                           .src_type = from,
                           .src_byte_order = swapped != is_big ? MDL_BIG_ENDIAN : MDL_LITTLE_ENDIAN,
                           .scale = scaled ? factors : nullptr};
    t->setting.element = (struct conversion){.dst_bytes = mdl_type_size(to),
                                             .src_bytes = mdl_type_size(from),
                                             .converts = true,
                                             .dst_type = to,
                                             .src_type = from,
                                             .src_swapped = swapped,
                                             .scale = t->options.scale};
}

/* Long, skinny and equal extents. Returns the bytes of all elements. */
static size_t draw_extents(struct trial *t, size_t most_bytes)
{
    dice *d = &t->dice;
    const size_t bytes = most_bytes >> (one_in(d, 4) ? pick(d, 16) : pick(d, 3));
    size_t room = MAX(bytes / t->setting.element.dst_bytes, 2);
    size_t elements = 1;
    const size_t rank = (size_t)roll(d, 1, one_in(d, 6) ? MOST_AXES : 4);
    const bool equal = one_in(d, 4);
    for (t->rank = 0; t->rank < rank && room > 1; t->rank++) {
        const size_t fair = (size_t)1 << (log2_up(room) / (rank - t->rank));
        size_t extent = (size_t)roll(d, (int64_t)fair / 2, (int64_t)fair * 3 / 2);
        if (one_in(d, 4))
            extent = (size_t)roll(d, 2, 5);
        if (equal && t->rank > 0 && !one_in(d, 4))
            extent = t->axes[0].extent;
        if (one_in(d, 3) && extent > 32)
            extent -= extent % 32;
        extent = MIN(MAX(extent, 2), room);
        t->axes[t->rank].extent = extent;
        room /= extent;
        elements *= extent;
    }
    t->axes[pick(d, t->rank)].scale = t->options.scale != nullptr;
    return elements * t->setting.element.dst_bytes;
}

/* Nested strides for the destination. */
static void lay_out(struct trial *t, bool with_gaps)
{
    size_t stride = t->setting.element.dst_bytes;
    for (size_t r = 0; r < t->rank; stride *= t->axes[r++].extent) {
        if (with_gaps && one_in(&t->dice, MAX(t->rank / 2, 2)))
            stride += (size_t)roll(&t->dice, 1, (int64_t)MIN(stride, 40));
        t->axes[r].dst = t->axes[r].src = (ptrdiff_t)stride;
    }
}

/* Makes the source the same places in another order. Between two gaps, any order will do. */
static void shuffle_source(struct trial *t)
{
    dice *d = &t->dice;
    size_t order[MOST_AXES];
    for (size_t first = 0, end; first < t->rank; first = end) {
        for (end = first + 1; end < t->rank && !one_in(d, 2 * t->rank); end++)
            if (t->axes[end].dst != t->axes[end - 1].dst * (ptrdiff_t)t->axes[end - 1].extent)
                break;
        roll_permutation(d, end - first, order);
        ptrdiff_t stride = t->axes[first].dst;
        for (size_t k = 0; k < end - first; k++) {
            t->axes[first + order[k]].src = stride;
            stride *= (ptrdiff_t)t->axes[first + order[k]].extent;
        }
    }
    for (size_t r = 0; r < t->rank; r++) {
        struct axis *other = &t->axes[pick(d, t->rank)];
        const ptrdiff_t stride = other->src;
        if (other->extent == t->axes[r].extent) {
            other->src = t->axes[r].src;
            t->axes[r].src = stride;
        }
    }
}

static void flip_source(struct trial *t)
{
    for (struct axis *axis = t->axes; axis < t->axes + t->rank; axis++) {
        if (one_in(&t->dice, 3)) {
            t->src_start += axis->src * (ptrdiff_t)(axis->extent - 1);
            axis->src = -axis->src;
        }
    }
}

/* The bound of mdl_copy(). Only its real floor has room for the plans. */
static size_t bound_for(const struct trial *t, size_t bytes)
{
    return MAX(bytes / 16, t->tuning.scratch_floor) + sizeof(struct move) + sizeof(struct box);
}

static void plain_loop(const struct trial *t, char *dst, const char *src)
{
    struct odometer at;
    start_odometer(&at, t->rank);
    do {
        ptrdiff_t to = at.dst;
        for (size_t r = 0; t->rolls && r < t->rank; r++)
            to += t->axes[r].dst * ((ptrdiff_t)((at.at[r] + t->shifts[r]) % t->axes[r].extent) -
                                    (ptrdiff_t)at.at[r]);
        if (t->setting.element.converts)
            convert_by_oracle(dst + to, src + at.src, &t->options, (size_t)at.scale);
        else
            memcpy(dst + to, src + at.src, t->setting.element.dst_bytes);
    } while (turn_odometer(&at, t->rank, t->axes));
}

struct reach {
    ptrdiff_t low, high;
};

static struct reach reach_of(const struct trial *t, bool of_source)
{
    const struct conversion *element = &t->setting.element;
    struct reach reach = {.low = of_source ? t->src_start : t->dst_start};
    reach.high = reach.low + (ptrdiff_t)(of_source ? element->src_bytes : element->dst_bytes);
    for (const struct axis *axis = t->axes; axis < t->axes + t->rank; axis++) {
        const ptrdiff_t length =
            (of_source ? axis->src : axis->dst) * (ptrdiff_t)(axis->extent - 1);
        *(length < 0 ? &reach.low : &reach.high) += length;
    }
    return reach;
}

static mdl_status run(struct trial *t, char *zero)
{
    if (t->rolls)
        return mdli_roll_in_place(t->rank, t->axes, t->shifts, &t->setting, zero + t->dst_start);
    const struct reach dst = reach_of(t, false);
    const struct reach src = reach_of(t, true);
    struct box box = {.dst_start = t->dst_start - dst.low, .src_start = t->src_start - src.low};
    for (size_t r = 0; r < t->rank; r++)
        box_add_axis(&box, t->axes[r]);
    struct move_setting setting = t->setting;
    if (!setting.element.converts && t->seed % 3 == 0) { /* As the bindings pass elements. */
        box_add_axis(&box, (struct axis){.extent = setting.element.dst_bytes, .dst = 1, .src = 1});
        setting.element = no_conversion(1);
    }
    box_merge_axes(&box);
    setting.traffic = box_traffic(&box, &setting.element);
    return mdli_move_overlapping(&box, &setting,
                                 &(struct buffers){.dst = zero + dst.low,
                                                   .src = zero + src.low,
                                                   .src_end = zero + src.high});
}

/* Runs it once, and now and then again with each request failing in turn. */
static void check(struct trial *t)
{
    const struct reach dst = reach_of(t, false);
    const struct reach src = reach_of(t, true);
    const ptrdiff_t low = MIN(dst.low, src.low);
    const size_t bytes = (size_t)(MAX(dst.high, src.high) - low);
    char *data = malloc(bytes);
    char *before = malloc(bytes + 8);
    char *expected = malloc(bytes);
    if (!data || !before || !expected)
        abort();
    for (size_t at = 0; at < bytes; at += 8)
        memcpy(before + at, &(uint64_t){random_next(&t->dice.seed)}, 8);
    memcpy(expected, before, bytes);
    plain_loop(t, expected - low + t->dst_start, before - low + t->src_start);

    const unsigned seed = (unsigned)t->seed;
    for (int doomed = -1, requests = 0; doomed < requests; doomed++) {
        memcpy(data, before, bytes);
        watch_heap(doomed);
        const mdl_status status = run(t, data - low);
        const struct heap_use use = stop_watching();
        const bool refused = doomed >= 0 && status == MDL_ERROR_OUT_OF_MEMORY;
        if (!(refused || status == MDL_OK) || use.leaks || use.bytes > t->most_scratch ||
            (use.threads > 0 && t->setting.threads == 1))
            cr_assert_fail("seed %u: status %d, %d leaks, %d threads, %zu bytes for at most %zu",
                           seed, status, use.leaks, use.threads, use.bytes, t->most_scratch);
        if (memcmp(data, refused ? before : expected, bytes) != 0)
            cr_assert_fail("seed %u, request %d failing: wrong bytes", seed, doomed);
        requests = seed % 4 == 0 ? MIN(use.requests, 4) : 0;
    }
    free(data);
    free(before);
    free(expected);
}

static void check_permutation(struct trial *t)
{
    const size_t bytes = draw_extents(t, MOST_BYTES);
    lay_out(t, one_in(&t->dice, 3));
    if (!one_in(&t->dice, 8))
        shuffle_source(t);
    if (!one_in(&t->dice, 3))
        flip_source(t);
    if (one_in(&t->dice, 4))
        t->dst_start = (ptrdiff_t)roll(&t->dice, -(int64_t)bytes, (int64_t)bytes) /
                       (one_in(&t->dice, 2) ? 1 : 500);
    t->most_scratch = bound_for(t, bytes);
    check(t);
}

Test(boxes, permutations_keep_to_the_bound)
{
    struct trial t;
    for (uint64_t seed = 0; seed < 2500 * ROUNDS; seed++) {
        draw_setting(&t, seed);
        check_permutation(&t);
    }
}

/* Only plans, so the arrays can be far too large to try. */
Test(boxes, vast_permutations_keep_to_the_real_bound)
{
    struct trial t;
    for (uint64_t seed = 0; seed < 10000 * ROUNDS; seed++) {
        draw_setting(&t, seed);
        const int64_t most_doublings = sizeof(size_t) == 8 && one_in(&t.dice, 3) ? 44 : 26;
        const size_t bytes = draw_extents(&t, (size_t)1 << roll(&t.dice, 21, most_doublings));
        lay_out(&t, most_doublings == 44 && one_in(&t.dice, 2));
        shuffle_source(&t);
        flip_source(&t);
        struct box box = {.src_start = t.src_start};
        t.axes[t.rank++] = (struct axis){.extent = t.setting.element.dst_bytes, .dst = 1, .src = 1};
        for (size_t r = 0; r < t.rank; r++)
            box_add_axis(&box, t.axes[r]);
        box_merge_axes(&box);
        const struct move_setting setting = {.tuning = mdli_tuning(),
                                             .element = no_conversion(1),
                                             .threads = (size_t)1 << pick(&t.dice, 8)};
        char first;
        const size_t scratch = mdli_permute(&box, &setting, &first, nullptr);
        if (scratch > MAX(bytes / 16, 1 << 20))
            cr_assert_fail("seed %u: %zu bytes for %zu", (unsigned)seed, scratch, bytes);
    }
}

Test(boxes, permutations_that_convert_keep_to_the_bound)
{
    struct trial t;
    for (uint64_t seed = 0; seed < 100 * ROUNDS; seed++) {
        draw_setting(&t, seed);
        draw_conversion(&t, true);
        check_permutation(&t);
    }
}

Test(boxes, shifts_and_conversions_take_no_heap)
{
    struct trial t;
    for (uint64_t seed = 0; seed < 500 * ROUNDS; seed++) {
        draw_setting(&t, seed);
        const bool converts = one_in(&t.dice, 6);
        if (converts)
            draw_conversion(&t, true);
        const int64_t bytes = (int64_t)draw_extents(&t, MOST_BYTES);
        lay_out(&t, one_in(&t.dice, 2));
        if (!converts || one_in(&t.dice, 2))
            t.dst_start = (ptrdiff_t)(roll(&t.dice, -bytes, bytes) / (1 << pick(&t.dice, 14)));
        check(&t);
    }
}

/* Sources that stretch, shrink, repeat and slide, and destinations whose strides interleave. */
Test(boxes, other_overlaps_take_no_more_than_their_source)
{
    struct trial t;
    for (uint64_t seed = 0; seed < 1000 * ROUNDS; seed++) {
        draw_setting(&t, seed);
        dice *d = &t.dice;
        if (one_in(d, 12))
            draw_conversion(&t, false);
        const size_t bytes = draw_extents(&t, MOST_BYTES);
        const struct conversion *element = &t.setting.element;
        lay_out(&t, one_in(d, 2));
        if (one_in(d, 3))
            shuffle_source(&t);
        size_t distinct = element->src_bytes;
        for (struct axis *axis = t.axes; axis < t.axes + t.rank; axis++) {
            axis->src = axis->src * (ptrdiff_t)element->src_bytes / (ptrdiff_t)element->dst_bytes;
            if (one_in(d, t.rank))
                axis->src = axis->src * (ptrdiff_t)roll(d, 0, 4) / 2;
            distinct *= axis->src || axis->scale ? axis->extent : 1;
        }
        if (t.rank > 1 && one_in(d, 10)) {
            /* Coprime steps, the first larger than the second's extent, never meet. */
            const ptrdiff_t step = (ptrdiff_t)(t.axes[1].extent * element->dst_bytes);
            t.axes[0].dst = step;
            t.axes[1].dst = step + (ptrdiff_t)element->dst_bytes;
            t.rank = t.axes[1].extent < 100 ? 2 : 1;
        }
        if (one_in(d, 2))
            flip_source(&t);
        if (one_in(d, 2))
            t.dst_start = (ptrdiff_t)roll(d, -(int64_t)bytes, (int64_t)bytes) / (1 << pick(d, 10));
        t.most_scratch = MAX(distinct, bound_for(&t, bytes));
        check(&t);
    }
}

Test(boxes, rolls_keep_to_the_bound)
{
    struct trial t;
    for (uint64_t seed = 0; seed < 500 * ROUNDS; seed++) {
        draw_setting(&t, seed);
        dice *d = &t.dice;
        const size_t bytes = draw_extents(&t, MOST_BYTES);
        lay_out(&t, one_in(d, 3));
        flip_source(&t);
        t.dst_start = t.src_start;
        t.axes[t.rank++].extent = 1;
        for (size_t r = 0; r < t.rank; r++) {
            struct axis *other = &t.axes[pick(d, r + 1)];
            const struct axis axis = t.axes[r];
            t.axes[r] = *other;
            *other = axis;
        }
        for (size_t r = 0; r < t.rank; r++) {
            t.axes[r].dst = t.axes[r].src;
            t.shifts[r] = one_in(d, 3) ? 0 : (size_t)roll_below(d, (int64_t)t.axes[r].extent);
            if (seed % 3 == 1)
                t.shifts[r] = t.axes[r].extent % 2 ? 0 : t.axes[r].extent / 2;
        }
        t.rolls = true;
        t.most_scratch = bound_for(&t, bytes);
        check(&t);
    }
}
