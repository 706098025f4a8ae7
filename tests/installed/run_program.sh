#!/usr/bin/env bash
# usage: run_program.sh SOURCE
# Builds one program, in any of the supported languages, against the libmdlayout that pkg-config
# finds, and runs it. Exits with 77, "skipped", if the language's toolchain is absent.
set -euo pipefail

source=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

pkg-config --print-errors --exists libmdlayout
read -ra flags <<<"$(pkg-config --cflags --libs libmdlayout)"
warnings=(-Wall -Wextra -Wpedantic -Werror)

skip() {
    echo "skipped: needs $1" >&2
    exit 77
}

case $source in
*.c)
    cc -std=c11 "${warnings[@]}" "$source" "${flags[@]}" -o program
    ;;
*.cpp)
    read -ra compiler <<<"${MDSPAN_CXX:-clang++-19 -stdlib=libc++ -std=c++23}"
    "${compiler[@]}" -x c++ -E - <<<'#include <mdspan>' &>/dev/null ||
        skip "clang++-19 and libc++, or a compiler with <mdspan> and its flags in MDSPAN_CXX"
    # With these, the standard library checks the preconditions of its own mappings.
    checks=(-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG -D_GLIBCXX_ASSERTIONS)
    "${compiler[@]}" "${warnings[@]}" "${checks[@]}" "$source" "${flags[@]}" -o program
    ;;
*.f90)
    command -v gfortran >/dev/null || skip gfortran
    module=$(pkg-config --variable=includedir libmdlayout)/mdlayout
    gfortran "${warnings[@]}" "${flags[@]}" -c "$module/mdlayout_cfi.c"
    gfortran -std=f2018 "${warnings[@]}" "$module/mdlayout.f90" "$source" mdlayout_cfi.o \
        "${flags[@]}" -o program
    ;;
*.rs)
    command -v rustc >/dev/null || skip rustc
    rustc --edition 2021 -D warnings -L "$(pkg-config --variable=libdir libmdlayout)" "$source" -o program
    ;;
*.py)
    python3 "$source"
    exit
    ;;
*)
    echo "run_program.sh: unknown language: $source" >&2
    exit 2
    ;;
esac
./program
