/* Copies on a machine with a random tier and tiny caches, where small arrays take the paths of
 * large ones. It uses the library's internals. */
#ifndef TESTS_SUPPORT_DRAWN_MACHINE_H
#define TESTS_SUPPORT_DRAWN_MACHINE_H

#include "copy/aliasing.h"
#include "copy/run.h"
#include "support/copy_check.h"

static inline struct tuning draw_tuning(dice *d)
{
    const struct tier *tier = mdli_tuning()->tier;
    while (tier->narrower && one_in(d, 3))
        tier = tier->narrower;
    struct caches caches;
    caches.l1 = (struct cache){.bytes = (size_t)512 << pick(d, 6), .ways = 8, .sharers = 1};
    caches.l2 = (struct cache){.bytes = caches.l1.bytes << pick(d, 6), .ways = 8, .sharers = 1};
    caches.l3 = (struct cache){.bytes = caches.l2.bytes << pick(d, 4), .ways = 16, .sharers = 1};
    struct tuning tuning = mdli_derive_tuning(tier, &caches);
    tuning.scratch_floor >>= pick(d, 8);
    return tuning;
}

static inline mdl_status copy_on_drawn_machine(dice *d, const copy_case *c)
{
    const struct tuning tuning = draw_tuning(d);
    struct job job;
    TRY(start_job(&job, c->dst.map, c->src.map, c->element_size, &c->options, &tuning));
    if (c->dst.bytes == 0 || needs_large_zero(&job))
        return copy_by_any_call(d, c);
    job.elements_for_a_box >>= 2 * pick(d, 6);
    TRY(mdli_finish_job(&job));
    TRY(mdli_check_offsets(&job));
    const char *src = (const char *)c->src.data;
    const struct buffers arrays = {
        .dst = (char *)c->dst.data, .src = src, .src_end = src + c->src.bytes};
    if (operands_overlap(&job, &arrays))
        return mdli_run_overlapping(&job, &arrays, 1);
    struct program *program = nullptr;
    mdl_status status = one_in(d, 2) ? mdli_compile(&job, &program) : MDL_OK;
    const size_t parts = one_in(d, 4) ? 2 + pick(d, 5) : 1;
    for (size_t part = parts; status == MDL_OK && part-- > 0;)
        status = mdli_run_share(&job, program, &arrays, part, parts);
    free(program);
    return status;
}

#endif
