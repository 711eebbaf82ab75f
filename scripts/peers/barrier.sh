#!/usr/bin/env bash
# The median barrier of two ranks, in microseconds.
# Peers: the bare loop of barrier_bare.c, in the same launch, on Open MPI, MPICH and OpenSHMEM; and
# GPI-2's own programs as FOLDER/gpi2-barrier and FOLDER/gpi2-nb_barrier, built for Ethernet, with
# GOBENCH_GASPI_LIB naming their library. BARRIER_PARTS chooses among openmpi, mpich, shmem, gaspi and
# gaspi_nb.
sources=$(dirname "${BASH_SOURCE[0]}")
helpers=$sources/../../testdata/barrier

median() { awk '/^time:/ { print "median", $2 }'; }

# Both figures come from one launch, which the first runner of each round makes.
launch_once() {
	if ! rm "$SCRATCH/launched" 2>/dev/null; then
		"$launcher" -np 2 -bind-to core env LD_PRELOAD="$SCRATCH/bare.so" "$GOBENCH" barrier --runtime "$runtime" --quiet --no-record |
			tee "$SCRATCH/launched" >"$SCRATCH/both"
	fi
}
ours() { launch_once && median <"$SCRATCH/both"; }
bare_loop() { launch_once && awk '/^bare/ { print "median", $2 }' "$SCRATCH/both"; }

# against_bare RUNTIME LAUNCHER COMPILER...
against_bare() {
	runtime=$1 launcher=$2
	have "$2" && have "$3" && "${@:3}" -O2 -shared -fPIC -o "$SCRATCH/bare.so" "$sources/barrier_bare.c" && alternate 30 ours bare_loop
}

# GPI-2's programs sometimes hang as they end. Those of 1.6 do not sleep between polls.
on_gaspi() { { HOME=$SCRATCH "$helpers/isolated" "$helpers/spawn" 2 timeout 10 stdbuf -oL "$@" || true; } | median; }
our_gaspi() { on_gaspi "$GOBENCH" "${arguments[@]}" --quiet --no-record; }
gpi2() { on_gaspi "$program"; }

# against_gpi2 PROGRAM ARGUMENT... also prints the range of each side's launches.
against_gpi2() {
	program=$PEERS/gpi2-$1 arguments=("${@:2}")
	have "$program" && alternate 30 our_gaspi gpi2 &&
		sort -g -k4 "$SCRATCH/figures" | awk '!($1 in least) { least[$1] = $4 } { most[$1] = $4 } END { for (r in most) print r, "ranges from", least[r], "to", most[r] }'
}

for part in ${BARRIER_PARTS:-openmpi mpich shmem gaspi gaspi_nb}; do
	echo "-- $part"
	case $part in
	openmpi | mpich) against_bare mpi "mpirun.$part" "mpicc.$part" ;;
	shmem) against_bare shmem oshrun cc -DSHMEM -Wl,-z,lazy ;;
	gaspi) against_gpi2 barrier barrier ;;
	gaspi_nb) against_gpi2 nb_barrier barrier_nb --work 0 ;;
	esac || true
done
