package cluster

import (
	"cmp"
	"fmt"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/benchmarks/node"
	"gobench/internal/results/verdict"
)

var burnInFigure = verdict.Figure{Metric: bench.Metric{Name: "burn-in"}}

// burnInAll keeps the memory of every host under load for the nodes' share of --duration. A host's first rank passes
// its preparation. It comes before the figures, so that those are taken on hot nodes.
func (c *checker) burnInAll(mine *preparation) {
	c.r.Phase("burning the nodes in")
	// All ranks meet between rounds, so that none times out while it waits.
	start := time.Now()
	meet := func(working bool) bool {
		c.r.Show(fmt.Sprintf("burning the nodes in, %v of %v", time.Since(start).Round(time.Second), c.burnIn.nodes.Round(time.Second)))
		c.sleepAll()
		c.r.Progress()
		return c.r.All.Any(working)
	}
	if mine != nil {
		n := c.burnHost(func(share time.Duration) bool { return meet(true) && time.Since(start) < share })
		mine.Wrong, mine.Failed, mine.BurntIn = n.Wrong, cmp.Or(mine.Failed, n.Failed), int64(n.Figures[burnInFigure.Name])
	}
	for meet(false) {
		continue
	}
}

// burnHost gives half of the time to GPUs and memory without CPUs, if there are any, and then the rest to the main memory.
func (c *checker) burnHost(within func(time.Duration) bool) *nodeReport {
	n, whole := newNodeReport(), c.request(nil)
	healthy := func() bool { return n.Wrong == "" && n.Failed == "" }
	var others []func()
	for _, test := range nodeTests {
		for _, t := range test.tasks(c.hardware, whole) {
			if t.skipped == "" && (t.GPU != nil || t.MemNode != nil) {
				others = append(others, func() { n.run(test, t, nil) })
			}
		}
	}
	for i := 0; len(others) > 0 && healthy() && within(c.burnIn.nodes/2); i++ {
		others[i%len(others)]()
	}
	if healthy() {
		n.run(nodeTest{}, task{Request: whole, figure: burnInFigure, measure: func(q probe.Request) (probe.Result, error) {
			return node.BurnIn(q, !c.r.Given(perNode), func() bool { return within(c.burnIn.nodes) })
		}}, nil)
	}
	return n
}
