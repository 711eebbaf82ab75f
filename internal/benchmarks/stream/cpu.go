package stream

import (
	"maps"
	"sync"

	"gobench/internal/measure"
	"gobench/internal/measure/likwid"
	"gobench/internal/measure/timed"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// processor is the backend of pinned threads.
type processor struct {
	*arrays
	run      *measure.Run
	variants [len(steps)]kernels.Variant
	passes   [len(steps)]func(passes int)
	info     record.Values
	// doubts looks, once, at whether the threads have had their CPUs to themselves.
	doubts func() []string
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
	doubtSize(r, s, p.CacheShare)

	if c.variants, err = tune(r, a, enough/8); err != nil {
		return err
	}
	for i, st := range steps {
		c.passes[i] = a.passes(st, loopOf(st.Kernel, c.variants[i]), s.N)
	}
	c.doubts = sync.OnceValue(timed.WatchCPUs(r, p))
	timeSteps(r, s, c)
	return nil
}

func (c *processor) warm() { c.passes[triad](1) }

func (c *processor) time(step int) (pass, loop float64) {
	region := likwid.Start(c.run, c.Team, steps[step].Name())
	defer region.Stop()
	return timed.Sample(c.run, c.passes[step], 1)
}

func (c *processor) tick() float64 { return measure.ClockTick().Seconds() }

func (c *processor) describe(step int, res *record.Result) {
	res.Info, res.Warnings = maps.Clone(c.info), append(res.Warnings, c.doubts()...)
	c.run.All.NameVariant(res, c.variants[step])
}
