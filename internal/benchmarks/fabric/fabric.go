// Package fabric measures the network while many ranks use it at once: in rings, across the job's halves, and
// beside the load of other nodes. A function whose name ends in All is collective.
package fabric

import (
	"math"
	"math/rand/v2"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

var (
	iterations = bench.Count(bench.Param{
		Name: "iterations", Short: "i", Min: 1, Max: 1e6,
		Help: "timed iterations of each ring or pairing (default: until the median is known to 2%, or --budget is spent)",
	})
	warmup = bench.Count(bench.Param{
		Name: "warmup", Short: "x", Max: measure.MostOperations, Help: "untimed warm-up iterations (default: a tenth of --budget)",
	})
	budget = bench.Real(bench.Param{
		Name: "budget", Default: "0.2", Min: 0.001, Max: 3600, Help: "without -i, the time limit for each ring or pairing, in seconds",
	})
	seed  = bench.Count(bench.Param{Name: "seed", Default: "1", Help: "seed for the random choice of ranks and nodes"})
	rings = bench.Count(bench.Param{Name: "rings", Default: "10", Min: 1, Max: 100, Help: "number of random rings"})
)

func messageSize(name, usual, help string) bench.Typed[int64] {
	return bench.Size(bench.Param{Name: name, Default: usual, Min: 1, Max: math.MaxInt32, Help: help})
}

// The 99th percentiles are over every iteration of every rank.
var (
	tailTime      = bench.Metric{Name: "p99_time", Unit: "s", Better: bench.Lower}
	tailBandwidth = bench.Metric{Name: "p99_bandwidth", Unit: "B/s", Better: bench.Higher}
)

// Benchmarks returns the family.
func Benchmarks() []*measure.Benchmark { return []*measure.Benchmark{ring, bisection, congestion} }

func params(own ...bench.Declared) []*bench.Param {
	return bench.List(append(own, iterations, warmup, budget, seed, measure.Pin)...)
}

// random gives the same numbers on every rank.
func random(r *measure.Run, stream int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(seed.Get(r)), uint64(stream)))
}

func requireRanks(r *measure.Run, name string, least int) error {
	if r.Size < least {
		return fault.Usagef("%s needs %d ranks or more, and the job has %s; start it with mpirun", name, least, number.Plural(r.Size, "rank"))
	}
	return nil
}

// nodesAll returns the ranks of each node. On one host, each rank stands for a node.
func nodesAll(r *measure.Run) (nodes [][]int) {
	if r.Hosts == 1 {
		r.Warnf("all ranks are on one host, so each stands for a node, and no network is measured")
		for rank := range r.Size {
			nodes = append(nodes, []int{rank})
		}
		return nodes
	}
	nodes = make([][]int, r.Hosts)
	for rank, p := range r.Positions {
		nodes[p.Host] = append(nodes[p.Host], rank)
	}
	return job.FromRankZero(r.All.Group, nodes)
}

func printCheck(s *bench.Sheet, rows []record.Result) {
	if last := rows[len(rows)-1]; last.Valid {
		s.Printf("Check passed\n")
	} else {
		s.Printf("Check FAILED in %s\n", last.Error)
	}
}
