package stream

import (
	"cmp"
	"fmt"

	"gobench/internal/base/fault"
	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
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

const pageElements = 512

// arrays are a rank's a, b and c, of which each worker owns one part.
type arrays struct {
	*measure.Placement
	measure.Partition
	block *memory.Block
	parts []part // by worker
}

type part struct {
	first int64 // its index in the whole job
	data  [3][]float64
}

func allocate(r *measure.Run, p *measure.Placement, s measure.Partition) (*arrays, error) {
	stride := memory.Apart(8 * s.N)
	block, err := r.All.Alloc(3*stride, lessMemory)
	if err != nil {
		return nil, err
	}
	// Large parts are whole pages; small ones are whole cache lines, so that every worker gets some.
	grain := pageElements
	if s.N < int64(p.Size())*pageElements*64 {
		grain = 8
	}
	a := &arrays{Placement: p, Partition: s, block: block, parts: make([]part, p.Size())}
	for worker := range a.parts {
		from, to := p.Part(worker, int(s.N), grain)
		a.parts[worker].first = s.First + int64(from)
		for i := range 3 {
			a.parts[worker].data[i] = memory.View[float64](block, i*int(stride), int(s.N))[from:to]
		}
	}
	r.All.PlacePages(p, block, func(worker int) []int {
		at := 8 * int(a.parts[worker].first-s.First)
		return []int{at, at + int(stride), at + 2*int(stride)}
	})
	return a, nil
}

func (a *arrays) fill() {
	a.Do(func(worker int) {
		p := &a.parts[worker]
		for i, data := range p.data {
			fill(data, p.first, start[i])
		}
	})
}

// verify checks every element after some rounds since fill.
func (a *arrays) verify(rounds int64) error {
	want := after(rounds)
	return a.Try(func(worker int) (err error) {
		p := &a.parts[worker]
		for i, data := range p.data {
			err = cmp.Or(err, verify("abc"[i], data, p.first, want[i]))
		}
		return err
	})
}

// passes returns a function that runs a loop for the step over the arrays, or over about `most`
// elements of them, taken evenly from the workers' parts. The function does not allocate.
func (a *arrays) passes(s step, loop kernels.Loop, most int64) func(passes int) {
	return a.Each(func(worker, passes int) {
		d := &a.parts[worker].data
		n := len(d[0])
		if most < a.N {
			n = min(n, int(most)/len(a.parts))
		}
		for range passes {
			loop(d[s.dst][:n], d[s.x][:n], d[s.y][:n], scalar)
		}
	})
}

// loopOf is a variable so that tests can put a faulty kernel in.
var loopOf = kernels.Kernel.Loop

// selfTest compares a variant with the reference loop, at a length that takes all of its paths.
func selfTest(k kernels.Kernel, v kernels.Variant) error {
	const n = 3*8*pageElements + 77
	x, y, got, want := make([]float64, n), make([]float64, n), make([]float64, n+1)[1:], make([]float64, n)
	fill(x, 0, 1)
	fill(y, n, 3)
	loopOf(k, v)(got, x, y, scalar)
	k.Loop(kernels.Variant{ISA: kernels.Go})(want, x, y, scalar)
	for i := range want {
		if !near(got[i], want[i]) {
			return fault.With(fault.Invalid, fmt.Errorf("data check failed before timing: %s as %s gives %v for element %d, not %v", k.Name(), v, got[i], i, want[i]))
		}
	}
	return nil
}

// tune picks each step's variant on the real arrays, or on `enough` elements of very large ones.
func tune(r *measure.Run, a *arrays, enough int64) (chosen [len(steps)]kernels.Variant, err error) {
	r.Phase("trying the kernels' variants")
	bytes := 3 * 8 * a.Total / int64(r.Size)
	for i, s := range steps {
		open, err := r.All.Variants(s.Variants())
		if err != nil {
			return chosen, err
		}
		open = r.All.LimitStreams(open, len(a.parts[len(a.parts)-1].data[0]))
		for _, v := range open {
			err = cmp.Or(err, selfTest(s.Kernel, v))
		}
		if err := r.All.Agree(err); err != nil {
			return chosen, err
		}
		chosen[i] = r.All.Tune(a.Placement, open, bytes, func(v kernels.Variant) func(passes int) { return a.passes(s, loopOf(s.Kernel, v), enough) })
	}
	return chosen, nil
}
