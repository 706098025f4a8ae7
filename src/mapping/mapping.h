/* The handle, and the table through which every layout answers. */
#ifndef MDL_MAPPING_MAPPING_H
#define MDL_MAPPING_MAPPING_H

#include <stdlib.h>

#include "kernels/points.h"
#include "shape/shape.h"

enum property { UNIQUE = 1, EXHAUSTIVE = 2, STRIDED = 4 };

struct layout {
    /* For a valid index. */
    int64_t (*offset)(const mdl_mapping *m, const int64_t *index);
    /* Writes `strides` even when it fails. */
    mdl_status (*strides)(const mdl_mapping *m, int64_t *strides);
    /* These two see only mappings that are not empty. */
    mdl_status (*self_overlap)(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer);
    bool (*is_exhaustive)(const mdl_mapping *m);
    /* The properties that hold for the whole kind at this rank. */
    unsigned (*always)(const mdl_mapping *m);
    /* Both set `*bad` to the first bad point, if a point is at fault. `m` is not empty. */
    mdl_status (*offsets)(const mdl_mapping *m, const struct points *points, size_t *bad);
    mdl_status (*indices)(const mdl_mapping *m, const struct points *points, size_t *bad);
    /* The bytes of state for each mapping and for each of its axes. */
    size_t state_bytes, axis_state_bytes;
    /* Only for a layout whose state cannot be copied: its clones share one counted handle. */
    void (*retain)(mdl_mapping *m);
    void (*release)(mdl_mapping *m);
};

struct mdl_mapping {
    /* mdl_offset(). It is kept here, one load away, and may be specialised for the rank. */
    int64_t (*checked_offset)(const mdl_mapping *m, const int64_t *index);
    const struct layout *layout;
    mdl_layout_kind kind;
    size_t rank;
    int64_t size, span, origin;
    int64_t extents[]; /* The layout's own state follows them. */
};

static inline size_t mapping_bytes(const struct layout *layout, size_t rank)
{
    return sizeof(mdl_mapping) + layout->state_bytes +
           rank * (sizeof(int64_t) + layout->axis_state_bytes);
}

static inline void *mapping_state(const mdl_mapping *m)
{
    return (void *)(m->extents + m->rank);
}

/* The checked offset of any layout, by its table. */
int64_t mdli_checked_offset(const mdl_mapping *m, const int64_t *index);

/* Checks a shape and makes a handle for it. The span and the layout's state are left unset. */
mdl_status mdli_new_mapping(const struct layout *layout, mdl_layout_kind kind, size_t rank,
                            const int64_t *extents, mdl_mapping **out);

static inline mdl_status uniqueness_status(mdl_answer overlaps)
{
    REQUIRE(overlaps != MDL_UNKNOWN, MDL_ERROR_UNDECIDED);
    return overlaps == MDL_NO ? MDL_OK : MDL_ERROR_NOT_UNIQUE;
}

/* MDL_OK for a unique mapping, else the status that says why not. */
mdl_status mdli_require_unique(const mdl_mapping *m, uint64_t max_work);

static inline mdl_status why_no_index(const mdl_mapping *m, int64_t offset)
{
    return is_below(offset, m->span) ? MDL_ERROR_OFFSET_IN_GAP : MDL_ERROR_OFFSET_OUT_OF_SPAN;
}

static inline mdl_status span_bytes(const mdl_mapping *m, size_t element_size, size_t *bytes)
{
    REQUIRE(element_size > 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    ptrdiff_t product;
    REQUIRE(!__builtin_mul_overflow(m->span, element_size, &product), MDL_ERROR_TOO_MANY_BYTES);
    *bytes = (size_t)product;
    return MDL_OK;
}

#endif
