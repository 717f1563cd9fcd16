#!/usr/bin/env bash
# debian.sh SUITE [CTEST OPTION…]: runs ./run and ./run test in a root that holds nothing but Debian's base system.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"

suite=$1
system=${LAYERSCOPE_ROOTS:-/var/cache/layerscope}/$suite

bootstrap() {
  local mirror
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || fail "apt knows no Debian mirror. This check needs a Debian host; try apt-get update."
  mkdir -p "$system"
  debootstrap --variant=minbase "$suite" "$system" "$mirror"
  apt-config dump | sed -nE '/^Acquire::(https?::Proxy|Check-)/p' >"$system/etc/apt/apt.conf.d/50host"
  touch "$system/.bootstrapped"
}

# Files that git does not ignore, at the path that they have outside. Unchanged ones keep their times.
copy_sources() {
  mkdir -p "$system$root"
  rsync --recursive --links --perms --checksum --delete --exclude /.git --filter ':- .gitignore' "$root/" "$system$root"
}

# These mounts end with this process's namespace.
mount_system() {
  local shared
  mount -t proc proc "$system/proc"
  for shared in /sys "$(ccache --get-config cache_dir)"; do
    mkdir -p "$shared" "$system$shared"
    mount --rbind "$shared" "$system$shared"
  done
  cp --dereference /etc/resolv.conf /etc/hosts "$system/etc"
  cp "$XAUTHORITY" "$system/root/.Xauthority"
}

inside() {
  local setting compiler_cache=()
  for setting in DIR:cache_dir BASEDIR:base_dir MAXSIZE:max_size SLOPPINESS:sloppiness; do
    compiler_cache+=("CCACHE_${setting%:*}=$(ccache --get-config "${setting#*:}")")
  done
  # ccache shares results only within one locale.
  chroot "$system" env --ignore-environment --chdir "$root" HOME=/root PATH=/usr/sbin:/usr/bin DISPLAY="$DISPLAY" \
    ${LANG:+"LANG=$LANG"} CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    "${compiler_cache[@]}" "$@"
}

# The title names the model once it has been loaded and planned.
open_workbench() {
  inside ./run digits &
  local workbench=$!
  until xdotool search --onlyvisible --name digits >/dev/null; do
    kill -0 "$workbench" 2>/dev/null || fail "./run ended without showing a window."
    sleep 2
  done
  sleep 5
  kill "$(xdotool search --onlyvisible --name digits getwindowpid)" || fail "The workbench did not stay open."
  wait "$workbench" || true
  echo "./run opened the workbench on Debian $(cat "$system/etc/debian_version")."
}

if [[ -z ${LAYERSCOPE_IN_NAMESPACE:-} ]]; then
  ((EUID == 0)) || fail "debootstrap and chroot need root. Run this check with sudo."
  install_packages <(printf '%s\n' ccache debian-archive-keyring debootstrap rsync xauth xdotool xvfb)
  LAYERSCOPE_IN_NAMESPACE=1 exec xvfb-run --auto-servernum --server-args '-screen 0 1600x1000x24' \
    unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi

[[ -e $system/.bootstrapped ]] || bootstrap
copy_sources
mount_system
open_workbench
inside ./run test "${@:2}"
