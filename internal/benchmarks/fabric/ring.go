package fabric

import (
	"cmp"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

var (
	latencySize   = messageSize("latency_size", "8", "bytes in a message, for the latency")
	bandwidthSize = messageSize("bandwidth_size", "2000000", "bytes in a message, for the bandwidth")
)

var ring = &measure.Benchmark{
	Declaration: bench.Declaration{
		Name: "mpi_ring", Summary: "Latency and bandwidth of all ranks at once, in natural and random rings", Needs: "MPI; 2 ranks or more",
		Help:     "Every rank exchanges a message with both of its neighbours, as in HPC Challenge.",
		Params:   params(latencySize, bandwidthSize, rings),
		Metrics:  []bench.Metric{bench.Bandwidth, bench.Time, tailBandwidth, tailTime},
		MainCase: "random",
		Table:    bench.Table{Head: printRingHead, Row: printRingRow, Foot: printCheck},
	},
	Join: measure.MPI,
	Run:  runRing,
}

func runRing(r *measure.Run) error {
	if err := requireRanks(r, "mpi_ring", 2); err != nil {
		return err
	}
	natural := make([]int, r.Size)
	for rank := range natural {
		natural[rank] = rank
	}
	orders := map[string][][]int{"natural": {natural}}
	for i := range int(rings.Get(r)) {
		orders["random"] = append(orders["random"], shuffled(natural, random(r, i)))
	}
	small, large := int(latencySize.Get(r)), int(bandwidthSize.Get(r))
	largest := []part{inRing(natural, r.Rank, max(small, large), 1)}
	return runAll(r, largest, "lower --bandwidth-size or -i", func(n *network) {
		for _, name := range []string{"natural", "random"} {
			latency, bandwidth := &series{name: "the latency of a " + name + " ring"}, &series{name: "the bandwidth of a " + name + " ring"}
			for _, order := range orders[name] {
				n.visitAll(latency, inRing(order, r.Rank, small, 1))
				n.visitAll(bandwidth, inRing(order, r.Rank, large, 1))
			}
			res := n.resultAll(name, cmp.Or(latency.wrong, bandwidth.wrong))
			res.Metrics[bench.Time.Name], res.Metrics[tailTime.Name] = n.metricsAll(latency, figure{parts: 2})
			res.Metrics[bench.Bandwidth.Name], res.Metrics[tailBandwidth.Name] = n.metricsAll(bandwidth, figure{parts: 1, bytes: 2 * float64(large)})
			res.Info = record.Values{
				"hosts": record.Int(r.Hosts), commsweep.InfoIterations: record.Int(latency.samples.Operations),
				"bandwidth_iterations": record.Int(bandwidth.samples.Operations),
			}
			r.Emit(res)
			if !res.Valid {
				return
			}
		}
	})
}

func printRingHead(s *bench.Sheet, first *record.Result) {
	s.Printf("Rings of %s on %s: latency of %s B, and a rank's bandwidth with %s B\n", number.Plural(s.Record.Launch.Ranks, "rank"),
		number.Plural(int(first.Info["hosts"].Int()), "host"), first.Params[latencySize.Name], first.Params[bandwidthSize.Name])
	s.Printf("%-8s %14s %14s %14s %14s\n", "Ring", "Latency (us)", "P99 (us)", "MB/s", "P99 MB/s")
}

func printRingRow(s *bench.Sheet, row *record.Result) {
	m := row.Metrics
	s.Printf("%-8s %14.2f %14.2f %14.2f %14.2f\n", row.Case, 1e6*m[bench.Time.Name].Value, 1e6*m[tailTime.Name].Value,
		m[bench.Bandwidth.Name].Value/1e6, m[tailBandwidth.Name].Value/1e6)
}
