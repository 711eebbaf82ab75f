#!/usr/bin/env bash
# Barriers of two ranks, in microseconds.
# Peers: the bare loops of barrier_bare.c, against whose mean gobench's is held; and GPI-2's own programs
# as FOLDER/gpi2-barrier and FOLDER/gpi2-nb_barrier, built for Ethernet, which print medians.
# GOBENCH_GASPI_LIB names that library's file. BARRIER_PARTS chooses among openmpi, mpich, shmem and gaspi
# for the bare loops, and gpi2 and gpi2_nb for the programs.
# shellcheck source=scripts/peers/bare.bash
source "$(dirname "${BASH_SOURCE[0]}")/bare.bash"
helpers=$sources/../../testdata/barrier

launch() {
	case $part in
	gaspi | gpi2*) HOME=$SCRATCH "$helpers/isolated" "$helpers/spawn" 2 timeout 10 stdbuf -oL "$@" ;;
	shmem) oshrun -np 2 -bind-to core "$@" ;;
	*) "mpirun.$part" -np 2 -bind-to core "$@" ;;
	esac
}

# GPI-2's programs sometimes hang as they end. Those of 1.6 do not sleep between polls.
on_gaspi() { { launch "$@" || true; } | awk '/^time:/ { print "median", $2 }'; }
our_gaspi() { on_gaspi "$GOBENCH" "${arguments[@]}" --quiet --no-record; }
gpi2() { on_gaspi "$program"; }

# against_gpi2 PROGRAM ARGUMENT... also prints the range of each side's launches.
against_gpi2() {
	program=$PEERS/gpi2-$1 arguments=("${@:2}")
	have "$program" && alternate 30 our_gaspi gpi2 &&
		sort -g -k4 "$SCRATCH/figures" | awk '!($1 in least) { least[$1] = $4 } { most[$1] = $4 } END { for (r in most) print r, "ranges from", least[r], "to", most[r] }'
}

for part in ${BARRIER_PARTS:-openmpi mpich shmem gaspi gpi2 gpi2_nb}; do
	echo "-- $part"
	if [[ $part == g* && ! -f ${GOBENCH_GASPI_LIB:-} ]]; then
		echo "not compared: GOBENCH_GASPI_LIB names no file"
		continue
	fi
	case $part in
	openmpi | mpich) build_bare barrier_bare.c "mpicc.$part" && beside_bare 20 barrier --pairs 30 ;;
	shmem) build_bare barrier_bare.c oshcc -DSHMEM && beside_bare 20 barrier --pairs 30 --runtime shmem ;;
	gaspi) build_bare barrier_bare.c cc -DGASPI -Wl,--no-as-needed "$GOBENCH_GASPI_LIB" -Wl,-rpath,"$(dirname "$GOBENCH_GASPI_LIB")" && beside_bare 10 barrier --pairs 60 ;;
	gpi2) against_gpi2 barrier barrier ;;
	gpi2_nb) against_gpi2 nb_barrier barrier_nb --work 0 ;;
	esac || true
done
