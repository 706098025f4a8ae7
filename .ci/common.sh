# What the jobs share: installing tools and building. Jobs start in the top directory.
# shellcheck shell=bash disable=SC2034 # The jobs use these variables.
set -euo pipefail

out=$PWD/build-dev
as_root=()
((EUID == 0)) || as_root=(sudo)

# Instrumented builds leave out the suites that load the library into foreign programs, and the
# one that copies gigabytes.
not_instrumented=(--no-suite installed --no-suite python --no-suite huge)

# Each entry is a Debian package, then optionally "=" and the command or pkg-config module that
# shows it to be present on any system.
build_packages=(build-essential=cc meson=meson ninja-build=ninja pkgconf=pkg-config)
test_packages=(
    "${build_packages[@]}"
    libcriterion-dev=criterion.pc
    libopenblas-dev=openblas.pc
    liblapacke-dev=lapacke.pc
)

fail() {
    echo "dev: $*" >&2
    exit 1
}

is_present() {
    case $1 in
    *=*.pc) pkg-config --exists "$(basename "${1#*=}" .pc)" ;;
    *=*) command -v "${1#*=}" ;;
    *) [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1") == installed ]] ;;
    esac &>/dev/null
}

# need ENTRY...: installs what is missing on Debian, and names it elsewhere.
need() {
    local entry missing=() apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for entry; do
        is_present "$entry" || missing+=("${entry%%=*}")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || fail "please install your system's equivalent of: ${missing[*]}"

    echo "Installing Debian packages: ${missing[*]}"
    # On someone's own machine, removing a conflicting package is their decision.
    [[ ${CI:-} ]] || apt+=(--no-remove)
    if ! "${apt[@]}" update ||
        ! "${apt[@]}" -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null; then
        fail "please run as root: apt-get install ${missing[*]}"
    fi
}

# need_conda NAME PACKAGE...: puts packages that Debian lacks into $out/conda/NAME.
need_conda() {
    local prefix=$out/conda/$1
    shift
    [[ -f $prefix/request && $(<"$prefix/request") == "$*" ]] && return
    command -v micromamba >/dev/null || fail "please install micromamba, to get from conda-forge: $*"
    echo "Installing conda-forge packages into $prefix: $*"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/request"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$output"$'\n'"failed: $*"
}

# build NAME [MESON OPTION...]: builds in $out/NAME, looking again for tools that were absent.
build() {
    local directory=$out/$1 again=()
    shift
    echo "Building in ${directory#"$PWD"/}"
    [[ -f $directory/build.ninja ]] && again=(--reconfigure)
    quietly meson setup "${again[@]}" "$directory" "$@"
    quietly ninja -C "$directory"
}

# build_tests NAME [MESON OPTION...]
build_tests() {
    need "${test_packages[@]}"
    build "$@" -Dtests=true -Dclients_prefix="$out/conda/clients"
}

# run_tests NAME [MESON TEST OPTION...]: in CI, a skipped test is a failure.
run_tests() {
    meson test -C "$out/$1" --print-errorlogs "${@:2}"
    if [[ ${CI:-} ]] && grep -q '"result": "SKIP"' "$out/$1/meson-logs/testlog.json"; then
        fail "CI must run every test, but some were skipped"
    fi
}
