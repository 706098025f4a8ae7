/* Strided boxes of every class that the engine tells apart. */
#include <criterion/criterion.h>
#include <string.h>

#include "check.h"
#include "move/move.h"

enum { MOST_AXES = 14 };

struct shape {
    size_t rank;
    int64_t extents[MOST_AXES];
    int64_t dst[MOST_AXES], src[MOST_AXES]; /* Strides, in elements. */
};

/* The strategies that the widest tier has used. */
static char used[512];

static void expect_strategy(const char *name)
{
    cr_expect(strstr(used, name), "no box moved as \"%s\"", name);
}

static int64_t origin_of(const struct shape *shape, const int64_t *strides, int64_t sign)
{
    int64_t origin = 0;
    for (size_t r = 0; r < shape->rank; r++)
        origin -= MIN(sign * strides[r], 0) * (shape->extents[r] - 1);
    return origin;
}

static void move_by_loop(const struct subject *subject, const struct buffers *buffers)
{
    const struct shape *shape = subject->shape;
    const size_t size = subject->element_bytes;
    int64_t index[MOST_AXES] = {};
    int64_t to = origin_of(shape, shape->dst, 1), from = origin_of(shape, shape->src, 1);
    for (size_t r = 0; r < shape->rank;) {
        memcpy(buffers->dst + (size_t)to * size, buffers->src + (size_t)from * size, size);
        for (r = 0; r < shape->rank; r++) {
            const int64_t step = index[r] + 1 < shape->extents[r] ? 1 : -index[r];
            index[r] += step;
            to += step * shape->dst[r];
            from += step * shape->src[r];
            if (step > 0)
                break;
        }
    }
}

static void move_by_engine(const struct subject *subject, const struct move_setting *setting,
                           const struct buffers *buffers, size_t part, size_t parts, char text[512])
{
    const struct shape *shape = subject->shape;
    const ptrdiff_t size = (ptrdiff_t)subject->element_bytes;
    struct box box = {.dst_start = (ptrdiff_t)origin_of(shape, shape->dst, 1) * size,
                      .src_start = (ptrdiff_t)origin_of(shape, shape->src, 1) * size};
    for (size_t r = 0; r < shape->rank; r++)
        box_add_axis(&box, (struct axis){.extent = (size_t)shape->extents[r],
                                         .dst = (ptrdiff_t)shape->dst[r] * size,
                                         .src = (ptrdiff_t)shape->src[r] * size});
    box_merge_axes(&box);
    /* A plan must survive being copied. */
    static struct move planned, move;
    mdli_plan_move(&planned, &box, setting);
    move = planned;
    memset(&planned, 0x55, sizeof planned);
    mdli_describe_move(&move, &(struct text){.buffer = text, .capacity = 512});
    if (parts == 1 && !setting->reused)
        mdli_move_box(&box, setting, buffers);
    else
        mdli_run_move(&move, buffers, part, parts);

    char name[64];
    (void)snprintf(name, sizeof name, "<%.*s>", (int)(strstr(text, " on ") - text), text);
    const size_t length = strlen(used);
    if (strstr(text, "in order") && (uintptr_t)buffers->dst % SEGMENT == 0)
        (void)snprintf(strchr(name, '>'), sizeof " in order>", " in order>");
    if (setting->tuning->tier == mdli_tuning()->tier && !strstr(used, name))
        (void)snprintf(used + length, sizeof used - length, "%s", name);
}

static void check_box(const struct shape *shape, size_t size)
{
    const int64_t dst_span = origin_of(shape, shape->dst, 1) + origin_of(shape, shape->dst, -1) + 1;
    const int64_t src_span = origin_of(shape, shape->src, 1) + origin_of(shape, shape->src, -1) + 1;
    if (MAX(dst_span, src_span) <= ARENA_BYTES)
        check_move(&(struct subject){.shape = shape,
                                     .element_bytes = size,
                                     .dst_bytes = (size_t)dst_span * size,
                                     .src_bytes = (size_t)src_span * size,
                                     .by_loop = move_by_loop,
                                     .by_engine = move_by_engine});
}

/* A dense array with its axes in a random order and, once in `rarity` chances for each axis and
 * each of them, a step, padding, a flip or a broadcast. */
static void draw_strides(struct shape *shape, int64_t *strides, int64_t rarity)
{
    size_t order[MOST_AXES];
    const bool shuffled = !one_in(3);
    for (size_t k = 0; k < shape->rank; k++) {
        size_t other = shuffled ? (size_t)between(0, (int64_t)k) : k;
        order[k] = other == k ? k : order[other];
        order[other] = k;
    }
    int64_t stride = 1;
    for (size_t k = 0; k < shape->rank; k++) {
        size_t r = order[k];
        if (one_in(rarity))
            stride *= between(2, 4);
        else if (k > 0 && one_in(rarity))
            stride = one_in(2) ? stride + between(1, 5) : (stride + 63) / 64 * 64;
        strides[r] = one_in(rarity) ? -stride : stride;
        if (strides == shape->src && one_in(2 * rarity))
            strides[r] = one_in(2) ? 0 : between(-3, 3);
        else
            stride *= shape->extents[r];
    }
}

static void check_any_strides(struct shape shape, size_t size)
{
    draw_strides(&shape, shape.dst, one_in(2) ? 1000 : 2 + 2 * (int64_t)shape.rank);
    draw_strides(&shape, shape.src, one_in(3) ? 1000 : 2 + (int64_t)shape.rank);
    check_box(&shape, size);
}

static int64_t round_up(int64_t value, int64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

Test(boxes, matrices)
{
    for (int round = rounds(500); round > 0; round--) {
        const size_t size = any_element_size();
        const int64_t longest = between(2, 1 + 700 / (int64_t)MIN(size, 8));
        struct shape shape = {.rank = one_in(4) ? 3 : 2};
        shape.extents[0] = between(1, longest);
        shape.extents[1] = between(1, 60000 / longest / (int64_t)size + 2);
        shape.extents[2] = between(1, 3);
        for (size_t r = 0; r < 2 && one_in(2); r++)
            shape.extents[r] = round_up(shape.extents[r], 64);
        check_any_strides(shape, size);
    }
    expect_strategy("<moves>");
    expect_strategy("<long runs>");
    expect_strategy("<transposed moves>");
    if (mdli_tuning()->tier->narrower)
        expect_strategy("<register transpose>");
}

Test(boxes, tiny)
{
    for (int round = rounds(3000); round > 0; round--) {
        struct shape shape = {.rank = (size_t)between(1, 3)};
        for (size_t r = 0; r < shape.rank; r++)
            shape.extents[r] = between(1, shape.rank < 3 && one_in(2) ? 40 : 6);
        check_any_strides(shape, any_element_size());
    }
}

/* Every way for blocks and small squares to fit, with and without padding. */
Test(boxes, small_transposes)
{
    for (int round = rounds(1500); round > 0; round--) {
        const size_t size = (size_t)1 << between(0, 4);
        const int64_t longest = 4 + (one_in(2) ? 24 : 140) / (int64_t)size;
        const int64_t rows = between(2, longest), columns = between(2, longest);
        check_box(&(struct shape){.rank = 2,
                                  .extents = {rows, columns},
                                  .dst = {(columns + between(0, 1)) * (one_in(8) ? -1 : 1), 1},
                                  .src = {1, (rows + between(0, 1)) * (one_in(8) ? -1 : 1)}},
                  size);
    }
}

/* Rows that all start alike in their cache lines, wherever that is. */
Test(boxes, long_aligned_rows)
{
    for (int round = rounds(120); round > 0; round--) {
        const size_t size = (size_t)1 << between(0, 4);
        const int64_t line = 64 / (int64_t)size;
        const int64_t rows = between(8 * line, 36 * line), columns = between(line, 2 * line + 8);
        check_box(&(struct shape){.rank = 2,
                                  .extents = {rows, columns},
                                  .dst = {1, round_up(rows, line)},
                                  .src = {round_up(columns, one_in(2) ? line : 1), 1}},
                  size);
    }
}

/* Rows that all fall into one set of the caches, on either side or both. */
Test(boxes, crowded_rows)
{
    for (int round = rounds(120); round > 0; round--) {
        const size_t size = any_element_size();
        const int64_t pitch = is_power_of_2(size) ? MAX(1024 / (int64_t)size, 1) : 256;
        const int64_t rows = between(8, 1 + 700 / (int64_t)MIN(size, 8)), columns = between(8, 130);
        check_box(&(struct shape){.rank = 2,
                                  .extents = {rows, columns},
                                  .dst = {1, round_up(rows, one_in(2) ? 1 : pitch)},
                                  .src = {round_up(columns, one_in(4) ? 1 : pitch), 1}},
                  size);
    }
}

Test(boxes, pixels)
{
    for (int round = rounds(900); round > 0; round--) {
        const size_t size = any_element_size();
        struct shape shape = {.rank = (size_t)between(2, 4)};
        shape.extents[0] = between(1, one_in(4) ? 20 : 5);
        shape.extents[1] = between(20, 20 + 4000 / (int64_t)size);
        shape.extents[2] = between(1, 4);
        shape.extents[3] = between(1, 3);
        check_any_strides(shape, size);
    }
    expect_strategy("<moves in passes>");
    static const char *const shuffling[] = {"<split>", "<join>", "<shuffle>", "<wide shuffle>"};
    for (size_t k = 0; mdli_tuning()->tier->shufflers && k < COUNT_OF(shuffling); k++)
        expect_strategy(shuffling[k]);
}

/* Long enough for a kernel to stream by itself, at any alignment. */
Test(boxes, long_rows_of_pixels)
{
    for (int round = rounds(60); round > 0; round--) {
        const size_t size = (size_t)1 << between(0, 3);
        const int64_t channels = between(2, 4),
                      pixels = round_up(between(9000, 20000) / (int64_t)size, 64);
        struct shape shape = {.rank = 3,
                              .extents = {channels, pixels - between(0, 1) * 5, between(1, 2)},
                              .dst = {1, channels, channels * pixels}};
        draw_strides(&shape, shape.src, 4);
        check_box(&shape, size);
    }
}

Test(boxes, every_count_of_channels)
{
    for (int round = rounds(2); round > 0; round--) {
        for (size_t size = 1; size <= 16; size *= 2) {
            for (int64_t channels = 2; channels <= 33; channels++) {
                const int64_t pixels = between(1, one_in(3) ? 70 : 1500 / (int64_t)size);
                const int64_t plane = one_in(2) ? pixels : round_up(pixels, 1024 / (int64_t)size);
                struct shape shape = {.rank = 2, .extents = {channels, pixels}};
                for (int joins = 0; joins < 2; joins++) {
                    memcpy(joins ? shape.dst : shape.src, (int64_t[]){1, channels}, 16);
                    memcpy(joins ? shape.src : shape.dst, (int64_t[]){plane, 1}, 16);
                    check_box(&shape, size);
                }
            }
        }
    }
}

Test(boxes, many_short_axes)
{
    for (int round = rounds(500); round > 0; round--) {
        const size_t size = any_element_size();
        const int64_t longest = one_in(2) ? between(2, 4) : between(5, 30);
        struct shape shape = {.rank = 0};
        for (int64_t bytes = (int64_t)size; shape.rank < MOST_AXES && bytes * longest < 60000;)
            bytes *= shape.extents[shape.rank++] = between(2, longest);
        check_any_strides(shape, size);
    }
}

/* A plain matrix into blocks whose levels take turns between its two axes, as in VNNI panels, tiles
 * and Morton order. */
Test(boxes, blocks)
{
    for (int round = rounds(1500); round > 0; round--) {
        const size_t size = (size_t)1 << between(0, 4);
        const size_t first_axis = (size_t)between(0, 1);
        const int64_t most_doublings = between(1, 6);
        struct shape shape = {.rank = 0};
        int64_t elements = 1, reach[2] = {1, 1};
        for (; shape.rank < MOST_AXES && elements * (int64_t)size < 20000; shape.rank++) {
            const size_t r = shape.rank, axis = (first_axis + r) % 2;
            const int64_t extent = one_in(6) ? between(2, 40) : 1 << between(1, most_doublings);
            shape.extents[r] = MIN(extent, 80000 / (int64_t)size / elements);
            shape.dst[r] = elements;
            shape.src[r] = reach[axis];
            elements *= shape.extents[r];
            reach[axis] *= shape.extents[r];
        }
        const int64_t pitch = reach[1] + between(0, 1) * between(1, 1100 / (int64_t)size);
        for (size_t r = first_axis; r < shape.rank; r += 2)
            shape.src[r] *= pitch;
        check_box(&shape, size);
    }
    const struct tier *tier = mdli_tuning()->tier;
    static const char *const streamers[] = {"<shuffle in order>", "<register transpose in order>",
                                            "<transposed moves in order>", "<moves in order>"};
    for (size_t k = 0; tier->streams && tier->shufflers && k < COUNT_OF(streamers); k++)
        expect_strategy(streamers[k]);
}

Test(boxes, long_runs)
{
    for (int round = rounds(100); round > 0; round--) {
        struct shape shape = {.rank = 3};
        for (size_t r = 0; r < shape.rank; r++)
            shape.extents[r] = r ? between(1, 5) : between(100, 3000);
        check_any_strides(shape, (size_t)between(1, 8));
    }
}

Test(boxes, broadcasts)
{
    for (int round = rounds(300); round > 0; round--) {
        struct shape shape = {.rank = 2, .src = {between(-3, 3), 0}};
        shape.extents[0] = between(1, 9);
        shape.extents[1] = between(1, one_in(2) ? 80 : 6000);
        draw_strides(&shape, shape.dst, 8);
        check_box(&shape, any_element_size());
    }
}

/* Strides such as (2,3):(3,2), where the gaps of one axis hold the elements of another. */
Test(boxes, interleaved_destinations)
{
    for (int round = rounds(100); round > 0; round--) {
        const int64_t step = between(2, 5);
        struct shape shape = {.rank = 2, .dst = {step * between(1, 40) + 1, step}};
        shape.extents[0] = between(2, step);
        shape.extents[1] = between(2, 1500);
        draw_strides(&shape, shape.src, 6);
        check_box(&shape, any_element_size());
    }
}
