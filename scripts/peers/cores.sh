#!/usr/bin/env bash
# core_latency on one pair of CPUs, in ns. The two should agree, so the ratio's target is 1.
# Peer: FOLDER/core-to-core-latency, from github.com/nviennot/core-to-core-latency, with its default test.
# It takes one cache line in each launch, so its figure varies more than gobench's mean over 16.
# PAIR names the CPUs.
pair=${PAIR:-0,1}

ours() { "$GOBENCH" core_latency --cpus "$pair" --ntest 100 --no-record --quiet | awk '$1 == "all" { print "latency", $4 }'; }

core_to_core() { "$PEERS/core-to-core-latency" -c "$pair" --csv 2>/dev/null | awk -F, '$1 != "" { print "latency", $1 }'; }

if have "$PEERS/core-to-core-latency"; then alternate 40 ours core_to_core; fi
