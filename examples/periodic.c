/* Two jobs for a border that wraps: the halo of a periodic grid, and fftshift. Both are in place.
 */
#include "check.h"

#include <mdlayout/array.h>

enum { ROWS = 37, COLUMNS = 50, HALO = 2, PITCH = COLUMNS + 2 * HALO };

static int fill_halo(void)
{
    static int grid[ROWS + 2 * HALO][PITCH];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            grid[HALO + y][HALO + x] = y * COLUMNS + x;

    mdl_array whole = {.data = grid, .bytes = sizeof grid, .element_size = sizeof(int)}, interior;
    check(mdl_layout_right(2, (int64_t[]){ROWS + 2 * HALO, PITCH}, &whole.map));
    const mdl_slice inside[] = {{MDL_SLICE_RANGE, HALO, ROWS, 1},
                                {MDL_SLICE_RANGE, HALO, COLUMNS, 1}};
    check(mdl_array_slice(&whole, 2, inside, &interior));
    const mdl_copy_options wrap = {
        .struct_size = sizeof wrap,
        .before = (int64_t[]){HALO, HALO},
        .border = MDL_BORDER_WRAP,
    };
    check(mdl_array_copy_with(&whole, &interior, &wrap));
    mdl_free(interior.map);
    mdl_free(whole.map);

    int wrong = 0;
    for (int y = -HALO; y < ROWS + HALO; y++)
        for (int x = -HALO; x < COLUMNS + HALO; x++)
            wrong +=
                grid[HALO + y][HALO + x] != (y + ROWS) % ROWS * COLUMNS + (x + COLUMNS) % COLUMNS;
    return wrong;
}

static int shift_spectrum(void)
{
    static int spectrum[ROWS][COLUMNS];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            spectrum[y][x] = y * COLUMNS + x;

    mdl_array all = {.data = spectrum, .bytes = sizeof spectrum, .element_size = sizeof(int)};
    check(mdl_layout_right(2, (int64_t[]){ROWS, COLUMNS}, &all.map));
    const mdl_copy_options fftshift = {
        .struct_size = sizeof fftshift,
        .before = (int64_t[]){ROWS / 2, COLUMNS / 2},
        .border = MDL_BORDER_WRAP,
    };
    check(mdl_array_copy_with(&all, &all, &fftshift));
    mdl_free(all.map);

    int wrong = 0;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            wrong +=
                spectrum[(y + ROWS / 2) % ROWS][(x + COLUMNS / 2) % COLUMNS] != y * COLUMNS + x;
    return wrong;
}

int main(void)
{
    int wrong = fill_halo() + shift_spectrum();
    printf("a periodic halo and an fftshift, %d wrong\n", wrong);
    return wrong != 0;
}
