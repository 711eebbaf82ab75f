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
# Physical cores, but no more than the job has on a node.
cores=$(lscpu -p=socket,core | grep -v '^#' | sort -u | wc -l)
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
