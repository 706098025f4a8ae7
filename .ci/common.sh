# What the jobs share: installing tools and building. Jobs start in the top directory.
# shellcheck shell=bash disable=SC2034 # The jobs use these variables.
set -euo pipefail

out=$PWD/build-dev
as_root=()
((EUID == 0)) || as_root=(sudo)

# Instrumented builds leave out the suites that load the library into foreign programs, and the
# one that copies gigabytes.
not_instrumented=(--no-suite installed --no-suite python --no-suite huge)

# For builds that check results and not speed: they compile in half the time.
unhurried=(-Dbuildtype=custom -Doptimization=1 -Ddebug=false)

# Each entry is a Debian package, then optionally "=" and the command, pkg-config module or Python
# module that shows it to be present on any system.
build_packages=(build-essential=cc meson=meson ninja-build=ninja pkgconf=pkg-config)
# The library needs GCC 16 or a recent Clang. Where cc is older, Debian's Clang 22 stands in.
if [[ ! ${CC:-} ]] && ! cc -std=c23 -E - &>/dev/null <<<$'#if __GNUC__ < 16 && !__clang__\n#error\n#endif'; then
    export CC=clang-22
    build_packages+=(clang-22=clang-22)
fi
test_packages=(
    "${build_packages[@]}"
    libcriterion-dev=criterion.pc
    libopenblas-dev=openblas.pc
    liblapacke-dev=lapacke.pc
)
python_packages=(
    git=git
    python3-dev=python3.pc
    python3-mesonpy=mesonpy.py
    python3-numpy=numpy.py
    python3-pip=pip.py
    python3-pytest=pytest.py
)

fail() {
    echo "dev: $*" >&2
    exit 1
}

is_present() {
    case $1 in
    *=*.pc) pkg-config --exists "$(basename "${1#*=}" .pc)" ;;
    *=*.py) PATH=/usr/bin:$PATH python3 -c "import $(basename "${1#*=}" .py)" ;;
    *=*) command -v "${1#*=}" ;;
    *) [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1") == installed ]] ;;
    esac &>/dev/null
}

# take_turn NAME: waits until no other job holds NAME, and holds it until this subshell ends.
take_turn() {
    mkdir -p "$out"
    exec 9>"$out/$1.lock"
    ! command -v flock >/dev/null || flock 9
}

# need ENTRY...: installs what is missing on Debian, and names it elsewhere.
need() (
    missing=() apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for entry; do
        is_present "$entry" || missing+=("${entry%%=*}")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || fail "please install your system's equivalent of: ${missing[*]}"

    take_turn apt
    echo "Installing Debian packages: ${missing[*]}"
    # On someone's own machine, removing a conflicting package is their decision.
    [[ ${CI:-} ]] || apt+=(--no-remove)
    if ! "${apt[@]}" update ||
        ! "${apt[@]}" -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null; then
        fail "please run as root: apt-get install ${missing[*]}"
    fi
)

# need_conda NAME PACKAGE...: puts packages that Debian lacks into $out/conda/NAME.
need_conda() (
    prefix=$out/conda/$1
    shift
    is_installed() { [[ -f $prefix/request && $(<"$prefix/request") == "$*" ]]; }
    is_installed "$@" && return
    command -v micromamba >/dev/null || fail "please install micromamba, to get from conda-forge: $*"
    take_turn conda
    is_installed "$@" && return
    echo "Installing conda-forge packages into $prefix: $*"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/request"
)

# Puts the newest Meson, and none of the tools that come with it, before the system's.
use_newest_meson() {
    need_conda meson meson
    mkdir -p "$out/conda/meson/only"
    [[ -e $out/conda/meson/only/meson ]] || ln -sf ../bin/meson "$out/conda/meson/only"
    export PATH=$out/conda/meson/only:$PATH
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$output"$'\n'"failed: $*"
}

# configure NAME [MESON OPTION...]: sets up $out/NAME, looking again for tools that were absent.
configure() {
    local directory=$out/$1 again=()
    shift
    echo "Building in ${directory#"$PWD"/}"
    [[ -f $directory/build.ninja ]] && again=(--reconfigure)
    quietly meson setup "${again[@]}" "$directory" "$@"
}

# build NAME [MESON OPTION...]
build() {
    configure "$@"
    quietly ninja -C "$out/$1"
}

# configure_tests NAME [MESON OPTION...]: run_tests then builds no more than its tests need.
configure_tests() {
    [[ ${CI:-} ]] && ./dev clients
    need "${test_packages[@]}"
    configure "$@" -Dtests=true -Dclients_prefix="$out/conda/clients"
}

# build_tests NAME [MESON OPTION...]
build_tests() {
    configure_tests "$@"
    quietly ninja -C "$out/$1"
}

# run_tests NAME [MESON TEST OPTION...]: in CI, a skipped test is a failure.
run_tests() {
    # The tests' time limits are for a plain build on an idle machine.
    meson test -C "$out/$1" --print-errorlogs --timeout-multiplier 10 "${@:2}"
    if [[ ${CI:-} ]] && grep -q '"result": "SKIP"' "$out/$1/meson-logs/testlog.json"; then
        fail "CI must run every test, but some were skipped"
    fi
}
