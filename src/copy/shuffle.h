/* Compiles the innermost axes of a copy into tables for the shuffle kernel. */
#ifndef MDL_COPY_SHUFFLE_H
#define MDL_COPY_SHUFFLE_H

#include "copy/work.h"

/* A period is one step along the spine, with all the axes inside it. */
enum { MAX_PERIOD_VECTORS = 4, MAX_SHUFFLES = 2 * MAX_PERIOD_VECTORS + 1 };

struct shuffles {
    size_t count;
    ptrdiff_t dst_step, src_step; /* Between the repeats of each. */
    ptrdiff_t reach;              /* How far past a row's start the windows read. */
    struct shuffle list[MAX_SHUFFLES];
};

/* Covers one piece of axis number `spine` and the whole of each axis before it. False if that takes
 * too many windows, or would not beat moving the elements one by one. */
bool mdli_compile_shuffles(struct shuffles *shuffles, const struct tier *tier, size_t element_bytes,
                           const struct axis *axes, size_t spine);

#endif
