/**
 * @file
 * The C++20 interface: mappings, copies and plans. `std::mdspan` is in mdlayout/mdspan.hpp.
 */
#ifndef MDLAYOUT_MDLAYOUT_HPP
#define MDLAYOUT_MDLAYOUT_HPP

#include <mdlayout/copy.hpp>
#include <mdlayout/mapping.hpp>

#endif
