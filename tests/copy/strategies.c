/* Every copy strategy on every instruction set of this CPU, against a loop over the indices. The
 * buffers lie against guard pages, and thresholds are lowered so that the large-array paths run. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "copy/job.h"
#include "guarded.h"
#include "support/random.h"

enum { ARENA_BYTES = 1 << 20, MARGIN = 128, MOST_AXES = 14, CANARY = 0xc5 };

static uint64_t seed = 1;

static int64_t between(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

static bool one_in(int64_t chances)
{
    return between(1, chances) == 1;
}

static size_t any_element_size(void)
{
    static const size_t sizes[] = {1, 1, 1, 2, 2, 3, 4, 4, 4, 6, 8, 8, 12, 16};
    if (one_in(6))
        return (size_t)between(1, one_in(3) ? 300 : 40);
    return sizes[between(0, sizeof sizes / sizeof *sizes - 1)];
}

/* How often each strategy ran, within and beyond the cache. */
static struct tally {
    const char *name;
    int runs[2];
} tallies[16];

static struct tally *tally_of(const char *name)
{
    struct tally *tally = tallies;
    while (tally->name && strcmp(tally->name, name) != 0)
        tally++;
    tally->name = name;
    return tally;
}

/* Against the start of the arena, against its end, or anywhere in a cache line. */
static size_t place(size_t bytes)
{
    if (one_in(2))
        return one_in(2) ? 0 : ARENA_BYTES - bytes;
    return MARGIN + (size_t)(one_in(2) ? between(0, 63) : 16 * between(0, 3));
}

static void copy_by_loop(unsigned char *dst, const mdl_mapping *to, const unsigned char *src,
                         const mdl_mapping *from, size_t size)
{
    mdl_triangle triangle;
    mdl_order order;
    bool packs = mdl_packed_variant(to, &triangle, &order) == MDL_OK;
    int64_t index[MOST_AXES] = {0};
    do {
        if (!packs || (triangle == MDL_UPPER ? index[0] <= index[1] : index[0] >= index[1]))
            memcpy(dst + (size_t)mdl_offset(to, index) * size,
                   src + (size_t)mdl_offset(from, index) * size, size);
    } while (advance_index(mdl_rank(to), mdl_extents(to), index));
}

static void run_on_tier(struct job *job, const struct tier *tier, bool beyond_cache,
                        unsigned char *dst, const unsigned char *src)
{
    struct machine machine = {tier, 2048, 8192, beyond_cache ? 0 : SIZE_MAX};
    job->machine = &machine;
    cr_assert_eq(mdli_route_job(job), MDL_OK);
    if (job->route == BY_BOX) {
        static struct recipe recipe;
        mdli_write_recipe(&recipe, &job->box, &machine, job->stream, !one_in(4));
        job->recipe = &recipe;
        if (tier == mdli_machine()->tier)
            tally_of(recipe.strategy->name)->runs[beyond_cache]++;
    }
    size_t parts = one_in(5) ? (size_t)between(2, 7) : 1;
    for (size_t part = parts; part-- > 0;)
        cr_assert_eq(mdli_run_job(job, dst, src, part, parts), MDL_OK);
    job->machine = NULL;
}

/* Frees both mappings. */
static void check_copy(mdl_mapping *to, mdl_mapping *from, size_t size)
{
    static unsigned char *dst_arena, *src_arena;
    static unsigned char expected[ARENA_BYTES];
    if (!dst_arena) {
        dst_arena = guarded_memory(ARENA_BYTES);
        src_arena = guarded_memory(ARENA_BYTES);
        for (size_t k = 0; k < ARENA_BYTES; k++)
            src_arena[k] = (unsigned char)between(0, CANARY - 1);
    }
    struct job job;
    cr_assert_eq(start_job(&job, to, from, size, NULL), MDL_OK);
    if (MAX(job.dst_bytes, job.src_bytes) <= ARENA_BYTES - 3 * MARGIN) {
        size_t dst_at = place(job.dst_bytes);
        const unsigned char *src = src_arena + place(job.src_bytes);
        size_t first = dst_at - MIN(dst_at, MARGIN);
        size_t length = MIN(dst_at + job.dst_bytes + MARGIN, ARENA_BYTES) - first;
        memset(expected + first, CANARY, length);
        copy_by_loop(expected + dst_at, to, src, from, size);
        char to_text[256], from_text[256];
        mdl_describe(to, to_text, sizeof to_text);
        mdl_describe(from, from_text, sizeof from_text);
        for (const struct tier *tier = mdli_machine()->tier; tier; tier = tier->narrower) {
            for (int beyond_cache = 0; beyond_cache < 2; beyond_cache++) {
                memset(dst_arena + first, CANARY, length);
                run_on_tier(&job, tier, beyond_cache, dst_arena + dst_at, src);
                cr_assert(memcmp(dst_arena + first, expected + first, length) == 0,
                          "%s <- %s, %d bytes each, on %s, beyond cache %d", to_text, from_text,
                          (int)size, tier->name, beyond_cache);
            }
        }
    }
    mdl_free(to);
    mdl_free(from);
}

/* A dense array with its axes in a random order and, once in `rarity` chances for each axis and
 * each of them, a step, padding, a flip or a broadcast. */
static mdl_mapping *any_layout(size_t rank, const int64_t *extents, int64_t rarity, bool is_source)
{
    size_t order[MOST_AXES];
    bool shuffled = !one_in(3);
    for (size_t k = 0; k < rank; k++) {
        size_t other = shuffled ? (size_t)between(0, (int64_t)k) : k;
        order[k] = other == k ? k : order[other];
        order[other] = k;
    }
    int64_t strides[MOST_AXES];
    int64_t stride = 1;
    for (size_t k = 0; k < rank; k++) {
        size_t r = order[k];
        if (one_in(rarity))
            stride *= between(2, 4);
        else if (k > 0 && one_in(rarity))
            stride = one_in(2) ? stride + between(1, 5) : (stride + 63) / 64 * 64;
        strides[r] = one_in(rarity) ? -stride : stride;
        if (is_source && one_in(2 * rarity))
            strides[r] = one_in(2) ? 0 : between(-3, 3);
        else
            stride *= extents[r];
    }
    mdl_mapping *m;
    cr_assert_eq(mdl_layout_stride_relaxed(rank, extents, strides, &m), MDL_OK);
    return m;
}

static void check_shape(size_t rank, const int64_t *extents, size_t size)
{
    mdl_mapping *to = any_layout(rank, extents, one_in(2) ? 1000 : 2 + 2 * (int64_t)rank, false);
    check_copy(to, any_layout(rank, extents, one_in(3) ? 1000 : 2 + (int64_t)rank, true), size);
}

static void expect_strategy(const char *name)
{
    const struct tally *tally = tally_of(name);
    cr_expect(tally->runs[0] > 0 && tally->runs[1] > 0, "no copy ran as \"%s\"", name);
}

static bool has_vectors(void)
{
    return mdli_machine()->tier->narrower != NULL;
}

/* The environment may ask for a longer run. */
static int rounds(int usual)
{
    const char *factor = getenv("MDLAYOUT_TEST_ROUNDS");
    return usual * (factor ? (int)strtol(factor, NULL, 10) : 1);
}

Test(strategies, matrices)
{
    for (int round = rounds(500); round > 0; round--) {
        size_t size = any_element_size();
        int64_t longest = between(2, 1 + 700 / (int64_t)MIN(size, 8));
        int64_t extents[3] = {between(1, longest), between(1, 60000 / longest / (int64_t)size + 2),
                              between(1, 3)};
        for (size_t r = 0; r < 2 && one_in(2); r++)
            extents[r] = (extents[r] + 63) / 64 * 64;
        check_shape(one_in(4) ? 3 : 2, extents, size);
    }
    expect_strategy("long runs");
    expect_strategy("moves");
    expect_strategy("tiled moves");
    if (has_vectors()) {
        expect_strategy("register transpose");
        cr_expect(tally_of("small transpose")->runs[0] > 0);
    }
}

/* Rows long enough to be aligned by a lead-in block, with every misalignment. */
Test(strategies, long_aligned_rows)
{
    for (int round = rounds(120); round > 0; round--) {
        size_t size = (size_t)1 << between(0, 4);
        int64_t line = 64 / (int64_t)size;
        int64_t extents[2] = {between(32 * line, 36 * line), between(line, 2 * line + 8)};
        mdl_mapping *to, *from;
        cr_assert_eq(mdl_layout_left_padded(2, extents, line, &to), MDL_OK);
        cr_assert_eq(mdl_layout_right_padded(2, extents, one_in(2) ? line : 1, &from), MDL_OK);
        check_copy(to, from, size);
    }
}

/* Source rows that all fall into one set of the caches. */
Test(strategies, crowded_rows)
{
    for (int round = rounds(120); round > 0; round--) {
        size_t size = any_element_size();
        int64_t extents[2] = {between(8, 1 + 700 / (int64_t)MIN(size, 8)), between(8, 130)};
        mdl_mapping *to, *from;
        cr_assert_eq(mdl_layout_left_padded(2, extents, one_in(4) ? 1 : 64, &to), MDL_OK);
        cr_assert_eq(
            mdl_layout_right_padded(
                2, extents, size <= 16 && is_power_of_2(size) ? 1024 / (int64_t)size : 1024, &from),
            MDL_OK);
        check_copy(to, from, size);
    }
}

Test(strategies, channels)
{
    for (int round = rounds(900); round > 0; round--) {
        size_t size = any_element_size();
        int64_t extents[4] = {between(1, one_in(4) ? 20 : 5),
                              between(20, 20 + 4000 / (int64_t)size), between(1, 4), between(1, 3)};
        check_shape((size_t)between(2, 4), extents, size);
    }
    if (mdli_machine()->tier->shuffle)
        expect_strategy("shuffle");
}

Test(strategies, many_short_axes)
{
    for (int round = rounds(500); round > 0; round--) {
        size_t size = any_element_size();
        int64_t longest = one_in(2) ? between(2, 4) : between(5, 30);
        int64_t extents[MOST_AXES];
        size_t rank = 0;
        for (int64_t bytes = (int64_t)size; rank < MOST_AXES && bytes * longest < 60000; rank++)
            bytes *= extents[rank] = between(2, longest);
        check_shape(rank, extents, size);
    }
    if (mdli_machine()->tier->vector_bytes > 16)
        expect_strategy("narrow register transpose");
}

Test(strategies, long_runs)
{
    for (int round = rounds(100); round > 0; round--)
        check_shape(3, (int64_t[]){between(100, 3000), between(1, 5), between(1, 5)},
                    (size_t)between(1, 8));
}

Test(strategies, fills)
{
    for (int round = rounds(300); round > 0; round--) {
        int64_t extents[2] = {between(1, 9), between(1, one_in(2) ? 80 : 6000)};
        mdl_mapping *from;
        cr_assert_eq(mdl_layout_stride_relaxed(2, extents, (int64_t[]){between(-3, 3), 0}, &from),
                     MDL_OK);
        check_copy(any_layout(2, extents, 8, false), from, any_element_size());
    }
    expect_strategy("fill");
}

/* Strides such as (2,3):(3,2), where the gaps of one axis hold the elements of another. */
Test(strategies, interleaved_destinations)
{
    for (int round = rounds(100); round > 0; round--) {
        int64_t step = between(2, 5);
        int64_t extents[2] = {between(2, step), between(2, 1500)};
        mdl_mapping *to;
        cr_assert_eq(
            mdl_layout_stride(2, extents, (int64_t[]){step * between(1, 40) + 1, step}, &to),
            MDL_OK);
        check_copy(to, any_layout(2, extents, 6, true), any_element_size());
    }
}

static mdl_mapping *any_packed(int64_t n)
{
    mdl_mapping *m;
    cr_assert_eq(
        mdl_layout_blas_packed(n, (mdl_triangle)between(0, 1), (mdl_order)between(0, 1), &m),
        MDL_OK);
    return m;
}

Test(strategies, triangles)
{
    for (int round = rounds(300); round > 0; round--) {
        size_t size = any_element_size();
        int64_t n = between(1, one_in(3) && size <= 16 ? 220 : 40);
        int64_t extents[2] = {n, n};
        bool packs = one_in(2);
        mdl_mapping *to = packs ? any_packed(n) : any_layout(2, extents, 8, false);
        check_copy(to, packs && !one_in(3) ? any_layout(2, extents, 8, true) : any_packed(n), size);
    }
}
