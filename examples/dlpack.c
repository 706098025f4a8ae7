/* Takes a strided DLPack tensor, and hands back a row-major copy that owns its memory. */
#include <mdlayout/dlpack.h>
#include <stdio.h>
#include <string.h>

static mdl_status make_contiguous(const DLTensor *tensor, DLManagedTensor **result)
{
    mdl_array from;
    mdl_status status = mdl_from_dlpack(tensor, &from);
    if (status != MDL_OK)
        return status;

    mdl_array to = {.element_size = from.element_size};
    status = mdl_layout_right(mdl_rank(from.map), mdl_extents(from.map), &to.map);
    if (status == MDL_OK)
        status = mdl_required_bytes(to.map, to.element_size, &to.bytes);
    if (status == MDL_OK && to.bytes) {
        to.data = malloc(to.bytes);
        status = to.data ? MDL_OK : MDL_ERROR_OUT_OF_MEMORY;
    }
    if (status == MDL_OK)
        status = mdl_array_copy(&to, &from);
    if (status == MDL_OK)
        status = mdl_to_dlpack(&to, tensor->dtype, free, to.data, result);
    if (status != MDL_OK)
        free(to.data);
    mdl_free(to.map);
    mdl_free(from.map);
    return status;
}

int main(void)
{
    int32_t items[] = {0, 1, 2, 3, 4, 5};
    DLTensor mirrored = {
        .data = items,
        .device = {kDLCPU, 0},
        .ndim = 2,
        .dtype = {kDLInt, 32, 1},
        .shape = (int64_t[]){2, 3},
        .strides = (int64_t[]){3, -1},
        .byte_offset = 2 * sizeof *items,
    };
    DLManagedTensor *copy = nullptr;
    mdl_status status = make_contiguous(&mirrored, &copy);
    if (status != MDL_OK) {
        (void)fprintf(stderr, "%s\n", mdl_status_message(status));
        return 1;
    }
    const int32_t expected[] = {2, 1, 0, 5, 4, 3};
    bool correct = copy->dl_tensor.data && !memcmp(copy->dl_tensor.data, expected, sizeof expected);
    puts(correct ? "mirrored: 2 1 0 / 5 4 3" : "wrong result");
    copy->deleter(copy);
    return !correct;
}
