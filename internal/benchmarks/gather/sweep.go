package gather

import (
	"fmt"
	"maps"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

// sizes lists the N of a sweep. Those of three dimensions are whole vectors.
func sizes(a bench.Args, l layout, lanes int) (list []int) {
	n, limit := sweepBounds(a, 512, 80_000_000-1)
	if l.dims == 1 {
		lanes = 1
		n, limit = sweepBounds(a, 1024, 400_000-1)
	}
	for ; n <= limit; n = max(n+n/2, n+1) {
		n = roundUp(n, lanes)
		list = append(list, n)
	}
	return list
}

// loadsPerSample makes a sample last some milliseconds. A fixed amount of work, unlike a fixed time,
// gives event counts that can be compared between runs.
const loadsPerSample = 1 << 23

// strided is one thread's arrays at one size.
type strided struct {
	data  []float64
	index []int32
	loop  func(index []int32, passes int) uint64
	pass  uint64 // the sum of one pass
	sum   uint64 // of the timed passes
}

func runSweep(r *measure.Run, l layout) error {
	c, err := onCPU(r, l)
	if err != nil {
		return err
	}
	defer c.threads.Stop()
	all := sizes(r.Args, l, c.lanes)
	largest := all[len(all)-1]
	block, err := c.allocate("lower --max-elems", 8*l.elements(largest), 4*largest)
	if err != nil {
		return err
	}
	defer block.Free()
	addresses := &addressFile{pattern: memTrace.Get(r)}
	defer addresses.discard()
	arrays := make([]strided, c.threads.Size())
	for i := range r.Steps(len(all), "size") {
		n := all[i]
		r.Phase(fmt.Sprintf("filling %d items", n))
		err := c.threads.Try(func(worker int) error {
			s := &arrays[worker]
			*s = strided{data: view[float64](block, worker, 0, l.elements(n)), index: view[int32](block, worker, 1, n)}
			return c.prepare(s)
		})
		if err != nil {
			return fault.With(fault.Invalid, fmt.Errorf("data check failed before timing: %w", err))
		}
		if err := addresses.write(c, n, func(w *addressWriter) { w.list(arrays[0].data, n, arrays[0].index) }); err != nil {
			return err
		}
		r.Emit(c.measure(arrays))
	}
	return addresses.commit()
}

// prepare fills the arrays and runs the self-test. The sum of a whole pass is the same for every
// permutation, so it takes the indices in short pieces, of lengths that end in every lane.
func (c *core) prepare(s *strided) error {
	n, step := len(s.index), int(stride.Get(c.run))
	c.fill(s.data, n)
	fillIndices(s.index, step)
	s.loop = sweepOf(c.items(s.data, n), c.variant)
	const longest = 97
	for from, length := 0, 1; from < n; from, length = from+length, length%longest+1 {
		to, want := min(from+length, n), uint64(0)
		for i := from; i < to; i++ {
			want += c.sum(i*step%n, c.gathered, n)
		}
		if s.loop(s.index[from:to], 1) != want {
			return fmt.Errorf("%v gathers wrong values for indices %d to %d of %d", c.variant, from, to-1, n)
		}
		s.pass += want
	}
	return nil
}

func (c *core) measure(arrays []strided) record.Result {
	n, lanes := len(arrays[0].index), c.lanes
	loads, repeat := n*c.gathered, max(1, loadsPerSample/(n*c.gathered))
	res := c.run.All.Measure(c.threads, measure.Series{
		Name: region, Stat: bench.Mean, Batch: repeat, Bytes: float64(len(arrays) * (8*loads + 4*n)),
		Run: c.threads.Each(func(worker, passes int) {
			s := &arrays[worker]
			s.sum += s.loop(s.index, passes)
		}),
		Reset: func() { c.threads.Do(func(worker int) { arrays[worker].sum = 0 }) },
		Check: func(passes int64) error {
			for worker, s := range arrays {
				if want := uint64(passes) * s.pass; s.sum != want {
					return fmt.Errorf("what thread %d gathered from %d items has the checksum %#x, not %#x", worker, n, s.sum, want)
				}
			}
			return nil
		},
	})
	pass := res.Metrics[bench.Time.Name]
	res.Metrics[cyclesPerElement.Name] = cyclesOf(cyclesPerElement, pass.Samples, c.hertz, float64(loads))
	res.Metrics[cyclesPerGather.Name] = cyclesOf(cyclesPerGather, pass.Samples, c.hertz, float64(loads)/float64(lanes))

	step := int(stride.Get(c.run))
	reach := c.reachOf(n, step, c.line)
	res.Variant, res.Params = c.variant.String(), record.Values{"elements": record.Int(n)}
	maps.Copy(res.Info, c.collectInfo())
	maps.Copy(res.Info, record.Values{
		"total_time": record.Float(pass.Mean * float64(pass.N*repeat)), "lines_per_gather": record.Int(c.linesPerGather(step, lanes, c.line)),
		"bytes": record.Int(c.arrayBytes(n)), "touched_bytes": record.Int(reach.bytes),
		"distinct_items": record.Int(reach.items), "cut_lines": record.Int(reach.cut),
	})
	if step > 1 && reach.items < n {
		res.Warnings = append(res.Warnings, fmt.Sprintf("where N shares a factor with the stride, %d, a pass reuses some items and leaves out the others; "+
			"the record has touched_bytes, and a large prime stride seldom does that", step))
	}
	return res
}

// region names the timed code for LIKWID.
const region = "gather"
