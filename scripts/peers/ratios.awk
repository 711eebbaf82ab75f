# Reads lines of "runner round name figure" and prints the table that compare-peers describes.
{
	figure[$1, $2, $3] = $4
	if ($1 != ours && !(($1, $3) in seen)) {
		seen[$1, $3]
		peer[++rows] = $1
		name[rows] = $3
	}
}

function median(v, n,    i, j, t) {
	for (i = 2; i <= n; i++)
		for (j = i; j > 1 && v[j - 1] > v[j]; j--) {
			t = v[j]; v[j] = v[j - 1]; v[j - 1] = t
		}
	return (v[int((n + 1) / 2)] + v[int(n / 2) + 1]) / 2
}

# Student's t at 97.5%, by its expansion around the normal quantile.
function student(df) {
	return df == 1 ? 12.71 : df == 2 ? 4.30 : 1.96 + 2.372 / df + 2.823 / df ^ 2 + 2.556 / df ^ 3
}

END {
	printf "%-28s %-18s %12s %12s %7s  %s\n", "figure", "peer", "gobench", "peer's", "ratio", "95% interval"
	for (row = 1; row <= rows; row++) {
		n = sum = squares = 0
		for (round = 0; round < rounds; round++) {
			x = figure[ours, round, name[row]] + 0
			y = figure[peer[row], round, name[row]] + 0
			if (x > 0 && y > 0) {
				mine[++n] = x; theirs[n] = y
				sum += log(x / y); squares += log(x / y) ^ 2
			}
		}
		if (n == 0)
			continue
		printf "%-28s %-18s %12.5g %12.5g %7.3f", name[row], peer[row], median(mine, n), median(theirs, n), exp(sum / n)
		if (n > 1) {
			variance = (squares - sum ^ 2 / n) / (n - 1)
			half = student(n - 1) * sqrt((variance > 0 ? variance : 0) / n)
			printf "  %.3f-%.3f", exp(sum / n - half), exp(sum / n + half)
		}
		printf " (%d rounds)\n", n
	}
}
