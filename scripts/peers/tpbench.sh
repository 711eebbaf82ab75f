#!/usr/bin/env bash
# TPBench's kernels with the same arguments on both sides, in MB/s, mean against mean: stream_mpi at 512 MiB
# an array on all cores, and triad, scale, axpy and sum on one core, in L2 and in memory.
# Peer: a TPBench installation in FOLDER/tpbench, with stream_mpi built for the mpirun on PATH.
export TPB_HOME=$PEERS/tpbench TPB_WORKSPACE=$SCRATCH/tpbench
mkdir -p "$TPB_WORKSPACE"
bytes=$((512 << 20))
declare -A kibibytes=([L2]=$(($(cache L2) / 2048)) [memory]=$((12 * $(cache L3) / 1024))) samples=([L2]=100 [memory]=3)

# ranks PROGRAM and serial PROGRAM KERNEL KARGS take either tool.
ranks() {
	"$1" run --kernel stream_mpi --kargs stream_array_size=$((bytes / 8)) --wrapper mpirun --wrapper-args "-np $CORES --bind-to core" 2>&1 |
		stream_means $bytes
}
serial() { OMP_NUM_THREADS=1 taskset -c 0 "$1" run --kernel "$2" --kargs "$3" 2>&1; }

# A pass of these kernels moves each array once, but for axpy, which moves one of its two twice.
each_kernel() {
	local kernel level
	for level in L2 memory; do
		for kernel in triad scale axpy sum; do
			"$1" $kernel "total_memsize=${kibibytes[$level]},ntest=${samples[$level]}" |
				awk -v name="${kernel}_$level" -v bytes=$((kibibytes[$level] * 1024)) '{ print name, (name ~ /^axpy/ ? 1.5 : 1) * bytes / $1 / 1e6 }'
		done
	done
}
our_seconds() { serial "$GOBENCH" "$@" | awk -v kernel="$1" '$1 == kernel && $2 != "on" { print $(NF - 2) }'; }
their_seconds() { serial "$TPB_HOME/bin/tpbcli" "$@" | awk '$2 == "Step" { print $6 / 1e9 }'; }

ours() { ranks "$GOBENCH" && each_kernel our_seconds; }
tpbench() { ranks "$TPB_HOME/bin/tpbcli" && each_kernel their_seconds; }

if have "$TPB_HOME/bin/tpbcli" && have mpirun; then alternate 5 ours tpbench; fi
