#!/usr/bin/env bash
# What the trial of variants gives and costs, in STREAM at its default size. THREADS overrides the count of threads, and
# PARTS names some of "choice time".
#
# choice: launches differ by more than variants do, so a launch with auto is judged by what it chose. Each forced
# variant's loss to the best is the median over alternating launches, and the table counts the choices that lose under 2%.
# time: the seconds of a whole launch, over those of its timed passes and warm-up, and over those of a peer.
# Peer: FOLDER/stream-default, which is stream.c with OpenMP and as many elements as gobench takes by default.
sources=$(dirname "${BASH_SOURCE[0]}")
threads=${THREADS:-$CORES}
have jq || return 0

# rates FLAG... prints each kernel with its variant and best rate.
rates() {
	"$GOBENCH" stream --threads "$threads" --quiet --no-record --format json "$@" | jq -r '.results[] |
		"\(.case) \(.variant)/\(.info.streams)/\(.info.prefetch_level)/\(.info.prefetch_distance) \(.metrics.bandwidth.value)"'
}

choice() {
	local isa streams ahead forced=() round flags
	for isa in avx512 avx2 neon; do
		rates --isa $isa --per-rank 8KiB --twarm 0 >/dev/null 2>&1 || continue
		forced+=("--isa $isa --variant cached --streams 4 --prefetch off" "--isa $isa --variant nt --streams 1")
		for streams in 2 4 8; do
			for ahead in off:0 l1:512 l2:1024 l2:4096; do
				forced+=("--isa $isa --variant nt --streams $streams --prefetch ${ahead%:*} --prefetch-distance ${ahead#*:}")
			done
		done
	done
	for ((round = 0; round < ${ROUNDS:-20}; round++)); do
		printf '%s\n' "${forced[@]}" auto auto | shuf | while read -ra flags; do
			if [[ ${flags[0]} == auto ]]; then
				rates --ntest 4 | sed "s/^/auto $round /"
			else
				rates --ntest 4 --twarm 0 "${flags[@]}" | sed "s/^/forced $round /"
			fi </dev/null
		done
	done | awk -f "$sources/stream_auto.awk"
}

# seconds OUTPUT COMMAND... prints how long it took.
seconds() {
	local start=$EPOCHREALTIME
	"${@:2}" >"$1"
	awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

wall_time() {
	local rounds=${ROUNDS:-20} round peer=$PEERS/stream-default
	have "$peer" || peer=
	for ((round = 0; round < rounds; round++)); do
		echo "ours $round seconds $(seconds "$SCRATCH/run.json" "$GOBENCH" stream --threads "$threads" --quiet --format json)"
		echo "passes+warm-up $round seconds $(jq '.results | .[0].params as $p | $p.twarm / 1000 + $p.ntest * (map(.metrics.time.mean) | add)' "$SCRATCH/run.json")"
		[[ -z $peer ]] || echo "stream_c $round seconds $(OMP_NUM_THREADS=$threads OMP_PLACES=cores OMP_PROC_BIND=spread seconds /dev/null "$peer")"
	done | awk -v ours=ours -v rounds="$rounds" -f "$sources/ratios.awk"
}

for part in ${PARTS:-choice time}; do
	if [[ $part == choice ]]; then choice; else wall_time; fi
done
