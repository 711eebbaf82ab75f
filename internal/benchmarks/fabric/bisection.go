package fabric

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

var (
	pairSize = messageSize(record.SizeParam, "1MiB", "bytes in a message")
	window   = bench.Count(bench.Param{Name: "window_size", Short: "W", Default: "8", Min: 1, Max: 1 << 16, Help: "messages in flight in each direction"})
	pairings = bench.Count(bench.Param{Name: "pairings", Default: "10", Min: 1, Max: 1e4, Help: "number of pairings of the two halves; the first is in rank order, the others are random"})
)

const (
	pairingAxis = "pairing"
	leastCase   = "least"
)

var bisection = &measure.Benchmark{
	Declaration: bench.Declaration{
		Name: "mpi_bisection", Summary: "Bandwidth between the two halves of the nodes, with all ranks at once", Needs: "MPI; 2 ranks or more",
		Help:    "Each rank exchanges messages with a rank in the other half.\nThe figure is the lowest bandwidth of all pairings.",
		Params:  params(pairSize, window, pairings),
		Metrics: []bench.Metric{bench.Bandwidth}, Axes: []string{pairingAxis}, MainCase: leastCase, Plot: record.RowPlot,
		Table: bench.Table{Head: printBisectionHead, Row: printBisectionRow, Foot: printCheck},
	},
	Join: measure.MPI,
	Run:  runBisection,
}

// halves divides the ranks so that no node has some in both.
type halves struct{ lower, upper []int }

func halvesOf(nodes [][]int) halves {
	return halves{slices.Concat(nodes[:len(nodes)/2]...), slices.Concat(nodes[len(nodes)/2:]...)}
}

func (h halves) pairs() int { return min(len(h.lower), len(h.upper)) }

// partners returns each rank's partner, or -1. Pairing 1 keeps the order of the ranks.
func (h halves) partners(pairing int, random *rand.Rand) []int {
	partners := slices.Repeat([]int{-1}, len(h.lower)+len(h.upper))
	if pairing > 1 {
		h = halves{shuffled(h.lower, random), shuffled(h.upper, random)}
	}
	for i := range h.pairs() {
		partners[h.lower[i]], partners[h.upper[i]] = h.upper[i], h.lower[i]
	}
	return partners
}

func runBisection(r *measure.Run) error {
	if err := requireRanks(r, "mpi_bisection", 2); err != nil {
		return err
	}
	h, count := halvesOf(nodesAll(r)), int(pairings.Get(r))
	if r.Size == 2 {
		count = 1
	}
	if idle := r.Size - 2*h.pairs(); idle > 0 {
		r.Notef("the halves differ in size, so each pairing leaves %s without a partner", number.Plural(idle, "rank"))
	}
	partWith := func(partner int) part { return inPair(r.Rank, partner, int(pairSize.Get(r)), int(window.Get(r))) }
	return runAll(r, []part{partWith(0)}, "lower --size, -W or -i", func(n *network) {
		var least record.Result
		for pairing := 1; pairing <= count; pairing++ {
			partners := h.partners(pairing, random(r, pairing))
			s := &series{name: fmt.Sprint("pairing ", pairing), inStep: true}
			n.visitAll(s, partWith(partners[r.Rank]))
			res := n.pairingResultAll(s, partners, h.pairs())
			if pairing == 1 || res.Metrics[bench.Bandwidth.Name].Value < least.Metrics[bench.Bandwidth.Name].Value {
				least = res
				least.Case, least.Info, least.Metrics = leastCase, maps.Clone(res.Info), maps.Clone(res.Metrics)
				least.Info[pairingAxis] = record.Int(pairing)
			}
			res.Case, res.Params = pairingAxis, record.Values{pairingAxis: record.Int(pairing)}
			r.Emit(res)
			if !res.Valid {
				return
			}
		}
		r.Emit(least)
	})
}

// pairingResultAll counts each iteration with its slowest rank: those that are done sooner leave the links to the rest.
func (n *network) pairingResultAll(s *series, partners []int, pairs int) record.Result {
	r, res := n.r, n.resultAll(s.name, s.wrong)
	each := float64(pairSize.Get(r) * window.Get(r))
	slowest := make([]float64, s.samples.Operations)
	copy(slowest, s.samples.Times)
	r.All.Reduce(slowest, job.Max)
	timings := r.All.Collect(s.samples)
	total := bench.Bandwidth.Rate(2*each*float64(pairs), slowest, bench.Mean)
	total.Ranks = timings.Rate(bench.Bandwidth, 2*each*float64(pairs)).Ranks
	res.Metrics[bench.Bandwidth.Name], res.Warnings = total, timings.Warnings
	res.Info["pairs"], res.Info[commsweep.InfoIterations] = record.Int(pairs), record.Int(s.samples.Operations)
	if r.Rank == 0 {
		ends := []int{total.Ranks.Slowest, partners[total.Ranks.Slowest]}
		slices.Sort(ends)
		res.Info["slowest_pair"] = record.Text(fmt.Sprintf("%d on %s, %d on %s", ends[0], r.HostOf(ends[0]), ends[1], r.HostOf(ends[1])))
	}
	return res
}

func printBisectionHead(s *bench.Sheet, first *record.Result) {
	s.Printf("Bisection of %s, both ways at once, with %s messages of %s B in flight\n",
		number.Plural(int(first.Info["pairs"].Int()), "pair"), first.Params[window.Name], first.Params[pairSize.Name])
	s.Printf("%-8s %16s %16s  %s\n", "Pairing", "Total MB/s", "MB/s a pair", "Slowest pair of ranks")
}

func printBisectionRow(s *bench.Sheet, row *record.Result) {
	name, total := row.Params[pairingAxis].String(), row.Metrics[bench.Bandwidth.Name].Value/1e6
	if row.Case == leastCase {
		name = leastCase
	}
	s.Printf("%-8s %16.2f %16.2f  %s\n", name, total, total/max(1, row.Info["pairs"].Float()), row.Info["slowest_pair"])
}
