/**
 * @file
 * Fortran arrays and array sections in place, from their C descriptors. Descriptors differ between
 * compilers, so compile this against the `<ISO_Fortran_binding.h>` of yours.
 *
 * The axes keep Fortran's order, and indices start at 0 whatever the lower bounds are.
 */
#ifndef MDLAYOUT_CFI_H
#define MDLAYOUT_CFI_H

#include <ISO_Fortran_binding.h>
#include <mdlayout/array.h>

/**
 * Any array as mdl_layout_bytes() describes it: one more axis, and an element size of 1. Fails with
 * #MDL_ERROR_ASSUMED_SIZE, with #MDL_ERROR_FOREIGN_VERSION for another `CFI_VERSION`, or with
 * #MDL_ERROR_NULL_POINTER if the array is not allocated or associated.
 */
static inline mdl_status mdl_from_cfi_bytes(const CFI_cdesc_t *descriptor, mdl_array *out)
{
    mdl_detail_array_clear(out);
    if (!descriptor || !out)
        return MDL_ERROR_NULL_POINTER;
    if (descriptor->version != CFI_VERSION)
        return MDL_ERROR_FOREIGN_VERSION;
    if (!descriptor->base_addr)
        return MDL_ERROR_NULL_POINTER;
    size_t rank = (unsigned char)descriptor->rank;
    if (rank > CFI_MAX_RANK)
        return MDL_ERROR_RANK_TOO_LARGE;
    if (rank && descriptor->attribute == CFI_attribute_other &&
        descriptor->dim[rank - 1].extent == -1)
        return MDL_ERROR_ASSUMED_SIZE;

    int64_t extents[CFI_MAX_RANK] = {0};
    int64_t byte_strides[CFI_MAX_RANK] = {0};
    for (size_t axis = 0; axis < rank; axis++) {
        /* gfortran gives an empty range such as 5:1 a negative extent. */
        extents[axis] = descriptor->dim[axis].extent > 0 ? descriptor->dim[axis].extent : 0;
        byte_strides[axis] = descriptor->dim[axis].sm;
    }
    mdl_mapping *map;
    mdl_status status = mdl_layout_bytes(rank, extents, byte_strides, descriptor->elem_len, &map);
    return status == MDL_OK ? mdl_array_adopt(descriptor->base_addr, 0, map, 1, out) : status;
}

/**
 * An array in units of its elements. Fails as mdl_from_cfi_bytes() does, or with
 * #MDL_ERROR_NEEDS_COPY if a stride is no multiple of the element's length, as can happen in
 * `records%field`; the other two calls take such arrays.
 */
static inline mdl_status mdl_from_cfi(const CFI_cdesc_t *descriptor, mdl_array *out)
{
    mdl_array bytes;
    mdl_detail_array_clear(out);
    mdl_status status = out ? mdl_from_cfi_bytes(descriptor, &bytes) : MDL_ERROR_NULL_POINTER;
    if (status != MDL_OK)
        return status;
    size_t byte_axis = mdl_rank(bytes.map) - 1;
    mdl_mapping *elements;
    mdl_mapping *map = NULL;
    status = mdl_reinterpret(bytes.map, byte_axis, 1, descriptor->elem_len, &elements);
    if (status == MDL_OK)
        status = mdl_remove_axis(elements, byte_axis, &map);
    mdl_free(elements);
    mdl_free(bytes.map);
    if (status != MDL_OK)
        return status;
    return mdl_array_adopt(descriptor->base_addr, 0, map, descriptor->elem_len, out);
}

/**
 * Fortran's `dst = src` by mdl_copy(), for any strides: the shapes must be equal, or `src` a
 * scalar. Fails with #MDL_ERROR_ELEMENT_MISMATCH if the types or lengths differ, with
 * #MDL_ERROR_SHAPE_MISMATCH, or as mdl_from_cfi_bytes() and mdl_copy() do.
 */
static inline mdl_status mdl_copy_cfi(const CFI_cdesc_t *dst, const CFI_cdesc_t *src)
{
    mdl_array to;
    mdl_array from;
    mdl_status status = mdl_from_cfi_bytes(dst, &to);
    if (status != MDL_OK)
        return status;
    status = mdl_from_cfi_bytes(src, &from);
    if (status == MDL_OK && (dst->type != src->type || dst->elem_len != src->elem_len))
        status = MDL_ERROR_ELEMENT_MISMATCH;
    if (status == MDL_OK && src->rank &&
        !mdl_index_equal(mdl_rank(to.map), mdl_extents(to.map), mdl_rank(from.map),
                         mdl_extents(from.map)))
        status = MDL_ERROR_SHAPE_MISMATCH;
    if (status == MDL_OK)
        status = mdl_array_copy(&to, &from);
    mdl_free(to.map);
    mdl_free(from.map);
    return status;
}

#endif
