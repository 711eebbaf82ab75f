#!/usr/bin/env bash
# MPI sweeps: a pair of ranks across two nodes, then collectives on every core. With -N 1 the pair shares a node.
# Usage: sbatch mpi.sbatch [FLAGS OF EVERY SWEEP]
#SBATCH --job-name=gobench-mpi
#SBATCH --output=%x-%j.out
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=20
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
pair=(--nodes=$((SLURM_JOB_NUM_NODES > 1 ? 2 : 1)) --ntasks=2)
all=(--ntasks=$((SLURM_JOB_NUM_NODES * cores)) --ntasks-per-node="$cores")

# A sweep that fails does not cost the rest.
code=0
for benchmark in mpi_latency mpi_bw mpi_bibw; do
	srun "${pair[@]}" --hint=nomultithread "$gobench" "$benchmark" "${label[@]}" "$@" || code=$?
done
for benchmark in mpi_allreduce mpi_alltoall; do
	srun "${all[@]}" --hint=nomultithread "$gobench" "$benchmark" "${label[@]}" "$@" || code=$?
done
exit "$code"
