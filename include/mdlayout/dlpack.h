/**
 * @file
 * DLPack tensors in and out, without copying data. It compiles against your own
 * `<dlpack/dlpack.h>`, version 0.6 or 1.x; the versioned calls need 1.x.
 */
#ifndef MDLAYOUT_DLPACK_H
#define MDLAYOUT_DLPACK_H

#include <dlpack/dlpack.h>
#include <mdlayout/array.h>
#include <mdlayout/dlpack_core.h>
#include <stdlib.h>

/** @cond */
/* One allocation holds an exported tensor and all that it points to. */
typedef struct mdl_detail_dlpack_export {
    union {
        DLManagedTensor plain;
#ifdef DLPACK_MAJOR_VERSION
        struct DLManagedTensorVersioned versioned;
#endif
    } managed;
    void (*release)(void *owner);
    void *owner;
    int64_t shape[MDL_MAX_RANK];
    int64_t strides[MDL_MAX_RANK];
} mdl_detail_dlpack_export;

static inline void mdl_detail_dlpack_release(void *context)
{
    mdl_detail_dlpack_export *block = (mdl_detail_dlpack_export *)context;
    if (block->release)
        block->release(block->owner);
    free(block);
}

static inline void mdl_detail_dlpack_delete(DLManagedTensor *self)
{
    mdl_detail_dlpack_release(self->manager_ctx);
}

static inline mdl_status mdl_detail_dlpack_import(const DLTensor *tensor, uint64_t flags,
                                                  mdl_array *out)
{
    mdl_detail_array_clear(out);
    if (!tensor || !out)
        return MDL_ERROR_NULL_POINTER;
    if (!mdl_dlpack_is_addressable(tensor->device.device_type))
        return MDL_ERROR_DEVICE_MEMORY;
    if (tensor->byte_offset > (uint64_t)PTRDIFF_MAX)
        return MDL_ERROR_TOO_MANY_BYTES;
    size_t element_size;
    mdl_status status =
        mdl_dlpack_element_size(tensor->dtype.bits, tensor->dtype.lanes, flags, &element_size);
    if (status != MDL_OK)
        return status;

    size_t rank = (size_t)tensor->ndim;
    mdl_mapping *map;
    status = tensor->strides ? mdl_layout_stride_relaxed(rank, tensor->shape, tensor->strides, &map)
                             : mdl_layout_right(rank, tensor->shape, &map);
    if (status != MDL_OK)
        return status;
    return mdl_array_adopt(tensor->data, (size_t)tensor->byte_offset, map, element_size, out);
}
/** @endcond */

/**
 * Describes a tensor, which must outlive every use of `out->data`. NULL strides mean row-major, and
 * strides may be zero or negative. Fails with #MDL_ERROR_SUB_BYTE_ELEMENT, with
 * #MDL_ERROR_DEVICE_MEMORY unless the memory is the CPU's, pinned or managed, or as
 * mdl_required_bytes() does.
 */
static inline mdl_status mdl_from_dlpack(const DLTensor *tensor, mdl_array *out)
{
    return mdl_detail_dlpack_import(tensor, 0, out);
}

/**
 * mdl_copy_with() between two tensors, which converts from one `dtype` to the other. `options` may
 * be NULL; a type that they name replaces the tensor's own. Fails with #MDL_ERROR_UNKNOWN_TYPE if
 * the dtypes differ and mdl_dlpack_type() lacks one, or as mdl_from_dlpack() and
 * mdl_array_copy_with() do.
 */
static inline mdl_status mdl_copy_dlpack(const DLTensor *dst, const DLTensor *src,
                                         const mdl_copy_options *options)
{
    mdl_array to;
    mdl_array from;
    mdl_copy_options typed;
    mdl_status status = mdl_from_dlpack(dst, &to);
    if (status != MDL_OK)
        return status;
    status = mdl_from_dlpack(src, &from);
    if (status == MDL_OK) {
        DLDataType a = dst->dtype;
        DLDataType b = src->dtype;
        status = mdl_detail_typed_options(
            options, mdl_dlpack_type(a.code, a.bits, a.lanes),
            mdl_dlpack_type(b.code, b.bits, b.lanes),
            a.code == b.code && a.bits == b.bits && a.lanes == b.lanes, &typed);
    }
    if (status == MDL_OK)
        status = mdl_array_copy_with(&to, &from, &typed);
    mdl_free(to.map);
    mdl_free(from.map);
    return status;
}

/**
 * A CPU tensor that shares the array's data and does not need `array->map` afterwards. Its deleter
 * calls `release(owner)`, unless `release` is NULL; a failed call does not. Some consumers, PyTorch
 * among them, do not take negative strides. Fails with #MDL_ERROR_SUB_BYTE_ELEMENT, with
 * #MDL_ERROR_ELEMENT_MISMATCH if `dtype` has another size, or as mdl_strides() and
 * mdl_check_buffer() do.
 */
static inline mdl_status mdl_to_dlpack(const mdl_array *array, DLDataType dtype,
                                       void (*release)(void *owner), void *owner,
                                       DLManagedTensor **out)
{
    if (out)
        *out = NULL;
    if (!array || !out)
        return MDL_ERROR_NULL_POINTER;
    size_t element_size;
    mdl_status status = mdl_dlpack_element_size(dtype.bits, dtype.lanes, 0, &element_size);
    if (status != MDL_OK)
        return status;
    if (element_size != array->element_size)
        return MDL_ERROR_ELEMENT_MISMATCH;
    status = mdl_check_buffer(array->map, element_size, array->bytes);
    if (status != MDL_OK)
        return status;
    if (!array->data && mdl_size(array->map))
        return MDL_ERROR_NULL_POINTER;

    mdl_detail_dlpack_export *block = (mdl_detail_dlpack_export *)calloc(1, sizeof *block);
    if (!block)
        return MDL_ERROR_OUT_OF_MEMORY;
    status = mdl_strides(array->map, block->strides);
    if (status != MDL_OK) {
        free(block);
        return status;
    }
    for (size_t axis = 0; axis < mdl_rank(array->map); axis++)
        block->shape[axis] = mdl_extents(array->map)[axis];
    block->release = release;
    block->owner = owner;
    block->managed.plain.manager_ctx = block;
    block->managed.plain.deleter = mdl_detail_dlpack_delete;

    DLTensor *tensor = &block->managed.plain.dl_tensor;
    if (array->data && mdl_size(array->map))
        tensor->data = (char *)array->data + (size_t)mdl_origin(array->map) * element_size;
    tensor->device.device_type = kDLCPU;
    tensor->ndim = (int32_t)mdl_rank(array->map);
    tensor->dtype = dtype;
    tensor->shape = block->shape;
    tensor->strides = block->strides;
    *out = &block->managed.plain;
    return MDL_OK;
}

#ifdef DLPACK_MAJOR_VERSION

/** @cond */
/* The keyword `struct` is needed throughout: DLPack 1.0 and 1.1 have no typedef for it. */
static inline void mdl_detail_dlpack_delete_versioned(struct DLManagedTensorVersioned *self)
{
    mdl_detail_dlpack_release(self->manager_ctx);
}
/** @endcond */

/**
 * mdl_from_dlpack() for a versioned tensor, which also tells whether its data is `read_only`. The
 * caller still calls the deleter. Fails with #MDL_ERROR_FOREIGN_VERSION for another major version.
 */
static inline mdl_status mdl_from_dlpack_versioned(const struct DLManagedTensorVersioned *managed,
                                                   mdl_array *out, bool *read_only)
{
    mdl_detail_array_clear(out);
    if (!managed || !read_only)
        return MDL_ERROR_NULL_POINTER;
    if (managed->version.major != DLPACK_MAJOR_VERSION)
        return MDL_ERROR_FOREIGN_VERSION;
    mdl_status status = mdl_detail_dlpack_import(&managed->dl_tensor, managed->flags, out);
    if (status == MDL_OK)
        *read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    return status;
}

/** mdl_to_dlpack() as a versioned tensor, which can forbid the consumer to write. */
static inline mdl_status mdl_to_dlpack_versioned(const mdl_array *array, DLDataType dtype,
                                                 bool read_only, void (*release)(void *owner),
                                                 void *owner, struct DLManagedTensorVersioned **out)
{
    if (!out)
        return MDL_ERROR_NULL_POINTER;
    *out = NULL;
    DLManagedTensor *plain;
    mdl_status status = mdl_to_dlpack(array, dtype, release, owner, &plain);
    if (status != MDL_OK)
        return status;
    mdl_detail_dlpack_export *block = (mdl_detail_dlpack_export *)plain->manager_ctx;
    struct DLManagedTensorVersioned versioned = {{DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
                                                 block,
                                                 mdl_detail_dlpack_delete_versioned,
                                                 read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0,
                                                 plain->dl_tensor};
    block->managed.versioned = versioned;
    *out = &block->managed.versioned;
    return MDL_OK;
}

#endif

#endif
