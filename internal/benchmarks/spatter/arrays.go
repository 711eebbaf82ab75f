package spatter

import (
	"fmt"

	"gobench/internal/measure"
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

// arrays are a configuration in a rank's memory.
type arrays struct {
	layout
	c       *config
	workers *measure.Placement
	block   *memory.Block
	copies  []sparse.Copy // by worker
	spans   []span
}

// starts returns where a worker's stretches of the arrays begin in the block.
func (l layout) starts(workers *measure.Placement, c *config, worker int) (starts []int) {
	for _, r := range []region{l.src, l.dst} {
		from, _ := workers.Part(worker, int(r.elements), pageElements)
		if r.stride > 0 {
			from = worker * int(r.stride) / 8
		}
		starts = append(starts, int(r.offset)+8*from)
	}
	if c.Seed != noSeed {
		from, _ := workers.Part(worker, int(c.Count), 1)
		starts = append(starts, int(l.order)+4*from)
	}
	return starts
}

// allocate gives each worker the pages that its iterations will use.
func allocate(r *measure.Run, workers *measure.Placement, c *config, l layout) (*arrays, error) {
	block, err := r.All.Alloc(l.bytes, smaller)
	if err != nil {
		return nil, fmt.Errorf("%s%w", c.Origin, err)
	}
	r.All.PlacePages(workers, block, func(worker int) []int { return l.starts(workers, c, worker) })
	a := &arrays{layout: l, c: c, workers: workers, block: block}
	var order []uint32
	if c.Seed != noSeed {
		order = memory.View[uint32](block, int(l.order), int(c.Count))
	}
	for worker := range workers.Size() {
		view := func(r region) []float64 {
			return memory.View[float64](block, int(r.offset+r.stride*int64(worker)), int(r.elements))
		}
		from, to := workers.Part(worker, int(c.Count), 1)
		a.spans = append(a.spans, span{int64(from), int64(to)})
		a.copies = append(a.copies, sparse.Copy{
			Src: view(l.src), Dst: view(l.dst), Load: c.source(), Save: c.destination(), Wrap: c.rows(), Order: order,
			Atomic: c.Atomic && !c.destination().Dense(),
		})
	}
	workers.Do(func(worker int) {
		c.fill(a.own(worker, l.src, a.copies[worker].Src))
		if s := a.spans[worker]; order != nil {
			c.fillOrder(order[s.from:s.to], s.from)
		}
	})
	a.blank()
	return a, nil
}

// own returns the stretch of an array that a worker looks after, and where it begins.
func (a *arrays) own(worker int, r region, data []float64) ([]float64, int64) {
	if r.stride > 0 {
		return data, 0
	}
	from, to := a.workers.Part(worker, len(data), pageElements)
	return data[from:to], int64(from)
}

func (a *arrays) blank() {
	a.workers.Do(func(worker int) {
		data, _ := a.own(worker, a.dst, a.copies[worker].Dst)
		clear(data)
	})
}

// target returns what iteration i of a worker stores into: the destination from its base or its row on.
func (a *arrays) target(worker int, i int64) []float64 {
	c := &a.copies[worker]
	switch {
	case c.Save.Dense():
		return c.Dst[i%c.Wrap*int64(len(c.Load.Index)):][:len(c.Load.Index)]
	case c.Order != nil:
		i = int64(c.Order[i])
	}
	return c.Dst[i*c.Save.Delta:]
}

// forget zeroes only what a run stores, and in the same order. Unlike blank, it leaves the caches much as a run does.
func (a *arrays) forget() {
	a.workers.Do(func(worker int) {
		s, save := a.spans[worker], a.copies[worker].Save
		if save.Dense() {
			for i := max(s.from, s.to-a.c.rows()); i < s.to; i++ {
				clear(a.target(worker, i))
			}
			return
		}
		for i := s.from; i < s.to; i++ {
			to := a.target(worker, i)
			for j := range save.Index {
				to[save.Offset(j)] = 0
			}
		}
	})
}

// probe is an element that a worker's last iteration stores, or nil if the worker has none.
func (a *arrays) probe(worker int) *float64 {
	s, save := a.spans[worker], a.copies[worker].Save
	switch {
	case s.from == s.to:
		return nil
	case save.Dense():
		return &a.target(worker, s.to-1)[0]
	}
	return &a.target(worker, s.to-1)[save.Offset(0)]
}

func (a *arrays) clearProbes() {
	for worker := range a.spans {
		if m := a.probe(worker); m != nil {
			*m = 0
		}
	}
}

func (a *arrays) checkProbes() error {
	for worker := range a.spans {
		if m := a.probe(worker); m != nil && *m == 0 {
			return fmt.Errorf("%s%s: thread %d left out its last iteration", a.c.Origin, a.c.Kernel, worker)
		}
	}
	return nil
}

// check checks a worker's share of the destination.
func (a *arrays) check(worker int) error {
	got := a.copies[worker].Dst
	switch {
	case !a.c.destination().Dense():
		return a.c.checkSparse(a.own(worker, a.dst, got))
	case a.dst.stride > 0:
		return a.c.checkDense(got, a.spans[worker:worker+1])
	case worker == 0:
		return a.c.checkDense(got, a.spans)
	}
	return nil
}

func (a *arrays) free() {
	if a != nil {
		a.block.Free()
	}
}
