#!/usr/bin/env bash
# The public header must stand alone in old and new C and C++, under strict warnings.
set -euo pipefail

for standard in c99 c11 c23 c++11 c++20 c++23; do
    "${CC:-cc}" -x "${standard%%[0-9]*}" -std=$standard -Iinclude -fsyntax-only -pedantic-errors \
        -Wall -Wextra -Wconversion -Wshadow -Wundef -Werror - <<<'#include <mdlayout/mdlayout.h>'
done
echo "The header is valid C99, C11, C23, C++11, C++20 and C++23"

# The tests are C23 and C++23, so only this keeps the adapters to the standards that they promise.
adapter=(-Iinclude -fsyntax-only -pedantic-errors -Wall -Wextra -Werror)
"${CC:-cc}" -x c -std=c11 "${adapter[@]}" - <<<'#include <mdlayout/array.h>'
"${CC:-cc}" -x c++ -std=c++20 "${adapter[@]}" - <<<'#include <mdlayout/mdlayout.hpp>'
if [[ ${CI:-} ]] || command -v mpicc >/dev/null; then
    mpicc -x c -std=c11 "${adapter[@]}" - <<<'#include <mdlayout/mpi.h>'
fi
