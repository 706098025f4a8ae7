#!/usr/bin/env bash
# The public header must stand alone in old and new C and C++, under strict warnings.
set -euo pipefail

for standard in c99 c11 c23 c++11 c++23; do
    "${CC:-cc}" -x "${standard%%[0-9]*}" -std=$standard -Iinclude -fsyntax-only -pedantic-errors \
        -Wall -Wextra -Wconversion -Wshadow -Wundef -Werror - <<<'#include <mdlayout/mdlayout.h>'
done
echo "The header is valid C99, C11, C23, C++11 and C++23"
