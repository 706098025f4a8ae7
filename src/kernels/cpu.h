/* What this CPU says about itself. */
#ifndef MDL_KERNELS_CPU_H
#define MDL_KERNELS_CPU_H

#include "kernels/tier.h"

/* A figure that is not known is 0. */
struct cache {
    size_t bytes, ways;
    size_t sharers; /* How many logical CPUs use it. */
};

struct caches {
    struct cache l1, l2, l3;
};

const struct tier *mdli_best_tier(void);
struct caches mdli_find_caches(void);

#endif
