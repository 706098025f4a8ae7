/* The public batches and the single inverse: their checks, then the layout's table. */
#include <stdckdint.h>

#include "mapping/mapping.h"

static mdl_status check_points(const struct points *points)
{
    REQUIRE(points->step > 0 || points->rank == 0, MDL_ERROR_ZERO_STEP);
    if (points->count == 0)
        return MDL_OK;
    REQUIRE(points->offsets && (points->axes || points->rank == 0), MDL_ERROR_NULL_POINTER);
    for (size_t r = 0; r < points->rank; r++)
        REQUIRE(points->axes[r], MDL_ERROR_NULL_POINTER);
    size_t last;
    REQUIRE(!ckd_mul(&last, points->count - 1, MAX(points->step, 1)) &&
                last < PTRDIFF_MAX / sizeof(int64_t),
            MDL_ERROR_TOO_MANY_BYTES);
    return MDL_OK;
}

static mdl_status offsets_one_by_one(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    int64_t index[MDL_MAX_RANK];
    for (size_t k = 0; k < points->count; k++) {
        get_point(points, k, index);
        const bool valid = shape_holds(m->rank, m->extents, index);
        const int64_t offset = points->offsets[k] = valid ? m->layout->offset(m, index) : -1;
        if (!is_below(offset, m->span)) {
            *bad = k;
            REQUIRE(valid, MDL_ERROR_INDEX_OUT_OF_RANGE);
            return is_absent(m, offset) ? MDL_ERROR_NO_OFFSET : MDL_ERROR_BROKEN_LAYOUT;
        }
    }
    return MDL_OK;
}

mdl_status mdli_indices_one_by_one(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    int64_t index[MDL_MAX_RANK] = {};
    for (size_t k = 0; k < points->count; k++) {
        const int64_t offset = points->offsets[k];
        const mdl_status status = is_below(offset, m->span) ? m->layout->index(m, offset, index)
                                                            : MDL_ERROR_OFFSET_OUT_OF_SPAN;
        if (status != MDL_OK) {
            *bad = k;
            return status;
        }
        set_point(points, k, index);
    }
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
        if (inverse)
            status = (m->layout->indices ? m->layout->indices : mdli_indices_one_by_one)(m, points,
                                                                                         &bad);
        else
            status =
                (m->layout->offsets ? m->layout->offsets : offsets_one_by_one)(m, points, &bad);
    }
    if (first_bad && bad < points->count)
        *first_bad = bad;
    return status;
}

mdl_status mdl_offsets(const mdl_mapping *m, size_t count, const int64_t *const *axes, size_t step,
                       int64_t *offsets, size_t *first_bad)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct points points = {.rank = m->rank,
                            .count = count,
                            .step = step,
                            .axes = (int64_t *const *)axes,
                            .offsets = offsets};
    return run_batch(m, &points, false, first_bad);
}

mdl_status mdl_indices(const mdl_mapping *m, size_t count, const int64_t *offsets,
                       int64_t *const *axes, size_t step, size_t *first_bad)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct points points = {
        .rank = m->rank, .count = count, .step = step, .axes = axes, .offsets = (int64_t *)offsets};
    return run_batch(m, &points, true, first_bad);
}

mdl_status mdli_index_by_batch(const mdl_mapping *m, int64_t offset, int64_t *index)
{
    int64_t found[MDL_MAX_RANK];
    int64_t *axes[MDL_MAX_RANK];
    for (size_t r = 0; r < m->rank; r++)
        axes[r] = &found[r];
    struct points point = {
        .rank = m->rank, .count = 1, .step = 1, .axes = axes, .offsets = &offset};
    size_t bad;
    TRY(m->layout->indices(m, &point, &bad));
    get_point(&point, 0, index);
    return MDL_OK;
}

mdl_status mdl_index(const mdl_mapping *m, int64_t offset, int64_t *index)
{
    REQUIRE(m && (index || m->rank == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(is_below(offset, m->span), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    return m->layout->index(m, offset, index);
}
