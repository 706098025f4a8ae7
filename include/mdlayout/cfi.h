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
 * Any array as mdl_layout_bytes() describes it: one more axis, which for `character(0)` is empty,
 * and an element size of 1. Fails with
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
    if (!descriptor->base_addr && descriptor->attribute != CFI_attribute_other)
        return MDL_ERROR_NULL_POINTER;
    size_t rank = (unsigned char)descriptor->rank;
    if (rank > CFI_MAX_RANK)
        return MDL_ERROR_RANK_TOO_LARGE;
    if (rank && descriptor->attribute == CFI_attribute_other &&
        descriptor->dim[rank - 1].extent == -1)
        return MDL_ERROR_ASSUMED_SIZE;

    int64_t extents[CFI_MAX_RANK + 1] = {0};
    int64_t byte_strides[CFI_MAX_RANK + 1] = {0};
    bool empty = !descriptor->elem_len;
    for (size_t axis = 0; axis < rank; axis++) {
        /* gfortran gives an empty range such as 5:1 a negative extent. */
        extents[axis] = descriptor->dim[axis].extent > 0 ? descriptor->dim[axis].extent : 0;
        /* It also leaves the strides of `character(0)` undefined. */
        byte_strides[axis] = descriptor->elem_len ? descriptor->dim[axis].sm : 0;
        empty = empty || !extents[axis];
    }
    /* gfortran gives `[integer::]` no address. */
    if (!descriptor->base_addr && !empty)
        return MDL_ERROR_NULL_POINTER;
    mdl_mapping *map;
    mdl_status status =
        descriptor->elem_len
            ? mdl_layout_bytes(rank, extents, byte_strides, descriptor->elem_len, &map)
            : mdl_layout_stride_relaxed(rank + 1, extents, byte_strides, &map);
    return status == MDL_OK ? mdl_array_adopt(descriptor->base_addr, 0, map, 1, out) : status;
}

/**
 * An array in units of its elements. Fails as mdl_from_cfi_bytes() does, with
 * #MDL_ERROR_ZERO_ELEMENT_SIZE, or with #MDL_ERROR_NEEDS_COPY if a stride is no multiple of the
 * element's length, as can happen in `records%field`. The other calls take both kinds of array.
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

/** The type of an array's elements, or #MDL_TYPE_NONE if copies cannot convert it. */
static inline mdl_type mdl_cfi_type(const CFI_cdesc_t *descriptor)
{
    /* Codes may coincide. The `int_least` ones are left out because Flang gives them to logicals.
     */
    static const struct {
        CFI_type_t code;
        mdl_type type;
    } types[] = {
        {CFI_type_float, MDL_TYPE_FLOAT32},
        {CFI_type_double, MDL_TYPE_FLOAT64},
        {CFI_type_int8_t, MDL_TYPE_INT8},
        {CFI_type_int16_t, MDL_TYPE_INT16},
        {CFI_type_int32_t, MDL_TYPE_INT32},
        {CFI_type_int64_t, MDL_TYPE_INT64},
        {CFI_type_signed_char, MDL_TYPE_INT8},
        {CFI_type_short, MDL_TYPE_INT16},
        {CFI_type_int, MDL_TYPE_INT32},
        {CFI_type_long, sizeof(long) == 8 ? MDL_TYPE_INT64 : MDL_TYPE_INT32},
        {CFI_type_long_long, MDL_TYPE_INT64},
        {CFI_type_float_Complex, MDL_TYPE_COMPLEX64},
        {CFI_type_double_Complex, MDL_TYPE_COMPLEX128},
        {CFI_type_Bool, MDL_TYPE_BOOL},
#if defined(CFI_type_half_float) && defined(CFI_type_bfloat)
        {CFI_type_half_float, MDL_TYPE_FLOAT16},
        {CFI_type_bfloat, MDL_TYPE_BFLOAT16},
#endif
    };
    for (size_t k = 0; descriptor && k < sizeof types / sizeof *types; k++)
        if (types[k].code == descriptor->type)
            return types[k].type;
    return MDL_TYPE_NONE;
}

/** @cond */
/* A descriptor tells neither which derived type it holds, nor whether that has allocatable
 * components or an assignment of its own. */
static inline bool mdl_detail_cfi_is_intrinsic(const CFI_cdesc_t *descriptor)
{
    return descriptor->type >= 0 && descriptor->type != CFI_type_struct;
}

/* Both operands in bytes, if Fortran could assign them. Even on failure, free both mappings. */
static inline mdl_status mdl_detail_cfi_operands(const CFI_cdesc_t *dst, const CFI_cdesc_t *src,
                                                 bool any_shapes, mdl_array *to, mdl_array *from)
{
    mdl_detail_array_clear(from);
    mdl_status status = mdl_from_cfi_bytes(dst, to);
    if (status == MDL_OK)
        status = mdl_from_cfi_bytes(src, from);
    if (status != MDL_OK)
        return status;
    if (!mdl_detail_cfi_is_intrinsic(dst) || !mdl_detail_cfi_is_intrinsic(src))
        return MDL_ERROR_NOT_ASSIGNABLE;
    bool conform = !src->rank || mdl_index_equal((size_t)dst->rank, mdl_extents(to->map),
                                                 (size_t)src->rank, mdl_extents(from->map));
    return conform || any_shapes ? MDL_OK : MDL_ERROR_SHAPE_MISMATCH;
}
/** @endcond */

/**
 * Fortran's `dst = src` by mdl_copy(), for any strides: the shapes must be equal, or `src` a
 * scalar. Fails with #MDL_ERROR_ELEMENT_MISMATCH if the types or lengths differ, with
 * #MDL_ERROR_SHAPE_MISMATCH, or as mdl_from_cfi_bytes() and mdl_copy() do.
 *
 * A derived type gives #MDL_ERROR_NOT_ASSIGNABLE. If you know that yours is plain bytes, copy it
 * with mdl_from_cfi_bytes() and mdl_array_copy().
 */
static inline mdl_status mdl_copy_cfi(const CFI_cdesc_t *dst, const CFI_cdesc_t *src)
{
    mdl_array to;
    mdl_array from;
    mdl_status status = mdl_detail_cfi_operands(dst, src, false, &to, &from);
    if (status == MDL_OK && (dst->type != src->type || dst->elem_len != src->elem_len))
        status = MDL_ERROR_ELEMENT_MISMATCH;
    if (status == MDL_OK)
        status = mdl_array_copy(&to, &from);
    mdl_free(to.map);
    mdl_free(from.map);
    return status;
}

/**
 * mdl_copy_cfi() by mdl_copy_with(), which converts from one array's type to the other's. With a
 * placement the shapes may differ. `options` may be NULL, and their `units` are not read. A type
 * that they name replaces the array's own: that is how to have unsigned integers and float16.
 * Fortran's own rounding is #MDL_TRUNCATE.
 *
 * Fails as those two calls do, but types that differ give #MDL_ERROR_UNKNOWN_TYPE, and only if
 * mdl_cfi_type() lacks one.
 */
static inline mdl_status mdl_copy_cfi_with(const CFI_cdesc_t *dst, const CFI_cdesc_t *src,
                                           const mdl_copy_options *options)
{
    if (!dst || !src)
        return MDL_ERROR_NULL_POINTER;
    mdl_copy_options typed;
    mdl_status types =
        mdl_detail_typed_options(options, mdl_cfi_type(dst), mdl_cfi_type(src),
                                 dst->type == src->type && dst->elem_len == src->elem_len, &typed);
    if (types == MDL_ERROR_BAD_OPTIONS)
        return types;
    typed.units = MDL_IN_BYTES;

    mdl_array to;
    mdl_array from;
    mdl_status status = mdl_detail_cfi_operands(dst, src, typed.before || typed.border, &to, &from);
    if (status == MDL_OK)
        status = types;
    if (status == MDL_OK && (dst->elem_len || typed.dst_type))
        status = mdl_array_copy_with(&to, &from, &typed);
    mdl_free(to.map);
    mdl_free(from.map);
    return status;
}

#endif
