#!/usr/bin/env bash
# TPBench's kernels with the same arguments on both sides, in MB/s, mean against mean: stream_mpi at 512 MiB
# an array on all cores, and the kernels below on one core, in L2 and in memory. KERNELS replaces them; the numbers
# are a stanza's stride and jump. rtriad is left out, as an optimising build of TPBench drops its repeats.
# Peer: a TPBench installation in FOLDER/tpbench, with stream_mpi built for the mpirun on PATH.
export TPB_HOME=$PEERS/tpbench TPB_WORKSPACE=$SCRATCH/tpbench
mkdir -p "$TPB_WORKSPACE"
bytes=$((512 << 20))
kernels=${KERNELS:-triad scale axpy sum striad:8:8 staxpy:8:8 striad:3:2 staxpy:3:2 striad:20:4 staxpy:20:4}
declare -A samples=([L2]=100 [memory]=3)

# ranks PROGRAM and serial PROGRAM KERNEL KARGS take either tool.
ranks() {
	"$1" run --kernel stream_mpi --kargs stream_array_size=$((bytes / 8)) --wrapper mpirun --wrapper-args "-np $CORES --bind-to core" 2>&1 |
		stream_means $bytes
}
serial() { OMP_NUM_THREADS=1 taskset -c 0 "$1" run --kernel "$2" --kargs "$3" 2>&1; }

# A pass moves each array once, but for the axpys, which move one of their two twice. Jumps move nothing.
each_kernel() {
	local row kernel stride jump level size
	for level in L2 memory; do
		size=$(footprint $level)
		for row in $kernels; do
			IFS=: read -r kernel stride jump <<<"$row"
			"$1" "$kernel" "total_memsize=$((size / 1024)),ntest=${samples[$level]}${stride:+,stride=$stride,jump=$jump}" |
				awk -v name="${row}_$level" -v bytes=$((size * ${stride:-1} / (${stride:-1} + ${jump:-0}))) \
					'{ print name, (name ~ /axpy/ ? 1.5 : 1) * bytes / $1 / 1e6 }'
		done
	done
}
our_seconds() { serial "$GOBENCH" "$@" | awk -v kernel="$1" '$1 == kernel && $2 != "on" { print $(NF - 2) }'; }
their_seconds() { serial "$TPB_HOME/bin/tpbcli" "$@" | awk '$2 == "Step" { print $6 / 1e9 }'; }

ours() { ranks "$GOBENCH" && each_kernel our_seconds; }
tpbench() { ranks "$TPB_HOME/bin/tpbcli" && each_kernel their_seconds; }

if have "$TPB_HOME/bin/tpbcli" && have mpirun; then alternate 5 ours tpbench; fi
