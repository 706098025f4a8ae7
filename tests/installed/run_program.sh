#!/usr/bin/env bash
# usage: run_program.sh SOURCE
# Builds one program, in any of the supported languages, against the libmdlayout that pkg-config
# finds, and runs it. Exits with 77, "skipped", if the language's toolchain is absent.
#   MDSPAN_CXX     a C++ compiler that has <mdspan>, with its flags
#   FC             the Fortran compiler: gfortran, by default, or a Flang
#   PROGRAM_FLAGS  adds flags for C, C++ and Fortran, as does a comment "Build with: FLAGS"
set -euo pipefail

source=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

pkg-config --print-errors --exists libmdlayout
read -ra flags <<<"$(pkg-config --cflags --libs libmdlayout)"
read -ra more <<<"${PROGRAM_FLAGS:-} $(sed -n 's/.* Build with: //p' "$source")"
flags+=("${more[@]}")
warnings=(-Wall -Wextra -Wpedantic -Werror)

skip() {
    echo "skipped: needs $1" >&2
    exit 77
}

case $source in
*.c)
    if grep -q '<lapacke.h>' "$source"; then
        pkg-config --exists lapacke || skip LAPACKE
        read -ra more <<<"$(pkg-config --cflags --libs lapacke)"
        flags+=("${more[@]}")
    fi
    "${CC:-cc}" -std=c23 "${warnings[@]}" "$source" "${flags[@]}" -lm -o program
    ;;
*.cpp)
    read -ra compiler <<<"${MDSPAN_CXX:-c++ -std=c++23}"
    "${compiler[@]}" -x c++ -E - <<<'#include <mdspan>' &>/dev/null ||
        skip "GCC 16, or another compiler with <mdspan> and its flags in MDSPAN_CXX"
    # With these, the standard library checks the preconditions of its own mappings.
    checks=(-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG -D_GLIBCXX_ASSERTIONS)
    [[ ${more[*]} != *-O2* ]] || checks=() # They would slow a benchmark's loops.
    "${compiler[@]}" "${warnings[@]}" "${checks[@]}" "$source" "${flags[@]}" -o program
    ;;
*.f90)
    read -ra compiler <<<"${FC:-gfortran}"
    command -v "${compiler[0]}" >/dev/null || skip "${compiler[0]}"
    module=$(pkg-config --variable=includedir libmdlayout)/mdlayout
    # Each Fortran compiler has its own ISO_Fortran_binding.h, and Flang compiles no C.
    if [[ $("${compiler[0]}" --version) == *flang* ]]; then
        home=$(dirname "$(realpath "$(command -v "${compiler[0]}")")")/..
        cc "${warnings[@]}" -isystem "$home/include/flang" "${flags[@]}" -c "$module/mdlayout_cfi.c"
        warnings=(-Werror)
    else
        "${compiler[@]}" "${warnings[@]}" "${flags[@]}" -c "$module/mdlayout_cfi.c"
        warnings+=(-std=f2018)
    fi
    "${compiler[@]}" "${warnings[@]}" "$module/mdlayout.f90" "$source" mdlayout_cfi.o "${flags[@]}" -o program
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
