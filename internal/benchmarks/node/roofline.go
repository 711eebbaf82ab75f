package node

import (
	"fmt"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/kernels/compute"
)

var memorySize = bench.Size(bench.Param{
	Name: "per_rank", Multiple: 8, Min: 4096, Max: 1 << 44,
	Help: "bytes on each rank for the memory roof and the sweep (default: 4 times L2 and L3 together)",
})

// mostFMAs for an element of 8 bytes make 64 flops a byte, which is beyond any processor's ridge.
const mostFMAs = 256

func rooflineBenchmark() *measure.Benchmark {
	return onThreads(bench.Declaration{
		Name: "roofline", Group: bench.Cores, Summary: "Bandwidth of each cache level and of memory, the peak flop rate, and a sweep of intensity between them",
		Help: `The bandwidths are those of sum, which only loads, and the peak is that of flops for float64
FMA. The sweep loads an array from memory and spends 0.25 to 64 flops on each byte.`,
		Params: bench.List(memorySize, measure.ISA, settle),
		Axes:   []string{"intensity"}, Plot: record.RooflinePlot,
		Metrics: []bench.Metric{bench.Flops, bench.Bandwidth, bench.Time},
		Table:   bench.Table{Head: printRoofHead, Row: printRoofRow, Foot: printRoofFoot},
	}, measure.PerCore, runRoofline)
}

// cacheRoofBytes returns how much a thread should load to measure a cache with that much room for it:
// well over what the level below holds, and well under both together. Close to full, a cache that is
// shared or physically indexed already misses.
func cacheRoofBytes(below, room int64) int64 {
	if below == 0 {
		return room / 2
	}
	return min(below+room/2, 6*below)
}

// measureRoof emits the bandwidth for that many bytes a rank, and returns it on rank 0 with the arrays.
func measureRoof(s *setup, name string, bytes int64, warnings ...string) (*arrays, float64, error) {
	a, err := newArrays(s, layout{formula: sum, total: max(1, bytes/8) * int64(s.run.Size)}, "lower --per-rank")
	if err != nil {
		return nil, 0, err
	}
	res, err := a.measureBandwidth(name, 0)
	if err != nil {
		a.block.Free()
		return nil, 0, err
	}
	delete(res.Metrics, bench.Flops.Name)
	res.Warnings = append(res.Warnings, warnings...)
	s.run.Emit(res)
	return a, res.Metrics[bench.Bandwidth.Name].Value, nil
}

func runRoofline(s *setup) error {
	threads := int64(s.run.All.Combine(float64(s.team.Size()), job.Min))
	if len(s.caches) == 0 {
		s.run.Emit(record.Result{Case: "L1", Skipped: "the system does not tell the sizes of its caches"})
	}
	var below int64
	for i, room := range s.caches {
		name, bytes := fmt.Sprint("L", i+1), cacheRoofBytes(below, room)/lineBytes*lineBytes
		var warnings []string
		if bytes < 2*below {
			warnings = append(warnings, fmt.Sprintf("a thread has little more %s than L%d, which serves part of that row; fewer threads tell them apart", name, i))
		}
		a, _, err := measureRoof(s, name, bytes*threads, warnings...)
		if err != nil {
			return err
		}
		a.block.Free()
		below = room
	}

	bytes := s.run.All.BeyondCache()
	if s.run.Given(memorySize) {
		bytes = memorySize.Get(s.run)
	}
	if enough := measure.CacheMultiple * s.team.CacheShare; bytes < enough {
		s.run.Warnf("%s", s.run.CacheWarningf("%s a rank may fit in cache; for the memory roof, use --per-rank %dMiB or more", number.FormatSize(bytes), (enough-1)>>20+1))
	}
	a, bandwidth, err := measureRoof(s, "memory", bytes)
	if err != nil {
		return err
	}
	defer a.block.Free()
	top, err := measurePeak[float64](s, s.isas[0], "fma", "peak")
	if err != nil {
		return err
	}
	s.run.Emit(top)

	measureSweep(a, bandwidth, top)
	return nil
}

// measureSweep emits the rows of each intensity. The roofs are known on rank 0.
func measureSweep(a *arrays, bandwidth float64, top record.Result) {
	loop, peak := compute.Intensity(a.isas[0]), top.Metrics[bench.Flops.Name].Value
	long := !a.run.All.Any(len(a.parts[len(a.parts)-1].data[0]) < 2*sweepPiece)
	var pieces []sweepPieces
	for fmas := 1; fmas <= mostFMAs; fmas *= 2 {
		intensity, elements := float64(fmas)/4, float64(a.touched)
		want := func(sum float64, n int) float64 { return scalar*sum + scalar*scalar*float64((fmas-1)*n) }
		series := measure.Series{
			Name: "sweep", Reset: a.expectTotals(func(p *part) float64 { return want(p.sum, len(p.data[0])) }), Check: a.checkTotals,
			Run: a.totals(func(x []float64, passes int) (total float64) {
				for range passes {
					total += loop(x, scalar, fmas)
				}
				return total
			}),
		}
		// Near the ridge and below it, the best piece would be the one that the caches happen to hold.
		if long && job.FromRankZero(a.run.All.Group, intensity*bandwidth > 2*peak) {
			if pieces == nil {
				pieces = cutIntoPieces(a)
			}
			elements = float64(sweepPiece * a.team.Size())
			series.Run = a.team.Each(func(worker, passes int) {
				p := &a.parts[worker]
				for range passes {
					x, sum := pieces[worker].take(p)
					if got, right := loop(x, scalar, fmas), want(sum, len(x)); got != right {
						p.got, p.want = got, right
					}
				}
				p.passes += int64(passes)
			})
		}
		series.Bytes, series.Flops = 8*elements, 2*float64(fmas)*elements
		res := measureSeries(a.run.All, a.team, series)
		res.Params, res.Variant = record.Values{"intensity": record.Float(intensity)}, top.Variant
		a.describe(&res, float64(8*a.total)/float64(a.run.Size))
		res.Info["roof"] = record.Float(min(intensity*bandwidth, peak))
		if pieces != nil {
			res.Info["piece_bytes"] = record.Int(8 * sweepPiece)
		}
		a.run.Emit(res)
	}
}

// sweepPiece is the elements of a pass where arithmetic sets the pace. It still takes a millisecond or more.
const sweepPiece = 1 << 20

// sweepPieces are those of one thread's array. They are taken in turn, so that each comes from memory.
type sweepPieces struct {
	sums []float64
	next int
}

func cutIntoPieces(a *arrays) []sweepPieces {
	all := make([]sweepPieces, len(a.parts))
	a.team.Do(func(worker int) {
		p := &a.parts[worker]
		for piece := range int64(len(p.data[0]) / sweepPiece) {
			sum := 0.0
			for i := range int64(sweepPiece) {
				sum += start(0, p.first+piece*sweepPiece+i)
			}
			all[worker].sums = append(all[worker].sums, sum)
		}
	})
	return all
}

// take returns the next piece, and the total of its start values.
func (s *sweepPieces) take(p *part) (x []float64, sum float64) {
	x, sum = p.data[0][s.next*sweepPiece:][:sweepPiece], s.sums[s.next]
	s.next = (s.next + 1) % len(s.sums)
	return x, sum
}

const roofColumns = "%-8s %-14s %10s %8s %12s %10s %8s\n"

func printRoofHead(s *bench.Sheet, first *record.Result) {
	measure.PrintTitle(s, first)
	s.Printf(roofColumns, "Kernel", "Variant", "Data", "Flop/B", "MB/s", "Gflop/s", "Of roof")
}

func printRoofRow(s *bench.Sheet, row *record.Result) {
	intensity, share := "-", "-"
	if roof := row.Info["roof"].Float(); roof > 0 {
		intensity, share = row.Params["intensity"].String(), fmt.Sprintf("%.0f%%", 100*row.Metrics[bench.Flops.Name].Value/roof)
	}
	data, bandwidth, flops := measure.KernelCells(row)
	s.Printf(roofColumns, row.Case, row.Variant, data, intensity, bandwidth, flops, share)
}

func printRoofFoot(s *bench.Sheet, rows []record.Result) {
	var bandwidth float64
	for _, row := range rows {
		switch row.Case {
		case "memory":
			bandwidth = row.Metrics[bench.Bandwidth.Name].Value
		case "peak":
			s.Printf("Ridge: from %.2f flop/B on, memory can feed the peak\n", row.Metrics[bench.Flops.Name].Value/bandwidth)
		}
	}
	measure.PrintFoot(s, rows)
}
