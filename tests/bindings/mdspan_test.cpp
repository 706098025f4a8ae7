// The C++ headers against a real <mdspan>, whose own checks of preconditions are switched on.
#include <mdlayout/mdspan.hpp>

#include <numeric>
#include <unordered_set>

#include "check.h"

namespace
{

using mdl::mapping;
using matrix = std::dextents<int, 2>;
using cube = std::dextents<int, 3>;

mdl_status failure_of(const std::function<void()> &action)
{
    try {
        action();
    } catch (const mdl::error &error) {
        CHECK(std::string(error.what()) == mdl_status_message(error.status()));
        return error.status();
    }
    return MDL_OK;
}

template <class Mapping> void check_same(const Mapping &standard, const mapping &ours)
{
    CHECK(standard.required_span_size() == ours.required_span_size());
    for (size_t axis = 0; axis < 3; axis++)
        CHECK(standard.extents().extent(axis) == ours.extents()[axis]);
    for (int i = 0; i < standard.extents().extent(0); i++)
        for (int j = 0; j < standard.extents().extent(1); j++)
            for (int k = 0; k < standard.extents().extent(2); k++)
                CHECK(standard(i, j, k) == ours(i, j, k));
}

template <class Mapping> void check_round_trip(const Mapping &standard, mdl_layout_kind kind)
{
    const mapping ours = mdl::from_std(standard);
    CHECK(ours.kind() == kind);
    check_same(standard, ours);
    check_same(mdl::to_std<typename Mapping::layout_type, cube>(ours), ours);
    check_same(mdl::to_std<std::layout_stride, cube>(ours), ours);
    check_same(mdl::layout_any::mapping<cube>(ours), ours);
}

void standard_layouts_convert_both_ways()
{
    for (int code = 0; code < 64; code++) {
        const cube extents(code % 4, code / 4 % 4, code / 16);
        check_round_trip(std::layout_left::mapping(extents), MDL_LAYOUT_LEFT);
        check_round_trip(std::layout_right::mapping(extents), MDL_LAYOUT_RIGHT);
        check_round_trip(std::layout_stride::mapping(extents, std::array{8, 2, 40}),
                         MDL_LAYOUT_STRIDE);
#if __cpp_lib_submdspan >= 202403L
        check_round_trip(std::layout_left_padded<2>::mapping<cube>(extents),
                         MDL_LAYOUT_LEFT_PADDED);
        check_round_trip(std::layout_right_padded<std::dynamic_extent>::mapping<cube>(extents, 5),
                         MDL_LAYOUT_RIGHT_PADDED);
#endif
    }
    using scalar = std::extents<int>;
    CHECK(mdl::from_std(std::layout_right::mapping<scalar>()) == mapping::left({}));
    CHECK(mdl::to_std<std::layout_stride, scalar>(mapping::left({}))() == 0);

    const auto idle_axis = mapping::stride_relaxed({2, 1, 3}, {3, -7, 1});
    check_same(mdl::to_std<std::layout_stride, cube>(idle_axis), idle_axis);
}

void conversions_refuse_what_the_standard_forbids()
{
    const auto right = mapping::right({20, 30});
    CHECK(failure_of([&] { mdl::to_std<std::layout_left, matrix>(right); }) ==
          MDL_ERROR_NOT_CONVERTIBLE);
    CHECK(failure_of([&] { mdl::to_std<std::layout_right, cube>(right); }) ==
          MDL_ERROR_RANK_MISMATCH);
    CHECK(failure_of([&] { mdl::to_std<std::layout_right, std::extents<int, 20, 31>>(right); }) ==
          MDL_ERROR_SHAPE_MISMATCH);
    CHECK(failure_of([&] { mdl::to_std<std::layout_right, std::dextents<int8_t, 2>>(right); }) ==
          MDL_ERROR_OVERFLOW);
    for (const mapping &m :
         {right.flip(0), mapping::stride({2, 3}, {3, 2}), mapping::stride_relaxed({2, 3}, {0, 1}),
          mapping::blas_packed(3, MDL_UPPER, MDL_ROW_MAJOR)})
        CHECK(failure_of([&] { mdl::to_std<std::layout_stride, matrix>(m); }) ==
              MDL_ERROR_NOT_CONVERTIBLE);
#if __cpp_lib_submdspan >= 202403L
    CHECK(failure_of([&] { mdl::to_std<std::layout_right_padded<4>, matrix>(right); }) ==
          MDL_ERROR_NOT_CONVERTIBLE);
#endif
}

void mdspan_indexes_through_any_handle()
{
    using any = mdl::layout_any::mapping<matrix>;
    static_assert(std::copyable<any> && std::equality_comparable<any>);
    static_assert(std::is_nothrow_move_constructible_v<any> && std::is_nothrow_swappable_v<any>);

    std::vector<int> items(12);
    std::iota(items.begin(), items.end(), 0);
    const std::mdspan plain(items.data(), 3, 4);
    const auto flipped = mapping::right({3, 4}).flip(0);
    const auto view = mdl::make_mdspan<2>(items, flipped);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            CHECK(&view[row, column] == &plain[2 - row, column]);
    CHECK(view.is_unique() && view.is_exhaustive() && view.is_strided() && view.stride(0) == -4);
    CHECK(mdl::from_std(view.mapping()).get() == flipped.get());
    CHECK(!mdl::layout_any::mapping<std::dextents<size_t, 2>>(flipped).is_strided());

    const auto packed =
        mdl::make_mdspan<2>(items, mapping::blas_packed(4, MDL_LOWER, MDL_ROW_MAJOR));
    CHECK(packed[3, 1] == 7 && packed[1, 3] == 7 && !packed.is_unique() && !packed.is_strided());
    CHECK(failure_of([&] { (void)packed.stride(0); }) == MDL_ERROR_NOT_STRIDED);
    CHECK(failure_of([&] {
              mdl::make_mdspan<2>(items, mapping::left({4, 4}));
          }) == MDL_ERROR_BUFFER_TOO_SMALL);
}

// Rows of a 2x3 matrix that run in opposite directions. `owners` counts the living copies.
struct snake {
    using extents_type = std::extents<int, 2, 3>;
    using index_type = int;
    using layout_type = snake;
    std::shared_ptr<int> owners = std::make_shared<int>();

    static extents_type extents()
    {
        return {};
    }
    static int required_span_size()
    {
        return 6;
    }
    static bool is_unique()
    {
        return true;
    }
    static bool is_exhaustive()
    {
        return true;
    }
    static bool is_strided()
    {
        return false;
    }
    int operator()(int row, int column) const
    {
        return row ? 5 - column : column;
    }
};

void other_layouts_become_user_defined()
{
    const snake layout;
    {
        const mapping ours = mdl::from_std(layout);
        CHECK(ours.kind() == MDL_LAYOUT_CUSTOM && layout.owners.use_count() == 2);
        CHECK(mdl_verify(ours.get(), 0, nullptr) == MDL_OK);
        std::array<int, 6> wound{};
        mdl::copy(wound, ours, std::array{1, 2, 3, 4, 5, 6}, mapping::right({2, 3}));
        CHECK(wound == std::array{1, 2, 3, 6, 5, 4});
    }
    CHECK(layout.owners.use_count() == 1);
}

void the_wrapper_forwards_and_throws()
{
    const auto m = mapping::right(std::vector<int64_t>{4, 5});
    const auto [block, offset] =
        m.submapping({{MDL_SLICE_RANGE, 2, 2, 1}, {MDL_SLICE_RANGE, 3, 2, 1}});
    CHECK(offset == 13 && block == mapping::right_padded({2, 2}, 5) && !block.is_exhaustive());
    CHECK(block.transpose() == mapping::left_padded({2, 2}, 5));
    CHECK(m.permute({1, 0}) == mapping::left({5, 4}) && m.flip(1).origin() == 4);
    CHECK(m.reshape({20}).strides() == std::vector<int64_t>{1});
    CHECK(m.broadcast({3, 4, 5}).size() == 60 && m.index(13) == std::vector<int64_t>{2, 3});
    CHECK(m.describe().starts_with("right") && m.describe().ends_with("20"));
    CHECK(std::unordered_set{m, m.convert(MDL_LAYOUT_STRIDE), block}.size() == 2);

    CHECK(failure_of([&] { m(4, 0); }) == MDL_ERROR_INDEX_OUT_OF_RANGE);
    CHECK(failure_of([&] { m(1); }) == MDL_ERROR_RANK_MISMATCH);
    CHECK(failure_of([] { mapping::stride({2, 3}, {1}); }) == MDL_ERROR_RANK_MISMATCH);
    CHECK(failure_of([] { mapping::left({-1}); }) == MDL_ERROR_NEGATIVE_EXTENT);
    CHECK(failure_of([] { (void)mapping(nullptr); }) == MDL_ERROR_NULL_POINTER);
    CHECK(failure_of([&] { mdl::copy(std::array<int, 19>{}, m, std::array<int, 20>{}, m); }) ==
          MDL_ERROR_BUFFER_TOO_SMALL);
}

} // namespace

int main()
{
    CHECK(failure_of([] {
              standard_layouts_convert_both_ways();
              conversions_refuse_what_the_standard_forbids();
              mdspan_indexes_through_any_handle();
              other_layouts_become_user_defined();
              the_wrapper_forwards_and_throws();
          }) == MDL_OK);
}
