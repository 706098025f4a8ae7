#include "kernels/tuning.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <mdlayout/mdlayout.h>

#include "kernels/cpu.h"

static const struct tier *capped(const struct tier *best)
{
    const char *setting = getenv("MDLAYOUT_ISA");
    char name[16];
    if (setting && sscanf(setting, "%15s", name) == 1)
        for (const struct tier *tier = best; tier; tier = tier->narrower)
            if (strcasecmp(name, tier->name) == 0)
                return tier;
    return best;
}

static size_t or_typical(size_t figure, size_t least, size_t typical)
{
    return figure ? MAX(figure, least) : typical;
}

struct tuning mdli_derive_tuning(const struct tier *tier, const struct caches *caches)
{
    /* One core can fill a cache that this many share. Of a larger one it gets only a part. */
    enum { SHARERS_OF_A_CLUSTER = 16 };
    const size_t line = LINE_BYTES;
    const size_t l1 = or_typical(caches->l1.bytes, 2 << 10, 32 << 10);
    const size_t l2 = or_typical(caches->l2.bytes, 8 << 10, 512 << 10);
    const size_t l3 = or_typical(caches->l3.bytes, l2, 16 << 20);
    const size_t ways = MIN(or_typical(caches->l1.ways, 1, 8), l1 / LINE_BYTES);
    const size_t clusters = (size_t)divide_up(MAX(caches->l3.sharers, 1), SHARERS_OF_A_CLUSTER);
    const size_t l3_share = MAX(l3 / clusters, l2);
    return (struct tuning){
        .tier = tier,
        .l1_bytes = l1,
        .l2_bytes = l2,
        .l1_ways = ways,
        .l1_sets = (size_t)1 << log2_up(l1 / LINE_BYTES / ways),
        .l2_way_bytes = (size_t)1 << log2_up(l2 / or_typical(caches->l2.ways, 1, 8)),
        .lead_above = 4 * l2,
        .prefetch_above = l3_share / 3,
        .stream_above = tier->streams ? l3_share / 4 * 3 : SIZE_MAX,
        .always_stream_above = tier->streams ? l3 / 4 * 3 : SIZE_MAX,
        .near_tile = {.dst_bytes = 2 * line, .fewest_streams = 16, .most_streams = l1 / line / 8},
        .gathered_tile = {.dst_bytes = 4 * line,
                          .fewest_streams = 64,
                          .most_streams = l1 / line / 4},
        .middle_tile = {.dst_bytes = 4 * line,
                        .src_bytes = 4 * line,
                        .fewest_streams = 32,
                        .most_streams = l1 / line / 4},
        .tall_tile = {.dst_bytes = 16 * line,
                      .src_bytes = line,
                      .fewest_streams = 32,
                      .most_streams = l1 / line / 2},
        .broad_tile = {.dst_bytes = 16 * line,
                       .src_bytes = 8 * line,
                       .fewest_streams = 32,
                       .most_streams = l1 / line / 8},
        .followed_tile = {.dst_bytes = line,
                          .src_bytes = 4 * line,
                          .fewest_streams = 16,
                          .most_streams = l1 / line / 4},
        .sweep_tile_bytes = l1 / 8,
        .traffic_for_a_thread = 8 << 20,
        .scratch_floor = 1 << 20,
    };
}

static struct tuning tuning;
static atomic_bool machine_is_known;

static void inspect_machine(void)
{
    const struct caches caches = mdli_find_caches();
    tuning = mdli_derive_tuning(capped(mdli_best_tier()), &caches);
    atomic_store(&machine_is_known, true);
}

const struct tuning *mdli_tuning(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load(&machine_is_known))
        pthread_once(&once, inspect_machine);
    return &tuning;
}

const char *mdl_isa(void)
{
    return mdli_tuning()->tier->name;
}
