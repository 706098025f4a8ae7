/**
 * @file
 * A mapping together with its buffer. mdlayout/dlpack.h and mdlayout/cfi.h make these too.
 */
#ifndef MDLAYOUT_ARRAY_H
#define MDLAYOUT_ARRAY_H

#include <mdlayout/mdlayout.h>
#include <string.h>

/**
 * The arguments that mdl_copy() takes for one operand. It owns `map`, but not `data`. A call that
 * fails to make one sets every field to 0 or NULL.
 */
typedef struct mdl_array {
    void *data;          /**< The lowest address, or NULL if the array is empty. */
    size_t bytes;        /**< The size of the buffer from there on. */
    mdl_mapping *map;    /**< To be released with mdl_free(). */
    size_t element_size; /**< The bytes of one element. */
} mdl_array;

/** @cond */
static inline void mdl_detail_array_clear(mdl_array *array)
{
    if (array)
        memset(array, 0, sizeof *array);
}
/** @endcond */

/**
 * The array whose index of all zeros lies `byte_offset` past `base`, which is how most other
 * libraries point at one. It takes over `map`, and frees it on failure. Fails as
 * mdl_required_bytes() does.
 */
static inline mdl_status mdl_array_adopt(void *base, size_t byte_offset, mdl_mapping *map,
                                         size_t element_size, mdl_array *out)
{
    size_t bytes = 0;
    mdl_status status = mdl_required_bytes(map, element_size, &bytes);
    if (!out || (bytes && !base))
        status = MDL_ERROR_NULL_POINTER;
    if (status != MDL_OK) {
        mdl_free(map);
        mdl_detail_array_clear(out);
        return status;
    }
    out->data = bytes ? (char *)base + byte_offset - (size_t)mdl_origin(map) * element_size : NULL;
    out->bytes = bytes;
    out->map = map;
    out->element_size = element_size;
    return MDL_OK;
}

/**
 * mdl_submapping() of an array, with the pointer moved to match. `out` owns a new mapping, so it
 * must not be `array`. Fails as mdl_submapping() and mdl_check_buffer() do.
 */
static inline mdl_status mdl_array_slice(const mdl_array *array, size_t rank,
                                         const mdl_slice *slices, mdl_array *out)
{
    mdl_mapping *map = NULL;
    int64_t offset = 0;
    mdl_status status = array ? mdl_check_buffer(array->map, array->element_size, array->bytes)
                              : MDL_ERROR_NULL_POINTER;
    if (status == MDL_OK)
        status = mdl_submapping(array->map, rank, slices, &map, &offset);
    if (status != MDL_OK) {
        mdl_detail_array_clear(out);
        return status;
    }
    return mdl_array_adopt(array->data, (size_t)(offset + mdl_origin(map)) * array->element_size,
                           map, array->element_size, out);
}

/**
 * mdl_copy() between two arrays. Fails as that does, or with #MDL_ERROR_ELEMENT_MISMATCH if their
 * element sizes differ.
 */
static inline mdl_status mdl_array_copy(const mdl_array *dst, const mdl_array *src)
{
    if (!dst || !src)
        return MDL_ERROR_NULL_POINTER;
    if (dst->element_size != src->element_size)
        return MDL_ERROR_ELEMENT_MISMATCH;
    return mdl_copy(dst->data, dst->bytes, dst->map, src->data, src->bytes, src->map,
                    dst->element_size);
}

/**
 * mdl_copy_with() between two arrays. Fails as that does, or with #MDL_ERROR_ELEMENT_MISMATCH if an
 * element size is not that of its type (or 1, in bytes) or, without types, if the two differ.
 */
static inline mdl_status mdl_array_copy_with(const mdl_array *dst, const mdl_array *src,
                                             const mdl_copy_options *options)
{
    if (!options || !dst || !src)
        return mdl_array_copy(dst, src);
    if (options->struct_size < sizeof *options)
        return MDL_ERROR_BAD_OPTIONS;
    size_t dst_size = src->element_size;
    size_t src_size = src->element_size;
    if (options->units == MDL_IN_BYTES) {
        dst_size = src_size = 1;
    } else if (options->dst_type || options->src_type) {
        dst_size = mdl_type_size(options->dst_type);
        src_size = mdl_type_size(options->src_type);
        if (!dst_size || !src_size)
            return MDL_ERROR_UNKNOWN_TYPE;
    }
    if (dst->element_size != dst_size || src->element_size != src_size)
        return MDL_ERROR_ELEMENT_MISMATCH;
    return mdl_copy_with(dst->data, dst->bytes, dst->map, src->data, src->bytes, src->map,
                         dst->element_size, options);
}

/** @cond */
/* `given`, which may be NULL, with the arrays' own types where it names none. Arrays of types that
 * the library lacks can only be moved, so they must be `alike`. */
static inline mdl_status mdl_detail_typed_options(const mdl_copy_options *given, mdl_type dst_type,
                                                  mdl_type src_type, bool alike,
                                                  mdl_copy_options *out)
{
    memset(out, 0, sizeof *out);
    out->struct_size = sizeof *out;
    if (given && given->struct_size != sizeof *given)
        return MDL_ERROR_BAD_OPTIONS;
    if (given)
        *out = *given;
    if (!out->dst_type)
        out->dst_type = dst_type;
    if (!out->src_type)
        out->src_type = src_type;
    return alike || (out->dst_type && out->src_type) ? MDL_OK : MDL_ERROR_UNKNOWN_TYPE;
}
/** @endcond */

#endif
