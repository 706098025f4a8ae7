#!/usr/bin/env bash
# usage: cpus.sh MDLAYOUT
# An x86-64 CPU gets the kernels that its features allow, whoever made it.
set -euo pipefail
command -v qemu-x86_64 >/dev/null || { echo "skipped: needs QEMU" && exit 77; }

while read -r cpu isa; do
    version=$(env -u MDLAYOUT_ISA qemu-x86_64 -cpu "$cpu" "$1" --version 2>/dev/null)
    echo "$cpu should get $isa: $version"
    [[ $version == *"($isa)" ]]
done <<END
qemu64 sse2
SandyBridge sse2
Haswell avx2
Haswell,-xsave sse2
EPYC avx2
Dhyana avx2
Haswell,vendor=CentaurHauls avx2
END
