// std::mdspan over a layout that is chosen at run time: here, a packed symmetric matrix.
#include <mdlayout/mdspan.hpp>

#include <iostream>
#include <vector>

int main()
try {
    std::vector<int> triangle{1, 2, 3, 4, 5, 6};
    auto packed = mdl::mapping::blas_packed(3, MDL_UPPER, MDL_ROW_MAJOR);
    auto symmetric = mdl::make_mdspan<2>(triangle, packed);
    symmetric[2, 0] = 30; // The same element as [0, 2].

    std::vector<float> storage(9);
    std::mdspan dense(storage.data(), 3, 3);
    mdl::copy(dense, symmetric, {.scale = {10}});

    for (int row = 0; row < 3; row++)
        std::cout << dense[row, 0] << ' ' << dense[row, 1] << ' ' << dense[row, 2] << '\n';
    return storage == std::vector<float>{10, 20, 300, 20, 40, 50, 300, 50, 60} ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
