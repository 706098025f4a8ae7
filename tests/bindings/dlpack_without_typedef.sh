#!/usr/bin/env bash
# usage: dlpack_without_typedef.sh DLPACK_HEADER INCLUDE_DIRECTORY
# DLPack 1.0 and 1.1 declare `struct DLManagedTensorVersioned` with no typedef. Neither is packaged,
# so this takes the typedef out of a later header, and compiles the tests as C against the result.
set -euo pipefail

[[ -f $1 ]] || { echo "skipped: needs DLPack 1.x" && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dlpack"
sed -E -e 's/^typedef (struct DLManagedTensorVersioned)/\1/' \
    -e 's/^\} DLManagedTensorVersioned;/};/' \
    -e 's/(struct )?DLManagedTensorVersioned/struct DLManagedTensorVersioned/g' \
    "$1" >"$work/dlpack/dlpack.h"

compile=("${CC:-cc}" -std=c23 -Wall -Wextra -Werror -fsyntax-only -isystem "$work" -I "$2")
if "${compile[@]}" -include dlpack/dlpack.h -x c - <<<'DLManagedTensorVersioned *p;' 2>/dev/null; then
    echo "the typedef is still there"
    exit 1
fi
"${compile[@]}" -DEXPECT_VERSIONED=1 "$(dirname "$0")/dlpack_test.c"
"${compile[@]}" -std=c11 -x c - <<<'#include <mdlayout/dlpack.h>'
