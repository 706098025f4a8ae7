// The C++ headers against a real <mdspan>, whose own checks of preconditions are switched on.
#include <mdlayout/mdspan.hpp>

#include <bit>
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
    CHECK(failure_of([&] { mdl::make_mdspan<2>(items, mapping::left({4, 4})); }) ==
          MDL_ERROR_BUFFER_TOO_SMALL);
}

void moved_from_objects_stay_usable()
{
    std::array items{1, 2, 3, 4, 5, 6};
    mapping m = mapping::left({2, 3});
    auto view = mdl::make_mdspan<2>(items, m);
    mdl::plan<int> plan(m, m);
    const std::string description = plan.describe();
    CHECK(failure_of([&] { (void)std::tuple(std::move(m), std::move(view), std::move(plan)); }) ==
          MDL_OK);
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.Move): that is the point.
    CHECK(m(1, 1) == 3 && view[1, 1] == 4 && plan.describe() == description);
}

void layout_any_converts_like_a_standard_layout()
{
    using any = std::mdspan<const int, matrix, mdl::layout_any>;
    using fixed = std::mdspan<const int, std::extents<size_t, 2, 3>, mdl::layout_any>;
    using strided = std::mdspan<const int, matrix, std::layout_stride>;
    static_assert(std::is_convertible_v<std::mdspan<int, std::extents<int, 2, 3>>, any>);
    static_assert(!std::is_convertible_v<any, fixed> && !std::is_convertible_v<any, strided>);
    static_assert(!std::is_constructible_v<std::mdspan<const int, cube, mdl::layout_any>, any>);

    const std::array items{0, 1, 2, 3, 4, 5};
    const any columns = std::mdspan<const int, matrix, std::layout_left>(items.data(), 2, 3);
    CHECK(columns[1, 2] == 5 && fixed(columns)[0, 1] == 2);
    CHECK(fixed(columns).mapping() == columns.mapping());
    CHECK(strided(columns).stride(1) == 2 && strided(columns)[1, 1] == 3);
    CHECK(std::layout_left::mapping<matrix>(columns.mapping())(1, 1) == 3);

    const auto turned = mdl::make_mdspan<2>(items, mapping::left({3, 2}).flip(0));
    CHECK(any(turned).mapping() != columns.mapping());
    CHECK(failure_of([&] { (void)fixed(turned); }) == MDL_ERROR_SHAPE_MISMATCH);
    CHECK(failure_of([&] { (void)strided(turned); }) == MDL_ERROR_NOT_CONVERTIBLE);
}

void blocked_band_and_rfp_layouts_index()
{
    std::vector<int> items(16);
    std::iota(items.begin(), items.end(), 0);
    const auto tiled = mapping::tiled({3, 3}, {2, 2});
    CHECK(tiled == mapping::blocked({3, 3}, {{{2, 2}, {2, 8}}, {{2, 1}, {2, 4}}}));
    CHECK(tiled == mapping::tagged({3, 3}, "AB2a2b"));
    CHECK(tiled.whole_blocks().first.required_span_size() == 16);
    const auto tiles = mdl::make_mdspan<2>(items, tiled);
    CHECK(tiles[1, 2] == 6 && tiles[2, 2] == 12 && tiles.is_unique() && !tiles.is_strided());
    CHECK(failure_of([] { mapping::tiled({3, 3}, {2}); }) == MDL_ERROR_RANK_MISMATCH);
    CHECK(failure_of([] { mapping::blocked({3}, {}); }) == MDL_ERROR_RANK_MISMATCH);

    const auto rfp = mdl::make_mdspan<2>(items, mapping::rfp(3, MDL_LOWER));
    CHECK(rfp[2, 2] == 3 && rfp[2, 1] == 5 && rfp[1, 2] == 5);
    const auto band = mdl::make_mdspan<2>(items, mapping::band(3, 3, 1, 1));
    CHECK(band[0, 0] == 1 && band[1, 2] == 6);
    CHECK(failure_of([&] { (void)band[0, 2]; }) == MDL_ERROR_NO_OFFSET);
}

#if __cpp_lib_submdspan >= 202603L
// Each slice of `whole` must hold the very elements that the standard's slice of their addresses
// names.
template <class Mdspan> void check_slices(const Mdspan &whole, auto... slices)
{
    std::vector<const int *> addresses;
    for (int row = 0; row < whole.extent(0); row++)
        for (int column = 0; column < whole.extent(1); column++)
            addresses.push_back(&whole[row, column]);
    const auto wanted = std::submdspan(std::mdspan(addresses.data(), whole.extents()), slices...);
    const auto found = std::submdspan(whole, slices...);
    static_assert(std::is_same_v<decltype(found.extents()), decltype(wanted.extents())>);
    CHECK(found.extents() == wanted.extents());
    const mapping shape = found.mapping().runtime();
    std::array<int64_t, decltype(found)::rank()> index{};
    for (bool more = mdl_first_index(index.size(), shape.extents().data(), index.data()); more;
         more = mdl_next_index(index.size(), shape.extents().data(), index.data()))
        CHECK(&found[index] == wanted[index]);
}

void submdspan_slices_layout_any()
{
    const std::vector<int> items(64);
    const auto right = mapping::right({5, 7});
    for (const mapping &m : {right, right.flip(0), mapping::tiled({5, 7}, {2, 4})}) {
        const auto whole = mdl::make_mdspan<2>(items, m);
        check_slices(whole, std::full_extent, std::full_extent);
        check_slices(whole, 3, std::pair{1, 6});
        check_slices(whole, std::cw<4>, 6);
        check_slices(whole, std::pair{std::cw<1>, std::cw<4>}, std::pair{3, 7});
        check_slices(whole, std::pair{5, 5}, std::full_extent);
        check_slices(whole, std::range_slice{0, 5, 2}, std::extent_slice{1, 2, 4});
    }
    const auto packed =
        mdl::make_mdspan<2>(items, mapping::blas_packed(4, MDL_LOWER, MDL_ROW_MAJOR));
    check_slices(packed, std::full_extent, std::full_extent);
    CHECK(failure_of([&] { (void)std::submdspan(packed, 1, std::full_extent); }) ==
          MDL_ERROR_NOT_STRIDED);
}
#endif

template <class... Types> void check_conversions_from()
{
    auto check_one = []<class T>(T value) {
        std::complex<double> wide;
        mdl::copy(std::mdspan(&wide), std::mdspan(&std::as_const(value)));
        CHECK(wide == static_cast<double>(value));
    };
    (check_one(static_cast<Types>(-100)), ...);
}

void mdspans_copy_and_convert()
{
    check_conversions_from<bool, char, signed char, unsigned char, short, unsigned short, int,
                           unsigned, long, unsigned long, long long, float, double>();
#if defined(__STDCPP_FLOAT16_T__) || (defined(__clang__) && defined(__FLT16_MAX__))
    check_conversions_from<_Float16>();
#endif
#ifdef __STDCPP_BFLOAT16_T__
    check_conversions_from<decltype(0.0bf16)>();
#endif

    const std::array<uint8_t, 6> bytes{0, 1, 2, 3, 4, 5};
    std::array<float, 6> floats{};
    const std::mdspan rows(bytes.data(), 2, 3);
    const std::mdspan<float, matrix, std::layout_left> columns(floats.data(), 2, 3);
    mdl::copy(columns, rows);
    CHECK(floats == std::array<float, 6>{0, 3, 1, 4, 2, 5});
    mdl::copy(columns, rows, {.scale = {1, 10}, .bias = {0.5, 0}, .threads = 2});
    CHECK(floats == std::array<float, 6>{0.5, 30, 1.5, 40, 2.5, 50});
    mdl::copy(columns, rows, {.bias = {1, 2, 3}, .scale_axis = 1, .region = MDL_REGION_LOWER});
    CHECK(floats == std::array<float, 6>{1, 4, 1.5, 6, 2.5, 50});
    mdl::copy(columns, rows, {.before = {1, -1}, .border = MDL_BORDER_CONSTANT, .fill = 9.5F});
    CHECK(floats == std::array<float, 6>{9.5, 1, 9.5, 2, 9.5, 9.5});

    std::array<uint16_t, 1> word{};
    const auto one = mapping::right({1});
    mdl::copy(word, one, floats, one, {.rounding = MDL_TRUNCATE, .dst_byte_order = MDL_BIG_ENDIAN});
    CHECK(std::bit_cast<std::array<uint8_t, 2>>(word) == std::array<uint8_t, 2>{0, 9});
    mdl::copy(floats, one, word, one, {.src_byte_order = MDL_BIG_ENDIAN});
    CHECK(floats[0] == 9);

    using pixel = std::array<char, 3>;
    std::array<pixel, 2> pixels{{{1, 2, 3}, {4, 5, 6}}};
    mdl::copy(std::mdspan(pixels.data(), 2),
              mdl::make_mdspan<1>(pixels, mapping::right({2}).flip(0)));
    CHECK(pixels[0] == pixel{4, 5, 6} && pixels[1] == pixel{1, 2, 3});

    CHECK(failure_of([&] { mdl::copy(columns, std::mdspan(bytes.data(), 3, 2)); }) ==
          MDL_ERROR_SHAPE_MISMATCH);
    CHECK(failure_of([&] { mdl::copy(columns, rows, {.scale = {1, 2}, .bias = {1}}); }) ==
          MDL_ERROR_SCALE_LENGTH);
    CHECK(failure_of([&] { mdl::copy(columns, rows, {.before = {1}}); }) ==
          MDL_ERROR_RANK_MISMATCH);
}

void plans_run_on_other_arrays()
{
    std::array<int, 6> first{0, 1, 2, 3, 4, 5};
    std::array<int, 6> second{5, 4, 3, 2, 1, 0};
    std::array<double, 6> result{};
    const std::mdspan<double, matrix, std::layout_left> dst(result.data(), 2, 3);
    const mdl::mdspan_plan plan(dst, std::mdspan(first.data(), 2, 3), {.scale = {2}});
    plan.run(dst, std::mdspan(second.data(), 2, 3));
    CHECK(result == std::array<double, 6>{10, 4, 8, 2, 6, 0});
    for (size_t part = 0; part < 3; part++)
        plan.run_part(dst, std::mdspan(first.data(), 2, 3), part, 3);
    CHECK(result == std::array<double, 6>{0, 6, 2, 8, 4, 10} && !plan.describe().empty());
    CHECK(failure_of([&] { plan.run(dst, std::mdspan(first.data(), 3, 2)); }) ==
          MDL_ERROR_SHAPE_MISMATCH);

    const mdl::plan<double, int> reverse(mapping::right({6}), mapping::right({6}).flip(0));
    reverse.run(result, second);
    CHECK(result == std::array<double, 6>{0, 1, 2, 3, 4, 5});
    CHECK(failure_of([&] { reverse.run(result, std::span(first).first(5)); }) ==
          MDL_ERROR_BUFFER_TOO_SMALL);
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
try {
    standard_layouts_convert_both_ways();
    conversions_refuse_what_the_standard_forbids();
    mdspan_indexes_through_any_handle();
    moved_from_objects_stay_usable();
    layout_any_converts_like_a_standard_layout();
    blocked_band_and_rfp_layouts_index();
#if __cpp_lib_submdspan >= 202603L
    submdspan_slices_layout_any();
#endif
    mdspans_copy_and_convert();
    plans_run_on_other_arrays();
    other_layouts_become_user_defined();
    the_wrapper_forwards_and_throws();
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
