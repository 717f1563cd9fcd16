# shellcheck shell=bash
# Set-up that ./run, .ci/run and the portability checks share. The caller sets `root` to the repository's folder.
: "${root:?}"

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Prints the "package [program or header]" lines of a package list.
package_lines() {
  sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$1"
}

missing_debian_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  package_lines "$1" | while read -r package _; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
  done
}

# Without Debian's package database, a package counts as present if its program or header is.
missing_programs_and_headers() {
  local package sign
  package_lines "$1" | while read -r package sign; do
    [[ -z $sign ]] || command -v "$sign" >/dev/null || has_header "$sign" || echo "  $sign (Debian: $package)"
  done
}

has_header() {
  local path
  for path in {/usr,/usr/local}/include/{,*/,*/*/}"$1"; do
    [[ -e $path ]] && return
  done
  return 1
}

install_packages() {
  local list=$1 missing as_root=()
  if ! command -v apt-get >/dev/null; then
    mapfile -t missing < <(missing_programs_and_headers "$list")
    ((${#missing[@]} == 0)) || fail "This system has no apt-get. Install what provides these, then run again:" \
      "${missing[@]}" "If they are installed in other places, build with: cmake --preset default && cmake --build build"
    return
  fi

  mapfile -t missing < <(missing_debian_packages "$list")
  ((${#missing[@]} > 0)) || return 0
  local by_hand="As root, run: apt-get update && apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "Packages are missing and there is no sudo." "$by_hand"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable package source fails the update, yet the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 || fail "The packages could not be installed." "$by_hand"
}

# compile PRESET FOLDER TARGET…
compile() {
  local preset=$1 folder=$root/$2
  shift 2
  # A build folder that was copied with the repository still points at the original.
  if [[ ! -f $folder/build.ninja ]] || ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
    rm -f "$folder/CMakeCache.txt"
    cmake -S "$root" --preset "$preset" >&2
  fi
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}

# Makes FOLDER a virtual environment with the packages that REQUIREMENTS pins, unless it is one already.
make_python_environment() {
  local folder=$1 requirements=$2
  cmp -s "$requirements" "$folder/requirements.txt" && return
  install_packages <(echo "python3-venv python3")
  python3 -m venv --clear "$folder"
  "$folder/bin/python" -m pip install --quiet --requirement "$requirements" >&2
  cp "$requirements" "$folder/requirements.txt"
}
