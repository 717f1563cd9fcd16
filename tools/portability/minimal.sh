#!/usr/bin/env bash
# minimal.sh minimal|arm64|old-x86|mingw [OPTION…]: checks the minimal preset here, or on an emulated machine.
# The options go to layerscope-conformance.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"
cd "$root"
options=("${@:2}")
log=$(mktemp)
trap 'rm -f "$log"' EXIT

need() {
  install_packages <(printf '%s\n' "$@")
}

# networks_agree BEST_BUILD COMMAND…: that build is the one chosen, and whole networks give this machine's integers.
networks_agree() {
  local here there
  here=$(build-minimal/bin/test_portable 2>"$log") || fail "$(cat "$log")"
  there=$("${@:2}" 2>"$log" | tr -d '\r') || fail "$(cat "$log")"
  [[ $(grep -m 1 -o 'cpu/[a-z0-9]*' "$log") == "$1" ]] || fail "${*:2} did not choose $1:" "$(cat "$log")"
  [[ $there == "$here" ]] || fail "The integers of ${*:2} differ from this machine's:" "$there" "" "$here"
  echo "${*:2}: chooses $1, and gives this machine's integers"
}

check_arm64() {
  need g++-aarch64-linux-gnu qemu-user
  compile minimal-arm64 build-minimal-arm64 all
  local qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu) bin=build-minimal-arm64/bin
  networks_agree cpu/neon "${qemu[@]}" cortex-a53 $bin/test_portable
  networks_agree cpu/dotprod "${qemu[@]}" cortex-a76 $bin/test_portable
  "${qemu[@]}" cortex-a53 $bin/test_portable_library
  "${qemu[@]}" cortex-a76 $bin/layerscope-conformance "${options[@]}" cpu/neon cpu/dotprod
}

check_old_x86() {
  need qemu-user
  local bin=build-minimal/bin
  networks_agree cpu/baseline qemu-x86_64 -cpu qemu64,-sse3 $bin/test_portable
  networks_agree cpu/baseline qemu-x86_64 -cpu SandyBridge $bin/test_portable
  qemu-x86_64 -cpu qemu64,-sse3 $bin/test_portable_library
  qemu-x86_64 -cpu qemu64,-sse3 $bin/layerscope-conformance "${options[@]}" cpu/baseline
}

check_mingw() {
  need g++-mingw-w64-x86-64-posix wine wine64
  compile minimal-mingw build-minimal-mingw all
  export WINEPREFIX=$root/build-minimal-mingw/wine WINEDEBUG=-all DISPLAY=
  local bin=build-minimal-mingw/bin best
  best=$(build-minimal/bin/test_portable 2>&1 | grep -o 'cpu/[a-z0-9]*' | sed -n 1p)
  networks_agree "$best" wine $bin/test_portable.exe
  wine $bin/test_portable_library.exe
  wine $bin/layerscope-conformance.exe "${options[@]}"
}

need "cmake cmake" "g++ c++" "libhwy-dev hwy/highway.h" "ninja-build ninja"
compile minimal build-minimal all
case $1 in
  minimal) ctest --preset minimal ;;
  arm64) check_arm64 ;;
  old-x86) check_old_x86 ;;
  mingw) check_mingw ;;
esac
