/* Finding things out by visiting every index, for layouts that have no formula to reason with. */
#ifndef MDL_MAPPING_WALK_H
#define MDL_MAPPING_WALK_H

#include "mapping/mapping.h"

enum { WALK_DEFAULT_WORK = 1 << 24 };

static inline uint64_t walk_budget(uint64_t max_work)
{
    return max_work ? max_work : WALK_DEFAULT_WORK;
}

static inline bool can_walk(const mdl_mapping *m, uint64_t max_work)
{
    return (uint64_t)m->size <= walk_budget(max_work);
}

struct walk {
    const mdl_mapping *m;
    int64_t limit; /* How many offsets to visit; 0 means all. */
    int64_t visited;
    int64_t index[MDL_MAX_RANK];
    int64_t offset, previous_offset;
    mdl_status status; /* MDL_ERROR_BROKEN_LAYOUT if it stopped at an offset outside the span. */
};

/* Moves a walk from an absent index to the next one that has an offset. False if none is left. */
bool mdli_skip_absent(struct walk *walk);

/* Moves a walk that began as {.m = m} to its next index that has an offset, in row-major order. */
static inline bool walk_on(struct walk *walk)
{
    const mdl_mapping *m = walk->m;
    if (walk->visited == (walk->limit ? walk->limit : m->size))
        return false;
    if (walk->visited++ > 0 && !advance_index(m->rank, m->extents, walk->index))
        return false;
    walk->previous_offset = walk->offset;
    walk->offset = m->layout->offset(m, walk->index);
    if (is_below(walk->offset, m->span))
        return true;
    if (is_absent(m, walk->offset))
        return mdli_skip_absent(walk);
    walk->status = MDL_ERROR_BROKEN_LAYOUT;
    return false;
}

/* Whether strides account for the last step of a walk, in which one axis moved on and all later
 * ones went back to 0. */
static inline bool walk_follows(const struct walk *walk, const int64_t *strides)
{
    uint64_t expected = (uint64_t)walk->previous_offset;
    for (size_t r = walk->m->rank; r-- > 0;) {
        if (walk->index[r] > 0)
            return expected + (uint64_t)strides[r] == (uint64_t)walk->offset;
        expected -= (uint64_t)(walk->m->extents[r] - 1) * (uint64_t)strides[r];
    }
    return walk->offset == walk->m->origin;
}

/* Inverts a unique mapping for a whole batch in one walk. */
mdl_status mdli_indices_by_walk(const mdl_mapping *m, const struct points *points, size_t *bad);

#endif
