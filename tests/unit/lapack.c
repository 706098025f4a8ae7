/* Band, RFP and triangle copies against LAPACK's own routines. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/oracle.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

static double *numbers(dice *d, int64_t count)
{
    double *items = scratch((size_t)count, sizeof *items);
    for (int64_t k = 0; k < count; k++)
        items[k] = (double)roll(d, -9, 9);
    return items;
}

static void copy(double *dst, const mdl_mapping *to, const double *src, const mdl_mapping *from,
                 mdl_region region)
{
    const mdl_copy_options options = {.struct_size = sizeof options, .region = region};
    assert_ok(mdl_copy_with(dst, bytes_for(to, sizeof *dst), to, src, bytes_for(from, sizeof *src),
                            from, sizeof *src, &options));
}

static void check_triangles(dice *d, int n, mdl_triangle triangle, mdl_order order, bool transposed)
{
    const int layout = order == MDL_ROW_MAJOR ? LAPACK_ROW_MAJOR : LAPACK_COL_MAJOR;
    const char uplo = triangle == MDL_UPPER ? 'U' : 'L', transr = transposed ? 'T' : 'N';
    const mdl_region region = triangle == MDL_UPPER ? MDL_REGION_UPPER : MDL_REGION_LOWER;
    const mdl_mapping *full = order == MDL_ROW_MAJOR ? right(SHAPE(n, n)) : left(SHAPE(n, n));
    const mdl_mapping *half = packed(n, triangle, order);
    const mdl_mapping *folded = rfp(n, triangle, transposed != (order == MDL_ROW_MAJOR));
    const size_t bytes = bytes_for(full, sizeof(double));
    const double *from = numbers(d, mdl_size(full));
    double *ours = numbers(d, mdl_size(full));
    double *theirs = (double *)snapshot(ours, bytes);

    copy(ours, full, from, half, region);
    cr_assert_eq(LAPACKE_dtpttr_work(layout, uplo, n, from, theirs, n), 0);
    for (int k = 0; order == MDL_ROW_MAJOR && k < n * n; k++) /* LAPACKE spoils the other one. */
        theirs[k] = is_stored(half, I64(k / n, k % n)) ? theirs[k] : ours[k];
    cr_assert_arr_eq(ours, theirs, bytes, "tpttr into %s", text_of(full));
    copy(ours, folded, from, full, MDL_REGION_ALL);
    cr_assert_eq(LAPACKE_dtrttf(layout, transr, uplo, n, from, n, theirs), 0);
    cr_assert_arr_eq(ours, theirs, bytes, "trttf into %s", text_of(folded));
    copy(ours, folded, from, half, region);
    cr_assert_eq(LAPACKE_dtpttf(layout, transr, uplo, n, from, theirs), 0);
    cr_assert_arr_eq(ours, theirs, bytes, "tpttf into %s", text_of(folded));
    copy(ours, half, from, folded, MDL_REGION_ALL);
    cr_assert_eq(LAPACKE_dtfttp(layout, transr, uplo, n, from, theirs), 0);
    cr_assert_arr_eq(ours, theirs, bytes, "tfttp from %s", text_of(folded));
}

Test(lapack, triangles_move_as_in_its_own_routines)
{
    static const int sizes[] = {1, 2, 3, 4, 7, 8, 31, 64, 129, 300};
    dice d = {};
    for (size_t k = 0; k < 8 * COUNT(sizes); k++, release_to(0))
        check_triangles(&d, sizes[k / 8], (mdl_triangle)(k % 2), (mdl_order)(k / 2 % 2), k / 4 % 2);
}

/* Small whole numbers, whose diagonal outweighs the rest of each row. */
static double *dominant_matrix(dice *d, int64_t n)
{
    double *a = numbers(d, n * n);
    for (int64_t k = 0; k < n; k++)
        a[k * (n + 1)] = 10.0 * (double)n;
    return a;
}

Test(lapack, pftrf_factorises_a_matrix_in_rfp)
{
    dice d = {};
    for (int k = 0; k < 8; k++, release_to(0)) {
        const int n = 20 + k % 2;
        const mdl_triangle triangle = (mdl_triangle)(k / 2 % 2);
        const char uplo = triangle == MDL_UPPER ? 'U' : 'L';
        const mdl_mapping *full = left(SHAPE(n, n));
        const mdl_mapping *folded = rfp(n, triangle, k / 4);
        double *a = dominant_matrix(&d, n);
        double *factor = numbers(&d, mdl_required_span_size(folded));
        double *unfolded = (double *)snapshot(a, bytes_for(full, sizeof *a));
        copy(factor, folded, a, full, MDL_REGION_ALL);
        cr_assert_eq(LAPACKE_dpftrf(LAPACK_COL_MAJOR, k / 4 ? 'T' : 'N', uplo, n, factor), 0);
        copy(unfolded, full, factor, folded,
             triangle == MDL_UPPER ? MDL_REGION_UPPER : MDL_REGION_LOWER);
        cr_assert_eq(LAPACKE_dpotrf(LAPACK_COL_MAJOR, uplo, n, a, n), 0);
        for (int item = 0; item < n * n; item++)
            cr_assert_lt(fabs(unfolded[item] - a[item]), 1e-12, "%s", text_of(folded));
    }
}

Test(lapack, gbmv_and_gbsv_read_bands_in_each_order)
{
    enum { N = 40, LOWER = 3, UPPER = 2, WIDTH = LOWER + UPPER + 1 };
    dice d = {};
    const mdl_mapping *full = right(SHAPE(N, N));
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        double *a = dominant_matrix(&d, N);
        double *stored = numbers(&d, (int64_t)(WIDTH + LOWER) * N);
        const double *x = numbers(&d, N);
        double b[N], expected[N];
        const mdl_mapping *m =
            band(N, N, LOWER, UPPER, by_rows ? MDL_BAND_BY_ROWS : MDL_BAND_BY_COLUMNS, WIDTH + 1);
        copy(stored, m, a, full, MDL_REGION_ALL);
        copy(a, full, stored, m, MDL_REGION_ALL);
        cblas_dgbmv(by_rows ? CblasRowMajor : CblasColMajor, CblasNoTrans, N, N, LOWER, UPPER, 1,
                    stored, WIDTH + 1, x, 1, 0, b, 1);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, N, N, 1, a, N, x, 1, 0, expected, 1);
        for (int k = 0; k < N; k++)
            cr_assert_eq(b[k], expected[k]);

        lapack_int pivots[N];
        m = band(N, N, LOWER, LOWER + UPPER, by_rows ? MDL_BAND_BY_DIAGONALS : MDL_BAND_BY_COLUMNS,
                 0);
        copy(stored, m, a, full, MDL_REGION_ALL);
        cr_assert_eq(LAPACKE_dgbsv(by_rows ? LAPACK_ROW_MAJOR : LAPACK_COL_MAJOR, N, LOWER, UPPER,
                                   1, stored, by_rows ? N : WIDTH + LOWER, pivots, b,
                                   by_rows ? 1 : N),
                     0);
        for (int k = 0; k < N; k++)
            cr_assert_lt(fabs(b[k] - x[k]), 1e-12);
    }
}
