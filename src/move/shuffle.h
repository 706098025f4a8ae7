/* Compiles the innermost axes of a copy into tables for the shuffle kernel. */
#ifndef MDL_MOVE_SHUFFLE_H
#define MDL_MOVE_SHUFFLE_H

#include "move/work.h"

/* A period is one step along the spine, with all the axes inside it. */
enum { MAX_PERIOD_VECTORS = 4, MAX_SHUFFLES = 2 * MAX_PERIOD_VECTORS + 1 };

struct shuffles {
    size_t count;
    ptrdiff_t dst_step, src_step; /* Between the repeats of each. */
    bool cover_planes;
    struct shuffle list[MAX_SHUFFLES];
};

/* What the shuffles are to copy: one piece of the spine, and the whole of each axis before it. */
struct shuffle_task {
    const struct tier *tier;
    size_t element_bytes;
    const struct loop *axes;
    size_t spine;
    const struct loop *planes; /* An outer axis that reads the same source lines, or NULL. */
    size_t most_windows;
};

/* False if the task takes too many windows, or is done no faster than element by element. */
bool mdli_compile_shuffles(struct shuffles *shuffles, const struct shuffle_task *task);

#endif
