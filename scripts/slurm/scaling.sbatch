#!/usr/bin/env bash
# A scaling study: the ranks double until they fill a node, and then the nodes double.
# Usage: sbatch [-N NODES] scaling.sbatch [BENCHMARK [FLAGS]]; the default is stream_mpi.
#SBATCH --job-name=gobench-scaling
#SBATCH --output=%x-%j.out
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30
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
(($#)) || set -- stream_mpi

# doubling prints 1, 2, 4, ... and ends with its argument.
doubling() {
	for ((n = 1; n < $1; n *= 2)); do echo "$n"; done
	echo "$1"
}

steps=()
for ranks in $(doubling "$cores"); do steps+=("1 $ranks"); done
for nodes in $(doubling "$SLURM_JOB_NUM_NODES" | tail -n +2); do steps+=("$nodes $cores"); done

# A size that fails, as one rank does for most of MPI, does not cost the rest.
code=0
for step in "${steps[@]}"; do
	read -r nodes ranks <<<"$step"
	srun --nodes="$nodes" --ntasks=$((nodes * ranks)) --ntasks-per-node="$ranks" --hint=nomultithread \
		"$gobench" "$@" "${label[@]}" --label "nodes=$nodes" || code=$?
done
# A job of one core has nothing to compare, which is no failure of its launch.
"$gobench" scaling "slurm_job=$SLURM_JOB_ID" || true
echo "To plot the study: gobench report slurm_job=$SLURM_JOB_ID --output scaling.html"
exit "$code"
