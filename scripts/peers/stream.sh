#!/usr/bin/env bash
# STREAM at 512 MiB an array on all cores, in MB/s, mean against mean.
# Peers: likwid-bench on PATH, and FOLDER/stream, which is stream.c with 67108864 elements and OpenMP.
cores=$(lscpu -p=socket,core | grep -v '^#' | sort -u | wc -l)
bytes=$((512 << 20))

from_table() {
	awk -v bytes=$bytes '/^(Copy|Scale|Add|Triad):/ { print substr($1, 1, length($1) - 1), ($1 ~ /Copy|Scale/ ? 2 : 3) * bytes / $3 / 1e6 }'
}

ours() { "$GOBENCH" stream --per-rank $bytes --threads "$cores" --quiet | from_table; }

stream_c() { OMP_NUM_THREADS=$cores OMP_PLACES=cores OMP_PROC_BIND=spread "$PEERS/stream" | from_table; }

# likwid_rate KERNEL ARRAYS. Its "stream" is STREAM's Triad.
likwid_rate() {
	likwid-bench -t "$1" -w "N:$(($2 * bytes / 1000))kB:$cores" -i 10 2>/dev/null | awk '/^MByte\/s/ { print $2 }'
}

# likwid_best PATTERN ARRAYS names the fastest float64 variant that this processor runs.
likwid_best() {
	local kernel
	for kernel in $(likwid-bench -a | awk -v pattern="$1" '$1 ~ pattern && $1 !~ /_sp/ { print $1 }'); do
		echo "$(likwid_rate "$kernel" "$2") $kernel"
	done | sort -g | awk 'NF == 2 { best = $2 } END { print best }'
}

likwid() {
	echo "Copy $(likwid_rate "$copy" 2)"
	echo "Triad $(likwid_rate "$triad" 3)"
}

rivals=()
have "$PEERS/stream" && rivals+=(stream_c)
if have likwid-bench; then
	copy=${LIKWID_COPY:-$(likwid_best '^copy(_|$)' 2)} triad=${LIKWID_TRIAD:-$(likwid_best '^stream(_|$)' 3)}
	echo "likwid-bench at its best: $copy, $triad"
	rivals+=(likwid)
fi
alternate 8 ours "${rivals[@]}"
