# shellcheck shell=bash
# Configures and builds with CMake. Standard input and output are left alone: they belong to gpulint.
#
# All scripts but scripts/lint and .ci/run must also run on a Mac, with BSD's tools and bash 3.2. That bash has no
# `mapfile`, and under `set -u` it refuses to expand an empty array.
set -o pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
cores=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
# shellcheck source=scripts/lib/messages.sh
source "$root/scripts/lib/messages.sh"
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

is_configured() { [[ -f $1/build.ninja || -f $1/Makefile ]]; }

# works BINARY: one that was linked dynamically stops working when the system's libraries are replaced.
works() { "$1" --version </dev/null >/dev/null 2>&1; }

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1
  shift
  # A folder keeps the generator that it was first given.
  if [[ ! -f $folder/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && command -v ninja >/dev/null; then
    set -- -G Ninja "$@"
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "$@" </dev/null >&2 ||
    die "cannot configure the build. It needs a C++20 compiler, CMake 3.22, yaml-cpp, RE2, CLI11, {fmt} 9," \
      "nlohmann/json, libmd and utfcpp. $how_to_install ${build_packages[*]}"
}

# compile FOLDER TARGET: silent under Ninja if the target is up to date.
compile() {
  cmake --build "$1" --target "$2" --parallel "$cores" </dev/null |
    { grep --line-buffered -v -e 'Re-checking globbed directories' -e 'no work to do' >&2 || true; } ||
    die "the build failed"
}

# exclusively FOLDER COMMAND...: waits for any other build in the folder, as with two runs in one pipeline.
exclusively() {
  local folder=$1
  shift
  mkdir -p "$folder" || die "cannot create $folder"
  (
    if command -v flock >/dev/null; then flock 9; fi
    "$@"
  ) 9>"$folder/.lock"
}
