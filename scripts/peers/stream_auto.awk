# Reads lines of "auto|forced round kernel variant rate" and prints the table that stream_auto.sh describes.
!($3 in launches) { kernels[++kernelCount] = $3; launches[$3] = 0 }
{ rounds = $2 + 1 }
$1 == "auto" { chosen[$3, ++launches[$3]] = $4 }
$1 == "forced" {
	if (!($4 in known)) { known[$4]; variants[++variantCount] = $4 }
	rate[$3, $4, $2] = $5
}

function median(v, n,    i, j, t) {
	for (i = 2; i <= n; i++)
		for (j = i; j > 1 && v[j - 1] > v[j]; j--) {
			t = v[j]; v[j] = v[j - 1]; v[j - 1] = t
		}
	return (v[int((n + 1) / 2)] + v[int(n / 2) + 1]) / 2
}

END {
	printf "%-7s %-24s %7s %7s\n", "kernel", "variant", "loss", "chosen"
	for (k = 1; k <= kernelCount; k++) {
		kernel = kernels[k]
		for (round = 0; round < rounds; round++) {
			for (i = 1; i <= variantCount; i++) list[i] = rate[kernel, variants[i], round]
			typical[round] = median(list, variantCount)
		}
		best = near = 0
		for (i = 1; i <= variantCount; i++) {
			for (round = 0; round < rounds; round++) list[round + 1] = rate[kernel, variants[i], round] / typical[round]
			score[i] = median(list, rounds)
			if (score[i] > best) best = score[i]
		}
		for (i = 1; i <= variantCount; i++) {
			times = 0
			for (launch = 1; launch <= launches[kernel]; launch++) times += chosen[kernel, launch] == variants[i]
			if (score[i] >= 0.98 * best) near += times
			if (times || score[i] == best) printf "%-7s %-24s %6.1f%% %7d\n", kernel, variants[i], 100 * (1 - score[i] / best), times
		}
		printf "%-7s within 2%% of the best in %d of %d launches (%d rounds)\n", kernel, near, launches[kernel], rounds
	}
}
