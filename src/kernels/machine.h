/* What this CPU offers: its best tier of kernels, and its cache sizes. */
#ifndef MDL_KERNELS_MACHINE_H
#define MDL_KERNELS_MACHINE_H

#include "kernels/tier.h"

struct machine {
    const struct tier *tier;
    size_t l1_bytes, l2_bytes;
    /* A job that reads and writes more bytes than this bypasses the cache with its stores. */
    size_t stream_above;
};

/* Looks at the CPU and at MDLAYOUT_ISA on the first call only. */
const struct machine *mdli_machine(void);

#endif
