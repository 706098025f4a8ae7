/* Mappings as functions: equality, a hash that agrees, and the same function in another kind. */
#include "mapping/custom.h"
#include "mapping/packed.h"
#include "mapping/strided.h"
#include "mapping/walk.h"
#include "shape/strides.h"

static bool is_opaque(const mdl_mapping *m)
{
    return m->kind == MDL_LAYOUT_CUSTOM && !promises(m, STRIDED);
}

static mdl_answer answer_if(bool condition)
{
    return condition ? MDL_YES : MDL_NO;
}

static mdl_answer compare_by_walk(const mdl_mapping *a, const mdl_mapping *b)
{
    if (a->kind == b->kind && custom_of(a)->table.offset == custom_of(b)->table.offset &&
        custom_of(a)->context == custom_of(b)->context)
        return MDL_YES;
    if (!can_walk(a, 0))
        return MDL_UNKNOWN;
    struct walk walk = {.m = a};
    while (walk_on(&walk))
        if (walk.offset != b->layout->offset(b, walk.index))
            return MDL_NO;
    return answer_if(walk.status == MDL_OK);
}

static mdl_answer compare(const mdl_mapping *a, const mdl_mapping *b)
{
    if (!mdl_index_equal(a->rank, a->extents, b->rank, b->extents) || a->origin != b->origin)
        return MDL_NO;
    if (a->size == 0)
        return MDL_YES;
    if (is_opaque(a) || is_opaque(b))
        return compare_by_walk(a, b);
    if (a->kind == MDL_LAYOUT_BLAS_PACKED && b->kind == a->kind && lines_grow(a) == lines_grow(b))
        return MDL_YES;
    int64_t a_strides[MDL_MAX_RANK];
    int64_t b_strides[MDL_MAX_RANK];
    if (a->layout->strides(a, a_strides) != MDL_OK || b->layout->strides(b, b_strides) != MDL_OK)
        return MDL_NO;
    for (size_t r = 0; r < a->rank; r++)
        if (a->extents[r] > 1 && a_strides[r] != b_strides[r])
            return MDL_NO;
    return MDL_YES;
}

bool mdl_equal(const mdl_mapping *a, const mdl_mapping *b)
{
    return a && b && compare(a, b) == MDL_YES;
}

static uint64_t mix(uint64_t hash, int64_t value)
{
    hash = (hash ^ (uint64_t)value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

/* Hashes only offsets, never the kind: those at the origin and at the far end of each axis. */
uint64_t mdl_hash(const mdl_mapping *m)
{
    if (!m)
        return 0;
    int64_t index[MDL_MAX_RANK];
    for (size_t r = 0; r < m->rank; r++)
        index[r] = 0;
    uint64_t hash = mix(m->rank + 1, m->origin);
    for (size_t r = 0; r < m->rank; r++) {
        index[r] = m->extents[r] - 1;
        int64_t far_end = m->size == 0     ? 0
                          : has_strides(m) ? m->origin + index[r] * strides_of(m)[r]
                                           : m->layout->offset(m, index);
        hash = mix(mix(hash, m->extents[r]), far_end);
        index[r] = 0;
    }
    return hash;
}

static mdl_status convert_to_packed(const mdl_mapping *m, mdl_mapping **out)
{
    REQUIRE(m->rank == 2 && m->extents[0] == m->extents[1], MDL_ERROR_NOT_CONVERTIBLE);
    /* The two formulas first differ at (0, 2). */
    mdl_order order = mdl_offset(m, (int64_t[]){0, 2}) == 2 ? MDL_ROW_MAJOR : MDL_COLUMN_MAJOR;
    mdl_mapping *packed;
    TRY(mdl_layout_blas_packed(m->extents[0], MDL_UPPER, order, &packed));
    mdl_answer same = compare(m, packed);
    if (same == MDL_YES) {
        *out = packed;
        return MDL_OK;
    }
    mdl_free(packed);
    return same == MDL_NO ? MDL_ERROR_NOT_CONVERTIBLE : MDL_ERROR_UNDECIDED;
}

static mdl_status convert_to_strided(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    int64_t strides[MDL_MAX_RANK];
    TRY(mdli_anchored_strides(m, strides));
    if (kind == MDL_LAYOUT_STRIDE_RELAXED)
        return mdli_new_strided(kind, m->rank, m->extents, strides, out);
    if (kind == MDL_LAYOUT_STRIDE) {
        for (size_t r = 0; r < m->rank; r++)
            if (strides[r] < 0 && (m->size == 0 || m->extents[r] == 1))
                strides[r] = 1;
        return mdl_layout_stride(m->rank, m->extents, strides, out);
    }
    mdl_order order = order_of_kind(kind);
    int64_t pitch;
    REQUIRE(mdli_find_pitch(m->rank, m->extents, strides, order, &pitch) &&
                (is_padded_kind(kind) || m->rank == 0 ||
                 pitch == m->extents[kth_fastest(0, m->rank, order)]),
            MDL_ERROR_NOT_CONVERTIBLE);
    return mdli_new_ordered(kind, m->rank, m->extents, MAX(pitch, 1), out);
}

mdl_status mdl_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    REQUIRE(kind >= MDL_LAYOUT_LEFT && kind <= MDL_LAYOUT_CUSTOM, MDL_ERROR_BAD_ENUM);
    if (kind == m->kind)
        return mdl_clone(m, out);
    REQUIRE(kind != MDL_LAYOUT_CUSTOM, MDL_ERROR_NOT_CONVERTIBLE);
    if (kind == MDL_LAYOUT_BLAS_PACKED)
        return convert_to_packed(m, out);
    mdl_status status = convert_to_strided(m, kind, out);
    bool unfit = status == MDL_ERROR_NOT_STRIDED || status == MDL_ERROR_NOT_UNIQUE ||
                 status == MDL_ERROR_NEGATIVE_STRIDE;
    return unfit ? MDL_ERROR_NOT_CONVERTIBLE : status;
}
