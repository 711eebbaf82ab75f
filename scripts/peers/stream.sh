#!/usr/bin/env bash
# STREAM at 512 MiB an array on all cores, in MB/s, mean against mean.
# Peers: likwid-bench on PATH, and FOLDER/stream, which is stream.c with 67108864 elements and OpenMP.
# FOLDER/gobench-earlier, if there, is another release to compare with.
# LIKWID_COPY and LIKWID_TRIAD name likwid-bench's best variants, which saves finding them.
bytes=$((512 << 20))

ours() { "$GOBENCH" stream --per-rank $bytes --threads "$CORES" --quiet | stream_means $bytes; }

stream_c() { OMP_NUM_THREADS=$CORES OMP_PLACES=cores OMP_PROC_BIND=spread "$PEERS/stream" | stream_means $bytes; }

# likwid_rate KERNEL ARRAYS. Its "stream" is STREAM's Triad.
likwid_rate() {
	likwid-bench -t "$1" -w "N:$(($2 * bytes / 1000))kB:$CORES" -i 10 2>/dev/null | awk '/^MByte\/s/ { print $2 }'
}

# likwid_best PATTERN ARRAYS names the fastest float64 variant that this processor runs.
likwid_best() {
	local kernel
	for kernel in $(likwid-bench -a | awk -v pattern="$1" '$1 ~ pattern && $1 !~ /_sp/ { print $1 }'); do
		echo "$(likwid_rate "$kernel" "$2") $kernel"
	done | sort -g | awk 'NF == 2 { best = $2 } END { print best }'
}

# likwid-bench has no Scale or Add. They load and store what Copy and Triad do, and are compared with those.
likwid() {
	local two three
	two=$(likwid_rate "$copy" 2) three=$(likwid_rate "$triad" 3)
	printf '%s %s\n' Copy "$two" Scale "$two" Add "$three" Triad "$three"
}

earlier() { GOBENCH=$PEERS/gobench-earlier ours; }

rivals=()
[[ ! -x $PEERS/gobench-earlier ]] || rivals+=(earlier)
have "$PEERS/stream" && rivals+=(stream_c)
if have likwid-bench; then
	copy=${LIKWID_COPY:-$(likwid_best '^copy(_|$)' 2)} triad=${LIKWID_TRIAD:-$(likwid_best '^stream(_|$)' 3)}
	echo "likwid-bench at its best: $copy, $triad"
	rivals+=(likwid)
fi
if ((${#rivals[@]})); then alternate 8 ours "${rivals[@]}"; fi
