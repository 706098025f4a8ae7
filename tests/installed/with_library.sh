#!/usr/bin/env bash
# usage: with_library.sh BUILD_DIRECTORY COMMAND...
# Installs the build into a temporary directory, where COMMAND's pkg-config and loader find it.
set -euo pipefail

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
meson install -C "$1" --no-rebuild --quiet --destdir "$stage"

description=$(find "$stage" -name libmdlayout.pc)
sed -i "s|^\([a-z]*\)=/|\1=$stage/|" "$description"
export PKG_CONFIG_PATH=${description%/*}${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
export LD_LIBRARY_PATH=${description%/*/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
"${@:2}"
