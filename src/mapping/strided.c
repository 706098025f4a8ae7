#include "mapping/strided.h"

#include "base/compiler.h"
#include "mapping/strided_batch.h"
#include "shape/strides.h"

/* The sum is unsigned because an index that is out of range may overflow it. */
SPECIALISED int64_t offset_at_rank(const mdl_mapping *m, const int64_t *index, size_t rank,
                                   bool checked)
{
    if (checked && rank > 0 && __builtin_expect(!index, 0))
        return -1;
    const int64_t *strides = m->extents + rank;
    uint64_t offset = (uint64_t)m->origin;
    for (size_t r = 0; r < rank; r++) {
        if (checked && __builtin_expect(!is_below(index[r], m->extents[r]), 0))
            return -1;
        offset += (uint64_t)index[r] * (uint64_t)strides[r];
    }
    return (int64_t)offset;
}

#define DEFINE_CHECKED_OFFSET(name, rank)                                                          \
    static int64_t name(const mdl_mapping *m, const int64_t *index)                                \
    {                                                                                              \
        return offset_at_rank(m, index, rank, true);                                               \
    }
DEFINE_CHECKED_OFFSET(checked_offset, m->rank)
DEFINE_CHECKED_OFFSET(checked_offset_1, 1)
DEFINE_CHECKED_OFFSET(checked_offset_2, 2)
DEFINE_CHECKED_OFFSET(checked_offset_3, 3)
DEFINE_CHECKED_OFFSET(checked_offset_4, 4)

static int64_t (*const checked_offset_by_rank[])(const mdl_mapping *, const int64_t *) = {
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
    for (size_t r = 0; r < m->rank; r++)
        strides[r] = strides_of(m)[r];
    return MDL_OK;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, strides_of(m));
    *answer = mdli_lattice_collides(&lattice, max_work);
    return MDL_OK;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    if (m->kind != MDL_LAYOUT_STRIDE_RELAXED)
        return m->size == m->span;
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, strides_of(m));
    return mdli_lattice_is_gap_free(&lattice);
}

static unsigned always(const mdl_mapping *m)
{
    bool dense = is_ordered_kind(m->kind) && (!is_padded_kind(m->kind) || m->rank == 1);
    if (dense || m->rank == 0)
        return UNIQUE | EXHAUSTIVE | STRIDED;
    return m->kind == MDL_LAYOUT_STRIDE_RELAXED ? STRIDED : UNIQUE | STRIDED;
}

static const struct layout strided_layout = {
    .offset = unchecked_offset,
    .strides = copy_strides,
    .self_overlap = self_overlap,
    .is_exhaustive = is_exhaustive,
    .always = always,
    .offsets = mdli_strided_offsets,
    .indices = mdli_strided_indices,
    .axis_state_bytes = sizeof(int64_t),
};

/* Leaves the extents and strides to the caller. */
static inline mdl_mapping *allocate(mdl_layout_kind kind, size_t rank, int64_t size, int64_t span,
                                    int64_t origin)
{
    mdl_mapping *m = malloc(mapping_bytes(&strided_layout, rank));
    size_t specialisation = rank < COUNT_OF(checked_offset_by_rank) ? rank : 0;
    if (m)
        *m = (mdl_mapping){checked_offset_by_rank[specialisation],
                           &strided_layout,
                           kind,
                           rank,
                           size,
                           span,
                           origin};
    return m;
}

mdl_status mdli_new_strided(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                            const int64_t *strides, mdl_mapping **out)
{
    int64_t size;
    int64_t span = 0;
    int64_t origin = 0;
    TRY(measure_shape(rank, extents, &size));
    TRY(check_rank(rank, strides));
    if (size > 0)
        TRY(measure_strides(rank, extents, strides, &span, &origin));
    mdl_mapping *m = allocate(kind, rank, size, span, origin);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t r = 0; r < rank; r++) {
        m->extents[r] = extents[r];
        m->extents[rank + r] = strides[r];
    }
    *out = m;
    return MDL_OK;
}

SPECIALISED mdl_status new_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                   int64_t padding, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    int64_t size;
    TRY(measure_shape(rank, extents, &size));
    REQUIRE(padding > 0, MDL_ERROR_BAD_PADDING);
    mdl_order order = order_of_kind(kind);
    int64_t width = rank > 0 ? extents[kth_fastest(0, rank, order)] : 1;
    int64_t slack = rank > 1 && padding > 1 ? (padding - width % padding) % padding : 0;
    int64_t pitch;
    REQUIRE(!add_overflows(width, slack, &pitch), MDL_ERROR_OVERFLOW);

    mdl_mapping *m = allocate(kind, rank, size, 0, 0);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    int64_t stride = 1;
    for (size_t k = 0; k < rank; k++) {
        size_t r = kth_fastest(k, rank, order);
        m->extents[r] = extents[r];
        m->extents[rank + r] = stride;
        if (multiply_overflows(stride, k == 0 ? pitch : extents[r], &stride)) {
            free(m);
            return MDL_ERROR_OVERFLOW;
        }
    }
    m->span = size > 0 ? stride - slack : 0;
    *out = m;
    return MDL_OK;
}

mdl_status mdli_new_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                            int64_t padding, mdl_mapping **out)
{
    return new_ordered(kind, rank, extents, padding, out);
}

mdl_status mdl_layout_left(size_t rank, const int64_t *extents, mdl_mapping **out)
{
    return new_ordered(MDL_LAYOUT_LEFT, rank, extents, 1, out);
}

mdl_status mdl_layout_right(size_t rank, const int64_t *extents, mdl_mapping **out)
{
    return new_ordered(MDL_LAYOUT_RIGHT, rank, extents, 1, out);
}

mdl_status mdl_layout_left_padded(size_t rank, const int64_t *extents, int64_t padding,
                                  mdl_mapping **out)
{
    return mdli_new_ordered(MDL_LAYOUT_LEFT_PADDED, rank, extents, padding, out);
}

mdl_status mdl_layout_right_padded(size_t rank, const int64_t *extents, int64_t padding,
                                   mdl_mapping **out)
{
    return mdli_new_ordered(MDL_LAYOUT_RIGHT_PADDED, rank, extents, padding, out);
}

mdl_status mdl_layout_stride_relaxed(size_t rank, const int64_t *extents, const int64_t *strides,
                                     mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    return mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank, extents, strides, out);
}

mdl_status mdl_layout_stride(size_t rank, const int64_t *extents, const int64_t *strides,
                             mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(check_rank(rank, strides));
    for (size_t r = 0; r < rank; r++)
        REQUIRE(strides[r] >= 0, MDL_ERROR_NEGATIVE_STRIDE);
    mdl_mapping *m;
    TRY(mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank, extents, strides, &m));
    mdl_status status = mdli_require_unique(m, 0);
    if (status != MDL_OK) {
        free(m);
        return status;
    }
    m->kind = MDL_LAYOUT_STRIDE;
    *out = m;
    return MDL_OK;
}

mdl_status mdl_layout_bytes(size_t rank, const int64_t *extents, const int64_t *byte_strides,
                            size_t element_size, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(check_rank(rank, extents));
    TRY(check_rank(rank, byte_strides));
    REQUIRE(element_size > 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    REQUIRE(element_size <= PTRDIFF_MAX, MDL_ERROR_TOO_MANY_BYTES);
    int64_t longer_extents[MDL_MAX_RANK + 1];
    int64_t longer_strides[MDL_MAX_RANK + 1];
    for (size_t r = 0; r <= rank; r++) {
        longer_extents[r] = r < rank ? extents[r] : (int64_t)element_size;
        longer_strides[r] = r < rank ? byte_strides[r] : 1;
    }
    return mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank + 1, longer_extents, longer_strides,
                            out);
}

mdl_status mdli_anchored_strides(const mdl_mapping *m, int64_t *strides)
{
    TRY(m->layout->strides(m, strides));
    if (has_strides(m) || m->size == 0)
        return MDL_OK;
    int64_t span;
    int64_t origin;
    TRY(measure_strides(m->rank, m->extents, strides, &span, &origin));
    return origin == m->origin ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}
