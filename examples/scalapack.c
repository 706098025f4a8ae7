/* Deals a row-major matrix out block-cyclically to a grid of MPI ranks, solves a system with
 * ScaLAPACK's pdgesv, and collects the solution. One blocked mapping says where each element of the
 * global matrix lies in the ranks' local arrays, put end to end. */
#include "mpi_check.h"

#include <math.h>
#include <stdlib.h>

/* ScaLAPACK installs no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridexit(int context);
void descinit_(int *descriptor, const int *rows, const int *columns, const int *block_rows,
               const int *block_columns, const int *first_row_rank, const int *first_column_rank,
               const int *context, const int *leading_dimension, int *info);
void pdgesv_(const int *n, const int *right_sides, double *a, const int *a_row, const int *a_column,
             const int *a_descriptor, int *pivots, double *b, const int *b_row, const int *b_column,
             const int *b_descriptor, int *info);

enum { N = 101, BLOCK = 8 };

static int rank, ranks, grid[2], context;

typedef struct distributed {
    mdl_mapping *global, *dealt;
    double *local;
    int local_size, descriptor[9];
    double *all_locals; /* Only on rank 0. */
    size_t all_bytes;
} distributed;

static double *allocate(size_t bytes)
{
    double *memory = calloc(1, bytes);
    require(memory != nullptr, "out of memory");
    return memory;
}

/* `matrix` is read only on rank 0. */
static distributed deal(const double *matrix, size_t bytes, int rows, int columns)
{
    /* Local arrays are column-major, and all get room for the most blocks that any rank has. */
    int64_t down = (rows - 1) / (BLOCK * grid[0]) + 1,
            across = (columns - 1) / (BLOCK * grid[1]) + 1;
    int64_t height = down * BLOCK, size = height * across * BLOCK;
    distributed d = {.local_size = (int)size, .all_bytes = (size_t)(ranks * size) * sizeof(double)};
    /* For each axis: the place in a block, the rank that has the block, and which of its blocks. */
    const mdl_level levels[] = {
        {BLOCK, 1},      {grid[0], grid[1] * size}, {down, BLOCK},
        {BLOCK, height}, {grid[1], size},           {across, BLOCK * height},
    };
    check(mdl_layout_blocked(2, (int64_t[]){rows, columns}, (size_t[]){3, 3}, levels, &d.dealt));
    check(mdl_layout_right(2, mdl_extents(d.dealt), &d.global));

    if (rank == 0) {
        d.all_locals = allocate(d.all_bytes);
        check(
            mdl_copy(d.all_locals, d.all_bytes, d.dealt, matrix, bytes, d.global, sizeof(double)));
    }
    d.local = allocate((size_t)size * sizeof(double));
    MPI_Scatter(d.all_locals, d.local_size, MPI_DOUBLE, d.local, d.local_size, MPI_DOUBLE, 0,
                MPI_COMM_WORLD);

    const int block = BLOCK, zero = 0, leading_dimension = (int)height;
    int info;
    descinit_(d.descriptor, &rows, &columns, &block, &block, &zero, &zero, &context,
              &leading_dimension, &info);
    require(info == 0, "descinit failed");
    return d;
}

static void collect(double *matrix, size_t bytes, const distributed *d)
{
    MPI_Gather(d->local, d->local_size, MPI_DOUBLE, d->all_locals, d->local_size, MPI_DOUBLE, 0,
               MPI_COMM_WORLD);
    if (rank == 0)
        check(mdl_copy(matrix, bytes, d->global, d->all_locals, d->all_bytes, d->dealt,
                       sizeof(double)));
}

static void release(distributed *d)
{
    free(d->local);
    free(d->all_locals);
    mdl_free(d->global);
    mdl_free(d->dealt);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, grid);
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row-major", grid[0], grid[1]);

    static double matrix[N][N], x[N]; /* The right-hand side, for the solution 0, 1, 2 and so on. */
    for (int i = 0; rank == 0 && i < N; i++)
        for (int j = 0; j < N; j++) {
            matrix[i][j] = sin(i * i + 3 * j) + N * (i == j);
            x[i] += matrix[i][j] * j;
        }

    distributed a = deal(&matrix[0][0], sizeof matrix, N, N), b = deal(x, sizeof x, N, 1);
    const int n = N, one = 1;
    int pivots[N + BLOCK], info;
    pdgesv_(&n, &one, a.local, &one, &one, a.descriptor, pivots, b.local, &one, &one, b.descriptor,
            &info);
    require(info == 0, "pdgesv failed");
    collect(x, sizeof x, &b);

    for (int i = 0; rank == 0 && i < N; i++)
        require(fabs(x[i] - i) < 1e-9, "wrong solution");
    if (rank == 0)
        printf("solved %d equations on %d by %d ranks\n", N, grid[0], grid[1]);
    release(&a);
    release(&b);
    Cblacs_gridexit(context);
    MPI_Finalize();
    return 0;
}
