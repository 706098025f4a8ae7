/* Extents and coordinates. The inline functions take shapes that are already known to be valid. */
#ifndef MDL_SHAPE_SHAPE_H
#define MDL_SHAPE_SHAPE_H

#include <stdckdint.h>

#include "base/arithmetic.h"
#include "base/compiler.h"
#include "base/status.h"

/* The axis that comes k-th, counting from the one that varies fastest in `order`. */
static inline size_t kth_fastest(size_t k, size_t rank, mdl_order order)
{
    return order == MDL_COLUMN_MAJOR ? k : rank - 1 - k;
}

static inline mdl_status check_rank(size_t rank, const void *array)
{
    REQUIRE(rank <= MDL_MAX_RANK, MDL_ERROR_RANK_TOO_LARGE);
    REQUIRE(array || rank == 0, MDL_ERROR_NULL_POINTER);
    return MDL_OK;
}

/* Checks any shape, and gives its size. */
static inline mdl_status measure_shape(size_t rank, const int64_t *extents, int64_t *size)
{
    TRY(check_rank(rank, extents));
    int64_t product = 1;
    size_t r = 0;
    while (r < rank &&
           __builtin_expect(extents[r] >= 0 && !ckd_mul(&product, product, extents[r]), 1))
        r++;
    if (__builtin_expect(r < rank, 0)) {
        /* A later 0 makes up for an overflow. */
        for (product = 1; r < rank; r++) {
            REQUIRE(extents[r] >= 0, MDL_ERROR_NEGATIVE_EXTENT);
            product &= extents[r] > 0;
        }
        REQUIRE(product == 0, MDL_ERROR_OVERFLOW);
    }
    *size = product;
    return MDL_OK;
}

static inline bool is_square(size_t rank, const int64_t *extents)
{
    return rank == 2 && extents[0] == extents[1];
}

static inline bool shape_holds(size_t rank, const int64_t *extents, const int64_t *index)
{
    for (size_t r = 0; r < rank; r++)
        if (!is_below(index[r], extents[r]))
            return false;
    return true;
}

static inline mdl_status check_slice(const mdl_slice *slice, int64_t extent)
{
    if (slice->kind == MDL_SLICE_ALL)
        return MDL_OK;
    if (slice->kind == MDL_SLICE_AT)
        return is_below(slice->first, extent) ? MDL_OK : MDL_ERROR_SLICE_OUT_OF_RANGE;
    REQUIRE(slice->kind == MDL_SLICE_RANGE, MDL_ERROR_BAD_ENUM);
    REQUIRE(slice->count >= 0 && slice->first >= 0 && slice->first <= extent,
            MDL_ERROR_SLICE_OUT_OF_RANGE);
    if (slice->count == 0)
        return MDL_OK;
    REQUIRE(slice->step != 0 || slice->count == 1, MDL_ERROR_ZERO_STEP);
    int64_t last;
    REQUIRE(slice->first < extent && !ckd_mul(&last, slice->count - 1, slice->step) &&
                !ckd_add(&last, slice->first, last) && is_below(last, extent),
            MDL_ERROR_SLICE_OUT_OF_RANGE);
    return MDL_OK;
}

/* For a few axes, these two are quicker than the memset() and memcpy() that GCC would make of plain
 * loops. */
static inline void clear_index(size_t rank, int64_t *index)
{
    for (size_t r = 0; r < rank; r++) {
        index[r] = 0;
        OPAQUE(r);
    }
}

static inline void copy_axes(size_t rank, int64_t *to, const int64_t *from)
{
    for (size_t r = 0; r < rank; r++) {
        to[r] = from[r];
        OPAQUE(r);
    }
}

/* Steps to the next index in row-major order. False if that wraps around to all zeros. */
static inline bool advance_index(size_t rank, const int64_t *extents, int64_t *index)
{
    for (size_t r = rank; r-- > 0;) {
        if (++index[r] < extents[r])
            return true;
        index[r] = 0;
    }
    return false;
}

static inline bool broadcasts_to(size_t source_rank, const int64_t *source, size_t target_rank,
                                 const int64_t *target)
{
    if (source_rank > target_rank)
        return false;
    for (size_t r = 0; r < source_rank; r++)
        if (source[r] != 1 && source[r] != target[r + target_rank - source_rank])
            return false;
    return true;
}

/* The source index that a broadcast reads at `target_index`. */
static inline void project_index(size_t source_rank, const int64_t *source, size_t target_rank,
                                 const int64_t *target_index, int64_t *source_index)
{
    for (size_t r = 0; r < source_rank; r++)
        source_index[r] = source[r] == 1 ? 0 : target_index[r + target_rank - source_rank];
}

/* The stride along the target's `axis` of a source that is broadcast to it. */
static inline int64_t broadcast_stride(size_t source_rank, const int64_t *source,
                                       const int64_t *strides, size_t target_rank, size_t axis)
{
    size_t added = target_rank - source_rank;
    return axis < added || source[axis - added] == 1 ? 0 : strides[axis - added];
}

#endif
