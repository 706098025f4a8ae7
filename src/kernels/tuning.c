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

struct tuning mdli_derive_tuning(const struct tier *tier, const struct caches *caches)
{
    return (struct tuning){
        .tier = tier,
        .l1_bytes = caches->l1.bytes ? MAX(caches->l1.bytes, 2048) : 32 << 10,
        .l2_bytes = caches->l2.bytes ? MAX(caches->l2.bytes, 8192) : 512 << 10,
        .stream_above =
            tier->streams ? (caches->l3.bytes ? caches->l3.bytes : 16 << 20) / 8 * 5 : SIZE_MAX,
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
