/* A view in the making: a copy of its source's axes, to be edited and then handed back to the
 * source's layout. */
#ifndef MDL_MAPPING_DRAFT_H
#define MDL_MAPPING_DRAFT_H

#include "mapping/mapping.h"

struct draft {
    const mdl_mapping *source;
    size_t rank;
    int64_t extents[MDL_MAX_RANK + 1];
    int64_t strides[MDL_MAX_RANK + 1];
    /* 1 + the source's axis that each one still is, negated if it is flipped; 0 for a new axis. */
    int16_t lineage[MDL_MAX_RANK + 1];
    uint64_t unstrided; /* A bit for each axis of the source that no stride describes. */
    bool unique;        /* Known to be; an edit that repeats elements clears it. */
    mdl_order order;    /* Wins if the result is both left and right. */
};

static inline mdl_status open_draft(const mdl_mapping *m, struct draft *draft)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    REQUIRE(m->layout->open_view, MDL_ERROR_NEEDS_COPY);
    draft->source = m;
    draft->rank = m->rank;
    for (size_t r = 0; r < m->rank; r++) {
        draft->extents[r] = m->extents[r];
        draft->lineage[r] = (int16_t)(r + 1);
    }
    draft->unstrided = 0;
    draft->unique = false;
    draft->order = MDL_ROW_MAJOR;
    return m->layout->open_view(m, draft);
}

static inline mdl_status finish_draft(const struct draft *draft, mdl_mapping **out)
{
    REQUIRE(draft->rank <= MDL_MAX_RANK, MDL_ERROR_RANK_TOO_LARGE);
    return draft->source->layout->finish_view(draft, out);
}

/* A draft of the same source with no axes yet. */
static inline void blank_draft(struct draft *draft, const struct draft *like)
{
    draft->source = like->source;
    draft->rank = 0;
    draft->unstrided = like->unstrided;
    draft->unique = like->unique;
    draft->order = like->order;
}

/* Only such an axis may be merged, split or stepped along. Any other can just be moved or flipped.
 */
static inline bool has_stride(const struct draft *draft, size_t axis)
{
    return !draft->unstrided || !draft->lineage[axis] ||
           !(draft->unstrided >> (abs(draft->lineage[axis]) - 1) & 1);
}

static inline void set_axis(struct draft *draft, size_t axis, int64_t extent, int64_t stride)
{
    draft->extents[axis] = extent;
    draft->strides[axis] = stride;
    draft->lineage[axis] = 0;
}

static inline void copy_axis(struct draft *draft, size_t axis, const struct draft *from,
                             size_t from_axis)
{
    draft->extents[axis] = from->extents[from_axis];
    draft->strides[axis] = from->strides[from_axis];
    draft->lineage[axis] = from->lineage[from_axis];
}

#endif
