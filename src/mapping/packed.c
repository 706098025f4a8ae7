#include "mapping/packed.h"

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    int64_t low = MIN(index[0], index[1]);
    int64_t high = MAX(index[0], index[1]);
    bool growing = lines_grow(m);
    return line_origin(m->extents[0], growing, growing ? high : low) + (growing ? low : high);
}

/* At n = 2 the offsets are 0 1 1 2, which C++ does not call strided, though they are. */
static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    found[0] = found[1] = 1;
    return m->extents[0] <= 2 ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    (void)max_work;
    *answer = m->extents[0] > 1 ? MDL_YES : MDL_NO;
    return MDL_OK;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    (void)m;
    return true;
}

static unsigned always(const mdl_mapping *m)
{
    (void)m;
    return EXHAUSTIVE;
}

static size_t map_points(const mdl_mapping *m, enum point_kernel kernel,
                         const struct points *points)
{
    struct formula formula = {.extents = m->extents,
                              .span = m->span,
                              .shrinking = !lines_grow(m),
                              .line_axis = packed_of(m)->order == MDL_COLUMN_MAJOR};
    return mdli_map_points(kernel, points, &formula);
}

static mdl_status offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    *bad = map_points(m, PACKED_OFFSETS, points);
    return *bad == points->count ? MDL_OK : MDL_ERROR_INDEX_OUT_OF_RANGE;
}

static mdl_status indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    *bad = map_points(m, PACKED_INDICES, points);
    return *bad == points->count ? MDL_OK : MDL_ERROR_OFFSET_OUT_OF_SPAN;
}

static const struct layout packed_layout = {
    .offset = offset,
    .strides = strides,
    .self_overlap = self_overlap,
    .is_exhaustive = is_exhaustive,
    .always = always,
    .offsets = offsets,
    .indices = indices,
    .state_bytes = sizeof(struct packed),
};

mdl_status mdl_layout_blas_packed(int64_t n, mdl_triangle triangle, mdl_order order,
                                  mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE((triangle == MDL_UPPER || triangle == MDL_LOWER) && is_order(order),
            MDL_ERROR_BAD_ENUM);
    /* The size check is enough: the largest n whose square fits has an n * (n + 1) that fits. */
    TRY(mdli_new_mapping(&packed_layout, MDL_LAYOUT_BLAS_PACKED, 2, (int64_t[]){n, n}, out));
    (*out)->span = n * (n + 1) / 2;
    *(struct packed *)mapping_state(*out) = (struct packed){triangle, order};
    return MDL_OK;
}

mdl_status mdl_packed_variant(const mdl_mapping *m, mdl_triangle *triangle, mdl_order *order)
{
    REQUIRE(m && triangle && order, MDL_ERROR_NULL_POINTER);
    REQUIRE(m->kind == MDL_LAYOUT_BLAS_PACKED, MDL_ERROR_NOT_PACKED);
    *triangle = packed_of(m)->triangle;
    *order = packed_of(m)->order;
    return MDL_OK;
}
