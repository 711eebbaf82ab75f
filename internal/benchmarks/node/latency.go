package node

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/levels"
	"gobench/internal/results/record"
	"gobench/kernels/chase"
)

const smallestRing, largestRing = 1 << 10, 1 << 40

var (
	ringSize = bench.Size(bench.Param{Name: "size", Min: smallestRing, Max: largestRing, Help: "bytes in each thread's ring, for one row alone"})
	minSize  = bench.Size(bench.Param{Name: "min_size", Default: "4KiB", Min: smallestRing, Max: largestRing, Help: "bytes in each thread's first ring"})
	maxSize  = bench.Size(bench.Param{Name: "max_size", Min: smallestRing, Max: largestRing, Help: "bytes in each thread's last ring (default: 4 times L2 and L3 together, shared among the threads)"})

	cycles = bench.Metric{Name: "cycles", Unit: "cycle", Better: bench.Lower}
)

func latencyBenchmark() *measure.Benchmark {
	return onThreads(bench.Declaration{
		Name: "memory_latency", Summary: "Time of a dependent load, from L1 to main memory, in ns and cycles",
		Help: `Each thread follows pointers round a ring that takes its cache lines in random order.
Where it stops is checked. With several threads or ranks, the figure is the slowest's. A sweep
ends with the levels that it found, each with its size, latency and bandwidth.`,
		Params:  bench.List(ringSize, minSize, maxSize, measure.Freq, measure.TWarm),
		Axes:    []string{ringSize.Name},
		Metrics: []bench.Metric{bench.Time, cycles},
		Check: func(a bench.Args) error {
			switch {
			case a.Given(ringSize) && (a.Given(minSize) || a.Given(maxSize)):
				return errors.New("give either --size, or --min-size and --max-size")
			case a.Given(maxSize) && a.Given(minSize) && maxSize.Get(a) < minSize.Get(a):
				return errors.New("--max-size is less than --min-size")
			}
			return nil
		},
		Table: bench.Table{Head: printLatencyHead, Row: printLatencyRow, Foot: measure.PrintFoot},
	}, measure.Serial, runLatency)
}

// ringSizes returns first, last, and between them the powers of two and the sizes halfway.
func ringSizes(first, last int64) (sizes []int64) {
	for size := first; size < last; {
		sizes = append(sizes, size)
		half := int64(1) << (bits.Len64(uint64(size)) - 2)
		size = (size/half + 1) * half
	}
	return append(sizes, last)
}

func runLatency(s *setup) error {
	first, last := cmp.Or(ringSize.Get(s.run), minSize.Get(s.run)), cmp.Or(ringSize.Get(s.run), maxSize.Get(s.run))
	if last == 0 {
		last = max(first, int64(s.run.All.Combine(float64(s.run.All.BeyondCache()/int64(s.team.Size())), job.Max)))
	}
	s.run.Phase("placing the rings")
	block, stride, err := allocPerThread(s.run.All, s.team, last, "lower --max-size or --size")
	if err != nil {
		return err
	}
	defer block.Free()
	if s.run.All.CountHugePages() < last*int64(s.run.Size*s.team.Size())/2 {
		s.run.Warnf("most of the memory is not in huge pages, so large rings also measure misses of the TLB; enable transparent huge pages")
	}
	hertz := s.run.All.Combine(s.run.Frequency(), job.Sum) / float64(s.run.Size)

	var rows []*record.Result
	sizes := ringSizes(first, last)
	for i := range s.run.Steps(len(sizes), "size") {
		size := sizes[i]
		res := measureRing(s, size, func(worker int) []byte { return block.Bytes[worker*stride:][:size] })
		var counts []float64
		for _, seconds := range res.Metrics[bench.Time.Name].Samples {
			counts = append(counts, seconds*hertz)
		}
		res.Metrics[cycles.Name], res.Info["frequency"] = cycles.Of(counts, bench.Median), record.Float(hertz)
		rows = append(rows, &res)
		if size == last {
			block.Free()
			res.Levels = job.FromRankZero(s.run.All.Group, levels.Of(rows))
			err = addBandwidths(s, &res)
		}
		s.run.Emit(res)
	}
	return err
}

// measureRing times a ring for each thread, in the bytes that it is given.
func measureRing(s *setup, size int64, bytes func(worker int) []byte) record.Result {
	s.run.Phase("building a ring of " + number.FormatSize(size))
	line, rings := machine.Here().LineBytes(), make([]chase.Ring, s.team.Size())
	s.team.Do(func(worker int) {
		// Two laps, or enough of one to push out what building the ring has left in the caches.
		rings[worker] = chase.New(bytes(worker), line, uint64(s.run.Rank*len(rings)+worker), min(2*size, max(2*s.team.CacheShare, 32<<20)))
		// What a shared cache keeps also depends on the pace of the loads, so the warm-up ends at that of the samples.
		rings[worker].Follow(int(min(2*size, 16<<20)) / line)
	})
	// Samples cover different parts of a large ring, so the best of them would be the luckiest.
	res := measureSeries(s.run.All, s.team, measure.Series{
		Name: "chase", Stat: bench.Median,
		Run:   s.team.Each(func(worker, loads int) { rings[worker].Follow(loads) }),
		Reset: func() { s.team.Do(func(worker int) { rings[worker].Mark() }) },
		Check: func(loads int64) error {
			return s.team.Try(func(worker int) error {
				if err := rings[worker].Check(loads); err != nil {
					return fmt.Errorf("thread %d %w", worker, err)
				}
				return nil
			})
		},
	})
	res.Params, res.Info["level"] = record.Values{ringSize.Name: record.Int(size)}, record.Text(s.caches.Fit(size))
	levels.Describe(&res, size, s.caches)
	return res
}

// addBandwidths measures sum within each level of a sweep's last result, which it makes invalid if a total is wrong.
func addBandwidths(s *setup, last *record.Result) error {
	defer func(args bench.Args) { s.run.Args = args }(s.run.Args)
	s.run.Args = s.run.With(measure.ISA, "auto")
	for i, level := range last.Levels {
		if level.From == 0 {
			continue
		}
		bytes := int64(math.Sqrt(float64(level.From) * float64(level.To)))
		if level.Name == levels.Memory {
			bytes = level.To
		}
		threads := int64(s.run.All.Combine(float64(s.team.Size()), job.Min))
		a, err := newArrays(s, layout{formula: sum, total: bytes / lineBytes * (lineBytes / 8) * threads * int64(s.run.Size)}, "lower --max-size")
		if err != nil {
			return err
		}
		res, err := a.measureBandwidth("bandwidth", 0)
		a.block.Free()
		if err != nil {
			return err
		}
		if !res.Valid {
			last.Valid, last.Error, last.Levels = false, "in the bandwidth of "+level.Name+", "+res.Error, nil
			return nil
		}
		last.Levels[i].Bandwidth = res.Metrics[bench.Bandwidth.Name].Value
	}
	return nil
}

func printLatencyHead(s *bench.Sheet, first *record.Result) {
	measure.PrintTitle(s, first)
	s.Printf("Cycles are of %.3f GHz\n%12s %8s %10s %10s\n", first.Info["frequency"].Float()/1e9, "Size (B)", "Fits in", "ns", "Cycles")
}

func printLatencyRow(s *bench.Sheet, row *record.Result) {
	s.Printf("%12d %8s %10.2f %10.1f\n", row.Params[ringSize.Name].Int(), row.Info["level"], 1e9*row.Metrics[bench.Time.Name].Value, row.Metrics[cycles.Name].Value)
}
