/* The kernels for this CPU, and every number that depends on its caches. */
#ifndef MDL_KERNELS_TUNING_H
#define MDL_KERNELS_TUNING_H

#include "kernels/cpu.h"

/* How long a tile's rows should be on each side, and how many source rows it may read at once. */
struct tile_size {
    size_t dst_bytes, src_bytes;
    size_t fewest_streams, most_streams;
};

struct tuning {
    const struct tier *tier;
    size_t l1_bytes, l2_bytes;
    size_t l1_ways, l1_sets;
    size_t l2_way_bytes; /* Lines that lie a multiple of this apart compete for one set. */

    /* Thresholds on traffic, which is the bytes that a whole job reads and writes. */
    size_t lead_above;          /* Sweeps prefetch a fixed way ahead, */
    size_t prefetch_above;      /* and other tiles by a list. */
    size_t stream_above;        /* For each thread, */
    size_t always_stream_above; /* and for any number of them. */

    /* The tiles of a transposition that is */
    struct tile_size near_tile;     /* well within the cache, */
    struct tile_size gathered_tile; /* in the cache, with source rows that crowd a few sets, */
    struct tile_size middle_tile;   /* prefetched, */
    struct tile_size tall_tile;     /* streamed or converted, */
    struct tile_size broad_tile;    /* the same, if it has wide cells or few source rows, */
    struct tile_size followed_tile; /* or large, with only the hardware to prefetch. */
    size_t sweep_tile_bytes;        /* Of any other tile that must stay in the cache. */

    size_t traffic_for_a_thread; /* Takes as long to copy as a thread does to start and warm up. */
    size_t scratch_floor;        /* Work in place may use this much, however small the array. */
};

/* Any figures give a table with which copies are right. Those that are 0 get typical values. */
struct tuning mdli_derive_tuning(const struct tier *tier, const struct caches *caches);

/* Looks at the CPU and at MDLAYOUT_ISA on the first call only. */
const struct tuning *mdli_tuning(void);

#endif
