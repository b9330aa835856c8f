# For tests that start servers of their own. Usage of such a test: TEST BUILD-FOLDER
# shellcheck shell=bash
set -Eeuo pipefail

build=$1
project=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..
PATH=$PATH:/usr/sbin:/sbin:$project/build/kubernetes/bin
daemons=()

stop() {
  local status=$?
  ((status == 0)) || tail -n 30 ./*.log ./*.out ./*/*.txt 2>/dev/null || true
  ! declare -F before_stop >/dev/null || before_stop
  kill -KILL "${daemons[@]}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$work"
}

# isolate PROGRAM...: goes on in a network that has only a loopback, and in a new folder. It skips the test if it cannot.
isolate() {
  if [[ -z ${VRAMWALK_TEST_IS_ISOLATED:-} ]]; then
    if (($(command -v ip "$@" | wc -l) <= $#)) || ((EUID != 0)) || ! unshare --net true; then
      echo "This needs root, and these programs: ip $*"
      exit 77
    fi
    VRAMWALK_TEST_IS_ISOLATED=1 exec unshare --net "$0" "$build"
  fi
  ip link set lo up
  # Without a second address, glibc takes the machine to have no IPv4 at all.
  ip address add 127.0.0.2/8 dev lo
  work=$(mktemp -d)
  chmod 755 "$work"
  cd "$work"
  trap stop EXIT
  trap 'echo "Failed at line $LINENO: $BASH_COMMAND"' ERR
}

# serve NAME COMMAND...
serve() {
  "${@:2}" >"$1.log" 2>&1 &
  daemons+=($!)
}

# await COMMAND...: until it succeeds.
await() {
  local end=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || { echo "This never came true: $*" && return 1; }
    sleep 0.2
  done
}

# exits CODE COMMAND...
exits() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1)) || { echo "Exit code $status, not $1: ${*:2}" && return 1; }
}

# The environment in which vramwalk finds only the cards in SIMULATED_CUDA and SIMULATED_HIP.
# shellcheck disable=SC2034
simulated=(VRAMWALK_SYSROOT=/nonexistent VK_ICD_FILENAMES=/nonexistent
  "LD_LIBRARY_PATH=$build/stand-ins/cuda:$build/stand-ins/hip5:$build/stand-ins/nvml")
