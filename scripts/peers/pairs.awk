# Reads lines of "name ours bare", two times that were taken one straight after the other. For each name it
# prints the medians, and the median of the pairs' ratios with its 95% interval. That interval needs no
# assumption about the noise, which on a shared machine spoils some pairs altogether.
$2 > 0 && $3 > 0 {
	if (!($1 in count))
		name[++rows] = $1
	n = ++count[$1]
	ours[$1, n] = $2; bare[$1, n] = $3; ratio[$1, n] = $2 / $3
}

# median leaves a row's values in order in `sorted`.
function median(values, row, n,    i, j) {
	for (i = 1; i <= n; i++) {
		for (j = i; j > 1 && sorted[j - 1] > values[row, i] + 0; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = values[row, i] + 0
	}
	return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

END {
	limit = 1.02
	printf "%-36s %12s %12s %7s  %s\n", "figure", "gobench", "bare loop", "ratio", "95% interval"
	for (row = 1; row <= rows; row++) {
		n = count[name[row]]
		printf "%-36s %12.5g %12.5g", name[row], median(ours, name[row], n), median(bare, name[row], n)
		printf " %7.3f", median(ratio, name[row], n)
		rank = int((n + 1) / 2 - 0.98 * sqrt(n)) # the binomial's 2.5% point, rounded outwards
		verdict = rank < 1 ? "unresolved" : sorted[rank] > limit ? "over" : sorted[n + 1 - rank] > limit ? "unresolved" : "within"
		if (rank >= 1)
			printf "  %.3f-%.3f", sorted[rank], sorted[n + 1 - rank]
		printf " (%d pairs)%s\n", n, verdict == "within" ? "" : " " verdict
		total[verdict]++
	}
	printf "%d within 2%%, %d unresolved, %d over\n", total["within"], total["unresolved"], total["over"]
}
