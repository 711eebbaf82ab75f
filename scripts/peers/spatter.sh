#!/usr/bin/env bash
# Spatter's amg, lulesh, nekbone and cpu-stream files on one thread and on all cores, in MB/s of the
# best run. "mean" is the geometric mean over their configurations.
# Peers: FOLDER/spatter, built with OpenMP and -O3 -march=native, and its FOLDER/standard-suite.
# FOLDER/spatter-stock, if there, is a build without -march, which has no gather instructions.
# THREADS overrides the counts of threads.
cores=$(lscpu -p=socket,core | grep -v '^#' | sort -u | wc -l)
suite=$PEERS/standard-suite

# rates COMMAND... runs it on each file.
rates() {
	local file
	for file in app-traces/{amg,lulesh,nekbone} basic-tests/cpu-stream; do
		"$@" -v0 -t "$threads" -f "$suite/$file.json" | awk -v name="${file#*/}" '$1 ~ /^[0-9]+$/ { print name "/" $1, $4 }'
	done | awk '{ print; sum += log($2) } END { if (NR) print "mean", exp(sum / NR) }'
}

ours() { rates "$GOBENCH" spatter --quiet; }

theirs() { OMP_NUM_THREADS=$threads OMP_PLACES=cores OMP_PROC_BIND=spread rates "$PEERS/$1" -b openmp --dense-buffers; }

native() { theirs spatter; }

stock() { theirs spatter-stock; }

if [[ ! -d $suite ]]; then
	echo "not compared: $suite is missing"
elif have "$PEERS/spatter"; then
	builds=(native)
	have "$PEERS/spatter-stock" && builds+=(stock)
	for threads in ${THREADS:-$(printf '%s\n' 1 "$cores" | uniq)}; do
		echo "threads: $threads"
		alternate 6 ours "${builds[@]}"
	done
fi
