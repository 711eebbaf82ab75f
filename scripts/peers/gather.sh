#!/usr/bin/env bash
# Cycles for an element at stride 5, by the cache that the arrays fit. Lower is better. The peer stops after
# each size while gobench runs the same one on the same CPU, and both time 2^23 loads: see gather_turns.c.
# Both have huge pages where the system gives them; with PAGES=own the peer allocates as it does alone.
# ITEMS bounds the sizes (default 400000, where the plain program ends). With BY=size each has its own row.
# Peers: gather-bench's programs, as FOLDER/gather-ISA, gather-md-aos-ISA and gather-md-soa-ISA, where ISA is
# one of ISAS (default "avx512 avx2"). LAYOUTS overrides "plain aos soa".
sources=$(dirname "${BASH_SOURCE[0]}")
have cc || return 0
cc -O2 -shared -fPIC -o "$SCRATCH/turns.so" "$sources/gather_turns.c" -ldl
mkfifo "$SCRATCH/next"
cpu=$(taskset -cp $$ | sed 's/.*[-,: ]//')
ghz=$("$GOBENCH" gather --max-elems 1024 --pin "$cpu" --quiet | awk -F, 'NR == 2 { print $3 }')
l1=$(cache L1d) l2=$(cache L2) l3=$(cache L3)

# take_turns PEER GOBENCH_ARGUMENT... reads the peer's table, and prints "name ours theirs round" for each row.
take_turns() {
	local row ours items bytes levels=(L1 L2 L3 memory) group
	while IFS=', ' read -ra row; do
		[[ ${row[0]:-} =~ ^[0-9]+$ ]] || continue
		ours=$("$GOBENCH" "${@:2}" --pin "$cpu" -s 5 -f "$ghz" --min-elems "${row[0]}" --max-elems "${row[0]}" \
			--twarm 1 --ntest 1 --quiet --no-record </dev/null)
		items=${row[0]} bytes=$((${row[1]%.*} * 1000))
		group=${levels[(bytes > l1) + (bytes > l2) + (bytes > l3)]}
		[[ ${BY:-} != size ]] || group=$items
		echo "$1/$group ${ours##*[, ]} ${row[-1]} $round"
		((items * 3 / 2 <= ${ITEMS:-400000})) || break
		echo >&3
	done
}

# launch PEER runs it once, beside gobench.
launch() {
	local layout=${1%-*} ours=(gather) theirs=(5 "$ghz")
	[[ $layout == gather ]] || ours=(gather_md --layout "${layout##*-}") theirs=(-s 5 -f "$ghz")
	# shellcheck disable=SC2094 # it is a pipe; open for reading too, it takes a line after the last size
	taskset -c "$cpu" env LD_PRELOAD="$SCRATCH/turns.so" "$PEERS/$1" "${theirs[@]}" <"$SCRATCH/next" |
		take_turns "$1" "${ours[@]}" --isa "${1##*-}" 3<>"$SCRATCH/next"
}

found=()
for isa in ${ISAS:-avx512 avx2}; do
	for layout in ${LAYOUTS:-plain aos soa}; do
		peer=gather-md-$layout-$isa
		[[ $layout != plain ]] || peer=gather-$isa
		if have "$PEERS/$peer" && "$GOBENCH" gather --isa "$isa" -f "$ghz" --max-elems 1024 --ntest 1 --quiet >/dev/null; then
			found+=("$peer")
		fi
	done
done
((${#found[@]})) || return 0
for ((round = 0; round < ${ROUNDS:-15}; round++)); do
	for peer in "${found[@]}"; do
		launch "$peer"
	done
done | awk -f "$sources/pairs.awk" | sed "1s/bare loop/   peer's/"
