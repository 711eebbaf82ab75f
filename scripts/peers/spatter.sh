#!/usr/bin/env bash
# Files of Spatter's standard suite on one thread and on all cores, in MB/s of the best run. The peer's
# figure for a configuration is that of its better build. "FILE/mean" and "mean" are geometric means over
# configurations, and "mean/BUILD" holds the latter against one build alone.
# Peers: FOLDER/spatter, built with OpenMP and -O3 -march=native, and its FOLDER/standard-suite.
# FOLDER/spatter-stock, if there, is a build without -march, which has no gather instructions.
# FOLDER/gobench-earlier, if there, is another release to compare with.
# THREADS overrides the counts of threads, and FILES the files (default "amg lulesh nekbone cpu-stream").
# SHRINK divides each count over 200,000, for both sides: cpu-ustride and pennant take minutes a launch.
suite=$PEERS/standard-suite
read -ra files <<<"${FILES:-amg lulesh nekbone cpu-stream}"

# rates COMMAND... runs it on each file.
rates() {
	local file
	for file in "${files[@]}"; do
		"$@" -v0 -t "$threads" -f "$SCRATCH/$file.json" | awk -v file="$file" '$1 ~ /^[0-9]+$/ { print file "/" $1, $4 }'
	done
}

# with_means adds them to the rates that it reads.
with_means() {
	awk -F'[/ ]' -v files="${files[*]}" '
		{ print; sum[$1] += log($3); n[$1]++; all += log($3) }
		END {
			for (i = 1; i <= split(files, file, " "); i++)
				if (n[file[i]]) print file[i] "/mean", exp(sum[file[i]] / n[file[i]])
			if (NR) print "mean", exp(all / NR)
		}'
}

ours() {
	rates "$GOBENCH" spatter --quiet | with_means | awk '{ print } $1 == "mean" { print "mean/spatter", $2; print "mean/spatter-stock", $2 }'
}

earlier() { rates "$PEERS/gobench-earlier" spatter --quiet | with_means; }

better_build() {
	local build
	for build in "${builds[@]}"; do
		OMP_NUM_THREADS=$threads OMP_PLACES=cores OMP_PROC_BIND=spread rates "$PEERS/$build" -b openmp --dense-buffers >"$SCRATCH/$build.rates"
	done
	awk '!($1 in best) { order[++n] = $1 } $2 > best[$1] + 0 { best[$1] = $2 }
		END { for (i = 1; i <= n; i++) print order[i], best[order[i]] }' "$SCRATCH"/*.rates | with_means
	for build in "${builds[@]}"; do
		with_means <"$SCRATCH/$build.rates" | sed -n "s|^mean |mean/$build |p"
	done
}

if [[ ! -d $suite ]]; then
	echo "not compared: $suite is missing"
elif have "$PEERS/spatter" && have jq; then
	builds=(spatter) rivals=(better_build)
	[[ ! -x $PEERS/gobench-earlier ]] || rivals+=(earlier)
	have "$PEERS/spatter-stock" && builds+=(spatter-stock)
	for file in "${files[@]}"; do
		jq --argjson by "${SHRINK:-1}" 'map(if .count > 200000 then .count |= (. / $by | floor) else . end)' \
			"$suite"/*/"$file.json" >"$SCRATCH/$file.json"
	done
	for threads in ${THREADS:-$(printf '%s\n' 1 "$CORES" | uniq)}; do
		echo "threads: $threads"
		alternate 6 ours "${rivals[@]}"
	done
fi
