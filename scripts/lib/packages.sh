# shellcheck shell=bash
# The Debian packages that gpulint needs, and how to get those that are missing.

# shellcheck disable=SC2034  # read by the scripts that source this file
build_packages=(g++ cmake ninja-build libyaml-cpp-dev libre2-dev libcli11-dev libfmt-dev nlohmann-json3-dev libmd-dev
  libutfcpp-dev)
# shellcheck disable=SC2034
test_packages=(doctest-dev git python3 python3-yaml python3-jsonschema)

say() { printf 'gpulint: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 2
}

# missing_packages PACKAGE...: prints those that dpkg has not installed.
missing_packages() {
  local installed package
  installed=$'\n'$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)$'\n'
  for package; do
    [[ $installed == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
  done
}

# install_packages PACKAGE...: does nothing without apt, or with GPULINT_INSTALL=0; CMake then names what is missing.
install_packages() {
  if [[ ${GPULINT_INSTALL:-1} == 0 ]] || ! command -v apt-get >/dev/null; then return; fi
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing with apt-get: ${missing[*]}"
  {
    # One unreachable third-party source fails the update, though the lists that matter may have arrived.
    "${apt[@]}" update || true
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
  } </dev/null >&2 || die "could not install ${missing[*]}. GPULINT_INSTALL=0 builds with what is already here"
}
