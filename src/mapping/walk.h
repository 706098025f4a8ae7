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
    int64_t visited;
    int64_t index[MDL_MAX_RANK];
    int64_t offset;
    mdl_status status; /* MDL_ERROR_BROKEN_LAYOUT if it stopped at an offset outside the span. */
};

/* Moves a walk that began as {.m = m} to its next index, in row-major order. */
static inline bool walk_on(struct walk *walk)
{
    const mdl_mapping *m = walk->m;
    if (walk->visited == m->size)
        return false;
    if (walk->visited++ > 0)
        advance_index(m->rank, m->extents, walk->index);
    walk->offset = m->layout->offset(m, walk->index);
    if (!is_below(walk->offset, m->span))
        walk->status = MDL_ERROR_BROKEN_LAYOUT;
    return walk->status == MDL_OK;
}

/* Whether strides account for the offset where a walk stands. */
static inline bool walk_follows(const struct walk *walk, const int64_t *strides)
{
    uint64_t expected = (uint64_t)walk->m->origin;
    for (size_t r = 0; r < walk->m->rank; r++)
        expected += (uint64_t)walk->index[r] * (uint64_t)strides[r];
    return expected == (uint64_t)walk->offset;
}

/* The only strides that `m` can have: one step from the origin along each axis. */
mdl_status mdli_probe_strides(const mdl_mapping *m, int64_t *strides);

/* A hash table of 64-bit pages of a bitmap, so both dense and sparse sets take little room. */
struct offset_set {
    struct offset_page {
        uint64_t number, bits;
    } * pages;
    unsigned capacity_log2;
    int64_t count;
};

/* Makes room for `most` offsets below `span`. Release the set with free(set->pages). */
mdl_status mdli_offset_set_init(struct offset_set *set, uint64_t most, int64_t span);

/* False if the offset was there already. */
bool mdli_offset_set_add(struct offset_set *set, int64_t offset);

bool mdli_offset_set_has(const struct offset_set *set, int64_t offset);

/* The set of all offsets of `m`, which needs no release after a failure. */
mdl_status mdli_collect_offsets(const mdl_mapping *m, struct offset_set *set);

#endif
