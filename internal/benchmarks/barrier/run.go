package barrier

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gobench/cgo"
	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// bytesPerSample covers a sample and the copies that are made of it while the garbage collector is off.
const bytesPerSample = 96

// blocker and poller are the timed loops of a job's library. hz is the counter's frequency.
type (
	blocker interface {
		TimeBarriers(hz float64, seconds []float64) error
	}
	poller interface {
		PollBarriers(hz float64, work time.Duration, inside, elapsed, polls []float64) error
	}
)

// series are the figures of consecutive barriers. Only polled ones have elapsed and polls.
type series struct{ inside, elapsed, polls []float64 }

// loop runs n barriers in one call into C.
type loop func(n int) (series, error)

// touched returns zeros whose pages will not fault between samples.
func touched(n int) []float64 { return slices.Repeat([]float64{0}, n) }

// Tests replace these, to take the counter away and to break the barrier.
var (
	counterHz = cgo.CounterHz
	loopOf    = libraryLoop
)

func libraryLoop(j job.Job, hz float64, polled bool, sleep time.Duration) loop {
	if polled {
		return func(n int) (series, error) {
			s := series{touched(n), touched(n), touched(n)}
			return s, j.(poller).PollBarriers(hz, sleep, s.inside, s.elapsed, s.polls)
		}
	}
	return func(n int) (series, error) {
		s := series{inside: touched(n)}
		return s, j.(blocker).TimeBarriers(hz, s.inside)
	}
}

func runAll(r *measure.Run, polled bool) error {
	if r.Size < 2 {
		return fault.Usagef("a barrier needs 2 ranks or more, and there is 1; start gobench with mpirun, oshrun, srun or gaspi_run")
	}
	p, err := r.All.Place(measure.Unthreaded)
	if err != nil {
		return err
	}
	defer p.Stop()
	bytes := ntimes.Get(r) * bytesPerSample
	if polled {
		bytes *= 3
	}
	if err := r.All.Reserve(bytes, "lower --ntimes"); err != nil {
		return err
	}
	res := record.Result{Params: record.Values{library.Name: record.Text(r.All.Job.Describe().Runtime)}, Info: record.Values{}}
	if g, ok := r.All.Job.(job.GASPI); ok {
		recordConfig(r, g, res.Info)
	}

	r.Phase("calibrating the counter")
	r.Show("measuring the barriers") // here, since their samples have no warm-up
	hz := counterHz()
	r.Timing("timing the barriers")
	var taken series
	barriers := loopOf(r.All.Job, hz, polled, time.Duration(work.Get(r))*time.Microsecond)
	taken.inside = r.All.Sample(measure.Sampling{Count: ntimes.Get(r)}, inStep(barriers, &taken)).Times
	if taken.inside == nil || slices.Min(taken.inside) < 0 {
		err = errors.New("the counter stood still or ran backwards; pin the ranks, or raise --ntimes")
	}
	if err := r.All.Agree(err); err != nil {
		return err
	}

	r.Phase("collecting the times")
	res.Metrics = map[string]record.Metric{bench.Time.Name: summariseAll(r, bench.Time, taken.inside)}
	if polled {
		res.Metrics[elapsed.Name] = summariseAll(r, elapsed, taken.elapsed)
		res.Metrics[polls.Name] = polls.Of(taken.polls, bench.Mean)
	}
	median := res.Metrics[bench.Time.Name].Median
	describeCounter(r, hz, median, res.Info)

	r.Phase("checking that the barrier holds")
	typical := time.Duration(r.All.Combine(median, job.Max) * float64(time.Second))
	// A long sleep between polls would hide a rank that is let go early.
	barriers = loopOf(r.All.Job, hz, polled, 0)
	exit := commsweep.CheckBarrierAll(r, lateRanks(r.Size), typical, func() error {
		_, err := barriers(1)
		return err
	})
	res.Valid = exit == nil
	if exit != nil {
		res.Error = fmt.Sprintf("rank %d left the barrier while rank %d was still held back", exit.Early, exit.Late)
	}
	r.Emit(res)
	return nil
}

// lateRanks are delayed in turn for the check: all of 2 to 4 ranks, and of more the ends and the middle.
func lateRanks(size int) []int { return slices.Compact([]int{0, 1, size / 2, size - 1}) }

// inStep begins each call with an untimed barrier, because the harness talks to the other ranks between
// calls. It appends what is not the time inside the library to taken.
func inStep(barriers loop, taken *series) measure.Loop {
	return func(seconds []float64, _ int) error {
		s, err := barriers(1 + len(seconds))
		copy(seconds, s.inside[1:])
		if s.polls != nil {
			taken.elapsed, taken.polls = append(taken.elapsed, s.elapsed[1:]...), append(taken.polls, s.polls[1:]...)
		}
		return err
	}
}

// summariseAll summarises this rank's times, and on rank 0 adds every rank's median.
func summariseAll(r *measure.Run, m bench.Metric, times []float64) record.Metric {
	summary := m.Of(times, bench.Median)
	summary.Ranks = r.All.OwnTimes(times, bench.Median)
	return summary
}

// describeCounter records what timed rank 0's samples, and warns if it is coarse beside them.
func describeCounter(r *measure.Run, hz, median float64, info record.Values) {
	const leastTicks = 20
	name, tick := "cycles", 1/hz
	if hz == 0 {
		name, tick, hz = "clock", measure.ClockTick().Seconds(), 1e9
	}
	info[counterKey], info[frequencyKey] = record.Text(name), record.Float(math.Round(hz))
	if median < leastTicks*tick {
		r.Warnf("a barrier takes under %d steps of the counter, which are %.3g ns each, so single samples are coarse; go by the mean", leastTicks, 1e9*tick)
	}
}
