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
	s, err := size(r, r.All.BeyondCache(), r.All.Room)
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

	before := measure.Now()
	variants, err := tune(r, a)
	if err != nil {
		return err
	}
	// The trials have loaded the same cores and memory, so they count as warm-up.
	plan := measure.Plan{Threads: p, Rule: measure.BetweenBarriers, WarmupTime: warmupTime(r) - (measure.Now() - before)}
	var all []measure.Series
	for i, st := range steps {
		all = append(all, measure.Series{Run: a.passes(st, loopOf(st.Kernel, variants[i]))})
	}
	for i, res := range measureSteps(r, s, plan, all, a.fill, a.verify) {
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

func (a *arrays) fill() { a.Do(func(worker int) { a.parts[worker].fill(start) }) }

// verify checks every element after some rounds since fill.
func (a *arrays) verify(rounds int64) error {
	want := after(rounds)
	return a.Try(func(worker int) error { return a.parts[worker].verify(want) })
}

// passes returns a function that runs a loop for the step over the arrays. The function does not allocate.
func (a *arrays) passes(s step, loop kernels.Loop) func(passes int) {
	return a.Each(func(worker, passes int) {
		d := &a.parts[worker].data
		for range passes {
			loop(d[s.dst], d[s.x], d[s.y], scalar)
		}
	})
}

// piece is passes for a part of one.
func (a *arrays) piece(s step, loop kernels.Loop) func(worker int, p measure.Piece) {
	return func(worker int, p measure.Piece) {
		d := &a.parts[worker].data
		from, to := p.Of(len(d[0]))
		loop(d[s.dst][from:to], d[s.x][from:to], d[s.y][from:to], scalar)
	}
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

// tune picks each step's variant on the real arrays. Copy loads and stores as Scale does, and Add as Triad, so each
// pair has one trial.
func tune(r *measure.Run, a *arrays) (chosen [len(steps)]kernels.Variant, err error) {
	r.Phase("trying the kernels' variants")
	for i := 1; i < len(steps); i += 2 {
		s := steps[i]
		open, err := r.All.Variants(s.Variants())
		if err != nil {
			return chosen, err
		}
		open = r.All.LimitStreams(open, len(a.parts[len(a.parts)-1].data[0]))
		v := r.All.TuneInPieces(a.Placement, open, s.Bytes(a.Total/int64(r.Size)),
			func(v kernels.Variant) func(passes int) { return a.passes(s, loopOf(s.Kernel, v)) },
			func(v kernels.Variant) func(int, measure.Piece) { return a.piece(s, loopOf(s.Kernel, v)) })
		chosen[i-1], chosen[i] = v, v
		if err := r.All.Agree(cmp.Or(selfTest(steps[i-1].Kernel, v), selfTest(s.Kernel, v))); err != nil {
			return chosen, err
		}
	}
	return chosen, nil
}
