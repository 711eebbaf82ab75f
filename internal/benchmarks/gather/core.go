package gather

import (
	"cmp"
	"errors"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
	loops "gobench/kernels/gather"
)

// sweepOf is a variable so that tests can put a faulty loop in.
var sweepOf = loops.Items.Sweep

// core is a run on the CPU. Each thread works on a copy of its own, and a pass ends with the slowest.
type core struct {
	run *measure.Run
	layout
	threads *measure.Placement
	variant kernels.Indexed
	lanes   int
	line    int
	hertz   float64
}

// onCPU chooses the loop, starts the threads and learns the frequency. The caller stops the threads.
func onCPU(r *measure.Run, l layout) (*core, error) {
	isas, err := r.All.ISAs()
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(loops.Variants(), func(v kernels.Indexed) bool {
		return !slices.Contains(isas, v.ISA) || access.Get(r) != "auto" && v.Hardware != (access.Get(r) == "hw")
	})
	if len(open) == 0 {
		return nil, errors.New("this processor has no gather instruction that gobench can use; give --variant scalar")
	}
	c := &core{run: r, layout: l, variant: open[0], lanes: loops.Lanes(open[0].ISA), line: cmp.Or(int(line.Get(r)), lineBytes(machine.Here().Caches))}
	c.threads, err = r.All.Place(measure.Serial)
	if err != nil {
		return nil, err
	}
	// The table has no column for either.
	if !c.variant.Hardware {
		r.Notef("these are scalar loads; cy/gather is the cost of as many as a vector holds (%d)", c.lanes)
	}
	if n := c.threads.Size(); n > 1 {
		r.Notef("%d threads each work on their own copy; the figures are those of the slowest", n)
	}
	c.hertz = r.Frequency()
	return c, nil
}

// lineBytes is the line of the first-level cache, or the usual one where the machine does not tell.
func lineBytes(caches []record.Cache) int {
	if len(caches) > 0 && caches[0].Line >= 8 {
		return caches[0].Line
	}
	return 64
}

// collectInfo returns what every result records, for the heading of its table.
func (c *core) collectInfo() record.Values {
	return record.Values{
		"threads": record.Int(c.threads.Size()), "vector_width": record.Int(c.lanes), "line": record.Int(c.line),
		"frequency": record.Float(c.hertz), "frequency_measured": record.Bool(!c.run.Given(freq)),
		"dims": record.Int(c.dims), "gathered_dims": record.Int(c.gathered), "huge_page_bytes": record.Int(c.run.All.CountHugePages()),
	}
}

// cyclesOf turns the seconds of samples into cycles for each of the things that a sample did.
func cyclesOf(m bench.Metric, seconds []float64, hertz, things float64) record.Metric {
	costs := make([]float64, len(seconds))
	for i, t := range seconds {
		costs[i] = t * hertz / things
	}
	return m.Of(costs, bench.Mean)
}

// threadArrays is a block with a part for each thread, in which arrays lie one after another.
type threadArrays struct {
	*memory.Block
	each   int
	starts []int
}

// allocate makes room for arrays of the given bytes. Each begins on a page, and each thread's part on a
// huge page of its NUMA node.
func (c *core) allocate(advice string, bytes ...int) (s threadArrays, err error) {
	const page = 4 << 10
	for _, size := range bytes {
		s.starts, s.each = append(s.starts, s.each), s.each+roundUp(size, page)
	}
	s.Block, s.each, err = c.run.All.AllocPerThread(c.threads, int64(s.each), advice)
	return s, err
}

// view returns n elements of one of a thread's arrays.
func view[T float64 | int32](s threadArrays, worker, array, n int) []T {
	return memory.View[T](s.Block, worker*s.each+s.starts[array], n)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
