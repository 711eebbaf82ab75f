#!/usr/bin/env bash
# Sourced by the comparisons of communication loops with bare ones, through internal/testkit/bareloop.
# They measure the checkout, whatever GOBENCH says, and so need Go.
sources=$(dirname "${BASH_SOURCE[0]}")

# build_bare SOURCE COMPILER... puts the loops at a low address, as far from the library as a program is:
# processors predict far calls worse, and a neighbour of the library would gain about 2 ns on each call.
# With -fno-plt they call it as directly as a program can.
build_bare() {
	have "$2" && "${@:2}" -O2 -fno-plt -shared -fPIC -Wl,-Ttext-segment=0x20000000 -o "$SCRATCH/bare.so" "$sources/$1"
}

# beside_bare LAUNCHES PACKAGE ARGUMENT... starts the package's test binary with the function `launch`. It
# takes many launches, since where the stack and the libraries fall can move a short call by 3% for a whole one.
beside_bare() {
	local round program=$SCRATCH/$2/gobench
	go test -C "$sources/../.." -c -o "$program" "./internal/benchmarks/$2" || return
	for ((round = 0; round < ${ROUNDS:-$1}; round++)); do
		launch env GOBENCH_UNDER_TEST=1 LD_PRELOAD="$SCRATCH/bare.so" "$program" beside_bare --quiet --no-record --timeout 20 "${@:3}" </dev/null |
			sed "s/$/ $round/" || break
	done | awk -f "$sources/pairs.awk"
}
