package node

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
	"gobench/kernels"
	"gobench/kernels/compute"
)

// probeSamples is the number of samples in a probe whose samples are short.
const probeSamples = 20

// probeOnThreads runs work that is no benchmark of its own, with the variants of a triad.
func probeOnThreads(q probe.Request, m bench.Metric, run func(*setup) error) (probe.Result, error) {
	d := bench.Declaration{Name: "triad", Params: bench.List(measure.Stores, measure.Streams, measure.Prefetch, measure.PrefetchDistance, measure.ISA, measure.TWarm), Metrics: []bench.Metric{m}}
	return q.Run(onThreads(d, measure.PerCore, run), m, probe.Set(measure.NTest, q.Samples(10)))
}

// ProbeTriad measures the bandwidth of triad, in B/s. Every pass is checked, also those before the samples.
func ProbeTriad(q probe.Request) (probe.Result, error) {
	return probeOnThreads(q, bench.Bandwidth, func(s *setup) error {
		r, err := newRelay(s, q.Bytes)
		if err != nil {
			return err
		}
		defer r.block.Free()
		v, err := r.tune()
		if err != nil {
			return err
		}
		res := s.run.All.Measure(s.team, measure.Series{
			Name: "triad", Bytes: float64(3 * r.bytes), Run: r.passes(v), Check: func(int64) error { return r.check(q.Pinned()) },
		})
		s.run.All.NameVariant(&res, v)
		s.run.Emit(res)
		return nil
	})
}

// BurnIn runs triads on new data for as long as more says, and checks every pass. With grow, it adds arrays until
// they fill three quarters of the free memory. The result's value is the bytes of all arrays.
func BurnIn(q probe.Request, grow bool, more func() bool) (probe.Result, error) {
	const passesInVisit = 16
	var all []*relay
	res, err := probeOnThreads(q, bench.Bandwidth, func(s *setup) error {
		spare := max(freeMemory()/4, 2*3*q.Bytes)
		var v kernels.Variant
		var wrong error
		for visit := 0; wrong == nil && (visit == 0 || more()); visit++ {
			// The free memory is read anew each time, since others may want some too.
			if visit == 0 || grow && visit == len(all) && freeMemory()-3*q.Bytes > spare {
				if r, err := newRelay(s, q.Bytes); err == nil {
					all = append(all, r)
				} else if visit == 0 {
					return err
				}
			}
			r := all[visit%len(all)]
			if visit == 0 {
				var err error
				if v, err = r.tune(); err != nil {
					return err
				}
			}
			r.passes(v)(passesInVisit)
			wrong = r.check(q.Pinned())
			// The data rests until the next visit, which so finds cells that lose it.
			s.team.Do(func(worker int) { r.parts[worker].fill(int64(visit + 1)) })
		}
		emitCheck(s, wrong)
		return nil
	})
	for _, r := range all {
		r.block.Free()
		more() // to free all at once could take longer than the time-out
	}
	res.Value = float64(3 * q.Bytes * int64(len(all)))
	return res, err
}

func emitCheck(s *setup, wrong error) {
	var res record.Result
	measure.SetVerdict(&res, wrong)
	s.run.Emit(res)
}

// freeMemory leaves out the memory of GPUs and expansion cards.
func freeMemory() int64 {
	m, free := machine.Here(), int64(math.MaxInt64)
	for _, pool := range slices.Concat(m.Pools(), m.Pools(m.InterleaveDomains()...)) {
		free = min(free, pool.Free)
	}
	if free == math.MaxInt64 { // the system does not tell
		return 0
	}
	return free
}

// ProbeLatency measures the seconds of a dependent load, while all threads chase pointers.
func ProbeLatency(q probe.Request) (probe.Result, error) {
	each := max(q.Bytes/int64(q.Threads()), smallestRing)
	// Cycles are not wanted, so the clock need not be measured.
	return q.Run(latencyBenchmark(), bench.Time, probe.Set(ringSize, each), probe.Set(measure.NTest, q.Samples(probeSamples)), probe.Set(measure.Freq, 1))
}

// ProbeFlops measures float64 fused multiply-adds in flop/s, by default on the widest instruction set.
func ProbeFlops(q probe.Request) (probe.Result, error) {
	return q.Run(flopsBenchmark(), bench.Flops, probe.Set(operation, "fma"), probe.Set(dtype, "float64"),
		probe.Set(measure.ISA, string(kernels.Supported()[0])), probe.Set(measure.NTest, q.Samples(probeSamples)))
}

// ProbeClock measures the clock of one core, in Hz.
func ProbeClock(q probe.Request) (probe.Result, error) {
	var hertz float64
	res, err := probeOnThreads(q, bench.Time, func(s *setup) error {
		hertz = s.run.Frequency()
		emitCheck(s, nil) // it has no data
		return nil
	})
	res.Value = hertz
	return res, err
}

// ProbeCores measures each core's float64 fused multiply-adds in flop/s, while all of them work. A core's figure is the
// median of samples that are far shorter than a time slice, so another process on its CPU does not lower it.
func ProbeCores(q probe.Request) (probe.Result, error) {
	const rounds, callsInSample, step = 8192, 8, 1. / 1024
	const settling, sampling = 40 * time.Millisecond, 60 * time.Millisecond
	loop, lanes := compute.Peak(kernels.Supported()[0], "fma", step)
	first := make([]float64, lanes)
	noise(first, 0, 0, 0, 1)
	want := replay(first, rounds, func(v float64) float64 { return v + v*step })
	cpus, rates := q.Pinned(), make([]float64, q.Threads())
	res, err := probeOnThreads(q, bench.Flops, func(s *setup) error {
		s.run.Timing("timing each core")
		start := measure.Now() + settling
		emitCheck(s, s.team.Try(func(worker int) (wrong error) {
			got, seconds := make([]float64, lanes), make([]float64, 0, 1024)
			for before := measure.Now(); before < start+sampling || len(seconds) < 9; before = measure.Now() {
				for range callsInSample {
					loop(got, first, rounds)
				}
				if before > start {
					seconds = append(seconds, (measure.Now() - before).Seconds())
				}
				if !slices.Equal(got, want) {
					wrong = cmp.Or(wrong, fmt.Errorf("CPU %d computed a wrong result", cpus[worker]))
				}
				clear(got)
			}
			rates[worker] = float64(2*lanes*rounds*callsInSample) / max(stats.Sort(seconds).Median(), 1e-9)
			return wrong
		}))
		return nil
	})
	res.ByThread = rates
	return res, err
}
