package stream

import (
	"cmp"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/timed"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// backend is a rank's three arrays and the kernels on them, in the host's memory or in a GPU's.
type backend interface {
	fill()
	// verify checks every element after some rounds since fill.
	verify(rounds int) error
	// warm runs an untimed Triad.
	warm()
	// time runs one pass of a step on all ranks, and returns its seconds and those of this rank's loop
	// alone. The least of the first over the ranks must span the slowest rank's loop.
	time(step int) (pass, loop float64)
	// tick is the resolution of those seconds.
	tick() float64
	// describe gives a step's result its Variant and Info, and any warnings of the backend's. It is collective.
	describe(step int, res *record.Result)
}

// timings hold, for each step, the seconds of every pass and of its loop alone.
type timings struct{ pass, loop [len(steps)][]float64 }

func run(r *measure.Run) error {
	if onGPU(r.Args) {
		return runGPU(r)
	}
	return runCPU(r)
}

// measure warms up, times every pass, checks the arrays, which have been filled, and reports.
func timeSteps(r *measure.Run, s measure.Partition, b backend) {
	var t timings
	var wrong error
	rounds := int(ntest.Get(r))
	for i := range steps {
		t.pass[i], t.loop[i] = slices.Repeat([]float64{0}, rounds), slices.Repeat([]float64{0}, rounds)
	}
	r.Timing("warming up")
	for end := measure.Now() + time.Duration(twarm.Get(r))*time.Millisecond; measure.Now() < end; r.Progress() {
		b.warm()
	}
	for first := 0; first < rounds; first += roundsPerCheck {
		last := min(rounds, first+roundsPerCheck)
		b.fill()
		r.Timing("timing the kernels")
		r.All.Barrier()
		for round := first; round < last; round++ {
			for i := range steps {
				t.pass[i][round], t.loop[i][round] = b.time(i)
				r.Progress()
			}
		}
		r.Timing("checking the arrays")
		wrong = cmp.Or(wrong, b.verify(last-first))
	}
	report(r, s, b, t, r.All.Agree(wrong))
}

// report reduces the timings over the ranks and emits a result for each step.
func report(r *measure.Run, s measure.Partition, b backend, t timings, wrong error) {
	r.Phase("collecting the times")
	for i, st := range steps {
		pass, loop := t.pass[i][1:], t.loop[i][1:]
		own := r.All.OwnTimes(loop, bench.Best)
		r.All.Reduce(pass, job.Min)
		r.All.Reduce(loop, job.Max)
		bandwidth, slowest := bench.Bandwidth.Rate(float64(st.Bytes(s.Total)), pass, bench.Best), loopTime.Of(loop, bench.Best)
		if slowest.Ranks = own; own != nil && !slices.Contains(own.Values, 0) {
			rates := make([]float64, r.Size)
			for rank, seconds := range own.Values {
				rates[rank] = float64(st.Bytes(measure.Split(s.Total, rank, r.Size).N)) / seconds
			}
			bandwidth.Ranks = bench.Bandwidth.AcrossRanks(rates)
		}
		res := record.Result{
			Case: st.Name(), Params: record.Values{arraySize.Name: record.Int(s.Total)}, Valid: wrong == nil,
			Warnings: doubts(pass, loop, b.tick()),
			Metrics: map[string]record.Metric{
				bench.Bandwidth.Name: bandwidth, bench.Time.Name: bench.Time.Of(pass, bench.Best), loopTime.Name: slowest,
			},
		}
		if wrong != nil {
			res.Error = wrong.Error()
		}
		b.describe(i, &res)
		res.Info["clock_tick"] = record.Float(b.tick())
		r.Emit(res)
	}
}

// doubts are worded alike for the four steps, so that each is printed once.
func doubts(pass, loop []float64, tick float64) (warnings []string) {
	passes := stats.Sort(pass)
	switch {
	case passes.Min() < 100*tick:
		warnings = append(warnings, "a pass takes under 100 ticks of the clock; use larger arrays")
	case slices.Min(loop) < 0.9*passes.Min():
		warnings = append(warnings, "barriers and waiting take over a tenth of a pass; use larger arrays, and a core for each rank")
	}
	return append(warnings, timed.Noise(passes)...)
}
