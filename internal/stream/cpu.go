package stream

import (
	"maps"

	"gobench/internal/bench"
	"gobench/internal/likwid"
	"gobench/internal/record"
	"gobench/kernels"
)

// processor is the backend of pinned threads.
type processor struct {
	*arrays
	run      *bench.Run
	variants [len(steps)]kernels.Variant
	passes   [len(steps)]func()
	info     record.Values
}

func runCPU(r *bench.Run) error {
	if _, err := r.ISAs(); err != nil { // before the arrays take their time
		return err
	}
	enough := r.BeyondCache()
	s, err := size(r, enough, r.Room)
	if err != nil {
		return err
	}
	p, err := r.Place(bench.PerCore)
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
	c := &processor{arrays: a, run: r, info: record.Values{"threads": record.Int(p.Size()), "huge_page_bytes": record.Int(r.CountHugePages())}}
	doubtSize(r, s, p.CacheShare)

	if c.variants, err = tune(r, a, enough/8); err != nil {
		return err
	}
	for i, st := range steps {
		c.passes[i] = a.pass(st, loopOf(st.Kernel, c.variants[i]), s.N)
	}
	measure(r, s, c)
	return nil
}

func (c *processor) warm() { c.passes[triad]() }

// time has both barriers inside a pass, so even the least time spans the slowest rank's work.
func (c *processor) time(step int) (pass, loop float64) {
	region := likwid.Start(c.run, c.Team, steps[step].Name())
	t0 := bench.Now()
	c.run.Barrier()
	t1 := bench.Now()
	c.passes[step]()
	t2 := bench.Now()
	c.run.Barrier()
	t3 := bench.Now()
	region.Stop()
	return (t3 - t0).Seconds(), (t2 - t1).Seconds()
}

func (c *processor) tick() float64 { return bench.ClockTick().Seconds() }

func (c *processor) describe(step int, res *record.Result) {
	res.Info = maps.Clone(c.info)
	c.run.NameVariant(res, c.variants[step])
}
