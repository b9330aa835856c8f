# A real Slurm with one node and three GPUs. The daemons are the test's own.
# shellcheck shell=bash
# shellcheck source=tests/support/servers.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../support/servers.sh"
isolate slurmctld slurmd munged sbatch

before_stop() { scancel --user=root 2>/dev/null || true; }

# start_slurm [LINE OF slurm.conf...]
start_slurm() {
  export SLURM_CONF=$work/slurm.conf
  cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node1 NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:3
PartitionName=all Nodes=node1 Default=YES
$(printf '%s\n' "$@")
END
  echo 'Name=gpu File=/dev/null Flags=nvidia_gpu_env
Name=gpu File=/dev/zero Flags=nvidia_gpu_env
Name=gpu File=/dev/full Flags=nvidia_gpu_env' >gres.conf

  (umask 077 && head -c 128 /dev/urandom >munge.key)
  serve munge munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed"
  await test -S munge.socket
  serve slurmctld slurmctld -D
  serve slurmd slurmd -D -N node1
}
