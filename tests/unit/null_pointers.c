/* NULL to every pointer. */
#include "expect.h"

#define expect_null(call) expect_status(call, MDL_ERROR_NULL_POINTER)
/* `call` names its mapping `m` and its output `out`: each of them is NULL in turn. */
#define expect_both_needed(call)                                                                   \
    do {                                                                                           \
        const mdl_mapping *m = NULL;                                                               \
        expect_refused(call, MDL_ERROR_NULL_POINTER);                                              \
        mdl_mapping **out = NULL;                                                                  \
        m = right(SHAPE(1, 1));                                                                    \
        expect_null(call);                                                                         \
    } while (0)

static const int64_t ones[] = {1, 1};
static const int64_t zeros[] = {0, 0};
static int64_t numbers[4];

Test(null_pointers, shapes)
{
    size_t rank = 2;
    const int64_t *shapes[] = {ones};
    expect_null(mdl_shape_size(2, NULL, numbers));
    expect_null(mdl_shape_size(2, ones, NULL));
    expect_null(mdl_shape_concat(2, NULL, 2, ones, numbers));
    expect_null(mdl_shape_concat(2, ones, 2, NULL, numbers));
    expect_null(mdl_shape_concat(2, ones, 0, NULL, NULL));
    expect_null(mdl_check_index(2, NULL, zeros));
    expect_null(mdl_check_index(2, ones, NULL));
    cr_expect_not(mdl_index_equal(2, NULL, 2, ones) || mdl_index_equal(2, ones, 2, NULL));
    cr_expect_not(mdl_first_index(2, NULL, numbers) || mdl_first_index(2, ones, NULL));
    cr_expect_not(mdl_next_index(2, NULL, numbers) || mdl_next_index(2, ones, NULL));
    expect_null(mdl_linearize(2, NULL, zeros, numbers));
    expect_null(mdl_linearize(2, ones, NULL, numbers));
    expect_null(mdl_linearize(2, ones, zeros, NULL));
    expect_null(mdl_unlinearize(2, NULL, 0, numbers));
    expect_null(mdl_unlinearize(2, ones, 0, NULL));
    expect_null(mdl_broadcast_shapes(1, NULL, shapes, &rank, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, NULL, &rank, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, (const int64_t *[]){NULL}, &rank, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, shapes, NULL, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, shapes, &rank, NULL));
    expect_null(mdl_broadcast_index(2, NULL, 2, ones, zeros, numbers));
    expect_null(mdl_broadcast_index(2, ones, 2, NULL, zeros, numbers));
    expect_null(mdl_broadcast_index(2, ones, 2, ones, NULL, numbers));
    expect_null(mdl_broadcast_index(2, ones, 2, ones, zeros, NULL));
    expect_null(mdl_python_slice(1, NULL, NULL, 1, NULL));
}

static int64_t zero_offset(void *context, const int64_t *index)
{
    (void)index;
    return context != NULL;
}

static int64_t unit_span(void *context)
{
    return context == NULL;
}

Test(null_pointers, constructors)
{
    const mdl_layout_table table = {
        .struct_size = sizeof table, .offset = zero_offset, .required_span_size = unit_span};
    const mdl_status null = MDL_ERROR_NULL_POINTER;
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind < MDL_LAYOUT_CUSTOM; kind++) {
        expect_refused(construct(kind, 2, NULL, 1, ones, out), null);
        expect_null(construct(kind, 2, ones, 1, ones, NULL));
    }
    expect_refused(mdl_layout_stride(2, ones, NULL, out), null);
    expect_refused(mdl_layout_stride_relaxed(2, ones, NULL, out), null);
    expect_refused(mdl_layout_bytes(2, NULL, ones, 1, out), null);
    expect_refused(mdl_layout_bytes(2, ones, NULL, 1, out), null);
    expect_null(mdl_layout_bytes(2, ones, ones, 1, NULL));
    expect_null(mdl_layout_blas_packed(2, MDL_UPPER, MDL_ROW_MAJOR, NULL));
    expect_refused(mdl_layout_custom(2, NULL, &table, NULL, out), null);
    expect_refused(mdl_layout_custom(2, ones, NULL, NULL, out), null);
    expect_null(mdl_layout_custom(2, ones, &table, NULL, NULL));
    expect_both_needed(mdl_clone(m, out));
    expect_both_needed(mdl_convert(m, MDL_LAYOUT_LEFT, out));
    mdl_free(NULL);
}

Test(null_pointers, queries_without_a_status)
{
    const mdl_mapping *m = right(2, ones);
    char text[] = "?";
    cr_expect(mdl_kind(NULL) == MDL_LAYOUT_NONE && mdl_rank(NULL) == 0 && !mdl_extents(NULL));
    cr_expect(mdl_size(NULL) == -1 && mdl_required_span_size(NULL) == -1 && mdl_origin(NULL) == -1);
    cr_expect_eq(mdl_offset(NULL, zeros), -1);
    cr_expect_eq(mdl_offset(m, NULL), -1);
    cr_expect_eq(mdl_offset(packed(2, MDL_UPPER, MDL_ROW_MAJOR), NULL), -1);
    cr_expect_not(mdl_is_unique(NULL) || mdl_is_exhaustive(NULL) || mdl_is_strided(NULL));
    cr_expect_not(mdl_is_always_unique(NULL) || mdl_is_always_exhaustive(NULL) ||
                  mdl_is_always_strided(NULL) || mdl_is_contiguous(NULL, MDL_ROW_MAJOR));
    cr_expect_not(mdl_equal(NULL, m) || mdl_equal(m, NULL) || mdl_equal(NULL, NULL));
    cr_expect_eq(mdl_hash(NULL), 0);
    cr_expect(mdl_describe(NULL, text, sizeof text) == 0 && text[0] == '\0');
}

Test(null_pointers, queries_with_a_status)
{
    const mdl_mapping *m = right(2, ones);
    const mdl_mapping *triangle = packed(2, MDL_UPPER, MDL_ROW_MAJOR);
    mdl_answer answer;
    expect_null(mdl_index(NULL, 0, numbers));
    expect_null(mdl_index(m, 0, NULL));
    expect_null(mdl_stride(NULL, 0, numbers));
    expect_null(mdl_stride(m, 0, NULL));
    expect_null(mdl_strides(NULL, numbers));
    expect_null(mdl_strides(m, NULL));
    expect_null(mdl_packed_variant(NULL, &(mdl_triangle){0}, &(mdl_order){0}));
    expect_null(mdl_packed_variant(triangle, NULL, &(mdl_order){0}));
    expect_null(mdl_packed_variant(triangle, &(mdl_triangle){0}, NULL));
    expect_null(mdl_required_bytes(NULL, 1, &(size_t){0}));
    expect_null(mdl_required_bytes(m, 1, NULL));
    expect_null(mdl_check_buffer(NULL, 1, 1));
    expect_null(mdl_verify(NULL, 0, NULL));
    expect_null(mdl_blas_matrix(NULL, MDL_ROW_MAJOR, &(bool){0}, numbers));
    expect_null(mdl_blas_matrix(m, MDL_ROW_MAJOR, NULL, numbers));
    expect_null(mdl_blas_matrix(m, MDL_ROW_MAJOR, &(bool){0}, NULL));
    expect_null(mdl_blas_vector(NULL, numbers));
    expect_null(mdl_blas_vector(right(1, ones), NULL));
    expect_null(mdl_overlap(NULL, 0, m, 0, 0, &answer));
    expect_null(mdl_overlap(m, 0, NULL, 0, 0, &answer));
    expect_null(mdl_overlap(m, 0, m, 0, 0, NULL));
    expect_null(mdl_self_overlap(NULL, 0, &answer));
    expect_null(mdl_self_overlap(m, 0, NULL));
}

Test(null_pointers, batches)
{
    const mdl_mapping *m = right(2, ones);
    const int64_t *in[] = {zeros, zeros, NULL};
    int64_t *out[] = {numbers, numbers + 1, NULL};
    expect_null(mdl_offsets(NULL, 1, in, 1, numbers, NULL));
    expect_null(mdl_offsets(m, 1, NULL, 1, numbers, NULL));
    expect_null(mdl_offsets(m, 1, in + 1, 1, numbers, NULL));
    expect_null(mdl_offsets(m, 1, in, 1, NULL, NULL));
    expect_null(mdl_indices(NULL, 1, zeros, out, 1, NULL));
    expect_null(mdl_indices(m, 1, NULL, out, 1, NULL));
    expect_null(mdl_indices(m, 1, zeros, NULL, 1, NULL));
    expect_null(mdl_indices(m, 1, zeros, out + 1, 1, NULL));
}

Test(null_pointers, views)
{
    const mdl_slice all[2] = {{.kind = MDL_SLICE_ALL}, {.kind = MDL_SLICE_ALL}};
    const size_t axes[] = {1, 0};
    expect_both_needed(mdl_submapping(m, 2, all, out, numbers));
    expect_both_needed(mdl_permute(m, 2, axes, out));
    expect_both_needed(mdl_transpose(m, out));
    expect_both_needed(mdl_flip(m, 0, out));
    expect_both_needed(mdl_broadcast(m, 2, ones, out));
    expect_both_needed(mdl_insert_axis(m, 0, out));
    expect_both_needed(mdl_remove_axis(m, 0, out));
    expect_both_needed(mdl_diagonal(m, 0, 1, 0, out, numbers));
    expect_both_needed(mdl_sliding_window(m, 0, 1, out));
    expect_both_needed(mdl_reshape(m, 2, ones, MDL_ROW_MAJOR, out));
    expect_both_needed(mdl_coalesce(m, MDL_ROW_MAJOR, out));
    expect_both_needed(mdl_reinterpret(m, 1, 1, 1, out));
    const mdl_mapping *m = right(2, ones);
    expect_refused(mdl_submapping(m, 2, NULL, out, numbers), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_submapping(m, 2, all, out, NULL), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_permute(m, 2, NULL, out), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_broadcast(m, 2, NULL, out), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_diagonal(m, 0, 1, 0, out, NULL), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_reshape(m, 2, NULL, MDL_ROW_MAJOR, out), MDL_ERROR_NULL_POINTER);
}

Test(null_pointers, iterators)
{
    const mdl_mapping *operands[] = {right(2, ones), NULL};
    mdl_iterator *iterator = NULL;
    expect_null(mdl_iterate(1, NULL, MDL_VISIT_INDEX_ORDER, 0, 1, &iterator));
    expect_null(mdl_iterate(2, operands, MDL_VISIT_INDEX_ORDER, 0, 1, &iterator));
    expect_null(mdl_iterate(1, operands, MDL_VISIT_INDEX_ORDER, 0, 1, NULL));
    expect_null(mdl_iterator_status(NULL));
    cr_expect_null(mdl_iterator_next(NULL));
    cr_expect_null(mdl_iterator_next_block(NULL));
    mdl_iterator_rewind(NULL);
    mdl_iterator_free(NULL);
}

Test(null_pointers, copies)
{
    const mdl_mapping *m = right(2, ones);
    mdl_plan *plan = NULL;
    expect_null(mdl_copy(NULL, 8, m, ones, 8, m, 8));
    expect_null(mdl_copy(numbers, 8, NULL, ones, 8, m, 8));
    expect_null(mdl_copy(numbers, 8, m, NULL, 8, m, 8));
    expect_null(mdl_copy(numbers, 8, m, ones, 8, NULL, 8));
    expect_null(mdl_plan_copy(NULL, m, 8, &plan));
    expect_null(mdl_plan_copy(m, NULL, 8, &plan));
    expect_null(mdl_plan_copy(m, m, 8, NULL));
    assert_ok(mdl_plan_copy(m, m, 8, &plan));
    for (int missing = 0; missing < 3; missing++) {
        const mdl_plan *given = missing == 0 ? NULL : plan;
        void *dst = missing == 1 ? NULL : numbers;
        const void *src = missing == 2 ? NULL : ones;
        expect_null(mdl_plan_run(given, dst, 8, src, 8));
        expect_null(mdl_plan_run_part(given, dst, 8, src, 8, 0, 2));
        expect_null(mdl_plan_run_threads(given, dst, 8, src, 8, 2));
    }
    cr_expect_eq(mdl_plan_describe(NULL, NULL, 0), 0);
    mdl_plan_free(plan);
    mdl_plan_free(NULL);
}

Test(null_pointers, an_array_of_length_zero_may_be_null)
{
    const mdl_mapping *scalar = relaxed(0, NULL, NULL);
    const mdl_mapping *empty = right(SHAPE(0));
    mdl_mapping *view = NULL;
    cr_expect(mdl_offset(scalar, NULL) == 0 && mdl_offset_unchecked(scalar, NULL) == 0);
    cr_expect(mdl_first_index(0, NULL, NULL) && !mdl_next_index(0, NULL, NULL));
    assert_ok(mdl_shape_concat(0, NULL, 0, NULL, NULL));
    assert_ok(mdl_linearize(0, NULL, NULL, numbers));
    assert_ok(mdl_unlinearize(0, NULL, 0, NULL));
    assert_ok(mdl_broadcast_index(0, NULL, 0, NULL, NULL, NULL));
    assert_ok(mdl_index(scalar, 0, NULL));
    assert_ok(mdl_strides(scalar, NULL));
    assert_ok(mdl_offsets(scalar, 2, NULL, 1, numbers, NULL));
    assert_ok(mdl_indices(scalar, 2, zeros, NULL, 1, NULL));
    assert_ok(mdl_submapping(scalar, 0, NULL, &view, numbers));
    assert_ok(mdl_permute(hold(view), 0, NULL, &view));
    assert_ok(mdl_broadcast(hold(view), 0, NULL, &view));
    assert_ok(mdl_reshape(hold(view), 0, NULL, MDL_ROW_MAJOR, &view));
    assert_ok(mdl_copy(NULL, 0, empty, ones, 8, hold(view), 8));
    assert_ok(mdl_copy(NULL, 0, empty, NULL, 0, empty, 8));
}
