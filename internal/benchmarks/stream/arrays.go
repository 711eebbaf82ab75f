package stream

import (
	"cmp"

	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/kernels"
)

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
