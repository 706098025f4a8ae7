/* Reads a window out of a chunked array, as an HDF5 or Zarr reader does. Each chunk is
 * column-major, those at the edges are cut short, and the result is row-major. */
#include "check.h"

#include <mdlayout/array.h>

enum { RANK = 3, CHUNK_ITEMS = 16 * 10 * 4 };
static const int64_t array_shape[RANK] = {50, 33, 9};
static const int64_t chunk_shape[RANK] = {16, 10, 4};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static double value_at(const int64_t *corner, const int64_t *index)
{
    return (double)((corner[0] + index[0]) * 10000 + (corner[1] + index[1]) * 100 + corner[2] +
                    index[2]);
}

/* Stands in for reading and decompressing the chunk that starts at `corner`. */
static mdl_array load_chunk(const int64_t *corner)
{
    static double items[CHUNK_ITEMS];
    int64_t shape[RANK], index[RANK];
    for (size_t r = 0; r < RANK; r++)
        shape[r] = least(chunk_shape[r], array_shape[r] - corner[r]);
    mdl_array chunk = {items, sizeof items, NULL, sizeof *items};
    check(mdl_layout_left(RANK, shape, &chunk.map));
    for (bool more = mdl_first_index(RANK, shape, index); more;
         more = mdl_next_index(RANK, shape, index))
        items[mdl_offset(chunk.map, index)] = value_at(corner, index);
    return chunk;
}

static void read_window(const mdl_array *window, const int64_t *start)
{
    const int64_t *shape = mdl_extents(window->map);
    int64_t touched[RANK], nth[RANK];
    for (size_t r = 0; r < RANK; r++)
        touched[r] = (start[r] % chunk_shape[r] + shape[r] + chunk_shape[r] - 1) / chunk_shape[r];

    for (bool more = mdl_first_index(RANK, touched, nth); more;
         more = mdl_next_index(RANK, touched, nth)) {
        int64_t corner[RANK];
        mdl_slice in_chunk[RANK], in_window[RANK];
        for (size_t r = 0; r < RANK; r++) {
            corner[r] = (start[r] / chunk_shape[r] + nth[r]) * chunk_shape[r];
            int64_t first = nth[r] == 0 ? start[r] : corner[r];
            int64_t count = least(corner[r] + chunk_shape[r], start[r] + shape[r]) - first;
            in_chunk[r] = (mdl_slice){MDL_SLICE_RANGE, first - corner[r], count, 1};
            in_window[r] = (mdl_slice){MDL_SLICE_RANGE, first - start[r], count, 1};
        }
        mdl_array chunk = load_chunk(corner), from, to;
        check(mdl_array_slice(&chunk, RANK, in_chunk, &from));
        check(mdl_array_slice(window, RANK, in_window, &to));
        check(mdl_array_copy(&to, &from));
        mdl_free(from.map);
        mdl_free(to.map);
        mdl_free(chunk.map);
    }
}

int main(void)
{
    const int64_t start[RANK] = {13, 7, 3};
    static double items[37][26][6]; /* To the array's far corner. */
    mdl_array window = {items, sizeof items, NULL, sizeof(double)};
    check(mdl_layout_right(RANK, (int64_t[]){37, 26, 6}, &window.map));
    read_window(&window, start);

    int wrong = 0;
    int64_t at[RANK] = {0};
    do
        wrong += items[at[0]][at[1]][at[2]] != value_at(start, at);
    while (mdl_next_index(RANK, mdl_extents(window.map), at));
    printf("read %.0f to %.0f, %d wrong\n", items[0][0][0], items[36][25][5], wrong);
    mdl_free(window.map);
    return wrong != 0;
}
