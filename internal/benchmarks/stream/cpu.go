package stream

import (
	"maps"

	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// processor is the backend of pinned threads.
type processor struct {
	*arrays
	run      *measure.Run
	variants [len(steps)]kernels.Variant
	info     record.Values
}

func runCPU(r *measure.Run) error {
	if _, err := r.All.ISAs(); err != nil { // before the arrays take their time
		return err
	}
	enough := r.All.BeyondCache()
	s, err := size(r, enough, r.All.Room)
	if err != nil {
		return err
	}
	p, err := r.All.Place(measure.PerCore)
	if err != nil {
		return err
	}
	defer p.Stop()
	r.Phase("filling the arrays")
	a, err := allocate(r, p, s)
	if err != nil {
		return err
	}
	defer a.block.Free()
	a.fill()
	c := &processor{arrays: a, run: r, info: record.Values{"threads": record.Int(p.Size()), "huge_page_bytes": record.Int(r.All.CountHugePages())}}
	warnOfCache(r, s, p.CacheShare)

	c.variants, err = tune(r, a, enough/8)
	if err != nil {
		return err
	}
	measureSteps(r, s, c, measure.Plan{Threads: p, Rule: measure.BetweenBarriers})
	return nil
}

func (c *processor) series(step int) measure.Series {
	return measure.Series{Run: c.passes(steps[step], loopOf(steps[step].Kernel, c.variants[step]), c.N)}
}

func (c *processor) describeJob(step int, res *record.Result) {
	res.Info = maps.Clone(c.info)
	res.Info["clock_tick"] = record.Float(measure.ClockTick().Seconds())
	c.run.All.NameVariant(res, c.variants[step])
}
