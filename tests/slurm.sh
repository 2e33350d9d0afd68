#!/usr/bin/env bash
# `consa sweep --slurm` on a real one-node Slurm, whose daemons can reach nothing but loopback.
# Usage, as root: tests/slurm.sh PATH_TO_CONSA
set -euo pipefail
consa=$(realpath "$1")

# Every daemon ends with this namespace.
if [ "${2:-}" != inside ]; then
  exec timeout 180 unshare -n -u -p -f --kill-child --mount-proc "$0" "$consa" inside
fi
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo

cluster=$(mktemp -d)
trap '[ $? = 0 ] || tail -n 20 "$cluster"/*.log "$cluster"/*/*/slurm/*.log; rm -rf "$cluster"' EXIT
mkdir "$cluster/state" "$cluster/spool" "$cluster/it's 100%j \$HOME"
export SLURM_CONF=$cluster/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=11
SlurmdParameters=config_overrides
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
NodeName=localhost CPUs=8 State=UNKNOWN
PartitionName=short Nodes=localhost MaxTime=10 State=UP
CONF
slurmctld -D >"$cluster/slurmctld.log" 2>&1 &
slurmd -D >"$cluster/slurmd.log" 2>&1 &
until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 0.5; done

cd "$cluster/it's 100%j \$HOME"
sweep=("$consa" sweep escort --vary teamwork.policy=silent,watchful --vary 'message_cost=0:1:0.25' --set 'observability = 0.7' --seeds 30)

same() { for file in runs.csv summary.csv report.html; do cmp "$1/$file" "local/$file"; done; }
refused() {
  if "${sweep[@]}" --out refused --slurm "${@:2}" 2>refusal; then exit 1; fi
  grep -qF -- "$1" refusal
}
submit() { "${sweep[@]}" --out "$1" --slurm --sbatch=--partition=short "${@:2}"; }
"${sweep[@]}" --out local

# There is no default partition, so a job is taken only with the user's own option.
refused 'sbatch did not take'
refused 'MaxArraySize is 11, so give `--shards 10` or fewer' --shards 11 --sbatch=-pshort
refused 'write `--array=1-N`' --sbatch=--array=0-3 --sbatch=-pshort
[ -z "$(squeue --noheader)" ]

# Held jobs show what was asked for: each way gives four tasks, one at a time, and a single merge.
throttled() {
  submit held --sbatch=--hold "$@"
  [ "$(squeue --noheader --sort=i --format='%j %K' | xargs)" = 'consa-shard 1-4%1 consa-merge N/A' ]
  scancel --partition=short
}
throttled --sbatch=--array=1-4%1 --sbatch=--quiet
throttled --sbatch '-Qa 1-4%1' --shards 4
SBATCH_ARRAY_INX=1-4%1 throttled

submit 'on cluster' --shards 3 --sbatch '--time 5'
submit 'back\slash' --shards 1
submit logged --shards 2 --sbatch=--output=logs/all.log --sbatch '-e errors/%j.log'
submit moved --shards 1 --sbatch '--chdir elsewhere -ologs/%x.log -W'
same moved
while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done
for folder in 'on cluster' 'back\slash' logged; do same "$folder"; done
[ "$(cat 'on cluster'/slurm/shard-*.log | grep -c '100 runs are done')" = 3 ]
[ "$(grep -c -e '150 runs are done' -e '300 runs in' logs/all.log)" = 3 ]
[ "$(find errors -name '*.log' | wc -l)" = 3 ]
grep -q '300 runs in' elsewhere/logs/consa-merge.log
echo "Slurm gave the same results as one process."
