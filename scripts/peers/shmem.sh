#!/usr/bin/env bash
# OpenSHMEM on 2 PEs under oshrun: times in microseconds, so a ratio under 1 is in gobench's favour.
# Peers: a bare C loop in gobench's own launch (needs oshcc), and OSU's osu_oshm_* programs in FOLDER.

# Open MPI 4 crashes in shmem_finalize without this; gobench sets it by itself.
launch() { OMPI_MCA_memory=^patcher oshrun -np 2 --bind-to core "$@"; }

ours_beside_bare() {
	launch env LD_PRELOAD="$SCRATCH/bare.so" "$GOBENCH" shmem_putmem --benchtype latency --min 8 --max 8 --ntimes 200000 --quiet >"$SCRATCH/launch"
	awk '$1 == 8 { print "put_8_same_launch", $2 }' "$SCRATCH/launch"
	# shellcheck disable=SC2154 # round is that of alternate
	awk '$1 == "bare" { print "bare_loop", round, "put_8_same_launch", $2 }' round="$round" "$SCRATCH/launch" >>"$SCRATCH/figures"
}

# rows NAME picks three sizes from a table.
rows() { awk -v name="$1" '$1 == 8 || $1 == 4096 || $1 == 1048576 { print name "_" $1, $2 }'; }

# shmembench's layout has more digits than OSU's.
ours() {
	local test
	for test in "${tests[@]}"; do
		launch "$GOBENCH" "osu_oshm_$test" --format table --quiet | rows "$test"
	done
}

osu() {
	local test
	for test in "${tests[@]}"; do
		case $test in
		put | get) launch "$PEERS/osu_oshm_$test" heap ;;
		*) launch "$PEERS/osu_oshm_$test" ;;
		esac | rows "$test"
	done
}

if have oshcc; then
	oshcc -O2 -shared -fPIC -o "$SCRATCH/bare.so" "$(dirname "${BASH_SOURCE[0]}")/shmem-bare.c" -ldl
	alternate 30 ours_beside_bare
fi
read -ra tests <<<"${SHMEM_TESTS:-put get broadcast}"
if have "$PEERS/osu_oshm_put"; then
	alternate 30 ours osu
fi
