/* The table of strided layouts, and their queries. */
#include "base/compiler.h"
#include "layout/strided/state.h"
#include "shape/inverse.h"

/* The sum is unsigned because an index that is out of range may overflow it. */
SPECIALISED int64_t offset_at_rank(const mdl_mapping *m, const int64_t *index, size_t rank,
                                   bool checked)
{
    if (checked && rank > 0 && __builtin_expect(!index, 0))
        return -1;
    const int64_t *strides = m->extents + rank;
    uint64_t offset = (uint64_t)m->origin;
    UNROLLED_BY_4
    for (size_t r = 0; r < rank; r++) {
        if (checked && __builtin_expect(!is_below(index[r], m->extents[r]), 0))
            return -1;
        offset += (uint64_t)index[r] * (uint64_t)strides[r];
    }
    return (int64_t)offset;
}

#define DEFINE_CHECKED_OFFSET(name, rank)                                                          \
    LINE_ALIGNED static int64_t name(const mdl_mapping *m, const int64_t *index)                   \
    {                                                                                              \
        return offset_at_rank(m, index, rank, true);                                               \
    }
DEFINE_CHECKED_OFFSET(checked_offset, m->rank)
DEFINE_CHECKED_OFFSET(checked_offset_1, 1)
DEFINE_CHECKED_OFFSET(checked_offset_2, 2)
DEFINE_CHECKED_OFFSET(checked_offset_3, 3)
DEFINE_CHECKED_OFFSET(checked_offset_4, 4)

int64_t (*const mdli_checked_offsets[])(const mdl_mapping *, const int64_t *) = {
    checked_offset, checked_offset_1, checked_offset_2, checked_offset_3, checked_offset_4};

static int64_t unchecked_offset(const mdl_mapping *m, const int64_t *index)
{
    switch (m->rank) {
    case 1:
        return offset_at_rank(m, index, 1, false);
    case 2:
        return offset_at_rank(m, index, 2, false);
    case 3:
        return offset_at_rank(m, index, 3, false);
    case 4:
        return offset_at_rank(m, index, 4, false);
    default:
        return offset_at_rank(m, index, m->rank, false);
    }
}

static mdl_status copy_strides(const mdl_mapping *m, int64_t *strides)
{
    copy_axes(m->rank, strides, plain_strides(m));
    return MDL_OK;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, plain_strides(m));
    *answer = mdli_lattice_collides(&lattice, max_work);
    return MDL_OK;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, plain_strides(m));
    return mdli_lattice_is_gap_free(&lattice);
}

static mdl_answer equal(const mdl_mapping *a, const mdl_mapping *b)
{
    for (size_t r = 0; r < a->rank; r++)
        if (a->extents[r] > 1 && plain_strides(a)[r] != plain_strides(b)[r])
            return MDL_NO;
    return MDL_YES;
}

static void describe(const mdl_mapping *m, struct text *text)
{
    TEXT_APPEND(text, ":");
    text_append_tuple(text, m->rank, plain_strides(m));
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    copy_strides(m, numbers);
    return m->rank;
}

mdl_status mdli_plain_offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    struct formula formula = {.extents = m->extents,
                              .strides = plain_strides(m),
                              .origin = m->origin,
                              .narrow = MAX(m->size, m->span) <= NARROW_LIMIT};
    *bad = mdli_map_points(STRIDED_OFFSETS, points, &formula);
    return *bad == points->count ? MDL_OK : MDL_ERROR_INDEX_OUT_OF_RANGE;
}

mdl_status mdli_plain_indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    return mdli_invert_strides(m->extents, plain_strides(m), m->span, is_known(m, UNIQUE), points,
                               bad);
}

/* For one offset, dividing costs less than working out reciprocals. Only padding leaves gaps. */
static mdl_status index_at(const mdl_mapping *m, int64_t offset, int64_t *index)
{
    if (!is_ordered_kind(m->kind))
        return mdli_index_by_batch(m, offset, index);
    const mdl_order order = order_of_kind(m->kind);
    const int64_t *strides = plain_strides(m);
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

const struct layout mdli_strided_layout = {
    .offset = unchecked_offset,
    .index = index_at,
    .strides = copy_strides,
    .self_overlap = self_overlap,
    .is_exhaustive = is_exhaustive,
    .pieces = 1,
    .equal = equal,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = mdli_strided_from_parameters,
    .convert = mdli_strided_convert,
    .offsets = mdli_plain_offsets,
    .indices = mdli_plain_indices,
    .open_view = mdli_strided_open_view,
    .finish_view = mdli_most_specific,
    .slice = mdli_strided_slice,
    .transpose = mdli_strided_transpose,
};
