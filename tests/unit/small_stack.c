/* Every call at rank 64. Those that go deep are measured on a painted stack. All run on a thread
 * with 128 KiB, the least that some systems allow. */
#include "expect.h"
#include "support/copy_check.h"
#include "support/generate.h"
#include "support/listed.h"
#include "support/view_chain.h"

#include <pthread.h>

enum { LIMIT = STACK_KIB * 1024, PAINTED = LIMIT + 4096, PAINT = 0xa5 };

static volatile unsigned char *deepest;

/* The array lies where the frames of the caller's next call will. */
__attribute__((noinline, no_sanitize_address)) static void paint_stack(void)
{
    volatile unsigned char stack[PAINTED];
    for (size_t k = 0; k < PAINTED; k++)
        stack[k] = PAINT;
    __asm__("" : "=r"(deepest) : "0"(stack));
}

__attribute__((noinline, no_sanitize_address)) static size_t stack_used(void)
{
    size_t untouched = 0;
    while (STACK_KIB == 32 && untouched < PAINTED && deepest[untouched] == PAINT)
        untouched++;
    return STACK_KIB == 32 ? PAINTED - untouched : 1;
}

static mdl_status within_limit(mdl_status status, size_t used, const char *call)
{
    cr_assert(used > 0 && used <= LIMIT, "%s takes %d bytes of stack or more", call, (int)used);
    return status;
}

static mdl_status outcome;
#define measured(call) (paint_stack(), outcome = (call), within_limit(outcome, stack_used(), #call))

/* Rank 64, with `long_axes` axes of two items and the rest of one. */
static shape tall_shape(dice *d, size_t long_axes)
{
    shape s = {.rank = MDL_MAX_RANK};
    size_t axes[MDL_MAX_RANK];
    roll_permutation(d, s.rank, axes);
    for (size_t k = 0; k < s.rank; k++)
        s.extents[axes[k]] = k < long_axes ? 2 : 1;
    return s;
}

static void call_shapes(const shape *s)
{
    int64_t index[MDL_MAX_RANK];
    int64_t other[MDL_MAX_RANK];
    size_t rank = 0;
    assert_ok(mdl_shape_size(s->rank, s->extents, other));
    assert_ok(mdl_shape_concat(s->rank, s->extents, 0, nullptr, other));
    assert_ok(mdl_unlinearize(s->rank, s->extents, 1, index));
    assert_ok(mdl_linearize(s->rank, s->extents, index, other));
    assert_ok(mdl_broadcast_index(s->rank, s->extents, s->rank, s->extents, index, other));
    assert_ok(mdl_broadcast_shapes(1, &s->rank, (const int64_t *[]){s->extents}, &rank, other));
}

static void call_batches(const mdl_mapping *m)
{
    enum { POINTS = 100 };
    int64_t *rows = scratch(POINTS, MDL_MAX_RANK * sizeof *rows);
    int64_t *offsets = scratch(POINTS, sizeof *offsets);
    int64_t *axes[MDL_MAX_RANK];
    for (size_t step = 1; step <= MDL_MAX_RANK; step *= MDL_MAX_RANK) {
        for (size_t r = 0; r < MDL_MAX_RANK; r++)
            axes[r] = rows + (step == 1 ? r * POINTS : r);
        assert_ok(measured(mdl_offsets(m, POINTS, (const int64_t **)axes, step, offsets, nullptr)));
        cr_assert_eq(measured(mdl_indices(m, POINTS, offsets, axes, step, nullptr)) == MDL_OK,
                     mdl_is_unique(m));
    }
}

static void call_pairs(const mdl_mapping *a, const mdl_mapping *b)
{
    const mdl_mapping *operands[MDL_MAX_OPERANDS] = {a, b, a, b, a, b, a, b};
    mdl_iterator *iterator = nullptr;
    assert_ok(
        measured(mdl_iterate(COUNT(operands), operands, MDL_VISIT_MEMORY_ORDER, 1, 2, &iterator)));
    cr_assert_not_null(mdl_iterator_next(iterator));
    mdl_iterator_free(iterator);
    assert_ok(measured(mdl_overlap(a, 0, b, mdl_required_span_size(a) / 2, 0, &(mdl_answer){0})));
    cr_assert_gt(mdl_describe(a, nullptr, 0), MDL_MAX_RANK);
    call_batches(a);
}

static void call_copies(const mdl_mapping *to, const mdl_mapping *from)
{
    size_t bytes = bytes_for(to, 4) + bytes_for(from, 4);
    unsigned char *data = noise(bytes, 1);
    unsigned char *expected = snapshot(data, bytes);
    plain_copy(expected, to, data, from, 4);
    assert_ok(measured(mdl_copy(data, bytes, to, data, bytes, from, 4)));
    cr_assert_eq(memcmp(data, expected, bytes), 0);
}

static mdl_status measured_copy(dice *d, const copy_case *c)
{
    return measured(copy_by_any_call(d, c));
}

/* Beyond the second-level cache: plain or converting, apart or in place, and in one step or more.
 */
static void copy_large(int variant)
{
    enum { N = 1100 };
    const size_t bytes = (size_t)N * N * sizeof(float);
    unsigned char *dst = scratch(bytes, 1);
    const unsigned char *src = variant & 1 ? dst : scratch(bytes, 1);
    const mdl_copy_options options = {.struct_size = sizeof options,
                                      .dst_type = MDL_TYPE_FLOAT32,
                                      .src_type = variant & 2 ? MDL_TYPE_INT32 : MDL_TYPE_FLOAT32,
                                      .border = variant & 4 ? MDL_BORDER_CONSTANT : MDL_BORDER_NONE,
                                      .before = variant & 4 ? I64(1, 1) : nullptr,
                                      .region = variant & 8 ? MDL_REGION_LOWER : MDL_REGION_ALL};
    const mdl_mapping *to = right(SHAPE(N, N - 100)), *from = left(SHAPE(N, N - 100));
    assert_ok(measured(mdl_copy_with(dst, bytes, to, src, bytes, from, 0, &options)));
    const mdl_copy_options fftshift = {.struct_size = sizeof fftshift,
                                       .border = MDL_BORDER_WRAP,
                                       .before = I64(N >> variant % 2 >> 1, 1 << variant % 9)};
    to = right(SHAPE(N >> variant % 2, 2 << variant % 9));
    assert_ok(measured(mdl_copy_with(dst, bytes, to, dst, bytes, to, 4, &fftshift)));
}

/* The solver goes deepest on many axes with unrelated strides. */
static mdl_mapping *tangle(dice *d, size_t long_axes)
{
    shape s = tall_shape(d, long_axes);
    int64_t strides[MDL_MAX_RANK];
    for (size_t r = 0; r < s.rank; r++)
        strides[r] = roll(d, POW2(55), POW2(56));
    return relaxed(s.rank, s.extents, strides);
}

static void *call_everything(void *unused)
{
    dice d = {};
    for (int trial = 0; trial < 60; trial++, release_to(0)) {
        shape s = tall_shape(&d, 6);
        const mdl_mapping *m = random_mapping(&d, &s);
        mdl_mapping *view = nullptr;
        call_shapes(&s);
        check_view_chain(&d, m, 8);
        call_pairs(m, listed_like(m, 0));
        call_copies(left(s.rank, s.extents), m);
        call_copies(listed_like(left(s.rank, s.extents), 0), m);
        assert_ok(mdl_reinterpret(right(s.rank, s.extents), s.rank - 1, 2, 1, &view));
        assert_ok(mdl_layout_bytes(s.rank - 1, mdl_extents(hold(view)), s.extents, 2, &view));
        hold(view);
    }
    shape s = tall_shape(&d, 62);
    call_pairs(right(s.rank, s.extents), left(s.rank, s.extents));
    const mdl_mapping *tangles[] = {tangle(&d, 62), tangle(&d, 62), tangle(&d, 55)};
    assert_ok(measured(mdl_overlap(tangles[0], 0, tangles[1], 1, 0, &(mdl_answer){0})));
    assert_ok(measured(mdl_self_overlap(tangles[2], 0, &(mdl_answer){0})));

    s = tall_shape(&d, 16);
    call_copies(right(s.rank, s.extents), left(s.rank, s.extents));
    call_copies(right(SHAPE(3000, 3000)), left(SHAPE(3000, 3000)));
    for (int trial = 0; trial < 500; trial++, release_to(0))
        check_copy_case(&d, random_copy_case(&d, 20000), measured_copy);
    for (int variant = 0; variant < 16; variant++, release_to(0))
        copy_large(variant);
    return unused;
}

Test(small_stack, every_call_fits)
{
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert_eq(pthread_attr_init(&attributes), 0);
    cr_assert_eq(pthread_attr_setstacksize(&attributes,
                                           (size_t)128 * 1024 + (size_t)2 * (LIMIT - 32 * 1024)),
                 0);
    /* A guard of one page would let a large frame jump over it unnoticed. */
    cr_assert_eq(pthread_attr_setguardsize(&attributes, (size_t)16 << 20), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, call_everything, nullptr), 0);
    cr_assert_eq(pthread_join(thread, nullptr), 0);
    pthread_attr_destroy(&attributes);
}
