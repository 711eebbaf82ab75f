package spatter

import (
	"fmt"

	"gobench/internal/platform/memory"
	"gobench/kernels/sparse"
)

const (
	smaller      = "lower the count, the delta, the wrap or the greatest index"
	pageBytes    = 4096
	pageElements = pageBytes / 8
	// stagger, in bytes, keeps a load from looking like the store before it to a processor that compares
	// only the low bits of their addresses.
	stagger = pageBytes/2 + 64
)

// region is where one side lies in a block: one array that all workers use, or one for each.
type region struct {
	offset, elements int64
	stride           int64 // bytes from one worker's array to the next, or 0
}

// layout places a configuration's arrays in one block.
type layout struct {
	src, dst     region
	order, bytes int64
}

func layOut(c *config, workers int, shareDense bool) (l layout) {
	// Where each iteration has its own row, threads share nothing in one buffer either.
	shareDense = shareDense || c.rows() == c.Count
	place := func(a sparse.Access, skip int64) region {
		r := region{offset: l.bytes + skip, elements: c.elements(a)}
		size := (skip + 8*r.elements + pageBytes - 1) / pageBytes * pageBytes
		if a.Dense() && !shareDense && workers > 1 {
			// A page between them keeps one core's prefetcher away from its neighbour's lines.
			r.stride = size + pageBytes
			size = r.stride * int64(workers)
		}
		l.bytes += size
		return r
	}
	l.src = place(c.source(), 0)
	l.dst = place(c.destination(), stagger)
	l.order = l.bytes
	if c.Seed != noSeed {
		l.bytes += 4 * c.Count
	}
	return l
}

// starts returns where a worker's stretches of the arrays begin in the block.
func (e *cpu) starts(worker int) (starts []int) {
	for _, r := range []region{e.src, e.dst} {
		from, _ := e.team.Part(worker, int(r.elements), pageElements)
		if r.stride > 0 {
			from = worker * int(r.stride) / 8
		}
		starts = append(starts, int(r.offset)+8*from)
	}
	if e.c.Seed != noSeed {
		from, _ := e.team.Part(worker, int(e.c.Count), 1)
		starts = append(starts, int(e.order)+4*from)
	}
	return starts
}

// loadAll gives each worker the pages that its iterations will use.
func (e *cpu) loadAll(c *config) (err error) {
	e.free()
	e.c, e.layout = c, layOut(c, e.team.Size(), denseShared.Get(e.r))
	e.block, err = e.r.All.Alloc(e.bytes, smaller)
	if err != nil {
		return fmt.Errorf("%s%w", c.Origin, err)
	}
	e.r.All.PlacePages(e.team, e.block, e.starts)
	var order []uint32
	if c.Seed != noSeed {
		order = memory.View[uint32](e.block, int(e.order), int(c.Count))
	}
	for worker := range e.team.Size() {
		view := func(r region) []float64 {
			return memory.View[float64](e.block, int(r.offset+r.stride*int64(worker)), int(r.elements))
		}
		from, to := e.team.Part(worker, int(c.Count), 1)
		e.spans = append(e.spans, span{int64(from), int64(to)})
		e.copies = append(e.copies, sparse.Copy{
			Src: view(e.src), Dst: view(e.dst), Load: c.source(), Save: c.destination(), Wrap: c.rows(), Order: order,
			Atomic: c.atomic(),
		})
	}
	e.team.Do(func(worker int) {
		c.fill(e.own(worker, e.src, e.copies[worker].Src))
		if s := e.spans[worker]; order != nil {
			c.fillOrder(order[s.from:s.to], s.from)
		}
	})
	e.blank()
	if c.tracing {
		e.pass = e.passOf(e.variant, whole)
	}
	return nil
}

// own returns the stretch of an array that a worker looks after, and where it begins.
func (e *cpu) own(worker int, r region, data []float64) ([]float64, int64) {
	if r.stride > 0 {
		return data, 0
	}
	from, to := e.team.Part(worker, len(data), pageElements)
	return data[from:to], int64(from)
}

func (e *cpu) blank() {
	e.team.Do(func(worker int) {
		data, _ := e.own(worker, e.dst, e.copies[worker].Dst)
		clear(data)
	})
}

// target returns what iteration i of a worker stores into: the destination from its base or its row on.
func (e *cpu) target(worker int, i int64) []float64 {
	c := &e.copies[worker]
	switch {
	case c.Save.Dense():
		return c.Dst[i%c.Wrap*int64(len(c.Load.Index)):][:len(c.Load.Index)]
	case c.Order != nil:
		i = int64(c.Order[i])
	}
	return c.Dst[i*c.Save.Delta:]
}

// forget zeroes only what a run stores, and in the same order. Unlike blank, it leaves the caches much as a run does.
func (e *cpu) forget() {
	e.team.Do(func(worker int) {
		s, save := e.spans[worker], e.copies[worker].Save
		if save.Dense() {
			for i := max(s.from, s.to-e.c.rows()); i < s.to; i++ {
				clear(e.target(worker, i))
			}
			return
		}
		for i := s.from; i < s.to; i++ {
			to := e.target(worker, i)
			for j := range save.Index {
				to[save.Offset(j)] = 0
			}
		}
	})
}

// probe is an element that a worker's last iteration stores, or nil if the worker has none.
func (e *cpu) probe(worker int) *float64 {
	s, save := e.spans[worker], e.copies[worker].Save
	switch {
	case s.from == s.to:
		return nil
	case save.Dense():
		return &e.target(worker, s.to-1)[0]
	}
	return &e.target(worker, s.to-1)[save.Offset(0)]
}

func (e *cpu) clearProbes(int) {
	for worker := range e.spans {
		if m := e.probe(worker); m != nil {
			*m = 0
		}
	}
}

func (e *cpu) checkProbes(sample int) error {
	for worker := range e.spans {
		if m := e.probe(worker); m != nil && *m == 0 {
			return fmt.Errorf("%s%s: thread %d left out its last iteration in timed run %d", e.c.Origin, e.c.Kernel, worker, sample+1)
		}
	}
	return nil
}

// check checks a worker's share of the destination.
func (e *cpu) check(worker int) error {
	got := e.copies[worker].Dst
	switch {
	case !e.c.destination().Dense():
		return e.c.checkSparse(e.own(worker, e.dst, got))
	case e.dst.stride > 0:
		return e.c.checkDense(got, e.spans[worker:worker+1])
	case worker == 0:
		return e.c.checkDense(got, e.spans)
	}
	return nil
}

func (e *cpu) free() {
	if e.block != nil {
		e.block.Free()
	}
	e.block, e.copies, e.spans = nil, nil, nil
}
