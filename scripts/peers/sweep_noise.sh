#!/usr/bin/env bash
# How well the default latency sweep repeats on two bound ranks, beside OSU's and beside gobench's with explicit counts.
# Peer: osu_latency under FOLDER/osu-openmpi. MPI_LIBRARIES chooses other libraries, such as mpich.

# sweep COMMAND... prints each size's latency, the seconds from launch to exit, and the number of warnings.
sweep() {
	local start=$EPOCHREALTIME
	"mpirun.$library" -np 2 -bind-to core "$@" 2>"$SCRATCH/stderr" | awk '/^[0-9]/ { print "latency:" $1, $2 }'
	awk -v start="$start" -v end="$EPOCHREALTIME" '/warning:/ { n++ } END { print "seconds", end - start; print "warnings", n + 0 }' "$SCRATCH/stderr"
}
in_turns() { sweep "$GOBENCH" osu_latency; }
osu() { sweep "$osu_latency"; }
with_counts() {
	{
		sweep "$GOBENCH" osu_latency -m 1:8K -i 10000
		sweep "$GOBENCH" osu_latency -m 16K:4M -i 100
	} | grep ^latency
}

for library in ${MPI_LIBRARIES:-openmpi}; do
	osu_latency=$(find "$PEERS/osu-$library" -type f -name osu_latency 2>/dev/null | grep . || echo "$PEERS/osu-$library/osu_latency")
	if have "mpirun.$library" && have "$osu_latency"; then
		echo "-- $library"
		alternate 30 in_turns osu with_counts | grep -v ^warnings
		awk -f "$(dirname "${BASH_SOURCE[0]}")/sweep_noise.awk" "$SCRATCH/figures"
	fi
done
