/* The public calls on shapes and coordinates. */
#include "shape/shape.h"

#include <stdckdint.h>

mdl_status mdl_shape_size(size_t rank, const int64_t *extents, int64_t *size)
{
    REQUIRE(size, MDL_ERROR_NULL_POINTER);
    return measure_shape(rank, extents, size);
}

/* Hands a finished shape to the caller, if it is valid. */
static mdl_status deliver_shape(size_t rank, const int64_t *shape, int64_t *extents)
{
    int64_t size;
    TRY(check_rank(rank, extents));
    TRY(measure_shape(rank, shape, &size));
    copy_axes(rank, extents, shape);
    return MDL_OK;
}

mdl_status mdl_shape_concat(size_t a_rank, const int64_t *a, size_t b_rank, const int64_t *b,
                            int64_t *extents)
{
    TRY(check_rank(a_rank, a));
    TRY(check_rank(b_rank, b));
    int64_t joined[2 * MDL_MAX_RANK];
    joined[0] = 0; /* GCC cannot see that rank 0 reads nothing. */
    for (size_t r = 0; r < a_rank + b_rank; r++)
        joined[r] = r < a_rank ? a[r] : b[r - a_rank];
    return deliver_shape(a_rank + b_rank, joined, extents);
}

/* One pass accepts a good index of a good shape. Only a failure needs its cause found. */
static inline mdl_status check_index(size_t rank, const int64_t *extents, const int64_t *index)
{
    TRY(check_rank(rank, extents));
    int64_t size = 1;
    size_t r = 0;
    while (r < rank && __builtin_expect(index && index[r] >= 0 && index[r] < extents[r] &&
                                            !ckd_mul(&size, size, extents[r]),
                                        1))
        r++;
    if (r == rank)
        return MDL_OK;
    TRY(measure_shape(rank, extents, &size));
    return index ? MDL_ERROR_INDEX_OUT_OF_RANGE : MDL_ERROR_NULL_POINTER;
}

mdl_status mdl_check_index(size_t rank, const int64_t *extents, const int64_t *index)
{
    return check_index(rank, extents, index);
}

bool mdl_index_equal(size_t a_rank, const int64_t *a, size_t b_rank, const int64_t *b)
{
    if (a_rank != b_rank || check_rank(a_rank, a) != MDL_OK || check_rank(b_rank, b) != MDL_OK)
        return false;
    for (size_t r = 0; r < a_rank; r++)
        if (a[r] != b[r])
            return false;
    return true;
}

bool mdl_first_index(size_t rank, const int64_t *extents, int64_t *index)
{
    int64_t size;
    if (measure_shape(rank, extents, &size) != MDL_OK || size == 0 || (rank > 0 && !index))
        return false;
    clear_index(rank, index);
    return true;
}

bool mdl_next_index(size_t rank, const int64_t *extents, int64_t *index)
{
    if (check_index(rank, extents, index) != MDL_OK)
        return false;
    if (advance_index(rank, extents, index))
        return true;
    for (size_t r = 0; r < rank; r++)
        index[r] = extents[r] - 1;
    return false;
}

mdl_status mdl_linearize(size_t rank, const int64_t *extents, const int64_t *index, int64_t *flat)
{
    REQUIRE(flat, MDL_ERROR_NULL_POINTER);
    TRY(check_index(rank, extents, index));
    int64_t position = 0;
    for (size_t r = 0; r < rank; r++)
        position = position * extents[r] + index[r];
    *flat = position;
    return MDL_OK;
}

mdl_status mdl_unlinearize(size_t rank, const int64_t *extents, int64_t flat, int64_t *index)
{
    int64_t size;
    TRY(measure_shape(rank, extents, &size));
    TRY(check_rank(rank, index));
    REQUIRE(is_below(flat, size), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    for (size_t r = rank; r-- > 0;) {
        int64_t extent = extents[r];
        index[r] = flat % extent;
        flat /= extent;
    }
    return MDL_OK;
}

mdl_status mdl_broadcast_shapes(size_t count, const size_t *ranks, const int64_t *const *shapes,
                                size_t *rank, int64_t *extents)
{
    REQUIRE(rank && (count == 0 || (ranks && shapes)), MDL_ERROR_NULL_POINTER);
    int64_t aligned_right[MDL_MAX_RANK];
    size_t highest = 0;
    for (size_t k = 0; k < count; k++) {
        int64_t size;
        TRY(measure_shape(ranks[k], shapes[k], &size));
        while (highest < ranks[k])
            aligned_right[MDL_MAX_RANK - ++highest] = 1;
        int64_t *joint = aligned_right + MDL_MAX_RANK - ranks[k];
        for (size_t r = 0; r < ranks[k]; r++) {
            if (joint[r] == 1)
                joint[r] = shapes[k][r];
            REQUIRE(shapes[k][r] == 1 || shapes[k][r] == joint[r], MDL_ERROR_SHAPE_MISMATCH);
        }
    }
    if (highest > 0)
        TRY(deliver_shape(highest, aligned_right + MDL_MAX_RANK - highest, extents));
    *rank = highest;
    return MDL_OK;
}

mdl_status mdl_broadcast_index(size_t source_rank, const int64_t *source_extents,
                               size_t target_rank, const int64_t *target_extents,
                               const int64_t *target_index, int64_t *source_index)
{
    int64_t size;
    TRY(measure_shape(source_rank, source_extents, &size));
    TRY(measure_shape(target_rank, target_extents, &size));
    TRY(check_rank(source_rank, source_index));
    REQUIRE(broadcasts_to(source_rank, source_extents, target_rank, target_extents),
            MDL_ERROR_SHAPE_MISMATCH);
    TRY(check_index(target_rank, target_extents, target_index));
    project_index(source_rank, source_extents, target_rank, target_index, source_index);
    return MDL_OK;
}
