#!/usr/bin/env bash
# The whole check, for scrontab or cron. It writes gobench-nightly.prom and gobench-nightly.xml to the folder
# $GOBENCH_REPORTS, and lists the nodes that are at fault. With GOBENCH_DRAIN=N it drains them, unless they are more
# than N; that needs the rights of a Slurm administrator. The job's exit code is the check's.
# Usage: sbatch -N NODES nightly.sbatch [FLAGS OF check]
#SBATCH --job-name=gobench-nightly
#SBATCH --output=%x-%j.out
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30
set -euo pipefail
# Slurm signals the ranks itself. With a trap, the shell waits for them to store their points.
trap 'exit 143' TERM
gobench=${GOBENCH:-gobench} report=${GOBENCH_REPORTS:-.}/gobench-nightly most=${GOBENCH_DRAIN:-0}
# If the launch fails, last night's results must not stay.
rm -f "$report.prom" "$report.xml"
[[ $most =~ ^(0|[1-9][0-9]*)$ ]] || { echo "GOBENCH_DRAIN is the most nodes to drain, not $most" >&2 && exit 2; }

code=0 started=$(date --iso-8601=seconds)
srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpu-bind=none "$gobench" check "$@" \
	--label check=nightly --label "slurm_job=$SLURM_JOB_ID" || code=$?
run=$("$gobench" db list --label "slurm_job=$SLURM_JOB_ID" --since "$started" -n 1 --format csv | sed -n '2s/,.*//p')
[[ -n $run ]] || { echo "The check has stored no run, so there is no report." >&2 && exit $((code ? code : 1)); }
"$gobench" db show "$run" --format prometheus --output "$report.prom"
"$gobench" db show "$run" --format junit --output "$report.xml"

mapfile -t faults < <("$gobench" db show "$run" --format drain)
if ((${#faults[@]} > most)); then
	# Where many nodes fail at once, the cause is more often the baseline or the contract.
	echo "These nodes are at fault. None is drained, since GOBENCH_DRAIN allows $most:"
	printf '%s\n' "${faults[@]}"
	exit "$code"
fi
for fault in "${faults[@]}"; do
	node=${fault%% *} reason=${fault#* }
	case $(sinfo --noheader --nodes="$node" --format=%E) in
	"" | none | gobench:*) scontrol update NodeName="$node" State=DRAIN Reason="$reason" && echo "Drained $fault" ;;
	*) echo "Left $node as it is, since it has another reason already" ;;
	esac
done
exit "$code"
