/*
 * A stencil on a periodic grid whose columns are shared out among the ranks. A halo is a strided
 * column, sent in place by a datatype. Each rank checks its part against a serial run.
 */
#include "mpi_check.h"

#include <string.h>

enum { ROWS = 30, COLUMNS = 48, STEPS = 20, PITCH = COLUMNS + 2 };

/* Columns 1 to `width` are this rank's; columns 0 and `width + 1` mirror its neighbours'. */
typedef uint32_t grid[ROWS][PITCH];

static void fill(grid cells, int first_column, int width)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 1; column <= width; column++)
            cells[row][column] = (uint32_t)(row * COLUMNS + first_column + column);
}

static void step(grid cells, int width)
{
    grid old;
    memcpy(old, cells, sizeof old);
    for (int row = 0; row < ROWS; row++)
        for (int column = 1; column <= width; column++)
            cells[row][column] = 3 * old[row][column - 1] + 5 * old[row][column + 1] +
                                 7 * old[(row + 1) % ROWS][column];
}

static void run_serial(grid cells)
{
    fill(cells, 0, COLUMNS);
    for (int round = 0; round < STEPS; round++) {
        for (int row = 0; row < ROWS; row++) {
            cells[row][0] = cells[row][COLUMNS];
            cells[row][COLUMNS + 1] = cells[row][1];
        }
        step(cells, COLUMNS);
    }
}

typedef struct face {
    uint32_t *data;
    MPI_Datatype type;
} face;

static face column_of(grid cells, int column)
{
    mdl_mapping *whole;
    check(mdl_layout_right(2, (int64_t[]){ROWS, PITCH}, &whole));
    mdl_slice slices[] = {{.kind = MDL_SLICE_ALL}, {.kind = MDL_SLICE_AT, .first = column}};
    mdl_mapping *view;
    int64_t offset;
    check(mdl_submapping(whole, 2, slices, &view, &offset));
    face result = {.data = (uint32_t *)cells + offset};
    check(mdl_to_mpi_datatype(view, MPI_UINT32_T, &result.type));
    mdl_free(view);
    mdl_free(whole);
    return result;
}

static void shift(face sent, int to, face received, int from)
{
    MPI_Sendrecv(sent.data, 1, sent.type, to, 0, received.data, 1, received.type, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(ranks <= COLUMNS, "more ranks than columns");
    int first_column = COLUMNS * rank / ranks;
    int width = COLUMNS * (rank + 1) / ranks - first_column;
    int west = (rank + ranks - 1) % ranks;
    int east = (rank + 1) % ranks;

    static grid mine;
    enum { WEST_HALO, WEST_EDGE, EAST_EDGE, EAST_HALO, FACES };
    face faces[FACES] = {column_of(mine, 0), column_of(mine, 1), column_of(mine, width),
                         column_of(mine, width + 1)};
    fill(mine, first_column, width);
    for (int round = 0; round < STEPS; round++) {
        shift(faces[EAST_EDGE], east, faces[WEST_HALO], west);
        shift(faces[WEST_EDGE], west, faces[EAST_HALO], east);
        step(mine, width);
    }

    static grid serial;
    run_serial(serial);
    for (int row = 0; row < ROWS; row++)
        for (int column = 1; column <= width; column++)
            require(mine[row][column] == serial[row][first_column + column], "wrong result");
    printf("rank %d of %d agrees with the serial run\n", rank, ranks);

    for (int k = 0; k < FACES; k++)
        MPI_Type_free(&faces[k].type);
    MPI_Finalize();
    return 0;
}
