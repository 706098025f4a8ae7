/* Shapes and coordinates against NumPy's answers. */
#include "cases.h"

/* Compares a result with the rest of the line: "err", or "ok" and `count` numbers. */
static void expect_numbers(mdl_status status, size_t count, const int64_t *numbers)
{
    expect_of_case(next_is("->"));
    bool refused = next_is("err");
    expect_of_case((status != MDL_OK) == refused);
    if (refused || status != MDL_OK)
        return;
    int64_t expected[MDL_MAX_RANK + 1];
    read_numbers("ok", count, expected);
    expect_of_case(same_items(count, numbers, expected));
}

/* Column-major positions are row-major ones with the axes reversed. */
static void reverse_for(mdl_order order, size_t count, int64_t *items)
{
    for (size_t k = 0; order == MDL_COLUMN_MAJOR && k < count / 2; k++) {
        int64_t item = items[k];
        items[k] = items[count - 1 - k];
        items[count - 1 - k] = item;
    }
}

static void check_position(bool ravel)
{
    mdl_order order = read_order();
    shape s = read_shape("ext");
    int64_t index[MDL_MAX_RANK] = {};
    reverse_for(order, s.rank, s.extents);
    if (ravel) {
        int64_t flat = 0;
        read_numbers("idx", s.rank, index);
        reverse_for(order, s.rank, index);
        expect_numbers(mdl_linearize(s.rank, s.extents, index, &flat), 1, &flat);
    } else {
        mdl_status status = mdl_unlinearize(s.rank, s.extents, read_number("flat"), index);
        reverse_for(order, s.rank, index);
        expect_numbers(status, s.rank, index);
    }
}

static void check_broadcast_shape(void)
{
    size_t count = (size_t)read_number(nullptr);
    shape *shapes = scratch(count, sizeof *shapes);
    size_t *ranks = scratch(count, sizeof *ranks);
    const int64_t **extents = scratch(count, sizeof *extents);
    for (size_t k = 0; k < count; k++) {
        shapes[k] = read_shape(nullptr);
        ranks[k] = shapes[k].rank;
        extents[k] = shapes[k].extents;
    }
    size_t rank = 0;
    int64_t rank_and_extents[MDL_MAX_RANK + 1];
    mdl_status status = mdl_broadcast_shapes(count, ranks, extents, &rank, rank_and_extents + 1);
    rank_and_extents[0] = (int64_t)rank;
    expect_numbers(status, rank + 1, rank_and_extents);
}

static void check_projection(void)
{
    shape source = read_shape("src");
    shape target = read_shape("dst");
    int64_t index[MDL_MAX_RANK];
    int64_t projected[MDL_MAX_RANK];
    read_numbers("idx", target.rank, index);
    expect_numbers(mdl_broadcast_index(source.rank, source.extents, target.rank, target.extents,
                                       index, projected),
                   source.rank, projected);
}

static void check_coordinates(void)
{
    if (next_is("size")) {
        shape s = read_shape("ext");
        int64_t size = 0;
        expect_numbers(mdl_shape_size(s.rank, s.extents, &size), 1, &size);
    } else if (next_is("bshape")) {
        check_broadcast_shape();
    } else if (next_is("bproj")) {
        check_projection();
    } else {
        bool ravel = next_is("ravel");
        expect_of_case(ravel || next_is("unravel"));
        check_position(ravel);
    }
}

Test(conformance, coordinates)
{
    cr_assert_eq(for_each_case("coords.txt", check_coordinates), 667);
}
