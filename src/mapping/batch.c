/* The public batches and the single inverse: their checks, then the layout's table. */
#include "mapping/strided.h"

static mdl_status check_points(const struct points *points)
{
    REQUIRE(points->step > 0 || points->rank == 0, MDL_ERROR_ZERO_STEP);
    if (points->count == 0)
        return MDL_OK;
    REQUIRE(points->offsets && (points->axes || points->rank == 0), MDL_ERROR_NULL_POINTER);
    for (size_t r = 0; r < points->rank; r++)
        REQUIRE(points->axes[r], MDL_ERROR_NULL_POINTER);
    size_t last;
    REQUIRE(!__builtin_mul_overflow(points->count - 1, MAX(points->step, 1), &last) &&
                last < PTRDIFF_MAX / sizeof(int64_t),
            MDL_ERROR_TOO_MANY_BYTES);
    return MDL_OK;
}

static mdl_status run_batch(const mdl_mapping *m, const struct points *points, bool inverse,
                            size_t *first_bad)
{
    TRY(check_points(points));
    if (points->count == 0)
        return MDL_OK;
    size_t bad = 0;
    mdl_status status = inverse ? MDL_ERROR_OFFSET_OUT_OF_SPAN : MDL_ERROR_INDEX_OUT_OF_RANGE;
    if (m->size > 0) {
        bad = points->count;
        status = (inverse ? m->layout->indices : m->layout->offsets)(m, points, &bad);
    }
    if (first_bad && bad < points->count)
        *first_bad = bad;
    return status;
}

mdl_status mdl_offsets(const mdl_mapping *m, size_t count, const int64_t *const *axes, size_t step,
                       int64_t *offsets, size_t *first_bad)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct points points = {m->rank, count, step, (int64_t *const *)axes, offsets};
    return run_batch(m, &points, false, first_bad);
}

mdl_status mdl_indices(const mdl_mapping *m, size_t count, const int64_t *offsets,
                       int64_t *const *axes, size_t step, size_t *first_bad)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct points points = {m->rank, count, step, axes, (int64_t *)offsets};
    return run_batch(m, &points, true, first_bad);
}

/* For one offset, dividing costs less than working out reciprocals. Only padding leaves gaps. */
static mdl_status divide_by_strides(const mdl_mapping *m, int64_t offset, int64_t *index)
{
    const mdl_order order = order_of_kind(m->kind);
    const int64_t *strides = strides_of(m);
    if (m->rank > 1 && is_padded_kind(m->kind))
        REQUIRE(offset % strides[kth_fastest(1, m->rank, order)] <
                    m->extents[kth_fastest(0, m->rank, order)],
                MDL_ERROR_OFFSET_IN_GAP);
    for (size_t k = m->rank; k-- > 0;) {
        size_t r = kth_fastest(k, m->rank, order);
        int64_t stride = strides[r];
        index[r] = offset / stride;
        offset %= stride;
    }
    return MDL_OK;
}

mdl_status mdl_index(const mdl_mapping *m, int64_t offset, int64_t *index)
{
    REQUIRE(m && (index || m->rank == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(is_below(offset, m->span), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    if (is_ordered_kind(m->kind))
        return divide_by_strides(m, offset, index);
    int64_t found[MDL_MAX_RANK];
    int64_t *axes[MDL_MAX_RANK];
    for (size_t r = 0; r < m->rank; r++)
        axes[r] = &found[r];
    struct points point = {m->rank, 1, 1, axes, &offset};
    size_t bad;
    TRY(m->layout->indices(m, &point, &bad));
    get_point(&point, 0, index);
    return MDL_OK;
}
