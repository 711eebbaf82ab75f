#!/usr/bin/env bash
# The MPI sweeps on two bound ranks, in microseconds and MB/s, under Open MPI and MPICH.
# Peers: OSU 7 installed under FOLDER/osu-openmpi and FOLDER/osu-mpich, and the bare loops of mpi_bare.c.
# MPI_LIBRARIES and MPI_PARTS choose among the libraries and among the parts: bare, sweep and points.
# MPI_POINTS lists the points, as test:size. MPI_BARE is a regular expression for the rows of bare.
# shellcheck source=scripts/peers/bare.bash
source "$(dirname "${BASH_SOURCE[0]}")/bare.bash"
points=${MPI_POINTS:-latency:8 bw:1048576 bw:8 bibw:1048576 put_latency:8 get_bw:65536 allreduce:8 alltoall:65536}

launch() { "mpirun.$library" -np 2 -bind-to core "$@"; }
osu_program() { find "$PEERS/osu-$library" -type f -name "osu_$1" 2>/dev/null | grep . || echo "$PEERS/osu-$library/osu_$1"; }

# The table has two decimals, which are too few for a put.
ours_at() { launch "${@:3}" "$GOBENCH" "mpi_$1" -m "$2:$2" --quiet --no-record --format json; }
figure() { awk '/"(time|bandwidth)": \{/ { scale = /time/ ? 1e6 : 1e-6 } scale && /"value":/ { print $2 * scale; scale = 0 }'; }

our_points() { for p in $points; do echo "$p $(ours_at "${p%:*}" "${p#*:}" | figure)"; done; }
osu_points() { for p in $points; do launch "$(osu_program "${p%:*}")" -m "${p#*:}:${p#*:}" | awk -v p="$p" '/^[0-9]/ { print p, $2 }'; done; }

# whole_sweep COMMAND... prints the default latency sweep, and the seconds from launch to exit.
whole_sweep() {
	local start=$EPOCHREALTIME
	launch "$@" | awk '/^[0-9]/ { print "latency:" $1, $2 }'
	awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print "seconds", end - start }'
}
our_sweep() { whole_sweep "$GOBENCH" osu_latency --quiet; }
osu_sweep() { whole_sweep "$(osu_program latency)"; }

# spread prints the standard deviation of each figure's logarithm over the launches, averaged over the sizes.
spread() {
	awk '$3 ~ /^latency/ { k = $1 SUBSEP $3; n[k]++; sum[k] += log($4); squares[k] += log($4) ^ 2; runner[k] = $1 }
	END {
		for (k in n) if (n[k] > 1) { total[runner[k]] += sqrt((squares[k] - sum[k] ^ 2 / n[k]) / (n[k] - 1)); sizes[runner[k]]++ }
		for (r in total) printf "%s varies by %.1f%% from launch to launch\n", r, 100 * total[r] / sizes[r]
	}' "$SCRATCH/figures"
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
