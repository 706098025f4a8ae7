/* Splits a 2x3 RGB image into three colour planes: a view, then one copy. */
#include <mdlayout/mdlayout.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    const char pixels[] = "rgbrgbrgbRGBRGBRGB";
    char planes[sizeof pixels] = "";

    mdl_mapping *image = nullptr;      /* row, column, channel */
    mdl_mapping *by_channel = nullptr; /* channel, row, column: the same memory */
    mdl_mapping *planar = nullptr;     /* channel, row, column: contiguous */
    mdl_status status = mdl_layout_right(3, (int64_t[]){2, 3, 3}, &image);
    if (status == MDL_OK)
        status = mdl_permute(image, 3, (size_t[]){2, 0, 1}, &by_channel);
    if (status == MDL_OK)
        status = mdl_layout_right(3, mdl_extents(by_channel), &planar);
    if (status == MDL_OK)
        status = mdl_copy(planes, sizeof planes, planar, pixels, sizeof pixels, by_channel, 1);

    if (status == MDL_OK) {
        char line[100];
        mdl_describe(by_channel, line, sizeof line);
        printf("pixels  %s\nview    %s\nplanes  %s\n", pixels, line, planes);
    } else {
        (void)fprintf(stderr, "%s\n", mdl_status_message(status));
    }
    mdl_free(image);
    mdl_free(by_channel);
    mdl_free(planar);
    return strcmp(planes, "rrrRRRgggGGGbbbBBB") != 0;
}
