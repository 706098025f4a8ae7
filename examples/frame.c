/* Turns a bitmap, whose BGR rows are padded and stored bottom-up, into a cropped planar RGB tensor.
 * Views describe the whole change, so the bytes move once. */
#include "check.h"

#include <mdlayout/array.h>

enum { HEIGHT = 480, WIDTH = 638, PITCH = 1916, TOP = 100, LEFT = 200, SIDE = 224 };

static void crop_to_planes(unsigned char *planes, size_t planes_bytes, unsigned char *bitmap,
                           size_t bitmap_bytes)
{
    /* Channel, row, column. A negative stride runs backwards; the pointer is still the lowest. */
    mdl_array image = {bitmap, bitmap_bytes, NULL, 1};
    check(mdl_layout_stride_relaxed(3, (int64_t[]){3, HEIGHT, WIDTH}, (int64_t[]){-1, -PITCH, 3},
                                    &image.map));

    const mdl_slice box[] = {
        {.kind = MDL_SLICE_ALL},
        {MDL_SLICE_RANGE, TOP, SIDE, 1},
        {MDL_SLICE_RANGE, LEFT, SIDE, 1},
    };
    mdl_array crop;
    check(mdl_array_slice(&image, 3, box, &crop));

    mdl_array tensor = {planes, planes_bytes, NULL, 1};
    check(mdl_layout_right(3, mdl_extents(crop.map), &tensor.map));
    check(mdl_array_copy(&tensor, &crop));
    mdl_free(tensor.map);
    mdl_free(crop.map);
    mdl_free(image.map);
}

int main(void)
{
    static unsigned char bitmap[HEIGHT][PITCH], planes[3][SIDE][SIDE];
    for (int row = 0; row < HEIGHT; row++)
        for (int byte = 0; byte < PITCH; byte++)
            bitmap[row][byte] = (unsigned char)((row * 31 + byte) % 251);
    crop_to_planes(&planes[0][0][0], sizeof planes, &bitmap[0][0], sizeof bitmap);

    int wrong = 0;
    for (int channel = 0; channel < 3; channel++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                wrong += planes[channel][y][x] !=
                         bitmap[HEIGHT - 1 - TOP - y][(LEFT + x) * 3 + 2 - channel];
    printf("3 planes of %d by %d, %d bytes wrong\n", SIDE, SIDE, wrong);
    return wrong != 0;
}
