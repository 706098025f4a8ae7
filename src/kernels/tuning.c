#include "kernels/tuning.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <mdlayout/mdlayout.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

/* These tests cover the operating system's support for the registers too. */
static const struct tier *best_tier(void)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2"))
        return __builtin_cpu_supports("sse2") ? &mdli_tier_sse2 : &mdli_tier_scalar;
    bool permutes_bytes =
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi");
    return permutes_bytes ? &mdli_tier_avx512 : &mdli_tier_avx2;
}

/* Intel and AMD list their caches in one format, under different leaves. */
static void measure_caches(size_t bytes_by_level[4])
{
    const unsigned leaves[] = {4, 0x8000001d};
    enum { NO_MORE = 0, INSTRUCTIONS = 2, MOST_CACHES = 8 };
    for (size_t k = 0; k < 2; k++) {
        unsigned a, b, c, d;
        for (unsigned cache = 0; cache < MOST_CACHES; cache++) {
            if (!__get_cpuid_count(leaves[k], cache, &a, &b, &c, &d) || (a & 31) == NO_MORE)
                break;
            unsigned level = a >> 5 & 7;
            size_t ways = (b >> 22) + 1;
            size_t partitions = (b >> 12 & 0x3ff) + 1;
            if ((a & 31) != INSTRUCTIONS && level <= 3)
                bytes_by_level[level] = ways * partitions * ((b & 0xfff) + 1) * (c + 1);
        }
    }
}

#else

static const struct tier *best_tier(void)
{
#if defined(__aarch64__) && !defined(__AARCH64EB__)
    return &mdli_tier_neon;
#else
    return &mdli_tier_scalar;
#endif
}

static void measure_caches(const size_t bytes_by_level[4])
{
    (void)bytes_by_level;
}

#endif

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

struct tuning mdli_derive_tuning(const struct tier *tier, const struct caches *caches)
{
    return (struct tuning){
        .tier = tier,
        .l1_bytes = MAX(caches->l1.bytes, 2048),
        .l2_bytes = MAX(caches->l2.bytes, 8192),
        .stream_above = tier->streams ? caches->l3.bytes / 8 * 5 : SIZE_MAX,
    };
}

static struct tuning tuning;
static atomic_bool machine_is_known;

static void inspect_machine(void)
{
    size_t bytes_by_level[4] = {0, 32 << 10, 512 << 10, 16 << 20};
    measure_caches(bytes_by_level);
    const struct caches caches = {.l1.bytes = bytes_by_level[1],
                                  .l2.bytes = bytes_by_level[2],
                                  .l3.bytes = bytes_by_level[3]};
    tuning = mdli_derive_tuning(capped(best_tier()), &caches);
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
