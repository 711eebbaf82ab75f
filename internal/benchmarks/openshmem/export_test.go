package openshmem

import (
	"os"

	"gobench/internal/measure"
)

// With OUTAGE_AFTER=N, meddle.c lets N calls through after each warm-up and drops the others. Transfers work
// again once the timed operations are over, and barriers do not.
func init() {
	calls := os.Getenv("OUTAGE_AFTER")
	if calls == "" {
		return
	}
	sample = func(r measure.AllRanks, plan measure.Sampling, loop measure.Loop) measure.Samples {
		plan.AfterWarmup = func() { r.Must(os.Setenv("CALLS_LEFT", calls)) }
		samples := r.Sample(plan, loop)
		if os.Getenv("SPOIL") != "barrier" {
			r.Must(os.Unsetenv("CALLS_LEFT"))
		}
		return samples
	}
}
