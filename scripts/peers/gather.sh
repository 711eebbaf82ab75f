#!/usr/bin/env bash
# Cycles for an element at stride 5, as the geometric mean over the first ROWS sizes (default and at most 15).
# Lower is better. Both sides are told the same frequency and run on the same CPU.
# Peers: gather-bench's programs, as FOLDER/gather-ISA, gather-md-aos-ISA and gather-md-soa-ISA, where ISA is
# one of ISAS (default "avx512 avx2").
rows=${ROWS:-15}
cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
ghz=$("$GOBENCH" gather --max-elems 1024 --pin "$cpu" --quiet | awk -F, 'NR == 2 { print $3 }')

# mean_of COMMAND... reads the rows that count. The command then ends on its broken pipe.
mean_of() {
	{ taskset -c "$cpu" stdbuf -oL "$@" || true; } | head -n $((4 + rows)) |
		awk -F, -v name="$name" 'NR > 4 { sum += log($NF); n++ } END { if (n) print name, exp(sum / n) }'
}

ours() { mean_of "$GOBENCH" "${program[@]}" -s 5 -f "$ghz" --isa "$isa" --min-elems "$first" --max-elems "$last" --quiet; }

gather_bench() { mean_of "$PEERS/$name" "${arguments[@]}"; }

for isa in ${ISAS:-avx512 avx2}; do
	for layout in plain aos soa; do
		name=gather-md-$layout-$isa program=(gather_md --layout "$layout") arguments=(-s 5 -f "$ghz") first=512
		if [[ $layout == plain ]]; then
			name=gather-$isa program=(gather) arguments=(5 "$ghz") first=1024
		fi
		last=$(awk -v n=$first -v rows="$rows" 'BEGIN { print int(1.1 * n * 1.5 ^ (rows - 1)) }')
		if have "$PEERS/$name" && "$GOBENCH" gather --isa "$isa" --max-elems 1 --quiet >/dev/null; then
			alternate 5 ours gather_bench
		fi
	done
done
