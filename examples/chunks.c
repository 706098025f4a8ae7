/* Reads a window of a cube as native floats. The cube holds big-endian, scaled 16-bit integers, in
 * chunks that overhang its edges, as in Zarr or HDF5. */
#include "check.h"

#include <string.h>

static const int64_t cube_shape[] = {50, 33, 9}, chunk_shape[] = {16, 10, 4};
static const int64_t chunk_counts[] = {4, 4, 3};
static const int64_t start[] = {13, 7, 3}, window_shape[] = {37, 26, 6}; /* To the far corner. */
static const double scale = 0.25, bias = 100;

static unsigned char file[4][4][3][16][10][4][2];
static float window[37][26][6];

/* Copies the part of `stored`, whose first element is the cube's `corner`, that is in the window.
 */
static void read_part(const void *stored, size_t bytes, const mdl_mapping *stored_map,
                      const int64_t *corner, const mdl_mapping *window_map)
{
    const mdl_copy_options options = {
        .struct_size = sizeof options,
        .dst_type = MDL_TYPE_FLOAT32,
        .src_type = MDL_TYPE_INT16,
        .src_byte_order = MDL_BIG_ENDIAN,
        .scale = &scale,
        .bias = &bias,
        .scale_count = 1,
        .before = (int64_t[]){corner[0] - start[0], corner[1] - start[1], corner[2] - start[2]},
    };
    check(mdl_copy_with(window, sizeof window, window_map, stored, bytes, stored_map, 0, &options));
}

/* For chunks that lie in one buffer, such as a mapped file. */
static void read_at_once(const mdl_mapping *window_map)
{
    mdl_mapping *cube;
    check(mdl_layout_tiled(3, cube_shape, chunk_shape, MDL_ROW_MAJOR, MDL_ROW_MAJOR, &cube));
    read_part(file, sizeof file, cube, (int64_t[]){0, 0, 0}, window_map);
    mdl_free(cube);
}

/* For chunks that arrive one by one, such as from a decompressor. */
static void read_by_chunks(const mdl_mapping *window_map)
{
    mdl_mapping *chunk;
    check(mdl_layout_right(3, chunk_shape, &chunk));
    int64_t n[3] = {};
    do {
        const int64_t corner[] = {n[0] * chunk_shape[0], n[1] * chunk_shape[1],
                                  n[2] * chunk_shape[2]};
        read_part(file[n[0]][n[1]][n[2]], sizeof file[0][0][0], chunk, corner, window_map);
    } while (mdl_next_index(3, chunk_counts, n));
    mdl_free(chunk);
}

static int64_t stored_at(int64_t z, int64_t y, int64_t x)
{
    return (z * 33 + y) * 9 + x - 8000;
}

static int count_wrong(void (*read)(const mdl_mapping *))
{
    mdl_mapping *window_map;
    check(mdl_layout_right(3, window_shape, &window_map));
    memset(window, 0, sizeof window);
    read(window_map);
    mdl_free(window_map);

    int wrong = 0;
    int64_t i[3] = {};
    do {
        int64_t stored = stored_at(start[0] + i[0], start[1] + i[1], start[2] + i[2]);
        wrong += window[i[0]][i[1]][i[2]] != (double)stored * scale + bias;
    } while (mdl_next_index(3, window_shape, i));
    return wrong;
}

int main(void)
{
    int64_t i[3] = {};
    do {
        uint16_t bits = (uint16_t)stored_at(i[0], i[1], i[2]);
        unsigned char *bytes = file[i[0] / 16][i[1] / 10][i[2] / 4][i[0] % 16][i[1] % 10][i[2] % 4];
        bytes[0] = (unsigned char)(bits >> 8);
        bytes[1] = (unsigned char)bits;
    } while (mdl_next_index(3, cube_shape, i));

    int wrong = count_wrong(read_at_once) + count_wrong(read_by_chunks);
    printf("read %g to %g, %d wrong\n", window[0][0][0], window[36][25][5], wrong);
    return wrong != 0;
}
