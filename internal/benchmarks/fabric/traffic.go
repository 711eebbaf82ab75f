package fabric

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/mpi"
)

// network is one rank's means to run parts, and to check what they deliver.
type network struct {
	r             *measure.Run
	library       *mpi.Library
	send, receive commsweep.Buffer
}

// mostShift is how far on in the send buffer a last iteration may take its data.
const mostShift = 2 * commsweep.Page

func strideOf(bytes int) int { return commsweep.RoundUp(bytes, 64) }

// runAll pins the rank, and makes buffers that have room for each of the parts, until work returns.
func runAll(r *measure.Run, parts []part, advice string, work func(*network)) error {
	place, err := r.All.Place(measure.Unthreaded)
	if err != nil {
		return err
	}
	defer place.Stop()
	bytes := 0
	for _, p := range parts {
		bytes = max(bytes, max(1, len(p.to), len(p.from))*strideOf(p.bytes))
	}
	bytes = commsweep.RoundUp(bytes+mostShift, commsweep.Page)
	r.Phase("allocating the buffers")
	samples := commsweep.SampleBytes(measure.Sampling{Count: iterations.Get(r) * max(1, rings.Get(r))})
	if err := r.All.Reserve(2*int64(bytes)+samples, advice); err != nil {
		return err
	}
	block, err := memory.Alloc(2*int64(bytes), memory.Policy{SmallPages: true})
	r.Must(err)
	defer block.Free()
	work(&network{r, r.All.Job.(job.MPI).Library, commsweep.Host(block.Bytes[:bytes]), commsweep.Host(block.Bytes[bytes:])})
	return nil
}

// series gathers the iterations of one figure, over all of its rings.
type series struct {
	name   string // completes "timing …"
	inStep bool
	ramp   time.Duration // of the load, if there is one

	samples measure.Samples
	count   int64 // of each visit
	wrong   error // the first that this rank found
	// loadBytes is what this rank sent as a load, in loadTime.
	loadBytes float64
	loadTime  time.Duration
}

// visitAll adds the iterations of one pattern to a series. All visits have the count of the first, so that a slow
// ring weighs as much as a fast one.
func (n *network) visitAll(s *series, p part) {
	n.r.Phase("preparing " + s.name)
	plan := measure.Sampling{
		Count: cmp.Or(s.count, iterations.Get(n.r)), Warmup: measure.AutoWarmup, Budget: time.Duration(budget.Get(n.r) * float64(time.Second)),
	}
	if n.r.Given(warmup) {
		plan.Warmup = warmup.Get(n.r)
	}
	t, check := n.prepare(p)
	t.InStep, t.Ramp = s.inStep, s.ramp
	n.r.Timing("timing " + s.name)
	samples := n.r.All.Sample(plan, func(seconds []float64, _ int) error {
		// The last iteration of each call delivers other data than any since the last check.
		t.LastShift = t.LastShift%mostShift + commsweep.Page
		err := n.library.TimeTraffic(t, seconds)
		s.wrong = cmp.Or(s.wrong, check())
		return err
	})
	s.count = samples.Operations
	s.samples.Add(samples)
	s.loadBytes += float64(t.LoadOperations) * float64(len(p.to)*p.bytes)
	s.loadTime += t.LoadTime
}

// prepare fills the buffers for a part. check compares what the last iteration delivered.
func (n *network) prepare(p part) (t *mpi.Traffic, check func() error) {
	t = &mpi.Traffic{
		Role: p.role, To: p.to, From: p.from, Bytes: p.bytes, InFlight: max(1, p.inFlight), Sums: p.adders > 0,
		Send: n.send.ForLibrary(), Receive: n.receive.ForLibrary(), Stride: strideOf(p.bytes),
	}
	send := n.send.Part(0, max(1, len(p.to))*t.Stride+mostShift)
	n.receive.Part(0, max(1, len(p.from))*t.Stride).Clear()
	if t.Sums {
		sums := commsweep.NewSums(commsweep.Int, p.adders)
		send.Fill(sums.Terms(p.place))
		return t, func() error {
			if err := n.receive.Part(0, p.bytes).Compare(sums.Total.From(t.LastShift)); err != nil {
				return fmt.Errorf("in the sum, %w", err)
			}
			return nil
		}
	}
	send.Fill(commsweep.Payload(n.r.Rank))
	return t, func() error {
		for i, sender := range p.from {
			if err := n.receive.Part(i*t.Stride, p.bytes).Compare(commsweep.Payload(int(sender)).From(p.slots[i]*t.Stride + t.LastShift)); err != nil {
				return fmt.Errorf("in a message of %d bytes from rank %d, %w", p.bytes, sender, err)
			}
		}
		return nil
	}
}

// figure is a way to state the time of an iteration.
type figure struct {
	// parts is the number of times that an iteration counts as. With bytes, which a rank sends in one, it is a bandwidth.
	parts, bytes float64
}

func (f figure) metrics() (mean, tail bench.Metric) {
	if f.bytes > 0 {
		return bench.Bandwidth, tailBandwidth
	}
	return bench.Time, tailTime
}

// keptSamples bounds what a record stores of a figure, as all its rings together can have a great many.
const keptSamples = 1 << 13

// metricsAll returns the mean and the 99th percentile of a series, on rank 0.
func (n *network) metricsAll(s *series, f figure) (mean, tail record.Metric) {
	n.r.Phase("collecting the times of " + s.name)
	samples := s.samples
	samples.Times, samples.Mean = nil, samples.Mean/f.parts
	for _, seconds := range s.samples.Times {
		samples.Times = append(samples.Times, seconds/f.parts)
	}
	timings, counts := n.r.All.Collect(samples), histogram(samples.Times)
	n.r.All.Reduce(counts, job.Sum)
	mean, tail = timings.Time(), tailTime.Exactly(percentile(counts, 99))
	if f.bytes > 0 {
		// The figure is for one rank, so its ranks' own are the shares of a total.
		mean, tail = timings.Rate(bench.Bandwidth, f.bytes), tailBandwidth.Exactly(f.bytes/tail.Value)
		mean.Ranks = timings.Rate(bench.Bandwidth, f.bytes*float64(timings.Timers)).Ranks
	}
	if len(mean.Samples) > keptSamples {
		mean.Samples = nil
	}
	tail.Stat = "p99"
	return mean, tail
}

// resultAll returns a result whose verdict is the same on all ranks.
func (n *network) resultAll(name string, wrong error) record.Result {
	res := record.Result{Case: name, Metrics: map[string]record.Metric{}, Info: record.Values{}}
	if err := n.r.All.Agree(wrong); err != nil {
		wrong = fmt.Errorf("%s: %w", name, err)
	}
	measure.SetVerdict(&res, wrong)
	return res
}

// A histogram lets all ranks pool their times in one reduction. Its bins go from 1 ns to hours, in steps of 1%.
const (
	bins     = 3000
	binWidth = 0.01
)

func histogram(times []float64) []float64 {
	counts := make([]float64, bins)
	for _, seconds := range times {
		counts[min(int(math.Log(max(1, seconds*1e9))/binWidth), bins-1)]++
	}
	return counts
}

// percentile returns the middle of the first bin up to which that share of the times lie.
func percentile(counts []float64, percent float64) float64 {
	total := 0.0
	for _, n := range counts {
		total += n
	}
	bin := 0
	for seen := counts[0]; 100*seen < percent*total; seen += counts[bin] {
		bin++
	}
	return 1e-9 * math.Exp((float64(bin)+0.5)*binWidth)
}
