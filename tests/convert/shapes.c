/* Random boxes, lists and trapezoids that convert, between guard pages and with drawn caches. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "convert/check.h"
#include "copy/guarded.h"
#include "copy/in_place.h"
#include "move/listed.h"
#include "move/move.h"
#include "move/trapezoid.h"

enum { ARENA_BYTES = 1 << 20, MOST_ELEMENTS = 1 << 15, MOST_SCALES = 1 << 13, UNTOUCHED = 0xa5 };

/* One request, and its elements one by one. */
static struct {
    mdl_copy_options options;
    struct tuning tuning;
    struct move_setting setting;
    size_t count;
    ptrdiff_t dst_at[MOST_ELEMENTS], src_at[MOST_ELEMENTS], scale_at[MOST_ELEMENTS];
} job;

/* A third of the sources are of the commonest sizes, which have the most kernels. */
static void roll_job(dice *d)
{
    job.options = roll_types(d);
    if (one_in(d, 3) && !is_complex(job.options.src_type))
        *(one_in(d, 2) ? &job.options.dst_type : &job.options.src_type) = MDL_TYPE_FLOAT32;
    job.setting = (struct move_setting){
        .tuning = &job.tuning, .element = conversion_of(&job.options), .threads = 1};
    job.count = 0;
}

static void add_element(ptrdiff_t dst, ptrdiff_t src, ptrdiff_t scale)
{
    job.dst_at[job.count] = dst;
    job.src_at[job.count] = src;
    job.scale_at[job.count++] = scale;
}

static size_t span_of(const ptrdiff_t *offsets, size_t bytes)
{
    size_t span = 0;
    for (size_t k = 0; k < job.count; k++)
        span = MAX(span, (size_t)offsets[k] + bytes);
    return span;
}

static void roll_setting(dice *d, const struct tier *tier)
{
    const struct caches caches = {.l1.bytes = (size_t)2048 << pick(d, 5),
                                  .l2.bytes = (size_t)8192 << pick(d, 7),
                                  .l3.bytes = (size_t)16384 << pick(d, 11)};
    job.tuning = mdli_derive_tuning(tier, &caches);
    job.setting.traffic = (uint64_t)1 << roll(d, 8, 30);
    job.setting.reused = one_in(d, 2);
    job.setting.cached = one_in(d, 8);
}

typedef void mover(const void *shape, const struct buffers *buffers, size_t part, size_t parts);

/* Each array ends at a guard page or starts near one. Returns false if they do not fit. */
static bool check_job(dice *d, mover *move, const void *shape)
{
    static unsigned char *dst_arena, *src_arena, expected[ARENA_BYTES];
    static double *factors;
    if (!dst_arena) {
        dst_arena = guarded_memory(ARENA_BYTES);
        src_arena = guarded_memory(ARENA_BYTES);
        factors = (void *)guarded_memory(MOST_SCALES * sizeof(double));
        for (size_t k = 0; k < ARENA_BYTES; k += 4)
            roll_element(d, k / 4096 % 2 ? MDL_TYPE_FLOAT32 : MDL_TYPE_INT32, src_arena + k);
        for (size_t k = 0; k < MOST_SCALES; k++)
            factors[k] = (double)roll(d, -999, 999) / 37;
    }
    const size_t dst_bytes = span_of(job.dst_at, job.setting.element.dst_bytes);
    const size_t src_bytes = span_of(job.src_at, job.setting.element.src_bytes);
    const size_t scales = span_of(job.scale_at, 1);
    if (MAX(dst_bytes, src_bytes) > ARENA_BYTES - 4 * LINE_BYTES || scales > MOST_SCALES)
        return false;
    const size_t given = one_in(d, 2) ? 0 : 1 + pick(d, 3);
    job.options.scale = given & 1 ? factors + MOST_SCALES - scales : nullptr;
    job.options.bias = given & 2 ? factors : nullptr;
    job.setting.element = conversion_of(&job.options);

    const size_t margins = dst_bytes + 2 * (size_t)LINE_BYTES;
    const size_t lead = one_in(d, 3)   ? margins - dst_bytes
                        : one_in(d, 2) ? 16 * pick(d, 4)
                                       : pick(d, LINE_BYTES);
    unsigned char *area = lead > LINE_BYTES ? dst_arena + ARENA_BYTES - margins : dst_arena;
    const unsigned char *src = one_in(d, 2) ? src_arena + ARENA_BYTES - src_bytes
                                            : src_arena + pick(d, 2) * pick(d, LINE_BYTES);
    memset(expected, UNTOUCHED, margins);
    for (size_t k = 0; k < job.count; k++)
        convert_by_oracle(expected + lead + job.dst_at[k], src + job.src_at[k], &job.options,
                          (size_t)job.scale_at[k]);
    const struct buffers buffers = {.dst = (char *)area + lead,
                                    .src = (const char *)src,
                                    .src_end = (const char *)src + src_bytes};
    for (const struct tier *tier = mdli_tuning()->tier; tier; tier = tier->narrower) {
        roll_setting(d, tier);
        memset(area, UNTOUCHED, margins);
        const size_t parts = one_in(d, 4) ? 2 + pick(d, 5) : 1;
        for (size_t part = parts; part-- > 0;)
            move(shape, &buffers, part, parts);
        cr_assert(memcmp(area, expected, margins) == 0, "%s: %s to %s, seed %llu", tier->name,
                  mdl_type_name(job.options.src_type), mdl_type_name(job.options.dst_type),
                  (unsigned long long)d->seed);
    }
    return true;
}

/* The environment may ask for a longer run. */
static long rounds(long usual)
{
    const char *factor = getenv("MDLAYOUT_TEST_ROUNDS");
    return usual * (factor ? strtol(factor, nullptr, 10) : 1);
}

/* Strides that nest in any order, mostly without gaps. Returns where the first element lies. */
static ptrdiff_t roll_strides(dice *d, size_t rank, const size_t *extents, size_t bytes,
                              bool repeats, ptrdiff_t *strides)
{
    size_t order[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (repeats && !one_in(d, 3))
        roll_permutation(d, rank, order);
    ptrdiff_t start = 0, reach = (ptrdiff_t)bytes;
    for (size_t k = 0; k < rank; k++) {
        const size_t r = order[k];
        if (one_in(d, 7))
            reach += one_in(d, 4) ? roll(d, 1, 9) : roll(d, 1, 3) * (ptrdiff_t)bytes;
        strides[r] = repeats && one_in(d, 16) ? 0 : one_in(d, 10) ? -reach : reach;
        start -= MIN(strides[r], 0) * (ptrdiff_t)(extents[r] - 1);
        reach *= strides[r] ? (ptrdiff_t)extents[r] : 1;
    }
    return start;
}

/* Like a blocked layout, it may spread the scale over two axes. */
static void roll_box(dice *d, struct box *box)
{
    const size_t rank = one_in(d, 3) ? 2 : pick(d, 5);
    size_t extents[4], room = (size_t)MOST_ELEMENTS >> pick(d, 5), order[4];
    roll_permutation(d, rank, order);
    for (size_t k = 0; k < rank; room /= extents[order[k++]]) {
        const size_t most = k + 1 == rank ? room : one_in(d, 3) ? 4 : 150;
        extents[order[k]] = one_in(d, 5) ? (size_t)1 << pick(d, 8) : 1 + pick(d, most);
        extents[order[k]] = MIN(extents[order[k]], room);
    }
    ptrdiff_t dst[4], src[4], scales = 1;
    *box = (struct box){.scale_start = roll(d, 0, 2)};
    box->dst_start = roll_strides(d, rank, extents, job.setting.element.dst_bytes, false, dst);
    box->src_start = roll_strides(d, rank, extents, job.setting.element.src_bytes, true, src);
    for (size_t r = 0; r < rank; r++) {
        const ptrdiff_t scale = !one_in(d, scales > 1 ? 6 : 2) ? 0
                                : one_in(d, 5)                 ? -scales
                                                               : scales;
        box->scale_start -= MIN(scale, 0) * (ptrdiff_t)(extents[r] - 1);
        scales *= scale ? (ptrdiff_t)extents[r] : 1;
        box_add_axis(
            box, (struct axis){.extent = extents[r], .dst = dst[r], .src = src[r], .scale = scale});
    }
    box_merge_axes(box);
}

static void move_box(const void *box, const struct buffers *buffers, size_t part, size_t parts)
{
    static struct move move;
    if (parts == 1 && !job.setting.reused) {
        mdli_move_box(box, &job.setting, buffers);
        return;
    }
    mdli_plan_move(&move, box, &job.setting);
    mdli_run_move(&move, buffers, part, parts);
}

static bool check_box(dice *d, const struct box *box)
{
    struct odometer at;
    start_odometer(&at, box->rank);
    do
        add_element(box->dst_start + at.dst, box->src_start + at.src, box->scale_start + at.scale);
    while (turn_odometer(&at, box->rank, box->axes));
    return check_job(d, move_box, box);
}

Test(shapes, boxes)
{
    dice d = {.seed = 2};
    for (long left = rounds(1200); left > 0;) {
        struct box box;
        roll_job(&d);
        roll_box(&d, &box);
        left -= check_box(&d, &box);
    }
}

Test(shapes, channels_of_small_integers_become_planes)
{
    dice d = {.seed = 6};
    for (long left = rounds(200); left > 0;) {
        roll_job(&d);
        job.options.src_type = (mdl_type)roll(&d, MDL_TYPE_INT8, MDL_TYPE_UINT16);
        job.options.dst_type = one_in(&d, 3)
                                   ? (mdl_type)roll(&d, MDL_TYPE_FLOAT16, MDL_TYPE_BFLOAT16)
                                   : MDL_TYPE_FLOAT32;
        job.setting.element = conversion_of(&job.options);
        const ptrdiff_t to = (ptrdiff_t)job.setting.element.dst_bytes,
                        from = (ptrdiff_t)job.setting.element.src_bytes;
        const ptrdiff_t pixels = roll(&d, 50, 1500), step = roll(&d, from, 6),
                        channels = roll(&d, 1, step / from);
        const bool reversed = one_in(&d, 3);
        struct box box = {.src_start = reversed ? (channels - 1) * from : 0};
        box_add_axis(&box, (struct axis){.extent = (size_t)pixels, .dst = to, .src = step});
        box_add_axis(&box, (struct axis){.extent = (size_t)channels,
                                         .dst = pixels * to,
                                         .src = reversed ? -from : from,
                                         .scale = 1});
        box_add_axis(&box, (struct axis){.extent = 1 + pick(&d, 3),
                                         .dst = channels * pixels * to,
                                         .src = (pixels + 1) * step});
        left -= check_box(&d, &box);
    }
}

/* Strides of 2 and 3 elements meet nowhere if the second axis has two items, yet do not nest. */
Test(shapes, boxes_whose_axes_interleave)
{
    dice d = {.seed = 3};
    for (long left = rounds(60); left > 0;) {
        roll_job(&d);
        const ptrdiff_t to = (ptrdiff_t)job.setting.element.dst_bytes,
                        from = (ptrdiff_t)job.setting.element.src_bytes;
        const ptrdiff_t run = roll(&d, 2, 100);
        struct box box = {
            .rank = 3,
            .axes = {{.extent = (size_t)run, .dst = to, .src = from},
                     {.extent = 5, .dst = 2 * run * to, .src = run * from, .scale = 1},
                     {.extent = 2, .dst = 3 * run * to, .src = 5 * run * from}}};
        left -= check_box(&d, &box);
    }
}

static void move_listed(const void *scale_at, const struct buffers *buffers, size_t part,
                        size_t parts)
{
    const size_t first = (size_t)share_start(job.count, part, parts);
    mdli_move_listed(&job.setting, buffers, (size_t)share_start(job.count, part + 1, parts) - first,
                     job.dst_at + first, job.src_at + first,
                     scale_at ? job.scale_at + first : nullptr);
}

Test(shapes, lists)
{
    dice d = {.seed = 4};
    for (long left = rounds(300); left > 0;) {
        roll_job(&d);
        size_t order[400];
        const size_t count = 1 + pick(&d, COUNT_OF(order));
        const bool varies = one_in(&d, 2);
        roll_permutation(&d, count, order);
        for (size_t k = 0; k < count; k++)
            add_element((ptrdiff_t)(order[k] * job.setting.element.dst_bytes), roll(&d, 0, 9999),
                        varies ? roll(&d, 0, 99) : 0);
        left -= check_job(&d, move_listed, varies ? job.scale_at : nullptr);
    }
}

Test(shapes, a_list_may_be_its_own_source)
{
    enum { COUNT = 301 };
    int32_t numbers[COUNT];
    ptrdiff_t at[COUNT];
    const mdl_copy_options options = {
        .dst_type = MDL_TYPE_INT32, .src_type = MDL_TYPE_INT32, .bias = &(double){5}};
    const mdl_copy_options to_float = {.dst_type = MDL_TYPE_FLOAT32, .src_type = MDL_TYPE_INT32};
    for (int32_t k = 0; k < COUNT; k++) {
        numbers[k] = k;
        at[k] = k * (ptrdiff_t)sizeof k;
    }
    const struct buffers buffers = {
        .dst = (char *)numbers, .src = (char *)numbers, .src_end = (char *)(numbers + COUNT)};
    for (int pass = 0; pass < 2; pass++) {
        const struct move_setting setting = {.tuning = mdli_tuning(),
                                             .element = conversion_of(pass ? &to_float : &options)};
        mdli_move_listed(&setting, &buffers, COUNT, at, at, nullptr);
    }
    for (int32_t k = 0; k < COUNT; k++)
        cr_assert_arr_eq(&numbers[k], &(float){(float)(k + 5)}, sizeof(float));
}

/* Steps back up at both ends and between chunks, which must convert no number twice. */
Test(shapes, a_run_may_be_its_own_source)
{
    enum { MOST = 1200, WIDEST = 16 };
    static char numbers[MOST * WIDEST + LINE_BYTES], expected[sizeof numbers];
    static double factors[MOST];
    dice d = {.seed = 7};
    for (size_t k = 0; k < MOST; k++)
        factors[k] = (double)roll(&d, -999, 999) / 37;
    for (long left = rounds(1500); left > 0; left--) {
        do
            roll_job(&d);
        while (job.setting.element.dst_bytes != job.setting.element.src_bytes);
        job.options.scale = one_in(&d, 2) ? factors : nullptr;
        job.setting.element = conversion_of(&job.options);
        const struct tier *tier = mdli_tuning()->tier;
        while (tier->narrower && one_in(&d, 2))
            tier = tier->narrower;
        roll_setting(&d, tier);
        const ptrdiff_t bytes = (ptrdiff_t)job.setting.element.dst_bytes, varies = roll(&d, 0, 1);
        const ptrdiff_t count = roll(&d, 2, MOST >> pick(&d, 5)), lead = roll(&d, 0, LINE_BYTES);
        for (ptrdiff_t k = 0; k < count; k++)
            roll_element(&d, job.options.src_type, numbers + lead + k * bytes);
        memcpy(expected, numbers, sizeof numbers);
        for (ptrdiff_t k = 0; k < count; k++)
            convert_by_oracle(expected + lead + k * bytes, numbers + lead + k * bytes, &job.options,
                              (size_t)(k * varies));
        const struct box box = {
            .rank = 1,
            .axes = {{.extent = (size_t)count, .dst = bytes, .src = bytes, .scale = varies}}};
        const struct buffers buffers = {
            .dst = numbers + lead, .src = numbers + lead, .src_end = numbers + sizeof numbers};
        cr_assert_eq(mdli_move_overlapping(&box, &job.setting, &buffers), MDL_OK);
        cr_assert(memcmp(numbers, expected, sizeof numbers) == 0, "%s: %s to %s", tier->name,
                  mdl_type_name(job.options.src_type), mdl_type_name(job.options.dst_type));
    }
}

/* The upper triangle of a matrix, full in either order or packed by rows or by columns. */
static struct surface roll_triangle(dice *d, ptrdiff_t side, size_t element_bytes)
{
    const ptrdiff_t bytes = (ptrdiff_t)element_bytes;
    const struct surface choices[] = {{.stride = {side * bytes, bytes}},
                                      {.stride = {bytes, side * bytes}},
                                      {.stride = {side * bytes, bytes}, .growth = {-bytes, 0}},
                                      {.stride = {bytes, 0}, .growth = {0, bytes}}};
    return choices[pick(d, COUNT_OF(choices))];
}

static void move_trapezoid(const void *trapezoid, const struct buffers *buffers, size_t part,
                           size_t parts)
{
    mdli_move_trapezoid(trapezoid, &job.setting, buffers, part, parts);
}

Test(shapes, trapezoids)
{
    dice d = {.seed = 5};
    for (long left = rounds(300); left > 0;) {
        roll_job(&d);
        const ptrdiff_t side = roll(&d, 1, one_in(&d, 4) ? 240 : 70);
        struct trapezoid t = {.extents = {(size_t)side, (size_t)side}};
        t.highest = one_in(&d, 3) ? roll(&d, 0, side - 1) : side - 1;
        t.dst = roll_triangle(&d, side, job.setting.element.dst_bytes);
        t.src = roll_triangle(&d, side, job.setting.element.src_bytes);
        const ptrdiff_t step = roll(&d, -1, 1);
        t.scale.start = step < 0 ? side - 1 : 0;
        t.scale.stride[pick(&d, 2)] = step;
        for (size_t i = 0; i < t.extents[0]; i++)
            for (size_t j = i; j < t.extents[1] && j - i <= (size_t)t.highest; j++)
                add_element(surface_offset(&t.dst, i, j), surface_offset(&t.src, i, j),
                            surface_offset(&t.scale, i, j));
        orient(&t);
        left -= check_job(&d, move_trapezoid, &t);
    }
}
