#!/usr/bin/env bash
# usage: check_exports.sh LIBRARY
# Every list of the public functions must be the same, and the library may need only libc and libm.
set -euo pipefail
library=$1

names() {
    grep -o '\bmdl_\w*' | sort -u
}

declared=$("${CC:-cc}" -E -P include/mdlayout/mdlayout.h | grep -o '\bmdl_\w*(' | names)

agrees() {
    diff --unified=0 --label "the header" --label "$1" <(echo "$declared") -
}

nm --dynamic --defined-only --without-symbol-versions "$library" |
    awk '$2 != "A" { print $3 }' | sort | agrees "the library's exports"
listed=$(names <src/libmdlayout.map)
agrees src/libmdlayout.map <<<"$listed"

# Debian's list also says which release each function belongs to.
diff --unified=0 --label debian/libmdlayout1.symbols --label "the library's exports" \
    <(grep -o '\bmdl_\w*@\S*' debian/libmdlayout1.symbols | sort) \
    <(nm --dynamic --defined-only "$library" | awk '$2 != "A" { sub("@@", "@"); print $3 }' | sort)

headers=$(objdump --private-headers "$library")
awk '$1 == "SONAME" && $2 == "libmdlayout.so.1" { named = 1 }
     $1 == "NEEDED" && $2 !~ /^lib[cm]\.so/ { print "the library needs " $2; extra = 1 }
     END { if (!named) print "the soname is wrong"; exit extra || !named }' <<<"$headers"
echo "The header, the version script and the exports agree on $(wc -l <<<"$declared") functions"
