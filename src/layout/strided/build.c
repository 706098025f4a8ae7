/* The constructors of strided layouts. */
#include <stdckdint.h>

#include "base/compiler.h"
#include "layout/strided/state.h"

mdl_status mdli_new_strided(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                            const int64_t *strides, mdl_mapping **out)
{
    int64_t size;
    TRY(measure_shape(rank, extents, &size));
    TRY(check_rank(rank, strides));
    mdl_mapping *m = allocate(kind, rank, size, 0, 0);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    int64_t above = size > 0, below = 0;
    size_t r = 0;
    for (; r < rank; r++) {
        const int64_t extent = m->extents[r] = extents[r],
                      stride = m->extents[rank + r] = strides[r];
        if (__builtin_expect(size > 0 && reach_overflows(extent, stride, &above, &below), 0))
            break;
    }
    m->origin = below;
    if (r < rank || ckd_add(&m->span, above, below)) {
        free(m);
        return MDL_ERROR_OVERFLOW;
    }
    *out = m;
    return MDL_OK;
}

SPECIALISED mdl_status build_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                     int64_t size, int64_t pitch, mdl_mapping **out)
{
    mdl_mapping *m = allocate(kind, rank, size, 0, 0);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    int64_t stride = 1, slack = 0;
    for (size_t k = 0; k < rank; k++) {
        size_t r = kth_fastest(k, rank, order_of_kind(kind));
        int64_t room = m->extents[r] = extents[r];
        m->extents[rank + r] = stride;
        if (k == 0 && is_padded_kind(kind)) {
            slack = pitch - room;
            room = pitch;
        }
        if (ckd_mul(&stride, stride, room)) {
            free(m);
            return MDL_ERROR_OVERFLOW;
        }
    }
    m->span = size > 0 ? stride - slack : 0;
    *out = m;
    return MDL_OK;
}

mdl_status mdli_new_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents, int64_t size,
                            int64_t pitch, mdl_mapping **out)
{
    return build_ordered(kind, rank, extents, size, pitch, out);
}

SPECIALISED mdl_status construct_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                         int64_t padding, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    int64_t size;
    TRY(measure_shape(rank, extents, &size));
    REQUIRE(padding > 0, MDL_ERROR_BAD_PADDING);
    int64_t pitch = rank > 0 ? extents[kth_fastest(0, rank, order_of_kind(kind))] : 1;
    if (rank > 1 && pitch % padding > 0)
        REQUIRE(!ckd_add(&pitch, pitch, padding - pitch % padding), MDL_ERROR_OVERFLOW);
    return build_ordered(kind, rank, extents, size, pitch, out);
}

mdl_status mdl_layout_left(size_t rank, const int64_t *extents, mdl_mapping **out)
{
    return construct_ordered(MDL_LAYOUT_LEFT, rank, extents, 1, out);
}

mdl_status mdl_layout_right(size_t rank, const int64_t *extents, mdl_mapping **out)
{
    return construct_ordered(MDL_LAYOUT_RIGHT, rank, extents, 1, out);
}

mdl_status mdl_layout_left_padded(size_t rank, const int64_t *extents, int64_t padding,
                                  mdl_mapping **out)
{
    return construct_ordered(MDL_LAYOUT_LEFT_PADDED, rank, extents, padding, out);
}

mdl_status mdl_layout_right_padded(size_t rank, const int64_t *extents, int64_t padding,
                                   mdl_mapping **out)
{
    return construct_ordered(MDL_LAYOUT_RIGHT_PADDED, rank, extents, padding, out);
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
    m->always = m->known = guarantees(m->kind, rank);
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
    for (size_t r = 0; r < rank; r++) {
        longer_extents[r] = extents[r];
        longer_strides[r] = byte_strides[r];
        OPAQUE(r); /* As in copy_axes(). */
    }
    longer_extents[rank] = (int64_t)element_size;
    longer_strides[rank] = 1;
    return mdli_new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank + 1, longer_extents, longer_strides,
                            out);
}
