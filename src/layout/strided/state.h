/* The six kinds whose state is one stride for each axis: left and right, padded or not, stride and
 * stride_relaxed. They differ only in what they guarantee, and in the kinds of their views. */
#ifndef MDL_LAYOUT_STRIDED_STATE_H
#define MDL_LAYOUT_STRIDED_STATE_H

#include "layout/families.h"
#include "layout/strided.h"
#include "shape/lattice.h"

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

static inline uint8_t guarantees(mdl_layout_kind kind, size_t rank)
{
    if (rank == 0 || (is_ordered_kind(kind) && (!is_padded_kind(kind) || rank == 1)))
        return PLAIN | STRIDED | UNIQUE | EXHAUSTIVE;
    return kind == MDL_LAYOUT_STRIDE_RELAXED ? PLAIN | STRIDED : PLAIN | STRIDED | UNIQUE;
}

/* mdl_offset() for any rank, and then for each of the lowest. */
enum { SPECIALISED_RANKS = 4 };
extern int64_t (*const mdli_checked_offsets[1 + SPECIALISED_RANKS])(const mdl_mapping *,
                                                                    const int64_t *);

/* Leaves the extents and strides to the caller. */
static inline mdl_mapping *allocate(mdl_layout_kind kind, size_t rank, int64_t size, int64_t span,
                                    int64_t origin)
{
    const size_t bytes = sizeof(mdl_mapping) + 2 * rank * sizeof(int64_t);
    mdl_mapping *m = malloc(bytes);
    if (m)
        *m = (mdl_mapping){.checked_offset =
                               mdli_checked_offsets[rank <= SPECIALISED_RANKS ? rank : 0],
                           .layout = &mdli_strided_layout,
                           .kind = kind,
                           .bytes = (uint16_t)bytes,
                           .always = guarantees(kind, rank),
                           .known = guarantees(kind, rank),
                           .rank = rank,
                           .size = size,
                           .span = span,
                           .origin = origin};
    return m;
}

/* Checks that the shape and span fit, but trusts the caller that the strides suit `kind`. */
mdl_status mdli_new_strided(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                            const int64_t *strides, mdl_mapping **out);

/* Left or right, padded or not, for a shape that is checked and has this `size`. */
mdl_status mdli_new_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents, int64_t size,
                            int64_t pitch, mdl_mapping **out);

/* For the table. */
mdl_status mdli_strided_from_parameters(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                        size_t count, const int64_t *numbers, mdl_mapping **out);
mdl_status mdli_strided_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out);
mdl_status mdli_strided_open_view(const mdl_mapping *m, struct draft *draft);
mdl_status mdli_strided_transpose(const mdl_mapping *m, mdl_mapping **out);
mdl_status mdli_strided_slice(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                              int64_t *offset);

#endif
