/* Boxes of the destination's indices. */
#ifndef MDL_COPY_WINDOW_H
#define MDL_COPY_WINDOW_H

#include "copy/job.h"

/* Below rank 2 the missing axes run from 0 to 1. */
struct window {
    int64_t begin[MDL_MAX_RANK], end[MDL_MAX_RANK];
};

static inline void whole_window(struct window *window, const struct side *side)
{
    for (size_t r = 0; r < MAX(side->rank, 2); r++) {
        window->begin[r] = 0;
        window->end[r] = r < side->rank ? side->map->extents[r] : 1;
    }
}

static inline void copy_window(struct window *to, const struct window *from, size_t rank)
{
    for (size_t r = 0; r < MAX(rank, 2); r++) {
        to->begin[r] = from->begin[r];
        to->end[r] = from->end[r];
    }
}

static inline struct region region_of(const struct window *window)
{
    return rectangle(window->begin[0], window->end[0], window->begin[1], window->end[1]);
}

static inline void narrow_window(struct window *window, const struct region *region)
{
    for (size_t r = 0; r < 2; r++) {
        window->begin[r] = region->begin[r];
        window->end[r] = region->end[r];
    }
}

#endif
