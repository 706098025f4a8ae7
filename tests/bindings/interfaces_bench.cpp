// What each interface adds to a copy: a square of int16 is transposed into float32.
// Build with: -O2
#include <mdlayout/mdspan.hpp>
#if __has_include(<dlpack/dlpack.h>)
#include <mdlayout/dlpack.h>
#endif

#include <chrono>
#include <cstdio>

namespace
{

// Prints the best of five rounds.
void report(const char *name, int64_t side, const auto &copy)
{
    using clock = std::chrono::steady_clock;
    const int64_t calls = 1 + 1'000'000 / (side * side);
    std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
    for (int round = 0; round < 5; round++) {
        const auto start = clock::now();
        for (int64_t call = 0; call < calls; call++) {
            copy();
            asm volatile("" : : : "memory");
        }
        best = std::min<decltype(best)>(best, clock::now() - start);
    }
    std::printf("%5d  %-20s %12.3f us\n", static_cast<int>(side), name,
                best.count() / static_cast<double>(calls));
}

void time_interfaces(int64_t side)
{
    std::vector<int16_t> shorts(side * side, 1);
    std::vector<float> floats(side * side);
    const std::mdspan src(shorts.data(), side, side);
    const std::mdspan<float, std::dextents<int64_t, 2>, std::layout_left> dst(floats.data(), side,
                                                                              side);

    report("nested loops", side, [&] {
        for (int64_t column = 0; column < side; column++)
            for (int64_t row = 0; row < side; row++)
                dst[row, column] = src[row, column];
    });

    const mdl::mapping dst_map = mdl::from_std(dst.mapping());
    const mdl::mapping src_map = mdl::from_std(src.mapping());
    const mdl_copy_options options = mdl::detail::c_options<float, int16_t>();
    report("mdl_copy_with", side, [&] {
        mdl::check(mdl_copy_with(floats.data(), floats.size() * sizeof(float), dst_map.get(),
                                 shorts.data(), shorts.size() * sizeof(int16_t), src_map.get(), 0,
                                 &options));
    });
    report("mdl::copy", side, [&] { mdl::copy(dst, src); });
    const mdl::mdspan_plan plan(dst, src);
    report("mdl::mdspan_plan", side, [&] { plan.run(dst, src); });

#ifdef MDLAYOUT_DLPACK_H
    int64_t shape[] = {side, side};
    int64_t by_columns[] = {1, side};
    int64_t by_rows[] = {side, 1};
    const DLTensor to{floats.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, by_columns, 0};
    const DLTensor from{shorts.data(), {kDLCPU, 0}, 2, {kDLInt, 16, 1}, shape, by_rows, 0};
    report("mdl_copy_dlpack", side, [&] { mdl::check(mdl_copy_dlpack(&to, &from, nullptr)); });
#endif
}

} // namespace

int main()
try {
    time_interfaces(8);
    time_interfaces(4000);
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
