/* The six kinds whose state is one stride for each axis. */
#ifndef MDL_MAPPING_STRIDED_H
#define MDL_MAPPING_STRIDED_H

#include "mapping/mapping.h"

static inline bool has_strides(const mdl_mapping *m)
{
    return m->kind != MDL_LAYOUT_BLAS_PACKED && m->kind != MDL_LAYOUT_CUSTOM;
}

static inline const int64_t *strides_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

static inline bool is_padded_kind(mdl_layout_kind kind)
{
    return kind == MDL_LAYOUT_LEFT_PADDED || kind == MDL_LAYOUT_RIGHT_PADDED;
}

/* Left and right, padded or not. */
static inline bool is_ordered_kind(mdl_layout_kind kind)
{
    return kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_RIGHT || is_padded_kind(kind);
}

static inline mdl_order order_of_kind(mdl_layout_kind kind)
{
    bool left = kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_LEFT_PADDED;
    return left ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
}

static inline mdl_layout_kind ordered_kind(mdl_order order, bool padded)
{
    if (order == MDL_COLUMN_MAJOR)
        return padded ? MDL_LAYOUT_LEFT_PADDED : MDL_LAYOUT_LEFT;
    return padded ? MDL_LAYOUT_RIGHT_PADDED : MDL_LAYOUT_RIGHT;
}

static inline mdl_order other_order(mdl_order order)
{
    return order == MDL_ROW_MAJOR ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
}

/* Checks that the shape and span fit, but trusts the caller that the strides suit `kind`. */
mdl_status mdli_new_strided(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                            const int64_t *strides, mdl_mapping **out);

/* A mapping of an ordered kind. The padding must not be less than 1. */
mdl_status mdli_new_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                            int64_t padding, mdl_mapping **out);

/* The strides of any mapping that is strided and whose lowest offset is 0. */
mdl_status mdli_anchored_strides(const mdl_mapping *m, int64_t *strides);

#endif
