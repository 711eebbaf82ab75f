# Reads lines of "name ours bare launch", with two times that were taken one straight after the other. For
# each name it prints the medians, and the median ratio with its 95% interval. Noise on a shared machine
# spoils some pairs altogether, and where the stack and the libraries fall moves all pairs of a launch alike.
# So each launch counts once, with its median, and the interval assumes only that launches are independent.
$2 > 0 && $3 > 0 {
	if (!($1 in count))
		name[++rows] = $1
	if (!(($1, $4) in pairs))
		launch[$1, ++count[$1]] = $1 SUBSEP $4
	n = ++pairs[$1, $4]
	ours[$1, $4, n] = $2; bare[$1, $4, n] = $3; ratio[$1, $4, n] = $2 / $3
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

# overall is the median of the launches' medians, and leaves those in `sorted`.
function overall(values, row,    i, medians) {
	for (i = 1; i <= count[row]; i++)
		medians[row, i] = median(values, launch[row, i], pairs[launch[row, i]])
	return median(medians, row, count[row])
}

END {
	limit = 1.02
	printf "%-36s %12s %12s %7s  %s\n", "figure", "gobench", "bare loop", "ratio", "95% interval"
	for (row = 1; row <= rows; row++) {
		n = count[name[row]]
		printf "%-36s %12.5g %12.5g", name[row], overall(ours, name[row]), overall(bare, name[row])
		printf " %7.3f", overall(ratio, name[row])
		rank = int((n + 1) / 2 - 0.98 * sqrt(n)) # the binomial's 2.5% point, rounded outwards
		verdict = rank < 1 ? "unresolved" : sorted[rank] > limit ? "over" : sorted[n + 1 - rank] > limit ? "unresolved" : "within"
		if (rank >= 1)
			printf "  %.3f-%.3f", sorted[rank], sorted[n + 1 - rank]
		printf " (%d launches)%s\n", n, verdict == "within" ? "" : " " verdict
		total[verdict]++
	}
	printf "%d within 2%%, %d unresolved, %d over\n", total["within"], total["unresolved"], total["over"]
}
