package spatter

import (
	"cmp"
	"fmt"
	"maps"
	"math"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
	"gobench/kernels/sparse"
)

// A configuration's arrays on the GPU, in the order of the kernels' arguments.
const (
	toArray = iota // a gather's is its tally
	fromArray
	patternArray
	secondArray
	orderArray
)

// device runs configurations on a GPU. The threads only check.
type device struct {
	*gpu.Device
	r      *measure.Run
	c      *config
	arrays []gpu.Pointer
	// depth is how many applications of the pattern a thread takes part in.
	depth  int64
	work   gpu.Work
	passes uint64 // since the destination was cleared
	// reached has the Info of each configuration so far. Their shares of the peak follow the table.
	reached []record.Values
}

// openGPUAll refuses, before anything runs, a configuration that is past the limits of any rank's GPU.
func openGPUAll(r *measure.Run, configs []*config) (engine, error) {
	g, err := gpu.OpenOnAllRanks(r, measure.PerCore)
	if err != nil {
		return nil, err
	}
	e := &device{Device: g, r: r}
	for _, c := range configs {
		err = cmp.Or(err, e.checkLimits(c))
		if c.loadsOnly() && c.Wrap > 1 {
			r.Notef("the wrap has no effect on a gather on a GPU, which does not store to the dense buffer")
		}
	}
	if err := r.All.Agree(err); err != nil {
		g.Close()
		return nil, err
	}
	return e, nil
}

// checkLimits refuses a configuration that is past this GPU's limits.
func (e *device) checkLimits(c *config) error {
	if c.WorkSize < 1 || c.WorkSize > int64(e.MostThreads) {
		return fault.Usagef("%sthe local work size is %d, but a block on %s has 1 to %d threads", c.Origin, c.WorkSize, e.Name, e.MostThreads)
	}
	if bytes := sharedMemory.Get(e.r); bytes > int64(e.MostShared) {
		return fault.Usagef("--shared-memory is %d bytes, but a block on %s has at most %d", bytes, e.Name, e.MostShared)
	}
	if err := cmp.Or(e.Fit(smaller, c.deviceBytes()...), e.Fit(smaller, c.traced().deviceBytes()...)); err != nil {
		return fmt.Errorf("%s%w", c.Origin, err)
	}
	return nil
}

// loadsOnly is true of the gathers, which on a GPU leave the dense buffer alone, as Spatter's do.
func (c *config) loadsOnly() bool { return c.destination().Dense() }

// sides returns the kernel's `pattern` and `second` arguments, with their deltas.
func (c *config) sides() (first, second sparse.Access) {
	first = c.destination()
	switch {
	case c.Kernel == gatherScatter:
		return first, c.source()
	case c.loadsOnly():
		first = c.source()
	}
	if first.Outer != nil {
		first.Index, second.Index = first.Outer, first.Index
	}
	return first, second
}

func (c *config) deviceBytes() []int64 {
	first, second := c.sides()
	bytes := []int64{
		toArray: 8 * gpu.TallyWords, fromArray: 8 * c.elements(c.source()),
		patternArray: 8 * int64(len(first.Index)), secondArray: 8 * int64(len(second.Index)), orderArray: 0,
	}
	if !c.loadsOnly() {
		bytes[toArray] = 8 * c.elements(c.destination())
	}
	if c.Seed != noSeed {
		bytes[orderArray] = 4 * c.Count
	}
	return bytes
}

func (e *device) loadAll(c *config) (err error) {
	e.Release()
	e.c = c
	e.arrays, err = e.Take(smaller, c.deviceBytes()...)
	if err := e.r.All.Agree(err); err != nil {
		return err
	}
	first, second := c.sides()
	gpu.Upload(e.Device, e.arrays[patternArray], first.Index)
	gpu.Upload(e.Device, e.arrays[secondArray], second.Index)
	if c.Seed != noSeed {
		e.uploadOrder()
	}
	if from, n := e.arrays[fromArray], c.elements(c.source()); c.loadsOnly() {
		e.Fill(from, n, gpu.Distinct(c.rank))
	} else {
		e.Do(e.Launch("spatter_fill", e.Sweep(n), uint64(from), uint64(n), math.Float64bits(c.firstValue())))
	}
	e.blank()
	if c.tracing {
		e.work = e.launch(c, e.depth)
	}
	return nil
}

func (e *device) uploadOrder() {
	const most = 1 << 22
	for first, buffer := int64(0), make([]uint32, min(most, e.c.Count)); first < e.c.Count; first += most {
		order := buffer[:min(most, e.c.Count-first)]
		e.Threads.Do(func(worker int) {
			from, to := e.Threads.Part(worker, len(order), 16)
			e.c.fillOrder(order[from:to], first+int64(from))
		})
		gpu.Upload(e.Device, e.arrays[orderArray]+gpu.Pointer(4*first), order)
		e.r.Progress()
	}
}

func (e *device) blank() {
	e.Fill(e.arrays[toArray], e.c.deviceBytes()[toArray]/8, gpu.Values{})
	e.passes = 0
}

// grid returns the applications that a tile covers at once, which are enough to fill a block, and the
// blocks that all tiles take.
func (c *config) grid(depth int64) (rows, blocks int64) {
	rows = min(gpu.Blocks(c.WorkSize, c.length()), c.Count)
	return rows, gpu.Blocks(gpu.Blocks(c.Count, rows*depth)*rows*c.length(), c.WorkSize)
}

func (e *device) launch(c *config, depth int64) gpu.Work {
	name := "spatter_" + c.Kernel
	if c.atomic() {
		name += "_atomic"
	}
	first, second := c.sides()
	rows, blocks := c.grid(depth)
	var args []uint64
	for _, array := range e.arrays {
		args = append(args, uint64(array))
	}
	for _, n := range []int64{first.Delta, second.Delta, c.length(), c.Count, c.rows(), rows, depth} {
		args = append(args, uint64(n))
	}
	return e.Launch(name, gpu.Shape{Blocks: blocks, Threads: int(c.WorkSize), Shared: int(sharedMemory.Get(e.r))}, args...)
}

// tuneAll tries a few depths. Shallow threads suit short runs and keep the order of the addresses; deep
// ones spread the cost of starting and have more loads in flight.
func (e *device) tuneAll() (skipped string) {
	const trialMoves = 1 << 30 // in a trial, which is then still far beyond any cache
	trial := *e.c
	trial.Count = min(trial.Count, max(1, trialMoves/trial.length()))
	var depths []int64
	var candidates []gpu.Work
	for depth := int64(1); len(depths) < 4; depth *= 4 {
		rows, blocks := e.c.grid(depth)
		if blocks <= gpu.MostBlocks {
			depths, candidates = append(depths, depth), append(candidates, e.launch(&trial, depth))
		}
		if rows*depth >= e.c.Count { // one tile has it all
			break
		}
	}
	e.depth = depths[e.AgreeOnFastest(candidates)]
	e.work = e.launch(e.c, e.depth)
	e.blank()
	return ""
}

func (e *device) series() measure.Series {
	s, c := e.Series("", e.work, 0), e.c
	s.Time = func(int) float64 {
		e.passes++
		return e.Time(e.work, 1)
	}
	s.Check = e.verify
	if c.loadsOnly() { // its tally counts every run
		return s
	}
	s.Reset = e.blank
	s.BeforeSample = func(int) { e.SetWord(e.arrays[toArray], c.lastStore(), 0) }
	s.CheckSample = func(sample int) error {
		if e.Word(e.arrays[toArray], c.lastStore()) == 0 {
			return fmt.Errorf("%w in timed run %d", c.wrong("sparse", c.lastStore(), 0), sample+1)
		}
		return nil
	}
	return s
}

// lastStore is an element that a scatter stores from its last base.
func (c *config) lastStore() int64 {
	to := c.destination()
	return to.Offset(0) + to.Delta*(c.Count-1)
}

func (e *device) verify(int64) error {
	c := e.c
	if !c.loadsOnly() {
		// The check of each piece walks the whole pattern, so none is shorter than that.
		return gpu.Verify(e.Device, e.arrays[toArray], c.elements(c.destination()), c.length(), func(first int64, piece []float64) error {
			return c.checkSparse(piece, first)
		})
	}
	var want uint64
	source := c.source()
	sum := gpu.Distinct(c.rank).Sums(uint64(source.Delta), uint64(c.Count))
	for j := range source.Index {
		want += e.passes * sum(uint64(source.Offset(j)))
	}
	if got := e.Tally(e.arrays[toArray]); got != want {
		return fmt.Errorf("%s%s: what the GPU loaded in %s has the checksum %#x, not %#x", c.Origin, c.Kernel, number.Plural(int(e.passes), "run"), got, want)
	}
	return nil
}

func (e *device) describeAll(res *record.Result) {
	res.Variant = gpu.CUDA
	if e.c.atomic() {
		res.Variant += "-atomic"
	}
	var bytes int64
	for _, n := range e.c.deviceBytes() {
		bytes += n
	}
	reached := e.Reached(res.Metrics[bench.Bandwidth.Name].Value)
	e.reached = append(e.reached, reached)
	maps.Copy(res.Info, reached)
	res.Info["array_bytes"], res.Info["depth"] = record.Int(bytes), record.Int(e.depth)
	if bytes < e.L2 {
		res.Warnings = append(res.Warnings, e.r.CacheWarningf("the arrays of a configuration fit in the GPU's cache; for the bandwidth of memory, raise its count"))
	}
}

func (e *device) workers() *measure.Placement { return nil }

func (e *device) close() {
	for id, info := range e.reached {
		e.NoteShare(fmt.Sprint("config ", id), info)
	}
	e.Close()
}
