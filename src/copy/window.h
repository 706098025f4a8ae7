/* Boxes of the destination's indices. */
#ifndef MDL_COPY_WINDOW_H
#define MDL_COPY_WINDOW_H

#include "copy/job.h"

/* Below rank 2 the missing axes run from 0 to 1. */
struct window {
    int64_t begin[MDL_MAX_RANK], end[MDL_MAX_RANK];
};

/* One tile of the destination. They are numbered in row-major order. */
struct slab {
    int64_t extents[MDL_MAX_RANK];
    uint64_t number;
};

static inline uint64_t slabs_along(const struct side *side, const struct slab *slab, size_t axis)
{
    return divide_up((uint64_t)side->map->extents[axis], (uint64_t)slab->extents[axis]);
}

static inline uint64_t count_slabs(const struct side *side, const struct slab *slab)
{
    uint64_t count = 1;
    for (size_t r = 0; r < side->rank; r++)
        count *= slabs_along(side, slab, r);
    return count;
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

/* The window of a slab, or of the whole side if that is nullptr. */
static inline void open_window(struct window *window, const struct side *side,
                               const struct slab *slab)
{
    const struct region whole = whole_region(side->rank, side->map->extents);
    narrow_window(window, &whole);
    for (size_t r = 2; r < side->rank; r++) {
        window->begin[r] = 0;
        window->end[r] = side->map->extents[r];
    }
    if (!slab)
        return;
    uint64_t rest = slab->number;
    for (size_t r = side->rank; r-- > 0;) {
        const uint64_t along = slabs_along(side, slab, r);
        const int64_t begin = window->begin[r] = (int64_t)(rest % along) * slab->extents[r];
        window->end[r] = begin + MIN(slab->extents[r], side->map->extents[r] - begin);
        rest /= along;
    }
}

#endif
