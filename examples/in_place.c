/* Turns a volume from Fortran order into C order in its own memory.
 * usage: in_place [X Y Z]     1024 1024 512 is 2 GiB, and needs at most 128 MiB more. */
#include "check.h"

int main(int argc, char **argv)
{
    int64_t shape[] = {131, 96, 70};
    for (int axis = 0; argc == 4 && axis < 3; axis++)
        shape[axis] = strtoll(argv[axis + 1], nullptr, 10);

    mdl_mapping *fortran_order, *c_order;
    check(mdl_layout_left(3, shape, &fortran_order));
    check(mdl_layout_right(3, shape, &c_order));
    size_t bytes;
    check(mdl_required_bytes(c_order, sizeof(uint32_t), &bytes));
    uint32_t *volume = malloc(bytes);
    check(volume ? MDL_OK : MDL_ERROR_OUT_OF_MEMORY);
    for (size_t k = 0; k < bytes / sizeof *volume; k++)
        volume[k] = (uint32_t)k;

    check(mdl_copy(volume, bytes, c_order, volume, bytes, fortran_order, sizeof *volume));

    size_t wrong = 0;
    const uint32_t *voxel = volume;
    for (int64_t x = 0; x < shape[0]; x++)
        for (int64_t y = 0; y < shape[1]; y++)
            for (int64_t z = 0; z < shape[2]; z++)
                wrong += *voxel++ != (uint32_t)(x + shape[0] * (y + shape[1] * z));
    printf("reordered %zu bytes, %zu voxels wrong\n", bytes, wrong);
    free(volume);
    mdl_free(c_order);
    mdl_free(fortran_order);
    return wrong != 0;
}
