package stream

import (
	"time"

	"gobench/internal/measure"
	"gobench/internal/results/record"
)

// backend is a rank's three arrays and the kernels on them, in the host's memory or in a GPU's.
type backend interface {
	fill()
	// verify checks every element after some rounds since fill.
	verify(rounds int64) error
	// series returns one that runs or times a step.
	series(step int) measure.Series
	// describeJob gives a step's result its Variant and Info. All ranks call it together.
	describeJob(step int, res *record.Result)
}

func run(r *measure.Run) error {
	if onGPU(r.Args) {
		return runGPU(r)
	}
	return runCPU(r)
}

// measureSteps times the steps in turns on arrays that have been filled, and emits their results. The
// backend has set the plan's Threads and Rule.
func measureSteps(r *measure.Run, share measure.Partition, b backend, plan measure.Plan) {
	plan.Count, plan.Discard, plan.CheckEvery = int(ntest.Get(r)), 1, roundsPerCheck
	plan.WarmupTime, plan.LoopTime = time.Duration(twarm.Get(r))*time.Millisecond, true
	plan.Advice = "use larger arrays, and a core for each rank"
	all := make([]measure.Series, len(steps))
	for i, st := range steps {
		s := b.series(i)
		s.Name, s.Bytes, s.Batch, s.SkipWarmup = st.Name(), float64(st.Bytes(share.N)), 1, i != triad
		all[i] = s
	}
	all[0].Reset, all[triad].Check = b.fill, b.verify
	for i, res := range r.All.MeasureInTurns(plan, all...) {
		res.Params = record.Values{arraySize.Name: record.Int(share.Total)}
		b.describeJob(i, &res)
		r.Emit(res)
	}
}
