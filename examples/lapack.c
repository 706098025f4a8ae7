/* Hands row-major C matrices to LAPACK in its own storage: a band system for dgbsv, and a Cholesky
 * factorisation in rectangular full packed form for dpftrf. */
#include "check.h"

#include <lapacke.h>
#include <math.h>

enum { N = 41, LOWER = 2, UPPER = 1 };
static double matrix[N][N];

static int solve_band_system(const mdl_mapping *dense)
{
    double x[N] = {}; /* The right-hand side, for the solution 0, 1, 2 and so on. */
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            matrix[i][j] = i - j > LOWER || j - i > UPPER ? 0 : 2 + sin(i + 3 * j) + 6 * (i == j);
            x[i] += matrix[i][j] * j;
        }

    /* dgbsv wants LOWER spare rows on top, so count them as upper diagonals. */
    enum { ROWS = 2 * LOWER + UPPER + 1 };
    double stored[N * ROWS] = {};
    lapack_int pivots[N];
    mdl_mapping *band;
    check(mdl_layout_band(N, N, LOWER, LOWER + UPPER, MDL_BAND_BY_COLUMNS, ROWS, &band));
    check(mdl_copy(stored, sizeof stored, band, matrix, sizeof matrix, dense, sizeof(double)));
    int info = LAPACKE_dgbsv(LAPACK_COL_MAJOR, N, LOWER, UPPER, 1, stored, ROWS, pivots, x, N);
    mdl_free(band);

    int wrong = info != 0;
    for (int i = 0; i < N; i++)
        wrong += !(fabs(x[i] - i) < 1e-9);
    return wrong;
}

static int factorise_in_rfp(const mdl_mapping *dense)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            matrix[i][j] = cos(i * j) + N * (i == j);

    static double stored[N * (N + 1) / 2], factor[N][N];
    mdl_mapping *rfp;
    check(mdl_layout_rfp(N, MDL_LOWER, false, &rfp));
    check(mdl_copy(stored, sizeof stored, rfp, matrix, sizeof matrix, dense, sizeof(double)));
    int info = LAPACKE_dpftrf(LAPACK_COL_MAJOR, 'N', 'L', N, stored);
    /* The factor is not symmetric, so take one triangle and leave the other's zeros alone. */
    const mdl_copy_options lower = {.struct_size = sizeof lower, .region = MDL_REGION_LOWER};
    check(mdl_copy_with(factor, sizeof factor, dense, stored, sizeof stored, rfp, sizeof(double),
                        &lower));
    mdl_free(rfp);

    int wrong = info != 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            double product = 0;
            for (int k = 0; k < N; k++)
                product += factor[i][k] * factor[j][k];
            wrong += !(fabs(product - matrix[i][j]) < 1e-9);
        }
    return wrong;
}

int main(void)
{
    mdl_mapping *dense;
    check(mdl_layout_right(2, (int64_t[]){N, N}, &dense));
    int wrong = solve_band_system(dense) + factorise_in_rfp(dense);
    printf("a band system and a Cholesky factor of order %d, %d wrong\n", N, wrong);
    mdl_free(dense);
    return wrong != 0;
}
