/* A mapping as the arguments of a BLAS call. */
#include "mapping/draft.h"

/* BLAS wants a leading dimension of at least max(1, width), even where it addresses nothing. */
static bool find_leading_dimension(const struct draft *matrix, size_t fast, int64_t *found)
{
    int64_t width = matrix->extents[fast];
    int64_t lines = matrix->extents[1 - fast];
    bool empty = width == 0 || lines == 0;
    *found = empty || lines == 1 ? MAX(width, 1) : matrix->strides[1 - fast];
    return empty || ((width == 1 || matrix->strides[fast] == 1) && *found >= width);
}

mdl_status mdl_blas_matrix(const mdl_mapping *m, mdl_order order, bool *transposed,
                           int64_t *leading_dimension)
{
    REQUIRE(m && transposed && leading_dimension, MDL_ERROR_NULL_POINTER);
    REQUIRE(is_order(order), MDL_ERROR_BAD_ENUM);
    REQUIRE(m->rank == 2, MDL_ERROR_RANK_MISMATCH);
    struct draft matrix;
    TRY(open_draft(m, &matrix));
    REQUIRE(!matrix.unstrided, MDL_ERROR_NEEDS_COPY);
    for (size_t k = 0; k < 2; k++) {
        int64_t found;
        if (find_leading_dimension(&matrix, kth_fastest(k, 2, order), &found)) {
            *transposed = k == 1;
            *leading_dimension = found;
            return MDL_OK;
        }
    }
    return MDL_ERROR_NEEDS_COPY;
}

mdl_status mdl_blas_vector(const mdl_mapping *m, int64_t *increment)
{
    REQUIRE(m && increment, MDL_ERROR_NULL_POINTER);
    REQUIRE(m->rank == 1, MDL_ERROR_RANK_MISMATCH);
    struct draft vector;
    TRY(open_draft(m, &vector));
    REQUIRE(m->size <= 1 || (!vector.unstrided && vector.strides[0] > 0), MDL_ERROR_NEEDS_COPY);
    *increment = m->size <= 1 ? 1 : vector.strides[0];
    return MDL_OK;
}
