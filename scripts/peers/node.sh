#!/usr/bin/env bash
# The node kernels, mean against mean: triad, axpy and sum in MB/s and flops in Gflop/s on one core, and
# gemm at n = 2048 in Gflop/s on one core and on all.
# Peers: likwid-bench on PATH, and FOLDER/node_gemm, which is node_gemm.c beside this file with OpenBLAS.
# FOLDER/gobench-earlier, if there, is another release to compare triad, axpy and sum with.
# softmax and rmsnorm, in MB/s, are compared with their own ordinary stores and gobench's scale, which moves the same bytes.
# PARTS names some of "memory flops gemm rows". CHOICES names a file that keeps likwid-bench's best variants
# from one run to the next, since finding them takes longer than the comparison.
choices=${CHOICES:-$SCRATCH/choices}
unset OPENBLAS_CORETYPE # the library is to choose for this processor

# By level, the bytes of all arrays, and those that a launch moves.
declare -A bytes=([L1]=$(footprint L1) [L2]=$(footprint L2) [L3]=$(footprint L3) [memory]=$(footprint memory) [flops]=$(footprint L1))
declare -A volume=([L1]=$((16 << 30)) [L2]=$((8 << 30)) [L3]=$((2 << 30)) [memory]=$((3 * bytes[memory])) [flops]=$((6 << 30)))
declare -A samples=([L1]=100 [L2]=100 [L3]=80 [memory]=3)
declare -A likwid_name=([triad]=stream [axpy]=daxpy [sum]=sum)

# means COLUMN ARGS... prints each row's name and its rate over the mean time.
means() {
	local column=$1
	shift
	"$GOBENCH" "$@" --quiet --no-record | awk -v back="$column" 'NR > 2 && NF > 6 { print $1, $(NF - back) * $(NF - 3) / $(NF - 2) }'
}

# likwid_rate KERNEL LEVEL [FIGURE]
likwid_rate() {
	likwid-bench -t "$1" -w "N:${bytes[$2]}B:1" -i $((volume[$2] / bytes[$2])) 2>/dev/null |
		awk -v figure="${3:-MByte/s:}" '$1 == figure { print $2 }'
}

# Of the vector variants in float64, those with non-temporal stores are tried beyond L2 only.
choose() {
	local level kernel variant
	for level in L1 L2 L3 memory; do
		for kernel in triad axpy sum; do
			for variant in $(likwid-bench -a | awk -v pattern="^${likwid_name[$kernel]}_(mem_)?(avx|neon|sve)" '$1 ~ pattern { print $1 }'); do
				[[ $variant == *_mem_* && $level == L[12] ]] || echo "$(likwid_rate "$variant" $level) $kernel $level $variant"
			done | sort -g | awk 'NF == 4 { best = $2 " " $3 " " $4 } END { print best }'
		done
	done
}

ours_memory() {
	local kernel level
	while read -r kernel level _; do
		means 1 "$kernel" --total-memsize "${bytes[$level]}B" --ntest "${samples[$level]}" --threads 1 | sed "s/ /_$level /"
	done <"$choices"
}

earlier() { GOBENCH=$PEERS/gobench-earlier ours_memory; }

likwid() {
	local kernel level variant
	while read -r kernel level variant; do
		echo "${kernel}_$level $(likwid_rate "$variant" "$level" </dev/null)"
	done <"$choices"
}

widest=avx2 suffix=avx
grep -qw avx512dq /proc/cpuinfo && widest=avx512 suffix=avx512

ours_flops() { means 0 flops --op fma --isa $widest --threads 1 --ntest 300; }

peakflops() {
	echo "fma_float64 $(likwid_rate "peakflops_${suffix}_fma" flops MFlops/s:)e-3"
	echo "fma_float32 $(likwid_rate "peakflops_sp_${suffix}_fma" flops MFlops/s:)e-3"
}

ours_gemm() {
	local threads
	for threads in 1 "$CORES"; do means 0 gemm --n 2048 --ntest 3 --threads "$threads" | sed "s/ /_on_$threads /"; done
}

openblas() {
	local threads
	for threads in 1 "$CORES"; do OPENBLAS_NUM_THREADS=$threads "$PEERS/node_gemm" 2048 3 | sed "s/ /_on_$threads /"; done
}

ours_rows() { for kernel in softmax rmsnorm; do means 1 $kernel --rows $((bytes[memory] / 8 / 4096)) --threads 1 "$@"; done; }
cached_stores() { ours_rows --variant cached; }
scale() { means 1 scale --total-memsize "${bytes[memory]}B" --threads 1 | awk '{ print "softmax", $2; print "rmsnorm", $2 }'; }

for part in ${PARTS:-memory flops gemm rows}; do
	if [[ $part == rows ]]; then
		alternate 8 ours_rows cached_stores scale
	elif [[ $part == gemm ]]; then
		if have "$PEERS/node_gemm"; then alternate 5 ours_gemm openblas; fi
	elif ! have likwid-bench; then
		continue
	elif [[ $part == flops ]]; then
		alternate 5 ours_flops peakflops
	else
		[[ -s $choices ]] || choose >"$choices"
		echo "likwid-bench at its best: $(paste -sd, "$choices")"
		rivals=(likwid)
		[[ ! -x $PEERS/gobench-earlier ]] || rivals+=(earlier)
		alternate 5 ours_memory "${rivals[@]}"
	fi
done
