#!/usr/bin/env bash
# The MPI sweeps on two bound ranks, in microseconds and MB/s, under Open MPI and MPICH.
# Peers: OSU 7 installed under FOLDER/osu-openmpi and FOLDER/osu-mpich, and the bare loops of mpi_bare.c.
# MPI_LIBRARIES and MPI_PARTS choose among the libraries and among the parts: bare, sweep and points.
# MPI_POINTS lists the points, as test:size, and OSU_FLAGS gives OSU more flags there, such as a longer warm-up.
# MPI_BARE is a regular expression for the rows of bare; latency_mt, which needs another thread level, must stand alone.
# shellcheck source=scripts/peers/bare.bash
source "$(dirname "${BASH_SOURCE[0]}")/bare.bash"
points=${MPI_POINTS:-latency:8 bw:1048576 bibw:65536 mbw_mr:8 put_latency:65536 get_bw:65536 bcast:65536 allreduce:8 alltoall:65536
	get_acc_latency:8 latency_persistent:8 bw_persistent:65536 alltoallw:65536 allreduce_persistent:8 iallgather:65536 neighbor_alltoall:65536 latency_mt:8}
export PAIR_GRAPH=$sources/../../testdata/mpi/pair.adj
read -ra osu_flags <<<"${OSU_FLAGS:-}"

launch() { "mpirun.$library" -np 2 -bind-to core "$@"; }
osu_program() { find "$PEERS/osu-$library" -type f -name "osu_$1" 2>/dev/null | grep . || echo "$PEERS/osu-$library/osu_$1"; }

# figure POINT COMMAND... prints the first figure of the point's row.
figure() {
	local flags=()
	case $1 in
	*neighbor*) flags=(-N "graph:$PAIR_GRAPH") ;;
	latency_mt:*) flags=(-t 1:1) ;;
	esac
	launch "${@:2}" "${flags[@]}" -m "${1#*:}:${1#*:}" | awk -v point="$1" '/^[0-9]/ { print point, $2 }'
}
our_points() { for p in $points; do figure "$p" "$GOBENCH" "osu_${p%:*}" --quiet --no-record; done; }
osu_points() { for p in $points; do figure "$p" "$(osu_program "${p%:*}")" "${osu_flags[@]}"; done; }

# whole_sweep COMMAND... prints the default latency sweep, and the seconds from launch to exit.
whole_sweep() {
	local start=$EPOCHREALTIME
	launch "$@" | awk '/^[0-9]/ { print "latency:" $1, $2 }'
	awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print "seconds", end - start }'
}
our_sweep() { whole_sweep "$GOBENCH" osu_latency --quiet; }
osu_sweep() { whole_sweep "$(osu_program latency)"; }

# spread prints the standard deviation of each figure's logarithm over the launches, averaged over the sizes
# for which OSU has the same count.
spread() {
	awk '$3 ~ /^latency/ {
		k = $1 SUBSEP $3; n[k]++; sum[k] += log($4); squares[k] += log($4) ^ 2
		group[k] = $1 (substr($3, 9) + 0 > 8192 ? " above" : " up to") " 8 KiB"
	}
	END {
		for (k in n) if (n[k] > 1) { total[group[k]] += sqrt((squares[k] - sum[k] ^ 2 / n[k]) / (n[k] - 1)); sizes[group[k]]++ }
		for (g in total) printf "%s varies by %.1f%% from launch to launch\n", g, 100 * total[g] / sizes[g]
	}' "$SCRATCH/figures" | sort
}

for library in ${MPI_LIBRARIES:-openmpi mpich}; do
	have "mpirun.$library" || continue
	for part in ${MPI_PARTS:-bare sweep points}; do
		echo "-- $library, $part"
		case $part in
		bare) build_bare mpi_bare.c "mpicc.$library" && beside_bare 20 mpisweep --only "${MPI_BARE:-.}" ;;
		sweep) have "$(osu_program latency)" && alternate 30 our_sweep osu_sweep && spread ;;
		points) have "$(osu_program latency)" && alternate 30 our_points osu_points ;;
		esac || true
	done
done
