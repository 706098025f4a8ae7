/* Copies that go through the destination in order, a small tile at a time. */
#ifndef MDL_MOVE_SWEEP_H
#define MDL_MOVE_SWEEP_H

#include "move/shuffle.h"

enum { MOST_ROWS = 256, MOST_RUNS = 32 };

struct sweep {
    const struct tier *tier;
    size_t element_bytes;
    bool prefetch;
    size_t rank;
    struct loop axes[MDL_MAX_RANK];

    /* One tile, for the kernel. */
    size_t rows;
    struct loop line; /* The axis along each row. */
    ptrdiff_t dst_at[MOST_ROWS], src_at[MOST_ROWS];
    ptrdiff_t src_reach;      /* The greatest of src_at. */
    struct shuffles shuffles; /* None if the elements move one by one. */

    /* If `runs` is not 0, the kernel writes to a stage, which holds these runs of destination. */
    size_t runs, run_bytes;
    ptrdiff_t run_at[MOST_RUNS];
};

/* False if shuffles of at most this many windows do not suit the work. */
bool mdli_plan_shuffles(struct sweep *sweep, const struct work *work, size_t most_windows);

void mdli_plan_moves(struct sweep *sweep, const struct work *work);

void mdli_sweep(const struct sweep *sweep, const struct operands *buffers);

#endif
