# Reads the lines of sweep_noise.sh, "runner round name figure". A deviation is the logarithm of a latency over that
# size's median in all launches of the runner. Of each launch, it takes
#   - the step: the mean difference between the deviations of neighbouring sizes, which an offset of the launch leaves alone;
#   - the spread: the standard deviation of the deviations, which also shows a launch that is slower in a whole range of sizes.
# It prints their medians over the launches.
$3 ~ /^latency:/ {
	figure[$1, $2, $3] = log($4)
	if (!($3 in known)) {
		known[$3]
		size[++sizes] = $3
	}
	if ($2 >= rounds)
		rounds = $2 + 1
}
$3 == "warnings" && $4 > 0 { warned[$1]++ }

function median(v, n,    i, j, t) {
	for (i = 2; i <= n; i++)
		for (j = i; j > 1 && v[j - 1] > v[j]; j--) {
			t = v[j]; v[j] = v[j - 1]; v[j - 1] = t
		}
	return (v[int((n + 1) / 2)] + v[int(n / 2) + 1]) / 2
}

function summarise(runner,    s, r, v, d, last, sum, squares, steps, spreads) {
	for (s = 1; s <= sizes; s++) {
		for (r = 0; r < rounds; r++)
			v[r + 1] = figure[runner, r, size[s]]
		usual[runner, s] = median(v, rounds)
	}
	for (r = 0; r < rounds; r++) {
		sum = squares = 0
		for (s = 1; s <= sizes; s++) {
			d = figure[runner, r, size[s]] - usual[runner, s]
			if (s > 1)
				steps[r + 1] += sqrt((d - last) ^ 2) / (sizes - 1)
			sum += d; squares += d ^ 2; last = d
		}
		spreads[r + 1] = sqrt((squares - sum ^ 2 / sizes) / (sizes - 1))
	}
	step[runner] = median(steps, rounds)
	spread[runner] = median(spreads, rounds)
}

END {
	if (rounds < 3) {
		print "Noise takes three launches or more."
		exit
	}
	summarise("in_turns"); summarise("osu"); summarise("with_counts")
	format = "%s: %.1f%% against OSU's %.1f%%, or %.2f of it; with counts %.1f%%\n"
	printf format, "step between neighbouring sizes", 100 * step["in_turns"], 100 * step["osu"], step["in_turns"] / step["osu"], 100 * step["with_counts"]
	printf format, "spread over all sizes", 100 * spread["in_turns"], 100 * spread["osu"], spread["in_turns"] / spread["osu"], 100 * spread["with_counts"]
	for (s = 1; s <= sizes; s++) {
		ratio[s] = exp(usual["in_turns", s] - usual["with_counts", s])
		near += ratio[s] >= 0.95 && ratio[s] <= 1.05
	}
	middle = median(ratio, sizes)
	printf "medians over launches, over those with counts: %.2f (%.2f to %.2f); %d of %d sizes within 5%%\n", middle, ratio[1], ratio[sizes], near, sizes
	printf "%d of %d default sweeps carried a warning\n", warned["in_turns"], rounds
}
