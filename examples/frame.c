/* Puts a bitmap, whose BGR rows are padded and stored bottom-up, into one slot of a batch for a
 * neural network: as RGB, letterboxed, normalised and float16, all in one pass. */
#include "check.h"

#include <math.h>
#include <mdlayout/array.h>
#include <string.h>

enum { HEIGHT = 150, WIDTH = 222, PITCH = 668, BATCH = 3, SIDE = 224, BLOCK = 16 };
enum { TOP = (SIDE - HEIGHT) / 2, LEFT = (SIDE - WIDTH) / 2 };
static const double mean[] = {123.7, 116.3, 103.5}, deviation[] = {58.4, 57.1, 57.4};

static uint8_t bitmap[HEIGHT][PITCH];
static uint16_t halves[BATCH * BLOCK * SIDE * SIDE];

/* `format` is "nchw", or a blocked one such as "nChw16c". */
static void put_frame(const char *format, int64_t slot_number)
{
    double scale[3], bias[3];
    for (int channel = 0; channel < 3; channel++) {
        scale[channel] = 1 / deviation[channel];
        bias[channel] = -mean[channel] / deviation[channel];
    }

    /* Channel, row, column. Negative strides turn BGR into RGB, and the bottom into the top. */
    mdl_array frame = {.data = bitmap, .bytes = sizeof bitmap, .element_size = 1};
    check(mdl_layout_stride_relaxed(3, (int64_t[]){3, HEIGHT, WIDTH}, (int64_t[]){-1, -PITCH, 3},
                                    &frame.map));

    /* Whole blocks make the unused channels part of the border, so that they become zeros too. */
    mdl_array batch = {.data = halves, .bytes = sizeof halves, .element_size = 2}, slot;
    mdl_mapping *tagged;
    check(mdl_layout_tagged(4, (int64_t[]){BATCH, 3, SIDE, SIDE}, format, &tagged));
    check(mdl_whole_blocks(tagged, &batch.map, &(int64_t){0}));
    const mdl_slice picks[4] = {{.kind = MDL_SLICE_AT, .first = slot_number}};
    check(mdl_array_slice(&batch, 4, picks, &slot));

    const mdl_copy_options options = {
        .struct_size = sizeof options,
        .dst_type = MDL_TYPE_FLOAT16,
        .src_type = MDL_TYPE_UINT8,
        .scale = scale,
        .bias = bias,
        .scale_axis = 0,
        .scale_count = 3,
        .before = (int64_t[]){0, TOP, LEFT},
        .border = MDL_BORDER_CONSTANT,
    };
    check(mdl_array_copy_with(&slot, &frame, &options));

    mdl_free(slot.map);
    mdl_free(batch.map);
    mdl_free(tagged);
    mdl_free(frame.map);
}

static double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double expected(int channel, int y, int x)
{
    if (channel > 2 || y < 0 || y >= HEIGHT || x < 0 || x >= WIDTH)
        return 0;
    return (bitmap[HEIGHT - 1 - y][3 * x + 2 - channel] - mean[channel]) / deviation[channel];
}

/* A pixel of `format` holds `inner` channels in each of `planes` planes. */
static int count_wrong(const char *format, int planes, int inner)
{
    memset(halves, 0x55, sizeof halves);
    put_frame(format, 1);
    int wrong = 0;
    const uint16_t *half = halves;
    for (int plane = 0; plane < BATCH * planes; plane++)
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
            for (int k = 0; k < inner; k++, half++) {
                double value =
                    expected(plane % planes + k, pixel / SIDE - TOP, pixel % SIDE - LEFT);
                wrong +=
                    plane / planes == 1 ? fabs(from_half(*half) - value) > 2e-3 : *half != 0x5555;
            }
    printf("%s: %d wrong\n", format, wrong);
    return wrong;
}

int main(void)
{
    for (int row = 0; row < HEIGHT; row++)
        for (int byte = 0; byte < PITCH; byte++)
            bitmap[row][byte] = (uint8_t)((row * 31 + byte) % 251);
    return count_wrong("nchw", 3, 1) + count_wrong("nChw16c", 1, BLOCK) != 0;
}
