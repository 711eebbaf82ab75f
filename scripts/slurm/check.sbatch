#!/usr/bin/env bash
# The health check. The job fails with code 4 if a node or link is slow, and prints the hosts to exclude.
# Usage: sbatch -N NODES check.sbatch [FLAGS OF check]
#SBATCH --job-name=gobench-check
#SBATCH --output=%x-%j.out
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30
set -euo pipefail
# Slurm signals the ranks itself. With a trap, the shell waits for them to store their points.
trap 'exit 143' TERM
gobench=${GOBENCH:-gobench}
label=(--label "slurm_job=$SLURM_JOB_ID")

# One unbound rank starts a thread on every core of its node.
srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpu-bind=none "$gobench" check "${label[@]}" "$@"
