#!/usr/bin/env bash
# STREAM with a rank on every core of every node.
# Usage: sbatch [-N NODES] stream.sbatch [FLAGS OF stream_mpi]
#SBATCH --job-name=gobench-stream
#SBATCH --output=%x-%j.out
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=10
set -euo pipefail
# Slurm signals the ranks itself. With a trap, the shell waits for them to store their points.
trap 'exit 143' TERM
gobench=${GOBENCH:-gobench}
label=(--label "slurm_job=$SLURM_JOB_ID")
# Physical cores, but no more than the job has on a node.
cores=$(lscpu -p=socket,core | grep -v '^#' | sort -u | wc -l)
((cores <= SLURM_CPUS_ON_NODE)) || cores=$SLURM_CPUS_ON_NODE

srun --ntasks=$((SLURM_JOB_NUM_NODES * cores)) --ntasks-per-node="$cores" --hint=nomultithread "$gobench" stream_mpi "${label[@]}" "$@"
