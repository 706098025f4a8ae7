#!/usr/bin/env bash
# usage: old_programs.sh LIBRARY
# Takes release 1.0 from the history and builds its command and examples against its own headers and
# library. Each must then succeed with LIBRARY in that one's place, and print the same.
set -euo pipefail
release=d3f7521
export MDSPAN_CXX=${MDSPAN_CXX:-c++ -std=c++26}
today=$(dirname "$(realpath "$1")")
old=$(mktemp -d)
trap 'rm -rf "$old"' EXIT

git archive "$release" | tar -C "$old" -x
cd "$old"
meson setup build --prefix "$old/prefix" --libdir lib --buildtype plain >/dev/null
meson install -C build >/dev/null
export PKG_CONFIG_PATH=$old/prefix/lib/pkgconfig
[[ $(LD_LIBRARY_PATH=$today prefix/bin/mdlayout --version) != "mdlayout 1.0."* ]]

runs_unchanged() {
    local expected printed status=0
    expected=$(LD_LIBRARY_PATH=$old/prefix/lib "$@") || status=$?
    if ((status == 77)) && [[ ! ${CI:-} ]]; then
        return
    fi
    printed=$(LD_LIBRARY_PATH=$today "$@")
    diff --label "1.0: $*" --label today --unified <(echo "$expected") <(echo "$printed")
    echo "Runs unchanged: ${*#tests/installed/}"
}

for example in examples/*.{c,cpp,f90,rs} examples/ffi.py; do
    [[ $example == */mpi_* ]] || runs_unchanged tests/installed/run_program.sh "$example"
done
runs_unchanged prefix/bin/mdlayout left --padding 4 --slice 1:,::-2 --index 1,1 3x4
runs_unchanged prefix/bin/mdlayout packed --triangle lower --offset 7 4x4
