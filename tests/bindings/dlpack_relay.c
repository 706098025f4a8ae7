/* For dlpack_numpy_test.py: imports a tensor and exports its transpose, or returns nullptr. */
#include <mdlayout/dlpack.h>

#ifdef DLPACK_MAJOR_VERSION
typedef DLManagedTensorVersioned managed_tensor;
#else
typedef DLManagedTensor managed_tensor;
#endif

static void release(void *owner)
{
    managed_tensor *source = owner;
    source->deleter(source);
}

managed_tensor *relay_transposed(managed_tensor *source)
{
    mdl_array array;
#ifdef DLPACK_MAJOR_VERSION
    bool read_only = false;
    mdl_status status = mdl_from_dlpack_versioned(source, &array, &read_only);
#else
    mdl_status status = mdl_from_dlpack(&source->dl_tensor, &array);
#endif
    if (status != MDL_OK)
        return nullptr;
    mdl_array turned = array;
    managed_tensor *result = nullptr;
    DLDataType dtype = source->dl_tensor.dtype;
    if (mdl_transpose(array.map, &turned.map) == MDL_OK) {
#ifdef DLPACK_MAJOR_VERSION
        mdl_to_dlpack_versioned(&turned, dtype, read_only, release, source, &result);
#else
        mdl_to_dlpack(&turned, dtype, release, source, &result);
#endif
    }
    mdl_free(array.map);
    mdl_free(turned.map);
    return result;
}
