/* BLAS's packed triangle. Its n lines (rows or columns, as the order says) lie end to end. */
#ifndef MDL_MAPPING_PACKED_H
#define MDL_MAPPING_PACKED_H

#include "mapping/mapping.h"

struct packed {
    mdl_triangle triangle;
    mdl_order order;
};

static inline const struct packed *packed_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

/* Whether line k holds items 0 to k. Otherwise it holds items k to n - 1. */
static inline bool lines_grow(const mdl_mapping *m)
{
    return (packed_of(m)->triangle == MDL_UPPER) == (packed_of(m)->order == MDL_COLUMN_MAJOR);
}

/* Where item 0 of a line lies, or would lie if the line held it. */
static inline int64_t line_origin(int64_t n, bool growing, int64_t line)
{
    int64_t triangle = line * (line + 1) / 2;
    return growing ? triangle : n * line - triangle;
}

#endif
