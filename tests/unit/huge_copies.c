/* Copies that reach past 2^32 bytes. */
#include "expect.h"
#include "support/copy_check.h"

#include <sys/mman.h>

/* Only the destination takes memory: the source's rows are sliding windows on a short line. */
Test(huge_copies, one_goes_past_4_gibibytes)
{
    const int64_t side = (1 << 16) + 5;
    const mdl_mapping *to = right(SHAPE(side, side));
    const mdl_mapping *from = relaxed(SHAPE(side, side), I64(3, 1));
    const unsigned char *src = noise(bytes_for(from, 1), 1);
    unsigned char *dst =
        mmap(nullptr, bytes_for(to, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(dst, MAP_FAILED);
    madvise(dst, bytes_for(to, 1), MADV_HUGEPAGE); /* A million page faults would take seconds. */
    assert_ok(mdl_copy(dst, bytes_for(to, 1), to, src, bytes_for(from, 1), from, 1));
    for (int64_t row = 0; row < side; row++)
        cr_assert_eq(memcmp(dst + row * side, src + 3 * row, (size_t)side), 0);
}

/* The pages between the rows are never touched. */
Test(huge_copies, a_transpose_spans_4_gibibytes_on_either_side)
{
    const mdl_mapping *sparse = right_padded(SHAPE(70, 70), POW2(24) + 1);
    const mdl_mapping *dense = left(SHAPE(70, 70));
    size_t size = bytes_for(dense, 4);
    size_t reach = bytes_for(sparse, 4);
    const unsigned char *original = noise(size, 1);
    unsigned char *vast = scratch(reach, 1);
    unsigned char *back = scratch(size, 1);
    assert_ok(mdl_copy(vast, reach, sparse, original, size, dense, 4));
    plain_copy(back, dense, vast, sparse, 4);
    cr_expect_eq(memcmp(back, original, size), 0);
    assert_ok(mdl_copy(memset(back, 0, size), size, dense, vast, reach, sparse, 4));
    cr_expect_eq(memcmp(back, original, size), 0);
}
