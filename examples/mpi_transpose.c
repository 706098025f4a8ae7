/*
 * Transposes a matrix whose rows are shared out among the ranks: one copy plan packs and turns the
 * blocks, MPI_Alltoall trades them, and another plan puts them in place. Each rank checks its part
 * against a serial transpose.
 */
#include "mpi_check.h"

enum { ROWS = 96, COLUMNS = 120, SIZE = ROWS * COLUMNS };

/* The plan that copies a row-major array into row-major order with its three axes permuted. */
static mdl_plan *plan_permutation(const int64_t extents[3], const size_t axes[3])
{
    mdl_mapping *source;
    mdl_mapping *permuted;
    mdl_mapping *destination;
    mdl_plan *plan;
    check(mdl_layout_right(3, extents, &source));
    check(mdl_permute(source, 3, axes, &permuted));
    check(mdl_layout_right(3, mdl_extents(permuted), &destination));
    check(mdl_plan_copy(destination, permuted, sizeof(int64_t), &plan));
    mdl_free(source);
    mdl_free(permuted);
    mdl_free(destination);
    return plan;
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(ROWS % ranks == 0 && COLUMNS % ranks == 0, "the number of ranks must divide 24");
    int height = ROWS / ranks;
    int width = COLUMNS / ranks;
    int block = height * width;
    size_t bytes = SIZE / (size_t)ranks * sizeof(int64_t);

    static int64_t matrix[ROWS][COLUMNS];
    static int64_t serial[COLUMNS][ROWS];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            serial[column][row] = matrix[row][column] = 1000 * row + column;
    int first_row = rank * height;
    int first_column = rank * width;

    static int64_t sent[SIZE];
    static int64_t received[SIZE];
    static int64_t result[COLUMNS][ROWS];
    /* (row, receiver, column) to (receiver, column, row), then (sender, column, row) in place. */
    mdl_plan *pack = plan_permutation((int64_t[]){height, ranks, width}, (size_t[]){1, 2, 0});
    mdl_plan *place = plan_permutation((int64_t[]){ranks, width, height}, (size_t[]){1, 0, 2});
    check(mdl_plan_run(pack, sent, bytes, matrix[first_row], bytes));
    MPI_Alltoall(sent, block, MPI_INT64_T, received, block, MPI_INT64_T, MPI_COMM_WORLD);
    check(mdl_plan_run(place, result, bytes, received, bytes));
    mdl_plan_free(pack);
    mdl_plan_free(place);

    for (int column = 0; column < width; column++)
        for (int row = 0; row < ROWS; row++)
            require(result[column][row] == serial[first_column + column][row], "wrong result");
    printf("rank %d of %d agrees with the serial transpose\n", rank, ranks);
    MPI_Finalize();
    return 0;
}
