/* nullptr to every pointer. */
#include "expect.h"

#define expect_null(call) expect_status(call, MDL_ERROR_NULL_POINTER)
/* `call` names its mapping `m` and its output `out`: each of them is nullptr in turn. */
#define expect_both_needed(call)                                                                   \
    do {                                                                                           \
        const mdl_mapping *m = nullptr;                                                            \
        expect_refused(call, MDL_ERROR_NULL_POINTER);                                              \
        mdl_mapping **out = nullptr;                                                               \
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
    expect_null(mdl_shape_size(2, nullptr, numbers));
    expect_null(mdl_shape_size(2, ones, nullptr));
    expect_null(mdl_shape_concat(2, nullptr, 2, ones, numbers));
    expect_null(mdl_shape_concat(2, ones, 2, nullptr, numbers));
    expect_null(mdl_shape_concat(2, ones, 0, nullptr, nullptr));
    expect_null(mdl_check_index(2, nullptr, zeros));
    expect_null(mdl_check_index(2, ones, nullptr));
    cr_expect_not(mdl_index_equal(2, nullptr, 2, ones) || mdl_index_equal(2, ones, 2, nullptr));
    cr_expect_not(mdl_first_index(2, nullptr, numbers) || mdl_first_index(2, ones, nullptr));
    cr_expect_not(mdl_next_index(2, nullptr, numbers) || mdl_next_index(2, ones, nullptr));
    expect_null(mdl_linearize(2, nullptr, zeros, numbers));
    expect_null(mdl_linearize(2, ones, nullptr, numbers));
    expect_null(mdl_linearize(2, ones, zeros, nullptr));
    expect_null(mdl_unlinearize(2, nullptr, 0, numbers));
    expect_null(mdl_unlinearize(2, ones, 0, nullptr));
    expect_null(mdl_broadcast_shapes(1, nullptr, shapes, &rank, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, nullptr, &rank, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, (const int64_t *[]){nullptr}, &rank, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, shapes, nullptr, numbers));
    expect_null(mdl_broadcast_shapes(1, &rank, shapes, &rank, nullptr));
    expect_null(mdl_broadcast_index(2, nullptr, 2, ones, zeros, numbers));
    expect_null(mdl_broadcast_index(2, ones, 2, nullptr, zeros, numbers));
    expect_null(mdl_broadcast_index(2, ones, 2, ones, nullptr, numbers));
    expect_null(mdl_broadcast_index(2, ones, 2, ones, zeros, nullptr));
    expect_null(mdl_python_slice(1, nullptr, nullptr, 1, nullptr));
}

static int64_t zero_offset(void *context, const int64_t *)
{
    return context != nullptr;
}

static int64_t unit_span(void *context)
{
    return context == nullptr;
}

Test(null_pointers, constructors)
{
    const mdl_layout_table table = {
        .struct_size = sizeof table, .offset = zero_offset, .required_span_size = unit_span};
    const mdl_status null = MDL_ERROR_NULL_POINTER;
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind < MDL_LAYOUT_CUSTOM; kind++) {
        expect_refused(construct(kind, 2, nullptr, 1, ones, out), null);
        expect_null(construct(kind, 2, ones, 1, ones, nullptr));
    }
    expect_refused(mdl_layout_stride(2, ones, nullptr, out), null);
    expect_refused(mdl_layout_stride_relaxed(2, ones, nullptr, out), null);
    expect_refused(mdl_layout_bytes(2, nullptr, ones, 1, out), null);
    expect_refused(mdl_layout_bytes(2, ones, nullptr, 1, out), null);
    expect_null(mdl_layout_bytes(2, ones, ones, 1, nullptr));
    expect_null(mdl_layout_blas_packed(2, MDL_UPPER, MDL_ROW_MAJOR, nullptr));
    expect_refused(mdl_layout_custom(2, nullptr, &table, nullptr, out), null);
    expect_refused(mdl_layout_custom(2, ones, nullptr, nullptr, out), null);
    expect_null(mdl_layout_custom(2, ones, &table, nullptr, nullptr));
    expect_both_needed(mdl_clone(m, out));
    expect_both_needed(mdl_convert(m, MDL_LAYOUT_LEFT, out));
    mdl_free(nullptr);
}

Test(null_pointers, queries_without_a_status)
{
    const mdl_mapping *m = right(2, ones);
    char text[] = "?";
    cr_expect(mdl_kind(nullptr) == MDL_LAYOUT_NONE && mdl_rank(nullptr) == 0 &&
              !mdl_extents(nullptr));
    cr_expect(mdl_size(nullptr) == -1 && mdl_required_span_size(nullptr) == -1 &&
              mdl_origin(nullptr) == -1);
    cr_expect_eq(mdl_offset(nullptr, zeros), -1);
    cr_expect_eq(mdl_offset(m, nullptr), -1);
    cr_expect_eq(mdl_offset(packed(2, MDL_UPPER, MDL_ROW_MAJOR), nullptr), -1);
    cr_expect_not(mdl_is_unique(nullptr) || mdl_is_exhaustive(nullptr) || mdl_is_strided(nullptr));
    cr_expect_not(mdl_is_always_unique(nullptr) || mdl_is_always_exhaustive(nullptr) ||
                  mdl_is_always_strided(nullptr) || mdl_is_contiguous(nullptr, MDL_ROW_MAJOR));
    cr_expect_not(mdl_equal(nullptr, m) || mdl_equal(m, nullptr) || mdl_equal(nullptr, nullptr));
    cr_expect_eq(mdl_hash(nullptr), 0);
    cr_expect(mdl_describe(nullptr, text, sizeof text) == 0 && text[0] == '\0');
}

Test(null_pointers, queries_with_a_status)
{
    const mdl_mapping *m = right(2, ones);
    const mdl_mapping *triangle = packed(2, MDL_UPPER, MDL_ROW_MAJOR);
    mdl_answer answer;
    expect_null(mdl_index(nullptr, 0, numbers));
    expect_null(mdl_index(m, 0, nullptr));
    expect_null(mdl_stride(nullptr, 0, numbers));
    expect_null(mdl_stride(m, 0, nullptr));
    expect_null(mdl_strides(nullptr, numbers));
    expect_null(mdl_strides(m, nullptr));
    expect_null(mdl_packed_variant(nullptr, &(mdl_triangle){0}, &(mdl_order){0}));
    expect_null(mdl_packed_variant(triangle, nullptr, &(mdl_order){0}));
    expect_null(mdl_packed_variant(triangle, &(mdl_triangle){0}, nullptr));
    expect_null(mdl_required_bytes(nullptr, 1, &(size_t){0}));
    expect_null(mdl_required_bytes(m, 1, nullptr));
    expect_null(mdl_check_buffer(nullptr, 1, 1));
    expect_null(mdl_verify(nullptr, 0, nullptr));
    expect_null(mdl_blas_matrix(nullptr, MDL_ROW_MAJOR, &(bool){0}, numbers));
    expect_null(mdl_blas_matrix(m, MDL_ROW_MAJOR, nullptr, numbers));
    expect_null(mdl_blas_matrix(m, MDL_ROW_MAJOR, &(bool){0}, nullptr));
    expect_null(mdl_blas_vector(nullptr, numbers));
    expect_null(mdl_blas_vector(right(1, ones), nullptr));
    expect_null(mdl_overlap(nullptr, 0, m, 0, 0, &answer));
    expect_null(mdl_overlap(m, 0, nullptr, 0, 0, &answer));
    expect_null(mdl_overlap(m, 0, m, 0, 0, nullptr));
    expect_null(mdl_self_overlap(nullptr, 0, &answer));
    expect_null(mdl_self_overlap(m, 0, nullptr));
}

Test(null_pointers, batches)
{
    const mdl_mapping *m = right(2, ones);
    const int64_t *in[] = {zeros, zeros, nullptr};
    int64_t *out[] = {numbers, numbers + 1, nullptr};
    expect_null(mdl_offsets(nullptr, 1, in, 1, numbers, nullptr));
    expect_null(mdl_offsets(m, 1, nullptr, 1, numbers, nullptr));
    expect_null(mdl_offsets(m, 1, in + 1, 1, numbers, nullptr));
    expect_null(mdl_offsets(m, 1, in, 1, nullptr, nullptr));
    expect_null(mdl_indices(nullptr, 1, zeros, out, 1, nullptr));
    expect_null(mdl_indices(m, 1, nullptr, out, 1, nullptr));
    expect_null(mdl_indices(m, 1, zeros, nullptr, 1, nullptr));
    expect_null(mdl_indices(m, 1, zeros, out + 1, 1, nullptr));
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
    expect_refused(mdl_submapping(m, 2, nullptr, out, numbers), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_submapping(m, 2, all, out, nullptr), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_permute(m, 2, nullptr, out), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_broadcast(m, 2, nullptr, out), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_diagonal(m, 0, 1, 0, out, nullptr), MDL_ERROR_NULL_POINTER);
    expect_refused(mdl_reshape(m, 2, nullptr, MDL_ROW_MAJOR, out), MDL_ERROR_NULL_POINTER);
}

Test(null_pointers, iterators)
{
    const mdl_mapping *operands[] = {right(2, ones), nullptr};
    mdl_iterator *iterator = nullptr;
    expect_null(mdl_iterate(1, nullptr, MDL_VISIT_INDEX_ORDER, 0, 1, &iterator));
    expect_null(mdl_iterate(2, operands, MDL_VISIT_INDEX_ORDER, 0, 1, &iterator));
    expect_null(mdl_iterate(1, operands, MDL_VISIT_INDEX_ORDER, 0, 1, nullptr));
    expect_null(mdl_iterator_status(nullptr));
    cr_expect_null(mdl_iterator_next(nullptr));
    cr_expect_null(mdl_iterator_next_block(nullptr));
    mdl_iterator_rewind(nullptr);
    mdl_iterator_free(nullptr);
}

Test(null_pointers, copies)
{
    const mdl_mapping *m = right(2, ones);
    mdl_plan *plan = nullptr;
    expect_null(mdl_copy(nullptr, 8, m, ones, 8, m, 8));
    expect_null(mdl_copy(numbers, 8, nullptr, ones, 8, m, 8));
    expect_null(mdl_copy(numbers, 8, m, nullptr, 8, m, 8));
    expect_null(mdl_copy(numbers, 8, m, ones, 8, nullptr, 8));
    expect_null(mdl_plan_copy(nullptr, m, 8, &plan));
    expect_null(mdl_plan_copy(m, nullptr, 8, &plan));
    expect_null(mdl_plan_copy(m, m, 8, nullptr));
    assert_ok(mdl_plan_copy(m, m, 8, &plan));
    for (int missing = 0; missing < 3; missing++) {
        const mdl_plan *given = missing == 0 ? nullptr : plan;
        void *dst = missing == 1 ? nullptr : numbers;
        const void *src = missing == 2 ? nullptr : ones;
        expect_null(mdl_plan_run(given, dst, 8, src, 8));
        expect_null(mdl_plan_run_part(given, dst, 8, src, 8, 0, 2));
        expect_null(mdl_plan_run_threads(given, dst, 8, src, 8, 2));
    }
    cr_expect_eq(mdl_plan_describe(nullptr, nullptr, 0), 0);
    mdl_plan_free(plan);
    mdl_plan_free(nullptr);
}

Test(null_pointers, an_array_of_length_zero_may_be_null)
{
    const mdl_mapping *scalar = relaxed(0, nullptr, nullptr);
    const mdl_mapping *empty = right(SHAPE(0));
    mdl_mapping *view = nullptr;
    cr_expect(mdl_offset(scalar, nullptr) == 0 && mdl_offset_unchecked(scalar, nullptr) == 0);
    cr_expect(mdl_first_index(0, nullptr, nullptr) && !mdl_next_index(0, nullptr, nullptr));
    assert_ok(mdl_shape_concat(0, nullptr, 0, nullptr, nullptr));
    assert_ok(mdl_linearize(0, nullptr, nullptr, numbers));
    assert_ok(mdl_unlinearize(0, nullptr, 0, nullptr));
    assert_ok(mdl_broadcast_index(0, nullptr, 0, nullptr, nullptr, nullptr));
    assert_ok(mdl_index(scalar, 0, nullptr));
    assert_ok(mdl_strides(scalar, nullptr));
    assert_ok(mdl_offsets(scalar, 2, nullptr, 1, numbers, nullptr));
    assert_ok(mdl_indices(scalar, 2, zeros, nullptr, 1, nullptr));
    assert_ok(mdl_submapping(scalar, 0, nullptr, &view, numbers));
    assert_ok(mdl_permute(hold(view), 0, nullptr, &view));
    assert_ok(mdl_broadcast(hold(view), 0, nullptr, &view));
    assert_ok(mdl_reshape(hold(view), 0, nullptr, MDL_ROW_MAJOR, &view));
    assert_ok(mdl_copy(nullptr, 0, empty, ones, 8, hold(view), 8));
    assert_ok(mdl_copy(nullptr, 0, empty, nullptr, 0, empty, 8));
}
