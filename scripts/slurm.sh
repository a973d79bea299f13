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

status=0
srun nekadj "$@" --resume || status=$?
if ((status == 75)); then
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
