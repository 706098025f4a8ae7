/* The kernels for this CPU, and every number that depends on its caches. */
#ifndef MDL_KERNELS_TUNING_H
#define MDL_KERNELS_TUNING_H

#include "kernels/cpu.h"

struct tuning {
    const struct tier *tier;
    size_t l1_bytes, l2_bytes;
    /* A job that reads and writes more bytes than this bypasses the cache with its stores. */
    size_t stream_above;
    size_t traffic_for_a_thread; /* Takes as long to copy as a thread does to start and warm up. */
    size_t scratch_floor;        /* Work in place may use this much, however small the array. */
};

/* Any figures give a table with which copies are right. Those that are 0 get typical values. */
struct tuning mdli_derive_tuning(const struct tier *tier, const struct caches *caches);

/* Looks at the CPU and at MDLAYOUT_ISA on the first call only. */
const struct tuning *mdli_tuning(void);

#endif
