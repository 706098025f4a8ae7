/* The truth about a mapping, by listing the offset of every index. */
#ifndef TESTS_SUPPORT_ORACLE_H
#define TESTS_SUPPORT_ORACLE_H

#include "support/make.h"

/* The arrays are held. */
typedef struct listing {
    size_t count;     /* Of the indices that have an offset. */
    int64_t *offsets; /* With the indices in row-major order. */
    int64_t *sorted;
    size_t distinct;
    int64_t span;
} listing;

listing list_offsets(const mdl_mapping *m);
/* Just the offsets, with the indices in `order`. */
int64_t *offsets_in_order(const mdl_mapping *m, mdl_order order);
bool lists_offset(const listing *l, int64_t offset);
bool same_function(const mdl_mapping *a, const mdl_mapping *b);

/* Whether some strides give `offsets`, which are in `order`. If so, writes them: 0 on unit axes. */
bool fit_strides(const shape *s, mdl_order order, const int64_t *offsets, int64_t *strides);

/* The product of the extents, or -1 if that overflows. */
int64_t size_of(const shape *s);
void index_at(const shape *s, mdl_order order, int64_t position, int64_t *index);
int64_t position_of(const shape *s, mdl_order order, const int64_t *index);
/* The offset that `index` of a shape of this rank reads in `m`, broadcast to that shape. */
int64_t broadcast_offset(const mdl_mapping *m, size_t rank, const int64_t *index);
/* Packed or RFP. */
bool is_symmetric(const mdl_mapping *m);
/* False outside a band, and in the triangle that a symmetric mapping mirrors. */
bool is_stored(const mdl_mapping *m, const int64_t *index);

int compare_int64(const void *a, const void *b);

#endif
