package stream

import (
	"time"

	"gobench/internal/measure"
	"gobench/internal/results/record"
)

func run(r *measure.Run) error {
	if onGPU(r.Args) {
		return runGPU(r)
	}
	return runCPU(r)
}

// measureSteps times a series for each step, in turns. The caller has set the plan's Threads and Rule. verify checks
// every element after some rounds since fill.
func measureSteps(r *measure.Run, share measure.Partition, plan measure.Plan, all []measure.Series, fill func(), verify func(rounds int64) error) []record.Result {
	plan.Count, plan.Discard, plan.CheckEvery = int(ntest.Get(r)), 1, roundsPerCheck
	plan.WarmupTime, plan.LoopTime = time.Duration(twarm.Get(r))*time.Millisecond, true
	plan.Advice = "use larger arrays, and a core for each rank"
	for i, st := range steps {
		s := &all[i]
		s.Name, s.Bytes, s.Batch, s.SkipWarmup = st.Name(), float64(st.Bytes(share.N)), 1, i != triad
	}
	all[0].Reset, all[triad].Check = fill, verify
	results := r.All.MeasureInTurns(plan, all...)
	for i := range results {
		results[i].Params = record.Values{arraySize.Name: record.Int(share.Total)}
	}
	return results
}
