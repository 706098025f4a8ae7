/* A view in the making: a copy of its source's axes, to be edited and then given a kind. */
#ifndef MDL_VIEW_DRAFT_H
#define MDL_VIEW_DRAFT_H

#include "mapping/strided.h"

struct draft {
    size_t rank;
    int64_t extents[MDL_MAX_RANK + 1];
    int64_t strides[MDL_MAX_RANK + 1];
    bool unique;     /* Known to be; an edit that repeats elements clears it. */
    mdl_order order; /* Wins if the result is both left and right. */
};

/* Fails for a mapping that has no views. */
mdl_status mdli_open_draft(const mdl_mapping *m, struct draft *draft);

/* Makes a mapping of the most specific kind that fits. */
mdl_status mdli_finish_draft(const struct draft *draft, mdl_mapping **out);

static inline void blank_draft(struct draft *draft, bool unique, mdl_order order)
{
    draft->rank = 0;
    draft->extents[0] = draft->strides[0] = 0; /* GCC cannot see that rank 0 reads neither. */
    draft->unique = unique;
    draft->order = order;
}

static inline void append_axis(struct draft *draft, int64_t extent, int64_t stride)
{
    draft->extents[draft->rank] = extent;
    draft->strides[draft->rank++] = stride;
}

#endif
