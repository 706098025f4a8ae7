/* Finds the strided kind that fits some strides. */
#include "base/compiler.h"
#include "layout/strided/state.h"

/* The left or right kind, padded only if it must be, that has these strides in `order`, and its
 * pitch. MDL_LAYOUT_NONE if there is none. */
SPECIALISED mdl_layout_kind fit_order(size_t rank, const int64_t *extents, const int64_t *strides,
                                      int64_t size, mdl_order order, int64_t *pitch)
{
    if (!find_pitch(rank, extents, size > 0 ? strides : nullptr, order, pitch))
        return MDL_LAYOUT_NONE;
    return ordered_kind(order, rank > 0 && *pitch != extents[kth_fastest(0, rank, order)]);
}

mdl_status mdli_most_specific(const struct draft *draft, mdl_mapping **out)
{
    const size_t rank = draft->rank;
    const int64_t *extents = draft->extents, *strides = draft->strides;
    int64_t size, pitch = 0, other_pitch = 0;
    TRY(measure_shape(rank, extents, &size));
    mdl_layout_kind kind = fit_order(rank, extents, strides, size, draft->order, &pitch);
    if (kind == MDL_LAYOUT_NONE || is_padded_kind(kind)) {
        const mdl_layout_kind other =
            fit_order(rank, extents, strides, size, other_order(draft->order), &other_pitch);
        if (kind == MDL_LAYOUT_NONE || (other != MDL_LAYOUT_NONE && !is_padded_kind(other))) {
            kind = other;
            pitch = other_pitch;
        }
    }
    if (kind != MDL_LAYOUT_NONE)
        return mdli_new_ordered(kind, rank, extents, size, pitch, out);
    int64_t signs = 0;
    for (size_t r = 0; r < rank; r++)
        signs |= strides[r];
    kind = draft->unique && signs >= 0 ? MDL_LAYOUT_STRIDE : MDL_LAYOUT_STRIDE_RELAXED;
    return mdli_new_strided(kind, rank, extents, strides, out);
}

/* A negative stride that addresses nothing must not rule out the stride kind. */
static void drop_idle_signs(const mdl_mapping *m, int64_t *strides)
{
    for (size_t r = 0; r < m->rank; r++)
        if (strides[r] < 0 && (m->size == 0 || m->extents[r] == 1))
            strides[r] = 1;
}

mdl_status mdl_simplify(const mdl_mapping *m, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct draft draft = {.rank = m->rank, .order = MDL_ROW_MAJOR};
    if (mdli_anchored_strides(m, draft.strides) != MDL_OK)
        return mdl_clone(m, out);
    for (size_t r = 0; r < m->rank; r++)
        draft.extents[r] = m->extents[r];
    drop_idle_signs(m, draft.strides);
    const mdl_status uniqueness = mdli_require_unique(m, 0);
    REQUIRE(uniqueness != MDL_ERROR_OUT_OF_MEMORY, uniqueness);
    draft.unique = uniqueness == MDL_OK;
    return mdli_most_specific(&draft, out);
}

mdl_status mdli_as_relaxed(const mdl_mapping *m, mdl_mapping **out)
{
    int64_t strides[MDL_MAX_RANK];
    TRY(mdli_anchored_strides(m, strides));
    return mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, m->rank, m->extents, strides, out);
}

static mdl_status try_to_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    if (kind == MDL_LAYOUT_STRIDE_RELAXED)
        return mdli_as_relaxed(m, out);
    int64_t strides[MDL_MAX_RANK];
    TRY(mdli_anchored_strides(m, strides));
    if (kind == MDL_LAYOUT_STRIDE) {
        drop_idle_signs(m, strides);
        return mdl_layout_stride(m->rank, m->extents, strides, out);
    }
    int64_t pitch = 0;
    const mdl_layout_kind fit =
        fit_order(m->rank, m->extents, strides, m->size, order_of_kind(kind), &pitch);
    REQUIRE(fit == kind || (fit != MDL_LAYOUT_NONE && is_padded_kind(kind)),
            MDL_ERROR_NOT_CONVERTIBLE);
    return mdli_new_ordered(kind, m->rank, m->extents, m->size, pitch, out);
}

mdl_status mdli_strided_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    mdl_status status = try_to_convert(m, kind, out);
    bool unfit = status == MDL_ERROR_NOT_STRIDED || status == MDL_ERROR_NOT_UNIQUE ||
                 status == MDL_ERROR_NEGATIVE_STRIDE;
    return unfit ? MDL_ERROR_NOT_CONVERTIBLE : status;
}

mdl_status mdli_strided_from_parameters(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                        size_t count, const int64_t *numbers, mdl_mapping **out)
{
    REQUIRE(count == rank, MDL_ERROR_BAD_PARAMETERS);
    mdl_mapping *relaxed;
    TRY(mdl_layout_stride_relaxed(rank, extents, numbers, &relaxed));
    const mdl_status status = mdli_strided_convert(relaxed, kind, out);
    free(relaxed);
    return status;
}
