#!/usr/bin/env bash
# Builds the last commit from a clone, installs it under a prefix and as a Debian package, deletes the clone, and runs
# both. The package is removed again. The clone goes below TMPDIR.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"

as_root=()
((EUID == 0)) || as_root=(sudo)
apt_get() {
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -qq -o DPkg::Lock::Timeout=300 "$@"
}

# Succeeds once the window has loaded its kernels and shows the model's name. Needs a display.
window_runs() {
  local prefix=$1 window seconds
  "$prefix/bin/layerscope" digits --source "$prefix/share/layerscope/samples/digits" --precision int8 --threads 1 &
  window=$!
  for ((seconds = 0; seconds < 60; ++seconds)); do
    sleep 1
    if xdotool search --name digits >/dev/null && grep -q "$prefix/lib/layerscope/layerscope-cpu" "/proc/$window/maps"; then
      sleep 2
      kill "$window"
      return
    fi
  done
  kill "$window"
  return 1
}

main_job() {
  local prefix=$1 cli=$1/bin/layerscope-cli
  echo "== Running from $prefix"
  "$cli" classify digits "$prefix/share/layerscope/samples/digits/7-written.jpg" --precision int8 --top 1 --json |
    grep '"label": "7"'
  "$cli" report digits-binary --target fpga-zynq7020 --runs 5 --threads 1 --out report.html --out report.pdf
  grep -q 'cpu/' report.html
  rm report.html report.pdf
  xvfb-run --auto-servernum bash -c "$(declare -f window_runs); window_runs \"\$0\"" "$prefix"

  desktop-file-validate "$prefix/share/applications/layerscope.desktop"
  appstreamcli validate --no-net "$prefix"/share/metainfo/*layerscope*
  MANPATH=$prefix/share/man man --where layerscope layerscope-cli
}

! dpkg-query --status layerscope >/dev/null 2>&1 || fail "The package layerscope is installed; this check would replace it."
install_packages <(printf '%s\n' appstream desktop-file-utils dpkg-dev file git man-db xauth xdotool xvfb)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "file://$root" checkout
checkout/run build
cmake --install checkout/build --prefix "$scratch/prefix" >/dev/null
cpack --config checkout/build/CPackConfig.cmake -B "$scratch/package"
rm -rf checkout package/_CPack_Packages
mkdir -p "$root/build"
cp package/*.deb "$root/build"

export XDG_CONFIG_HOME=$scratch/config XDG_DATA_HOME=$scratch/data XDG_CACHE_HOME=$scratch/cache HF_HUB_OFFLINE=1
main_job "$scratch/prefix"
rm -rf prefix

trap 'apt_get purge layerscope; rm -rf "$scratch"' EXIT
apt_get install --no-install-recommends "$scratch"/package/*.deb
main_job /usr
echo "Both installations work. The package is in $root/build."
