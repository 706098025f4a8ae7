/* BLAS's packed triangle. Its n lines (rows or columns, as the order says) lie end to end. */
#include "layout/families.h"

struct packed {
    mdl_triangle triangle;
    mdl_order order;
};

static const struct packed *packed_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

/* Whether line k holds items 0 to k. Otherwise it holds items k to n - 1. */
static bool lines_grow(const mdl_mapping *m)
{
    return (packed_of(m)->triangle == MDL_UPPER) == (packed_of(m)->order == MDL_COLUMN_MAJOR);
}

/* The axis whose coordinate picks the line, in the stored triangle. */
static size_t line_axis(const mdl_mapping *m)
{
    return packed_of(m)->order == MDL_COLUMN_MAJOR;
}

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    const int64_t low = MIN(index[0], index[1]);
    const int64_t high = MAX(index[0], index[1]);
    if (lines_grow(m))
        return high * (high + 1) / 2 + low;
    return m->extents[0] * low - low * (low + 1) / 2 + high;
}

/* At n = 2 the offsets are 0 1 1 2, which C++ does not call strided, though they are. */
static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    found[0] = found[1] = 1;
    return m->extents[0] <= 2 ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}

static void piece(const mdl_mapping *m, size_t, struct piece *piece)
{
    *(packed_of(m)->triangle == MDL_UPPER ? &piece->region.lowest : &piece->region.highest) = 0;
    piece->matrix_strides[1 - line_axis(m)] = 1;
    piece->matrix_strides[line_axis(m)] = lines_grow(m) ? 0 : m->extents[0];
    piece->growth[line_axis(m)] = lines_grow(m) ? 1 : -1;
}

static size_t map_points(const mdl_mapping *m, enum point_kernel kernel,
                         const struct points *points)
{
    struct formula formula = {.extents = m->extents,
                              .span = m->span,
                              .shrinking = !lines_grow(m),
                              .line_axis = (uint8_t)line_axis(m)};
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

static mdl_answer equal(const mdl_mapping *a, const mdl_mapping *b)
{
    return answer_if(lines_grow(a) == lines_grow(b) || a->extents[0] <= 2);
}

static void describe(const mdl_mapping *m, struct text *text)
{
    TEXT_APPEND(text, " %s %s", packed_of(m)->triangle == MDL_UPPER ? "upper" : "lower",
                packed_of(m)->order == MDL_ROW_MAJOR ? "row-major" : "column-major");
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    numbers[0] = packed_of(m)->triangle;
    numbers[1] = packed_of(m)->order;
    return 2;
}

static mdl_status from_parameters(mdl_layout_kind, size_t rank, const int64_t *extents,
                                  size_t count, const int64_t *numbers, mdl_mapping **out)
{
    REQUIRE(is_square(rank, extents) && count == 2 && is_below(numbers[0], 2) &&
                is_below(numbers[1], 2),
            MDL_ERROR_BAD_PARAMETERS);
    return mdl_layout_blas_packed(extents[0], (mdl_triangle)numbers[0], (mdl_order)numbers[1], out);
}

static mdl_status convert(const mdl_mapping *m, mdl_layout_kind, mdl_mapping **out)
{
    REQUIRE(is_square(m->rank, m->extents), MDL_ERROR_NOT_CONVERTIBLE);
    /* The two formulas first differ at (0, 2). */
    mdl_order order = mdl_offset(m, (int64_t[]){0, 2}) == 2 ? MDL_ROW_MAJOR : MDL_COLUMN_MAJOR;
    return mdli_keep_if_equal(m, mdl_layout_blas_packed(m->extents[0], MDL_UPPER, order, out), out);
}

static mdl_status open_view(const mdl_mapping *, struct draft *)
{
    return MDL_ERROR_NOT_STRIDED;
}

static mdl_status transpose(const mdl_mapping *m, mdl_mapping **out)
{
    mdl_triangle other = packed_of(m)->triangle == MDL_UPPER ? MDL_LOWER : MDL_UPPER;
    return mdl_layout_blas_packed(m->extents[0], other, other_order(packed_of(m)->order), out);
}

const struct layout mdli_packed_layout = {
    .offset = offset,
    .index = mdli_index_by_batch,
    .strides = strides,
    .pieces = 1,
    .piece = piece,
    .equal = equal,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = from_parameters,
    .convert = convert,
    .offsets = offsets,
    .indices = indices,
    .open_view = open_view,
    .transpose = transpose,
};

mdl_status mdl_layout_blas_packed(int64_t n, mdl_triangle triangle, mdl_order order,
                                  mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(is_triangle(triangle) && is_order(order), MDL_ERROR_BAD_ENUM);
    /* The size check is enough: the largest n whose square fits has an n * (n + 1) that fits. */
    TRY(mdli_new_mapping(&mdli_packed_layout, MDL_LAYOUT_BLAS_PACKED, 2, (int64_t[]){n, n},
                         sizeof(struct packed), out));
    (*out)->span = n * (n + 1) / 2;
    (*out)->always = (*out)->known = EXHAUSTIVE | SYMMETRIC;
    *(struct packed *)mapping_state(*out) = (struct packed){.triangle = triangle, .order = order};
    return MDL_OK;
}

mdl_status mdl_packed_variant(const mdl_mapping *m, mdl_triangle *triangle, mdl_order *order)
{
    REQUIRE(m && triangle && order, MDL_ERROR_NULL_POINTER);
    REQUIRE(m->layout == &mdli_packed_layout, MDL_ERROR_NOT_PACKED);
    *triangle = packed_of(m)->triangle;
    *order = packed_of(m)->order;
    return MDL_OK;
}
