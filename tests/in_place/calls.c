/* Work in place through the public calls, with this CPU's own tuning. */
#include "support/copy_check.h"
#include "support/heap.h"
#include "transposes.h"

#include <criterion/criterion.h>
#include <string.h>

Test(calls, small_arrays_change_their_order)
{
    int matrix[] = {0, 1, 2, 3, 4, 5};
    cr_assert_eq(mdl_copy(matrix, sizeof matrix, left(SHAPE(2, 3)), matrix, sizeof matrix,
                          right(SHAPE(2, 3)), sizeof(int)),
                 MDL_OK);
    cr_expect_arr_eq(matrix, ((int[]){0, 3, 1, 4, 2, 5}), sizeof matrix);
    int volume[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    cr_assert_eq(mdl_copy(volume, sizeof volume, left(SHAPE(2, 3, 2)), volume, sizeof volume,
                          right(SHAPE(2, 3, 2)), sizeof(int)),
                 MDL_OK);
    cr_expect_arr_eq(volume, ((int[]){0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}), sizeof volume);
    release_to(0);
}

/* Checks a copy between two offsets into one array of 4-byte items, and returns its scratch. */
static size_t scratch_for(size_t to, const mdl_mapping *dst, size_t from, const mdl_mapping *src)
{
    const size_t dst_end = 4 * to + bytes_for(dst, 4);
    const size_t src_end = 4 * from + bytes_for(src, 4);
    const size_t bytes = dst_end > src_end ? dst_end : src_end;
    unsigned char *data = noise(bytes, 1);
    unsigned char *expected = snapshot(data, bytes);
    plain_copy(expected + 4 * to, dst, data + 4 * from, src, 4);
    watch_heap(-1);
    const mdl_status status =
        mdl_copy(data + 4 * to, bytes - 4 * to, dst, data + 4 * from, bytes - 4 * from, src, 4);
    const struct heap_use use = stop_watching();
    cr_assert_eq(status, MDL_OK);
    cr_assert_eq(memcmp(data, expected, bytes), 0);
    release_to(0);
    return use.bytes;
}

Test(calls, a_safe_direction_needs_no_temporary)
{
    const int64_t n = 20000;
    cr_expect_eq(scratch_for(2, strided(SHAPE(n), I64(2)), 0, strided(SHAPE(n), I64(2))), 0);
    cr_expect_eq(scratch_for(0, right(SHAPE(n)), 0, strided(SHAPE(n), I64(2))), 0);
    cr_expect_eq(scratch_for(0, strided(SHAPE(n), I64(2)), 0, right(SHAPE(n))), 0);
    cr_expect_eq(scratch_for(0, right(SHAPE(n, 3)), 0, relaxed(SHAPE(n, 3), I64(3, -1))), 0);
}

Test(calls, a_temporary_holds_only_what_is_at_risk)
{
    const int64_t n = 20000;
    const size_t item = 4;
    /* The last 10 items of a reversal; a repeated row; one row at a time; sliding windows. */
    cr_expect_eq(scratch_for(0, right(SHAPE(n)), n - 10, relaxed(SHAPE(n), I64(-1))), 10 * item);
    cr_expect_eq(scratch_for(0, right(SHAPE(9, n)), 4 * n, right(SHAPE(n))), n * item);
    cr_expect_eq(scratch_for(n / 2, strided(SHAPE(9, n), I64(2 * n, 1)), 0,
                             strided(SHAPE(9, n), I64(2 * n, 2))),
                 n * item);
    cr_expect_eq(scratch_for(0, right(SHAPE(n, 9)), n, relaxed(SHAPE(n, 9), I64(1, 1))),
                 (n + 8) * item);
}

Test(calls, large_transpositions_take_a_sixteenth)
{
    static const int64_t shapes[][2] = {{1451, 1451}, {1009, 2081}, {3, 700001}, {401, 409}};
    uint64_t *items = scratch((size_t)1451 * 1451, sizeof *items);
    for (size_t k = 0; k < 2 * COUNT(shapes); k++) {
        const int64_t *shape = shapes[k / 2];
        const size_t bytes = (size_t)(shape[0] * shape[1]) * sizeof *items;
        const size_t threads = 1 + k % 2 * 2;
        watch_heap(-1);
        cr_expect(transposes(items, shape[0], shape[1], threads), "case %zu", k);
        const struct heap_use use = stop_watching();
        cr_expect_leq(use.bytes, bytes > 16 << 20 ? bytes / 16 : 1 << 20, "case %zu", k);
        cr_expect_eq(use.threads > 0, threads > 1 && bytes > 16000000, "case %zu", k);
    }
    release_to(0);
}
