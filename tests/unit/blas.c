/* BLAS arguments and packed copies, through OpenBLAS and LAPACKE. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/generate.h"
#include "support/oracle.h"

#include <cblas.h>
#include <lapacke.h>

/* Small whole numbers, so that sums are exact. */
static double *random_data(dice *d, const mdl_mapping *m)
{
    double *data = scratch((size_t)mdl_required_span_size(m), sizeof *data);
    for (int64_t k = 0; k < mdl_required_span_size(m); k++)
        data[k] = (double)roll(d, -99, 99);
    return data;
}

typedef struct matrix {
    const mdl_mapping *map;
    double *data;
    bool transposed;
    int64_t leading_dimension;
} matrix;

static matrix random_blas_matrix(dice *d, int64_t rows, int64_t columns, mdl_order order)
{
    matrix a = {};
    do
        a.map = random_mapping(d, &(shape){2, {rows, columns}});
    while (mdl_blas_matrix(a.map, order, &a.transposed, &a.leading_dimension) != MDL_OK);
    a.data = random_data(d, a.map);
    return a;
}

static double at(const matrix *a, int64_t row, int64_t column)
{
    return a->data[mdl_offset(a->map, I64(row, column))];
}

static CBLAS_ORDER blas_order(mdl_order order)
{
    return order == MDL_ROW_MAJOR ? CblasRowMajor : CblasColMajor;
}

static CBLAS_TRANSPOSE blas_transpose(const matrix *a)
{
    return a->transposed ? CblasTrans : CblasNoTrans;
}

Test(blas, dgemm_multiplies_views)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(1000); trial++, release_to(0)) {
        mdl_order order = (mdl_order)(trial % 2);
        int rows = (int)roll(&d, 1, 5);
        int inner = (int)roll(&d, 0, 5);
        int columns = (int)roll(&d, 1, 5);
        matrix a = random_blas_matrix(&d, rows, inner, order);
        matrix b = random_blas_matrix(&d, inner, columns, order);
        matrix c;
        do
            c = random_blas_matrix(&d, rows, columns, order);
        while (c.transposed);
        cblas_dgemm(blas_order(order), blas_transpose(&a), blas_transpose(&b), rows, columns, inner,
                    1, a.data, (int)a.leading_dimension, b.data, (int)b.leading_dimension, 0,
                    c.data, (int)c.leading_dimension);
        for (int k = 0; k < rows * columns; k++) {
            double sum = 0;
            for (int i = 0; i < inner; i++)
                sum += at(&a, k / columns, i) * at(&b, i, k % columns);
            cr_assert_eq(at(&c, k / columns, k % columns), sum, "%s", text_of(a.map));
        }
    }
}

static const mdl_mapping *random_vector(dice *d, int64_t length)
{
    return strided(1, &length, I64(roll(d, 1, 4)));
}

Test(blas, dgemv_multiplies_views)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(1000); trial++, release_to(0)) {
        mdl_order order = (mdl_order)(trial % 2);
        int64_t rows = roll(&d, 1, 5);
        int64_t columns = roll(&d, 1, 5);
        matrix a = random_blas_matrix(&d, rows, columns, order);
        const mdl_mapping *x_map =
            columns == 1 ? relaxed(SHAPE(1), I64(0)) : random_vector(&d, columns);
        const mdl_mapping *y_map = random_vector(&d, rows);
        const double *x = random_data(&d, x_map);
        double *y = random_data(&d, y_map);
        int64_t x_step = 0;
        int64_t y_step = 0;
        assert_ok(mdl_blas_vector(x_map, &x_step));
        assert_ok(mdl_blas_vector(y_map, &y_step));
        cblas_dgemv(blas_order(order), blas_transpose(&a), (int)(a.transposed ? columns : rows),
                    (int)(a.transposed ? rows : columns), 1, a.data, (int)a.leading_dimension, x,
                    (int)x_step, 0, y, (int)y_step);
        for (int64_t i = 0; i < rows; i++) {
            double sum = 0;
            for (int64_t j = 0; j < columns; j++)
                sum += at(&a, i, j) * x[mdl_offset(x_map, &j)];
            cr_assert_eq(y[mdl_offset(y_map, &i)], sum, "%s", text_of(a.map));
        }
    }
}

/* Whether some leading dimension gives the offsets of `m`, with the lines along `fast_axis`. */
static bool blas_can_read(const mdl_mapping *m, size_t fast_axis)
{
    int64_t strides[] = {1, 1};
    for (int64_t pitch = mdl_extents(m)[fast_axis]; pitch <= 6; pitch++) {
        strides[1 - fast_axis] = pitch;
        if (same_function(m, relaxed(2, mdl_extents(m), strides)))
            return true;
    }
    return false;
}

Test(blas, a_matrix_is_taken_whenever_blas_can_read_it)
{
    const shape cases = {5, {2, 5, 5, 9, 9}};
    for (int64_t k = 0; k < size_of(&cases); k++, release_to(0)) {
        int64_t given[5];
        index_at(&cases, MDL_ROW_MAJOR, k, given);
        mdl_order order = (mdl_order)given[0];
        const mdl_mapping *m = relaxed(2, given + 1, I64(given[3] - 2, given[4] - 2));
        size_t fast_axis = order == MDL_ROW_MAJOR;
        bool as_it_is = blas_can_read(m, fast_axis);
        bool possible = as_it_is || blas_can_read(m, 1 - fast_axis);
        bool transposed = false;
        int64_t pitch = 0;
        expect_status(mdl_blas_matrix(m, order, &transposed, &pitch),
                      possible ? MDL_OK : MDL_ERROR_NEEDS_COPY);
        if (possible)
            cr_assert(transposed != as_it_is && pitch >= 1 &&
                          pitch >= mdl_extents(m)[fast_axis ^ transposed],
                      "%s", text_of(m));
    }
}

Test(blas, known_traps)
{
    bool transposed = true;
    int64_t number = 0;
    const mdl_mapping *row = relaxed(SHAPE(1, 5), I64(1, 1));
    assert_ok(mdl_blas_matrix(row, MDL_ROW_MAJOR, &transposed, &number));
    expect_status(
        mdl_blas_matrix(relaxed(SHAPE(3, 3), I64(1, 1)), MDL_ROW_MAJOR, &transposed, &number),
        MDL_ERROR_NEEDS_COPY);
    expect_status(mdl_blas_matrix(right(SHAPE(3)), MDL_ROW_MAJOR, &transposed, &number),
                  MDL_ERROR_RANK_MISMATCH);
    expect_status(mdl_blas_matrix(row, (mdl_order)2, &transposed, &number), MDL_ERROR_BAD_ENUM);
    expect_status(mdl_blas_vector(row, &number), MDL_ERROR_RANK_MISMATCH);
    expect_status(mdl_blas_vector(relaxed(SHAPE(3), I64(0)), &number), MDL_ERROR_NEEDS_COPY);
    /* With a negative increment, dscal does nothing and dasum gives 0. */
    expect_status(mdl_blas_vector(relaxed(SHAPE(3), I64(-1)), &number), MDL_ERROR_NEEDS_COPY);
    cr_expect(!transposed && number == 5);
}

static void copy_doubles(double *dst, const mdl_mapping *dst_map, const double *src,
                         const mdl_mapping *src_map)
{
    assert_ok(mdl_copy(dst, bytes_for(dst_map, sizeof *dst), dst_map, src,
                       bytes_for(src_map, sizeof *src), src_map, sizeof *src));
}

static void check_against_lapack(dice *d, int n, mdl_triangle triangle, mdl_order order)
{
    const mdl_mapping *half = packed(n, triangle, order);
    const mdl_mapping *full =
        order == MDL_ROW_MAJOR ? right_padded(SHAPE(n, n), 4) : left_padded(SHAPE(n, n), 4);
    int lapack_order = order == MDL_ROW_MAJOR ? LAPACK_ROW_MAJOR : LAPACK_COL_MAJOR;
    char uplo = triangle == MDL_UPPER ? 'U' : 'L';
    int pitch = (n + 3) / 4 * 4;
    const double *square = random_data(d, full);
    double *ours = random_data(d, half);
    double *theirs = random_data(d, half);
    copy_doubles(ours, half, square, full);
    cr_assert_eq(LAPACKE_dtrttp(lapack_order, uplo, n, square, pitch, theirs), 0);
    cr_assert_eq(memcmp(ours, theirs, bytes_for(half, sizeof *ours)), 0, "%s", text_of(half));

    const matrix both = {.map = full, .data = random_data(d, full)};
    const matrix one = {.map = full, .data = random_data(d, full)};
    copy_doubles(both.data, full, theirs, half);
    cr_assert_eq(LAPACKE_dtpttr(lapack_order, uplo, n, theirs, one.data, pitch), 0);
    for (int k = 0; k < n * n; k++) {
        int i = k / n;
        int j = k % n;
        if (at(&both, i, j) != (is_stored(half, I64(i, j)) ? at(&one, i, j) : at(&one, j, i)))
            cr_assert_fail("(%d,%d) out of %s", i, j, text_of(half));
    }
}

Test(blas, packing_and_unpacking_agree_with_lapack)
{
    static const int sizes[] = {1, 2, 3, 7, 8, 9, 31, 64, 65, 257, 600};
    dice d = {};
    for (size_t k = 0; k < 4 * COUNT(sizes); k++, release_to(0))
        check_against_lapack(&d, sizes[k / 4], (mdl_triangle)(k % 2), (mdl_order)(k / 2 % 2));
}
