#!/usr/bin/env bash
# The public header must stand alone in old and new C and C++, under strict warnings.
set -euo pipefail

for standard in c99 c11 c2x c++11 c++20; do
    "${CC:-cc}" -x "${standard%%[0-9]*}" -std=$standard -Iinclude -fsyntax-only -pedantic-errors \
        -Wall -Wextra -Wconversion -Wshadow -Wundef -Werror - <<<'#include <mdlayout/mdlayout.h>'
done
echo "The header is valid C99, C11, C2x, C++11 and C++20"
