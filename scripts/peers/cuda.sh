#!/usr/bin/env bash
# The CUDA back end on GPU 0, in MB/s. Triad is held against the driver's device-to-device copy.
# Peers: FOLDER/spatter-cuda with its inputs in FOLDER/standard-suite, and FOLDER/cuda-gather-bench.
# Both sides count the same bytes, and neither stores what it gathers.

if ! problem=$("$GOBENCH" cuda_copy --size 8 --direction device_to_device --quiet --no-record 2>&1); then
	echo "not compared: ${problem##*gobench: }"
	return
fi

triad() { "$GOBENCH" stream --backend cuda --quiet | awk '/^Triad:/ { print "Triad", $2 }'; }

device_copy() { "$GOBENCH" cuda_copy --direction device_to_device --quiet | awk '/^device_to_device/ { print "Triad", $2 }'; }

alternate 5 triad device_copy

# suite COMMAND... runs Spatter's GPU files. The first of LULESH stores to the same 16 elements 4e9 times
# each, which would take longer than all the rest, so its count is cut to a hundredth.
suite() {
	local file
	for file in "$PEERS"/standard-suite/{basic-tests/gpu-*,app-traces/*_gpu}.json; do
		sed 's/\b250000000\b/2500000/' "$file" >"$SCRATCH/suite.json"
		"$@" -b cuda -v0 -f "$SCRATCH/suite.json" | awk -v name="$(basename "$file" .json)" '$1 ~ /^[0-9]+$/ { print name "/" $1, $4 }'
	done
}

our_spatter() { suite "$GOBENCH" spatter --quiet; }

spatter() { suite "$PEERS/spatter-cuda"; }

if have "$PEERS/spatter-cuda"; then
	alternate 3 our_spatter spatter
fi

# sweep COMMAND... gathers three dimensions in cache and beyond it, at a short and a long stride.
sweep() {
	local stride n
	for stride in 1 17; do
		for n in 100003 58270657; do
			"$@" --stride $stride --min-elems $n --max-elems $n |
				awk -F, -v stride=$stride '$1 + 0 > 0 { print "gather_md/" stride "/" $1 + 0, $6 * 1000 }'
		done
	done
}

our_gather() { sweep "$GOBENCH" gather_md --backend cuda --quiet; }

gather_bench() { sweep "$PEERS/cuda-gather-bench"; }

if have "$PEERS/cuda-gather-bench"; then
	alternate 3 our_gather gather_bench
fi
