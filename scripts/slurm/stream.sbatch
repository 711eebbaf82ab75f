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
# The physical cores that the job has on this node. SLURM_CPUS_ON_NODE may count threads, so it is only a limit.
cpus=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status | tr , '\n' |
	while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done | paste -sd '|')
cores=$(lscpu -p=cpu,socket,core | grep -E "^($cpus)," | cut -d, -f2- | sort -u | wc -l)
((cores <= SLURM_CPUS_ON_NODE)) || cores=$SLURM_CPUS_ON_NODE

srun --ntasks=$((SLURM_JOB_NUM_NODES * cores)) --ntasks-per-node="$cores" --hint=nomultithread "$gobench" stream_mpi "${label[@]}" "$@"
