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
mkdir "$cluster/state" "$cluster/spool" "$cluster/it's 100% \$HOME"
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
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
NodeName=localhost CPUs=2 State=UNKNOWN
PartitionName=short Nodes=localhost MaxTime=10 State=UP
CONF
slurmctld -D >"$cluster/slurmctld.log" 2>&1 &
slurmd -D >"$cluster/slurmd.log" 2>&1 &
until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 0.5; done

cd "$cluster/it's 100% \$HOME"
sweep=("$consa" sweep escort --vary teamwork.policy=silent,watchful --vary 'message_cost=0:1:0.25' --set 'observability = 0.7' --seeds 30)

# There is no default partition, so a job is taken only with the user's own option.
if "${sweep[@]}" --out refused --slurm 2>refusal; then exit 1; fi
grep -q 'sbatch did not take' refusal

"${sweep[@]}" --out 'on cluster' --slurm --shards 3 --sbatch=--partition=short --sbatch '--time 5'
while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done
"${sweep[@]}" --out local
for file in runs.csv summary.csv report.html; do cmp "on cluster/$file" "local/$file"; done
[ "$(cat 'on cluster'/slurm/shard-*.log | grep -c '100 runs are done')" = 3 ]
echo "Slurm gave the same results as one process."
