#!/usr/bin/env bash
# Usage: sbatch [SLURM_OPTION...] utilities/slurm-job.sh PROGRAM SCENARIO OUTPUT [APP_OPTION...]
#
# Runs an app in as many time slots as it needs. Before each ends, the app stops at a checkpoint, and the job goes back
# into the queue. Copy this file, and add your cluster's account, partition and modules.
#   COPPICE_MAX_REQUEUES  default: 20

#SBATCH --job-name=coppice
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# The signal goes to the ranks, and not to this script. The seconds must be enough to write a checkpoint.
#SBATCH --signal=USR1@300

set -euo pipefail
shopt -s nullglob

fail() {
  echo "error: $1" >&2
  exit "${2:-1}"
}

(($# >= 3)) || fail "give PROGRAM SCENARIO OUTPUT [APP_OPTION...]" 2
[[ -n ${SLURM_JOB_ID:-} ]] || fail "submit this script with sbatch" 2
program=$1 scenario=$2 output=$3
most_requeues=${COPPICE_MAX_REQUEUES:-20}
[[ $most_requeues =~ ^(0|[1-9][0-9]*)$ ]] || fail "COPPICE_MAX_REQUEUES must be a whole number" 2

newest_checkpoint() {
  local file newest=
  for file in "$output"/checkpoint_*[0-9].h5; do newest=$file; done
  echo "$newest"
}

before=$(newest_checkpoint)
# --overwrite starts anew, but not after a requeue.
if [[ " ${*:4} " == *" --overwrite "* && ${SLURM_RESTART_COUNT:-0} == 0 ]]; then before=; fi
# A failure ends the script here, with the app's status.
srun "$program" "$scenario" --output "$output" ${before:+--restart} "${@:4}"

[[ -f $output/summary.json ]] || fail "the run left no $output/summary.json"
grep -Eq '"status": *"interrupted"' "$output/summary.json" || exit 0
[[ $(newest_checkpoint) != "$before" ]] || fail "the run got no further, so it is not requeued; give it more time"
((${SLURM_RESTART_COUNT:-0} < most_requeues)) || fail "stopped after $most_requeues requeues; submit it again to go on"
echo "Requeueing job $SLURM_JOB_ID, to go on from $(newest_checkpoint)"
scontrol requeue "$SLURM_JOB_ID"
