package stream

import (
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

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
	hugeBytes := r.All.CountHugePages()
	warnOfCache(r, s, p.CacheShare)

	variants, err := tune(r, a, enough/8)
	if err != nil {
		return err
	}
	var all []measure.Series
	for i, st := range steps {
		all = append(all, measure.Series{Run: a.passes(st, loopOf(st.Kernel, variants[i]), s.N)})
	}
	for i, res := range measureSteps(r, s, measure.Plan{Threads: p, Rule: measure.BetweenBarriers}, all, a.fill, a.verify) {
		res.Info = record.Values{"threads": record.Int(p.Size()), "huge_page_bytes": record.Int(hugeBytes), "clock_tick": record.Float(measure.ClockTick().Seconds())}
		r.All.NameVariant(&res, variants[i])
		r.Emit(res)
	}
	return nil
}
