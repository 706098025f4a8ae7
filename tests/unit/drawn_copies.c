/* Random layouts and options on every tier, with caches so small that all paths are taken. */
#include <criterion/criterion.h>

#include "support/drawn_machine.h"
#include "support/heap.h"
#include "support/make.h"

Test(drawn_copies, agree_with_the_plain_loop)
{
    const char *factor = getenv("MDLAYOUT_TEST_ROUNDS");
    const long rounds = 6000 * (factor ? strtol(factor, nullptr, 10) : 1);
    dice d = {.seed = (uint64_t)rounds};
    for (long round = 0; round < rounds; round++, release_to(0))
        check_copy_case(&d, random_copy_case(&d, round % 8 ? 600 : 20000), copy_on_drawn_machine);
}

/* Larger than the random cases, so that rows are long enough to be streamed as tracks. */
Test(drawn_copies, ragged_blocks_and_borders_stream_together)
{
    static const char *const tags[] = {"aBC8b16c", "ABC2a4b32c", "aCB24c8b", "aBc16b", "abc"};
    dice d = {.seed = 2};
    for (int round = 0; round < 400; round++, release_to(0)) {
        const int64_t extents[] = {1 + (int64_t)pick(&d, 3), 1 + (int64_t)pick(&d, 40),
                                   20 + (int64_t)pick(&d, 100)};
        const int64_t before[] = {0, (int64_t)pick(&d, 2), (int64_t)pick(&d, 3)};
        const mdl_mapping *blocked = tagged(3, extents, tags[pick(&d, COUNT(tags))]);
        copy_case c = {.dst.map = right(3, extents),
                       .src.map = blocked,
                       .element_size = (size_t)2 << pick(&d, 3),
                       .options.struct_size = sizeof c.options};
        if (round % 3 == 1) {
            c.src.map = c.dst.map;
            c.dst.map = whole_blocks(blocked);
            c.options.border = MDL_BORDER_CONSTANT;
        } else if (round % 3 == 2) {
            c.dst.map =
                right(SHAPE(extents[0], extents[1] + 2 * before[1], extents[2] + 2 * before[2]));
            c.options.before = before;
            c.options.border = one_in(&d, 2) ? MDL_BORDER_CONSTANT : MDL_BORDER_WRAP;
        }
        check_copy_case(&d, c, copy_on_drawn_machine);
    }
}

static int refused_request;

/* On this machine the copies below outgrow the caches, and so ask for one stage or list. */
static mdl_status copy_beyond_the_caches(dice *, const copy_case *c)
{
    const struct caches caches = {.l1 = {.bytes = 32 << 10, .ways = 8},
                                  .l2 = {.bytes = 64 << 10, .ways = 8},
                                  .l3 = {.bytes = 64 << 10, .ways = 8}};
    const struct tuning tuning = mdli_derive_tuning(mdli_tuning()->tier, &caches);
    struct job job;
    TRY(start_job(&job, c->dst.map, c->src.map, c->element_size, &c->options, &tuning));
    TRY(mdli_finish_job(&job));
    const char *src = (const char *)c->src.data;
    const struct buffers arrays = {
        .dst = (char *)c->dst.data, .src = src, .src_end = src + c->src.bytes};
    if (operands_overlap(&job, &arrays))
        return copy_by_any_call(&(dice){.seed = 1}, c);
    watch_heap(refused_request);
    const mdl_status status = mdli_run_share(&job, nullptr, &arrays, 0, 1);
    const struct heap_use use = stop_watching();
    cr_expect_eq(use.requests, tuning.tier->streams);
    cr_expect_eq(use.leaks, 0);
    return status;
}

Test(drawn_copies, streamed_copies_use_the_heap_or_do_without)
{
    dice d = {.seed = 1};
    for (int round = 0; round < 16; round++, release_to(0)) {
        refused_request = round % 2 - 1;
        copy_case padded = {.dst.map = right(SHAPE(402, 106)),
                            .src.map = right(SHAPE(400, 100)),
                            .element_size = 2,
                            .options = {.struct_size = sizeof padded.options,
                                        .before = I64(1, 3),
                                        .border = MDL_BORDER_EDGE}};
        check_copy_case(&d, padded, copy_beyond_the_caches);
        copy_case transposed = {.dst.map = right(SHAPE(150, 300)),
                                .src.map = left(SHAPE(150, 300)),
                                .element_size = 8,
                                .options = {.struct_size = sizeof transposed.options}};
        check_copy_case(&d, transposed, copy_beyond_the_caches);
    }
}
