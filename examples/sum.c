/* c = a + b through the iterator, for operands of any layouts that broadcast together. */
#include "check.h"

static void add(double *c, const double *a, const double *b, const mdl_mapping *const maps[3])
{
    mdl_iterator *iterator;
    check(mdl_iterate(3, maps, MDL_VISIT_MEMORY_ORDER, 0, 1, &iterator));
    for (const mdl_run *run; (run = mdl_iterator_next(iterator));) {
        const int64_t *at = run->offsets, *by = run->strides;
        for (int64_t i = 0; i < run->length; i++)
            c[at[0] + i * by[0]] = a[at[1] + i * by[1]] + b[at[2] + i * by[2]];
    }
    check(mdl_iterator_status(iterator));
    mdl_iterator_free(iterator);
}

int main(void)
{
    const double triangle[] = {1, 2, 3}, row[] = {10, 20};
    double sum[4] = {};
    mdl_mapping *dense, *symmetric, *vector;
    check(mdl_layout_right(2, (int64_t[]){2, 2}, &dense));
    check(mdl_layout_blas_packed(2, MDL_UPPER, MDL_ROW_MAJOR, &symmetric));
    check(mdl_layout_right(1, (int64_t[]){2}, &vector));
    add(sum, triangle, row, (const mdl_mapping *[]){dense, symmetric, vector});
    printf("%g %g\n%g %g\n", sum[0], sum[1], sum[2], sum[3]);
    mdl_free(dense);
    mdl_free(symmetric);
    mdl_free(vector);
    return sum[0] != 11 || sum[1] != 22 || sum[2] != 12 || sum[3] != 23;
}
