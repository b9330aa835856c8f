# Shared by the scripts: where the project is, and installing what is missing on Debian 12 or Ubuntu 24.04.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

say() { printf '%s\n' "$*" >&2; }

# Exit codes 0, 1 and 4 are verdicts on a card, so trouble of the scripts' own is 3: incomplete.
die() {
  say "$(basename "$0"): $*"
  exit 3
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt here. If the build fails, install your system's counterparts of: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  [[ ${VRAMWALK_APT_UPDATED:-} ]] ||
    "${as_root[@]}" apt-get update -qq >&2 || say "Some package lists could not be updated; going on."
  export VRAMWALK_APT_UPDATED=1
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" \
    >/dev/null || die "could not install ${missing[*]}"
}

has_rocm() { [[ -e ${ROCM_PATH:-/opt/rocm}/include/hip/hip_runtime_api.h ]]; }

install_for_program() {
  # Boost.Describe came with 1.77, and Debian 12's default is older.
  local boost=libboost-dev
  if grep -qs 'VERSION_CODENAME=bookworm' /etc/os-release; then boost=libboost1.81-dev; fi
  install_packages g++ cmake ninja-build pkg-config clang-19 lld-19 libcli11-dev libfmt-dev nlohmann-json3-dev \
    libtomlplusplus-dev libre2-dev libutfcpp-dev "$boost" libvulkan-dev glslang-tools
  # Only the newest AMD targets need it, and not every distribution has it.
  if apt-cache show clang-22 >/dev/null 2>&1; then install_packages clang-22 lld-22; fi
}

install_for_tests() {
  install_for_program
  install_packages libgtest-dev libgmock-dev libvalijson-dev mesa-vulkan-drivers \
    vulkan-validationlayers llvm-19 libxml2-utils
  # The distribution's HIP must not be mixed into AMD's own.
  has_rocm || install_packages libamdhip64-dev
}

# build PRESET [TARGET...]. Everything goes to standard error, which keeps standard output for the report.
build() {
  local preset=$1 targets=()
  shift
  (($# == 0)) || targets=(--target "$@")
  (cd "$root" && cmake --preset "$preset" --log-level=WARNING >/dev/null &&
    cmake --build --preset "$preset" --parallel "$(nproc)" "${targets[@]}") >&2 || die "the build failed"
}
