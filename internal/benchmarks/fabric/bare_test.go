package fabric

import (
	"fmt"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/testkit/bareloop"
)

// The benchmark "beside_bare" is for scripts/peers/fabric.sh, on two ranks.
func besideBare() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{Name: "beside_bare", Params: bench.List(bareloop.Pairs)},
		Join:        measure.MPI,
		Run: func(r *measure.Run) error {
			const large = 64 << 10
			both := []int{0, 1}
			return runAll(r, []part{inPair(r.Rank, 1-r.Rank, large, 8)}, "", func(n *network) {
				compare := func(name string, p part) {
					t, _ := n.prepare(p)
					t.InStep = name == "bisection"
					loop := func(seconds []float64, _ int) error { return n.library.TimeTraffic(t, seconds) }
					bareloop.Alternate(r, fmt.Sprint(name, ":", p.bytes), loop, false, bareloop.Find(r, name, t.Send, t.Receive, p.bytes))
				}
				r.Must(n.library.OpenGroup(0, r.Rank))
				compare("sum", inSum(both, r.Rank))
				for _, size := range []int{8, large} {
					compare("ring", inRing(both, r.Rank, size, 1))
					compare("bisection", inPair(r.Rank, 1-r.Rank, size, 8))
				}
				r.Must(n.library.CloseGroup())
			})
		},
	}}
}
