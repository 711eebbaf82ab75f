#!/usr/bin/env bash
# Cycles for an element at stride 5, as geometric means over the sizes that fit L2, those that fit L3 and
# the others. Lower is better. Both sides are told the same frequency and run on the same CPU.
# ROWS is the number of sizes (default 23, which is 107 MB; the plain program has 15).
# Peers: gather-bench's programs, as FOLDER/gather-ISA, gather-md-aos-ISA and gather-md-soa-ISA, where ISA is
# one of ISAS (default "avx512 avx2"). LAYOUTS overrides "plain aos soa".
cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
ghz=$("$GOBENCH" gather --max-elems 1024 --pin "$cpu" --quiet | awk -F, 'NR == 2 { print $3 }')

# first_rows COMMAND... ends it after the rows that count, since gather-bench would go on for minutes.
first_rows() {
	head -n $((4 + rows)) < <(exec taskset -c "$cpu" stdbuf -oL "$@")
	kill $! 2>/dev/null || true
}

means_of() {
	first_rows "$@" |
		awk -F, -v name="$name" -v l2="$(cache L2)" -v l3="$(cache L3)" '
			NR > 4 { level = 1 + (1000 * $2 > l2 + 0) + (1000 * $2 > l3 + 0); sum[level] += log($NF); n[level]++ }
			END {
				for (level = 1; level <= split("L2 L3 memory", label, " "); level++)
					if (n[level]) print name "/" label[level], exp(sum[level] / n[level])
			}'
}

ours() { means_of "$GOBENCH" "${program[@]}" -s 5 -f "$ghz" --isa "$isa" --min-elems "$first" --max-elems "$last" --quiet; }

gather_bench() { means_of "$PEERS/$name" "${arguments[@]}"; }

for isa in ${ISAS:-avx512 avx2}; do
	for layout in ${LAYOUTS:-plain aos soa}; do
		name=gather-md-$layout-$isa program=(gather_md --layout "$layout") arguments=(-s 5 -f "$ghz") first=512 rows=${ROWS:-23}
		if [[ $layout == plain ]]; then
			name=gather-$isa program=(gather) arguments=(5 "$ghz") first=1024 rows=$((rows < 15 ? rows : 15))
		fi
		last=$(awk -v n=$first -v rows="$rows" 'BEGIN { print int(1.1 * n * 1.5 ^ (rows - 1)) }')
		if have "$PEERS/$name" && "$GOBENCH" gather --isa "$isa" --max-elems 1 --quiet >/dev/null; then
			alternate 5 ours gather_bench
		fi
	done
done
