/* Counts allocations and thread starts, and fails each in turn. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/generate.h"
#include "support/heap.h"
#include "support/listed.h"

#define expect_allocations(count, call)                                                            \
    do {                                                                                           \
        watch_heap(-1);                                                                            \
        mdl_status outcome = (call);                                                               \
        int requests = stop_watching().requests;                                                   \
        cr_expect(outcome == MDL_OK && requests == (count), "%s: %s after %d allocations", #call,  \
                  mdl_status_message(outcome), requests);                                          \
    } while (0)

/* Where the caches are small, a large copy may take a stage from the heap. */
#define expect_less_than(most_bytes, call)                                                         \
    do {                                                                                           \
        watch_heap(-1);                                                                            \
        mdl_status outcome = (call);                                                               \
        size_t largest = stop_watching().largest;                                                  \
        cr_expect(outcome == MDL_OK && largest < (most_bytes), "%s: %s after taking %zu bytes",    \
                  #call, mdl_status_message(outcome), largest);                                    \
    } while (0)

Test(resources, a_mapping_is_one_allocation)
{
    mdl_mapping *m = nullptr;
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind < MDL_LAYOUT_CUSTOM; kind++, hold(m))
        expect_allocations(1, construct(kind, SHAPE(2, 3), 4, I64(3, 2), &m));
    expect_allocations(1, mdl_flip(m, 0, &m));
    expect_allocations(1, mdl_clone(hold(m), &m));
    hold(m);
    expect_allocations(1, mdl_layout_blas_packed(3, MDL_UPPER, MDL_ROW_MAJOR, &m));
    hold(m);
    expect_allocations(1, mdl_layout_tagged(SHAPE(2, 35), "aB16b", &m));
    hold(m);
}

Test(resources, batches_and_strided_overlap_allocate_nothing)
{
    enum { POINTS = 5000 };
    const mdl_mapping *interleaved = relaxed(SHAPE(2, 3), I64(3, 2));
    const mdl_mapping *mappings[] = {right(SHAPE(2, 3)),
                                     left_padded(SHAPE(2, 3), 4),
                                     relaxed(SHAPE(2, 3), I64(-4, 1)),
                                     interleaved,
                                     packed(3, MDL_UPPER, MDL_ROW_MAJOR),
                                     listed_like(interleaved, SAYS_UNIQUE | HAS_INVERSE)};
    int64_t *offsets = scratch(POINTS, sizeof *offsets);
    int64_t *rows = scratch(POINTS, 2 * sizeof *rows);
    for (size_t k = 0; k < 2 * COUNT(mappings); k++) {
        const mdl_mapping *m = mappings[k / 2];
        size_t step = 1 + k % 2;
        int64_t *axes[] = {rows, rows + (step == 1 ? POINTS : 1)};
        expect_allocations(0, mdl_indices(m, POINTS, offsets, axes, step, nullptr));
        expect_allocations(0,
                           mdl_offsets(m, POINTS, (const int64_t **)axes, step, offsets, nullptr));
    }
    expect_allocations(0, mdl_overlap(interleaved, 0, mappings[2], 1, 0, &(mdl_answer){0}));
}

Test(resources, disjoint_operands_need_no_temporary)
{
    const size_t bytes = 8 << 20;
    unsigned char *a = scratch(bytes, 1);
    unsigned char *b = scratch(bytes, 1);
    const mdl_mapping *rows = right(SHAPE(1000, 1000));
    const mdl_mapping *triangle = packed(1000, MDL_UPPER, MDL_COLUMN_MAJOR);
    const mdl_mapping *columns = left(SHAPE(1000, 1000));
    expect_less_than(bytes / 8, mdl_copy(a, bytes, rows, b, bytes, columns, 8));
    expect_less_than(bytes / 8, mdl_copy(a, bytes, triangle, b, bytes, rows, 8));
    expect_less_than(bytes / 8, mdl_copy(a, bytes, rows, b, bytes, triangle, 8));
    expect_allocations(0, mdl_copy(a, 1000000, rows, a + 1000000, 1000000, columns, 1));

    const mdl_mapping *even = strided(SHAPE(500000), I64(2));
    const mdl_mapping *half = right_padded(SHAPE(500, 500), 1000);
    const mdl_mapping *turned_half = left_padded(SHAPE(500, 500), 1000);
    expect_allocations(0, mdl_copy(a, bytes, even, a + 8, bytes - 8, even, 8));
    expect_allocations(0, mdl_copy(a, bytes, half, a + 4000, bytes - 4000, turned_half, 8));
}

Test(resources, a_set_of_offsets_grows_with_their_number_and_not_their_span)
{
    enum { ITEMS = 1 << 14 };
    int64_t *offsets = scratch(ITEMS, sizeof *offsets);
    for (int scattered = 0; scattered < 2; scattered++) {
        for (int64_t k = 0; k < ITEMS; k++)
            offsets[k ^ 1] = 64 * k * (scattered ? k + 1 : 1) + (scattered ? k % 7 : 0);
        const mdl_mapping *m = listed(SHAPE(ITEMS), offsets, offsets[ITEMS - 2] + 1, 0);
        watch_heap(-1);
        expect_status(mdl_verify(m, ITEMS - 1, nullptr), MDL_ERROR_UNDECIDED);
        cr_expect_eq(stop_watching().largest, 0);
        watch_heap(-1);
        cr_expect(mdl_is_unique(m));
        cr_expect_leq(stop_watching().largest, scattered ? 13 * ITEMS : ITEMS / 4);
    }
}

static mdl_status copy_onto_itself(const mdl_mapping *to, const mdl_mapping *from, size_t offset,
                                   mdl_copy_options options)
{
    static float items[300 * 300];
    options.struct_size = sizeof options;
    return mdl_copy_with(items, sizeof items, to, items + offset,
                         sizeof items - offset * sizeof *items, from, sizeof *items, &options);
}

Test(resources, a_small_part_of_a_large_array_costs_only_its_own_size)
{
    const mdl_mapping *canvas = right(SHAPE(4096, 4096)), *patch = right(SHAPE(4, 4));
    const size_t bytes = bytes_for(canvas, 1);
    unsigned char *data = scratch(bytes, 1);
    mdl_copy_options options = {.struct_size = sizeof options, .before = I64(1, 1), .threads = 8};
    expect_allocations(
        0, mdl_copy_with(data, bytes, canvas, "0123456789abcdef", 16, patch, 1, &options));

    options.border = MDL_BORDER_WRAP;
    options.before = I64(1, -1);
    watch_heap(-1);
    assert_ok(mdl_copy_with(data, bytes, patch, data, bytes, canvas, 1, &options));
    cr_expect_lt(stop_watching().largest, 1024);
    cr_expect_arr_eq(data + 8, "01234567", 8);
}

Test(resources, elements_that_stay_in_their_places_need_no_temporary)
{
    const mdl_mapping *square = right(SHAPE(100, 100));
    const mdl_mapping *turned = left(SHAPE(100, 100));
    const mdl_mapping *interior = strided(SHAPE(96, 94), I64(100, 1));
    for (mdl_border border = MDL_BORDER_NONE; border <= MDL_BORDER_SYMMETRIC; border++)
        expect_allocations(
            0, copy_onto_itself(square, interior, 203,
                                (mdl_copy_options){.border = border, .before = I64(2, 3)}));
    expect_allocations(
        0, copy_onto_itself(square, turned, 0, (mdl_copy_options){.region = MDL_REGION_UPPER}));
    const mdl_mapping *mappings[] = {square,
                                     tagged(SHAPE(99, 99), "AB8a16b"),
                                     packed(99, MDL_UPPER, MDL_ROW_MAJOR),
                                     rfp(99, MDL_LOWER, false),
                                     band(99, 99, 3, 4, MDL_BAND_BY_ROWS, 0),
                                     listed_like(rfp(1, MDL_LOWER, false), SAYS_UNIQUE)};
    const mdl_copy_options to_floats = {
        .dst_type = MDL_TYPE_FLOAT32, .src_type = MDL_TYPE_INT32, .src_byte_order = MDL_BIG_ENDIAN};
    for (size_t k = 0; k < COUNT(mappings); k++)
        expect_allocations(0, copy_onto_itself(mappings[k], mappings[k], 0, to_floats));
}

/* Where the calls below write. */
static struct outputs {
    mdl_mapping *mapping;
    mdl_iterator *iterator;
    mdl_plan *plan;
    mdl_answer answer;
    int64_t numbers[2];
} out;
static unsigned char *data;
static size_t data_bytes;

/* One run of a call: with no request failing, then with the first, the second and so on. */
typedef struct attempt {
    int doomed;
    struct outputs expected_outputs;
    mdl_status expected_status;
    unsigned char *data_before;
    unsigned char *expected_data;
} attempt;

static void arm(attempt *a)
{
    if (a->doomed < 0) {
        a->data_before = snapshot(data, data_bytes);
        a->expected_data = scratch(data_bytes, 1);
    }
    memcpy(data, a->data_before, data_bytes);
    memset(&out, 0, sizeof out);
    watch_heap(a->doomed);
}

/* Expects the usual result, or a refusal with nothing written. False once no request is left. */
static bool judge(attempt *a, mdl_status status, const char *call)
{
    bool refused = status == MDL_ERROR_OUT_OF_MEMORY;
    cr_assert(!refused || !(out.mapping || out.iterator || out.plan), "%s", call);
    mdl_free(out.mapping);
    mdl_iterator_free(out.iterator);
    mdl_plan_free(out.plan);
    const struct heap_use use = stop_watching();
    cr_assert_eq(use.leaks, 0, "%s leaks", call);
    if (a->doomed < 0) {
        a->expected_status = status;
        a->expected_outputs = out;
        memcpy(a->expected_data, data, data_bytes);
    }
    const struct outputs *expected = refused ? &(struct outputs){} : &a->expected_outputs;
    cr_assert(refused || status == a->expected_status, "%s: %s", call, mdl_status_message(status));
    cr_assert(out.answer == expected->answer && same_items(2, out.numbers, expected->numbers), "%s",
              call);
    cr_assert_eq(memcmp(data, refused ? a->data_before : a->expected_data, data_bytes), 0, "%s",
                 call);
    return a->doomed++ < use.requests;
}

#define fail_each_request(call)                                                                    \
    for (attempt a = {.doomed = -1}; arm(&a), judge(&a, call, #call);)                             \
    continue

static int64_t first_coordinate(void *, const int64_t *index)
{
    return index[0];
}

static int64_t two(void *)
{
    return 2;
}

Test(resources, constructors_survive_a_failed_allocation)
{
    const mdl_layout_table table = {
        .struct_size = sizeof table, .offset = first_coordinate, .required_span_size = two};
    data = scratch(data_bytes = 0, 1);
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind < MDL_LAYOUT_CUSTOM; kind++)
        fail_each_request(construct(kind, SHAPE(2, 3), 4, I64(3, 2), &out.mapping));
    fail_each_request(mdl_layout_blas_packed(3, MDL_UPPER, MDL_ROW_MAJOR, &out.mapping));
    fail_each_request(mdl_layout_tagged(SHAPE(2, 35), "aB16b", &out.mapping));
    fail_each_request(mdl_layout_band(3, 3, 1, 1, MDL_BAND_BY_ROWS, 0, &out.mapping));
    fail_each_request(mdl_layout_rfp(3, MDL_UPPER, true, &out.mapping));
    fail_each_request(mdl_layout_bytes(SHAPE(2), I64(8), 4, &out.mapping));
    fail_each_request(mdl_layout_custom(SHAPE(2), &table, nullptr, &out.mapping));
}

static void fail_views_of(const mdl_mapping *m)
{
    const mdl_slice slices[] = {{.kind = MDL_SLICE_AT}, {.kind = MDL_SLICE_ALL}};
    const int64_t size = mdl_size(m);
    int64_t offset = 0;
    fail_each_request(mdl_clone(m, &out.mapping));
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; kind <= MDL_LAYOUT_RFP; kind++)
        fail_each_request(mdl_convert(m, kind, &out.mapping));
    fail_each_request(mdl_simplify(m, &out.mapping));
    fail_each_request(mdl_whole_blocks(m, &out.mapping, &offset));
    fail_each_request(mdl_submapping(m, 2, slices, &out.mapping, &offset));
    fail_each_request(mdl_permute(m, 2, (const size_t[]){1, 0}, &out.mapping));
    fail_each_request(mdl_transpose(m, &out.mapping));
    fail_each_request(mdl_flip(m, 0, &out.mapping));
    fail_each_request(mdl_broadcast(m, 2, mdl_extents(m), &out.mapping));
    fail_each_request(mdl_insert_axis(m, 0, &out.mapping));
    fail_each_request(mdl_remove_axis(m, 0, &out.mapping));
    fail_each_request(mdl_diagonal(m, 0, 1, 0, &out.mapping, &offset));
    fail_each_request(mdl_sliding_window(m, 0, 1, &out.mapping));
    fail_each_request(mdl_reshape(m, 1, &size, MDL_ROW_MAJOR, &out.mapping));
    fail_each_request(mdl_coalesce(m, MDL_ROW_MAJOR, &out.mapping));
    fail_each_request(mdl_reinterpret(m, 1, 2, 1, &out.mapping));
}

static void fail_work_on(const mdl_mapping *m, const mdl_mapping *other)
{
    int64_t coordinates[2];
    int64_t *axes[] = {coordinates, coordinates + 1};
    const mdl_mapping *both[] = {m, other};
    const unsigned char *src = noise(data_bytes, 2);
    fail_each_request(mdl_index(m, 0, out.numbers));
    fail_each_request(mdl_indices(m, 1, I64(0), axes, 1, nullptr));
    fail_each_request(mdl_strides(m, out.numbers));
    fail_each_request(mdl_verify(m, 0, nullptr));
    fail_each_request(mdl_self_overlap(m, 0, &out.answer));
    fail_each_request(mdl_overlap(m, 0, other, 1, 0, &out.answer));
    fail_each_request(mdl_iterate(2, both, MDL_VISIT_MEMORY_ORDER, 0, 1, &out.iterator));
    fail_each_request(mdl_plan_copy(m, other, 2, &out.plan));
    fail_each_request(mdl_copy(data, data_bytes, m, src, data_bytes, other, 2));
    fail_each_request(mdl_copy(data, data_bytes, m, data, data_bytes, other, 2));
}

Test(resources, every_call_on_every_kind_survives_a_failed_allocation)
{
    dice d = {};
    for (int trial = 0; trial < 400; trial++, release_to(0)) {
        const shape s = {2, {I64(1, 3, 40)[trial % 3], trial % 3 == 2 ? 40 : 3}};
        const mdl_mapping *m = random_mapping(&d, &s);
        const mdl_mapping *other = random_mapping(&d, &s);
        data_bytes = bytes_for(m, 2) + bytes_for(other, 2);
        data = noise(data_bytes, 1);
        fail_views_of(trial % 5 ? m : listed_like(m, 0));
        fail_work_on(m, other);
    }
}

Test(resources, a_copy_with_options_survives_a_failed_allocation)
{
    dice d = {};
    for (int trial = 0; trial < TRIALS(1000); trial++, release_to(0)) {
        const copy_case c = random_copy_case(&d, 2000);
        const size_t size = c.options.dst_type ? 16 : c.element_size;
        data_bytes = bytes_for(c.dst.map, size) + bytes_for(c.src.map, size);
        data = noise(data_bytes, 1);
        fail_each_request(mdl_plan_copy_with(c.dst.map, c.src.map, size, &c.options, &out.plan));
        fail_each_request(mdl_copy_with(data, data_bytes, c.dst.map, data, data_bytes, c.src.map,
                                        size, &c.options));
    }
}

Test(resources, a_copy_survives_each_thread_that_cannot_start)
{
    const mdl_mapping *to = right(SHAPE(1500, 1500));
    mdl_plan *plan = nullptr;
    assert_ok(mdl_plan_copy(to, left(SHAPE(1500, 1500)), 8, &plan));
    data_bytes = bytes_for(to, 8);
    data = noise(data_bytes, 1);
    const unsigned char *src = noise(data_bytes, 2);
    fail_each_request(mdl_plan_run(plan, data, data_bytes, src, data_bytes));
    fail_each_request(mdl_plan_run_threads(plan, data, data_bytes, src, data_bytes, 1));
    watch_heap(-1);
    assert_ok(mdl_plan_run(plan, data, data_bytes, src, data_bytes));
    assert_ok(mdl_plan_run_threads(plan, data, data_bytes, src, data_bytes, 1));
    cr_expect_eq(stop_watching().threads, 0, "no thread starts unasked");
    watch_heap(-1);
    assert_ok(mdl_plan_run_threads(plan, data, data_bytes, src, data_bytes, 4));
    const int threads = stop_watching().threads;
    cr_expect(threads >= 1 && threads <= 3);
    data = noise(data_bytes, 1);
    fail_each_request(mdl_plan_run_threads(plan, data, data_bytes, src, data_bytes, 4));
    fail_each_request(mdl_plan_run_threads(plan, data, data_bytes, data, data_bytes, 4));
    mdl_plan_free(plan);
}
