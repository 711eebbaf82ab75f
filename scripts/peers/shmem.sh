#!/usr/bin/env bash
# OpenSHMEM on two bound PEs under oshrun: times in microseconds, so a ratio under 1 is in gobench's favour.
# Peers: the bare loops of shmem_bare.c, FOLDER/shmembench, and OSU 7 installed under FOLDER/osu-oshm.
# SHMEM_PARTS chooses among the parts: bare, shmembench and osu. SHMEM_TESTS is a regular expression for the rows'
# names. SHMEM_NTIMES is the count beside shmembench: lower it on a slow transport.
# shellcheck source=scripts/peers/bare.bash
source "$(dirname "${BASH_SOURCE[0]}")/bare.bash"

# Open MPI 4 crashes in shmem_finalize without this; gobench sets it by itself.
launch() { OMPI_MCA_memory=^patcher oshrun -np 2 --bind-to core "$@"; }

# ours ARGUMENT... prints the size and the time of each valid row, with more digits than a table has.
ours() { launch "$GOBENCH" "$@" --quiet --no-record --format csv | awk -F, '$9 == "time" && $8 == "true" { print $5 + 0, $12 * 1e6 }'; }

# each FUNCTION TEST... picks a few sizes from the sizes and times that the function prints for each test.
each() {
	local test
	for test in "${@:2}"; do
		[[ $test =~ ${SHMEM_TESTS:-.} ]] || continue
		"$1" "$test" | awk -v test="$test" '$1 ~ /^(0|8|4096|65536|1048576)$/ { print test ($1 ? ":" $1 : ""), $2 }'
	done
}

# shmembench's bw of a get or of an _nbi routine completes each call, as gobench's latency does. The rest time other
# things than gobench's: puts are only fenced, collectives overlap, and half of the atomics stay on their own PE.
# It has no warm-up, so the sweep begins with a size that is not compared.
routines=(getmem putmem_nbi getmem_nbi barrier_all)
ntimes=${SHMEM_NTIMES:-20000}
sweep=(--min 4 --max 65536 --ntimes "$ntimes")
our_routine() { ours "shmem_$1" --benchtype latency "${sweep[@]}"; }
# Its times have two decimals, so they are worked out from its bandwidth, whose MB is 2^20 bytes, and from its total.
its_routine() {
	local type=bw
	[[ $1 != barrier_all ]] || type=latency
	launch "$PEERS/shmembench" --bench "shmem_$1" --benchtype $type "${sweep[@]}" |
		awk -v n="$ntimes" '$1 ~ /^[0-9]+$/ && $3 > 0 { print $1, $1 / 1.048576 / $3 } /^Total Time/ { print 0, $NF / n }'
}
our_routines() { each our_routine "${routines[@]}"; }
shmembench() { each its_routine "${routines[@]}"; }

programs=(put get broadcast reduce)
osu_program() { find "$PEERS/osu-oshm" -type f -name "osu_oshm_$1" 2>/dev/null | grep . || echo "$PEERS/osu-oshm/osu_oshm_$1"; }
our_program() { ours "osu_oshm_$1"; }
its_program() {
	case $1 in
	put | get) launch "$(osu_program "$1")" heap ;;
	*) launch "$(osu_program "$1")" ;;
	esac
}
our_programs() { each our_program "${programs[@]}"; }
osu() { each its_program "${programs[@]}"; }

have oshrun || return 0
for part in ${SHMEM_PARTS:-bare shmembench osu}; do
	echo "-- $part"
	case $part in
	bare) build_bare shmem_bare.c oshcc && beside_bare 25 openshmem --only "${SHMEM_TESTS:-.}" ;;
	shmembench) have "$PEERS/shmembench" && alternate 30 our_routines shmembench ;;
	osu) have "$(osu_program put)" && alternate 30 our_programs osu ;;
	esac || true
done
