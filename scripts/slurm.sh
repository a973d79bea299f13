#!/usr/bin/env bash
# A Slurm job that requeues itself until its run is done. Copy it, and adapt the resources:
#
#   sbatch slurm.sh CASE.par [OPTION...]
#
# Five minutes before the time limit, Slurm sends SIGUSR1 to the ranks, which save their state and
# exit with 75. Allow for writing three checkpoints in that time.
#
#SBATCH --job-name=nekadj
#SBATCH --ntasks=128
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# How the ranks find one another: pmix for Open MPI, and pmi2 for most builds of MPICH.
# `srun --mpi=list` shows what the site has.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
# As --kill-on-bad-exit=0. The first rank to exit with 75 must not get the others killed.
export SLURM_KILL_BAD_EXIT=0
# Each rank would otherwise start a thread for each core, as it loads OpenBLAS.
export OPENBLAS_NUM_THREADS=1

# The chain ends after so many jobs in a row that get no further than an earlier one. One alone may
# have been cut short by chance.
patience=2
# What each job hands to the next: the furthest point so far, and the count of those jobs.
record=nekadj-$SLURM_JOB_ID.headway

# point_reached FILE: from the message of a suspension, a number that grows as the run goes on.
point_reached() {
  local count sweep
  read -r count sweep < <(
    sed -nE 's/.*suspended (at step|after) ([0-9]+)( of the (reverse))?.*/\2 \4/p' "$1")
  if [[ $sweep ]]; then echo $((2 ** 62 - count)); else echo "${count:--1}"; fi
}

messages=$(mktemp) || exit
trap 'rm -f "$messages"' EXIT
{ srun nekadj "$@" --resume 2>&1 >&3 | tee "$messages" >&2; } 3>&1
status=${PIPESTATUS[0]}
if ((status != 75)); then
  rm -f "$record"
  exit "$status"
fi

furthest=-1 fruitless=0
[[ -s $record ]] && read -r furthest fruitless <"$record"
point=$(point_reached "$messages")
if ((point > furthest)); then
  furthest=$point fruitless=0
elif ((++fruitless >= patience)); then
  echo "slurm.sh: $fruitless jobs in a row made no headway, so this one is the last. Checkpoints" \
    "must be where the next job finds them, not on a node's own disk, and a job must have time" \
    "to replay a stride, or for a whole iteration of optimize." >&2
  rm -f "$record"
  exit 1
fi
echo "$furthest $fruitless" >"$record" || exit
scontrol requeue "$SLURM_JOB_ID"
