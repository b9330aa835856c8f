# Shared by the prolog, the epilog and the health check. docs/cluster.md explains the settings.
# shellcheck shell=bash

# Slurm gives its hooks no PATH and no HOME.
system_path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
export PATH=$system_path XDG_STATE_HOME=/var/lib
VRAMWALK=vramwalk
VRAMWALK_LOCK=/run/vramwalk.lock
settings=${VRAMWALK_SETTINGS:-/etc/default/vramwalk}
set -a
# shellcheck source=/dev/null
[[ ! -r $settings ]] || source "$settings"
set +a
PATH=$PATH:$system_path
node=${SLURMD_NODENAME:-$(hostname -s)}

# lock FLOCK-OPTION...: the hooks of jobs share the lock, and a test of the whole node has it alone.
lock() {
  (umask 077 && : >>"$VRAMWALK_LOCK") && exec 9<"$VRAMWALK_LOCK" && flock "$@" 9
}

# check OPTION...: drains the node and returns 1 if a card is unfit for a job. A missing or broken vramwalk must not
# drain a cluster.
check() {
  local line status=0 errors options
  read -ra options <<<"${VRAMWALK_OPTIONS:-}"
  errors=$(mktemp) || errors=/dev/null
  # A node that its operator has resumed must not be drained again for the same lines of the kernel's log.
  local acknowledged=$XDG_STATE_HOME/vramwalk/acknowledged
  # A worker that is stuck in the driver must not keep the lock.
  line=$("$VRAMWALK" check --exit-codes slurm --acknowledged "$acknowledged" "${options[@]}" "$@" \
    2>"$errors" 9<&-) || status=$?
  # A pass too, since it may say that a card was busy.
  cat - "$errors" <<<"$line" | logger --tag vramwalk --skip-empty
  [[ $errors == /dev/null ]] || rm -f "$errors"
  [[ $status == 1 && $line ]] || return 0
  timeout 10 scontrol update NodeName="$node" State=DRAIN Reason="$line" || rm -f "$acknowledged"
  return 1
}

# check_job_gpus OPTION...: a hook runs outside the job's cgroup, and would otherwise see every job's cards.
check_job_gpus() {
  [[ ${SLURM_JOB_GPUS:-} ]] || return 0
  local gpus=${CUDA_VISIBLE_DEVICES:-${ROCR_VISIBLE_DEVICES:-$SLURM_JOB_GPUS}} list options=()
  unset CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
  export CUDA_DEVICE_ORDER=PCI_BUS_ID ZE_AFFINITY_MASK=
  if [[ -e ${VRAMWALK_SYSROOT:-}/dev/kfd && ! -e ${VRAMWALK_SYSROOT:-}/dev/nvidiactl ]]; then
    # HIP would apply CUDA's variable to what this one has left.
    export ROCR_VISIBLE_DEVICES=$gpus
  else
    export CUDA_VISIBLE_DEVICES=$gpus ROCR_VISIBLE_DEVICES=
  fi
  # Several MIG instances may be of one card, and an older driver shows only one of them.
  IFS=, read -ra list <<<"$gpus"
  [[ $gpus == *MIG-* ]] || options+=(--expect-gpus "${#list[@]}")
  lock --shared --wait 35 || options+=(--passive)
  check "${options[@]}" "$@"
}
