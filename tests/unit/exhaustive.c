/* Every small mapping up to rank 4 against enumeration. */
#include "expect.h"
#include "support/audit.h"
#include "support/oracle.h"

/* Steps `digits` through all lists of numbers from `low` to `high`. False after the last. */
static bool advance(size_t count, int64_t *digits, int64_t low, int64_t high)
{
    for (size_t k = 0; k < count; digits[k++] = low) {
        if (++digits[k] <= high)
            return true;
    }
    return false;
}

static void check_strides(size_t rank, const int64_t *extents, int64_t *strides)
{
    const mdl_mapping *m = relaxed(rank, extents, strides);
    audit(m);
    bool negative = false;
    for (size_t r = 0; r < rank; r++) {
        negative |= strides[r]++ < 0;
        const mdl_mapping *neighbour = relaxed(rank, extents, strides);
        strides[r]--;
        bool same = same_function(m, neighbour);
        if (mdl_equal(m, neighbour) != same || (same && mdl_hash(m) != mdl_hash(neighbour)))
            cr_assert_fail("equality of %s on axis %zu", text_of(m), r);
    }
    mdl_mapping *strict = nullptr;
    expect_status(mdl_layout_stride(rank, extents, strides, &strict),
                  negative           ? MDL_ERROR_NEGATIVE_STRIDE
                  : mdl_is_unique(m) ? MDL_OK
                                     : MDL_ERROR_NOT_UNIQUE);
    if (hold(strict))
        audit(strict);
    release_to(0);
}

static void check_all(size_t rank, int64_t max_extent, int64_t min_stride, int64_t max_stride)
{
    int64_t extents[4] = {};
    do {
        int64_t strides[4] = {min_stride, min_stride, min_stride, min_stride};
        do
            check_strides(rank, extents, strides);
        while (advance(rank, strides, min_stride, max_stride));
        audit(left(rank, extents));
        audit(right(rank, extents));
        for (int64_t padding = 1; padding <= 5; padding++) {
            audit(left_padded(rank, extents, padding));
            audit(right_padded(rank, extents, padding));
        }
    } while (advance(rank, extents, 0, max_extent));
}

Test(exhaustive, ranks_0_to_2)
{
    for (size_t rank = 0; rank <= 2; rank++)
        check_all(rank, 6, -12, 12);
}

Test(exhaustive, rank_3)
{
    check_all(3, 3, -4, 9);
}

Test(exhaustive, rank_4)
{
    check_all(4, 3, -2, 3);
}

/* Four axes of two items need strides up to 8 to be unique. */
Test(exhaustive, rank_4_with_strides_that_can_be_unique)
{
    int64_t strides[4] = {-3, -3, -3, -3};
    do
        check_strides(SHAPE(2, 2, 2, 2), strides);
    while (advance(4, strides, -3, 9));
}

Test(exhaustive, packed)
{
    for (int64_t n = 0; n * n <= LISTABLE; n++) {
        for (int variant = 0; variant < 4; variant++)
            audit(packed(n, (mdl_triangle)(variant / 2), (mdl_order)(variant % 2)));
    }
}
