package node

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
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
Where it stops is checked. With several threads or ranks, the figure is the slowest's.`,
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

// link begins each cache line of a ring.
type link struct {
	next  *link
	place int64 // in the order of the ring
	line  int64 // while the ring is built: the line whose place is this line's number
}

// ring is one thread's, with where the thread stands.
type ring struct {
	at    *link
	links int64
	first int64 // the place at which the samples began
}

func newRing(bytes []byte, line int, seed uint64) ring {
	n, random := len(bytes)/line, rand.New(rand.NewPCG(seed, uint64(len(bytes))))
	nth := func(i int) *link { return (*link)(unsafe.Pointer(&bytes[i*line])) }
	for i := range n { // the inside-out form of Fisher and Yates' shuffle
		j := random.IntN(i + 1)
		nth(i).line = nth(j).line
		nth(j).line = int64(i)
	}
	for i := range n {
		l := nth(int(nth(i).line))
		l.next, l.place = nth(int(nth((i+1)%n).line)), int64(i)
	}
	return ring{at: nth(int(nth(0).line)), links: int64(n)}
}

//go:noinline
func chase(l *link, loads int) *link {
	for ; loads >= 4; loads -= 4 {
		l = l.next.next.next.next
	}
	for range loads {
		l = l.next
	}
	return l
}

func runLatency(s *setup) error {
	first, last := cmp.Or(ringSize.Get(s.run), minSize.Get(s.run)), cmp.Or(ringSize.Get(s.run), maxSize.Get(s.run))
	if last == 0 {
		last = max(first, int64(s.run.All.Combine(float64(s.run.All.BeyondCache()/int64(s.team.Size())), job.Max)))
	}
	line := lineBytes
	for _, c := range machine.Here().Caches {
		line = max(line, c.Line)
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

	rings := make([]ring, s.team.Size())
	run := s.team.Each(func(worker, loads int) { rings[worker].at = chase(rings[worker].at, loads) })
	for _, size := range ringSizes(first, last) {
		s.run.Phase("building a ring of " + number.FormatSize(size))
		s.team.Do(func(worker int) {
			rings[worker] = newRing(block.Bytes[worker*stride:][:size], line, uint64(s.run.Rank*len(rings)+worker))
		})
		// Two laps, or enough of one to push out what building the ring has left in the caches.
		run(int(min(2*size, max(2*s.team.CacheShare, 32<<20))) / line)
		// Samples cover different parts of a large ring, so the best of them would be the luckiest.
		res := measureSeries(s.run.All, s.team, measure.Series{Name: "chase", Stat: bench.Median, Run: run,
			Reset: func() {
				for i := range rings {
					rings[i].first = rings[i].at.place
				}
			},
			Check: func(loads int64) error {
				for worker, r := range rings {
					if want := (r.first + loads) % r.links; r.at.place != want {
						return fmt.Errorf("thread %d stopped at link %d of a ring of %s, not at %d", worker, r.at.place, number.FormatSize(size), want)
					}
				}
				return nil
			},
		})
		t := res.Metrics[bench.Time.Name]
		counts := make([]float64, len(t.Samples))
		for i, seconds := range t.Samples {
			counts[i] = seconds * hertz
		}
		res.Metrics[cycles.Name] = cycles.Of(counts, bench.Median)
		res.Params = record.Values{ringSize.Name: record.Int(size)}
		res.Info["frequency"], res.Info["level"] = record.Float(hertz), record.Text(s.caches.Fit(size))
		s.run.Emit(res)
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
