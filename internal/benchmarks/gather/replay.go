package gather

import (
	"cmp"
	"fmt"
	"unsafe"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/gather/mdtrace"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	loops "gobench/kernels/gather"
)

// rowsOf is a variable so that tests can put a faulty loop in.
var rowsOf = loops.Items.Rows

// system is one thread's atoms. As in MD-Bench, each row of the lists has the room of the longest.
type system struct {
	positions, forces []float64
	lists             loops.Lists
	loop              func(loops.Lists, []float64) uint64
	sum               uint64 // of the last step
	wrong             error
}

// replay runs steps on one list after another.
type replay struct {
	*core
	block   threadArrays
	systems []system
	series  measure.Series // of steps
	sampler *measure.Sampler
	verify  func(worker int)

	// These describe one step on the present list.
	list                mdtrace.List
	want                uint64
	neighbours, vectors int

	allNeighbours, allVectors int // in the timed steps so far
}

// The arrays of a system, in its block.
const (
	positionArray = iota
	forceArray
	indexArray
	countArray
)

// newReplay makes room for the largest of the lists.
func newReplay(c *core, lists []mdtrace.List) (*replay, error) {
	var most [4]int
	advice, largest := "lower --generate", 0
	for _, l := range lists {
		total := 0
		for array, bytes := range [...]int{8 * c.elements(l.Atoms()), 8 * 3 * l.Local, 4 * l.Local * l.Capacity, 4 * l.Local} {
			most[array], total = max(most[array], bytes), total+bytes
		}
		if l.Path != "" && total > largest {
			advice, largest = fmt.Sprintf("the N line of %s asks for %d atoms, and %d rows of %d", l.Path, l.Atoms(), l.Local, l.Capacity), total
		}
	}
	block, err := c.allocate(advice, most[:]...)
	if err != nil {
		return nil, err
	}
	p := &replay{core: c, block: block, systems: make([]system, c.threads.Size())}
	p.series = p.steps()
	p.sampler = c.run.All.NewSampler(measure.Plan{
		Threads: c.threads, Rule: measure.SlowestRank, RegionPerSample: true, Uneven: true, Advice: "use more atoms",
	}, p.series)
	return p, nil
}

// steps returns the series in which each sample is one step. Before it, positions and forces are written, as a
// simulation would have just done. A step allocates nothing, since the garbage collector is off for as many as there are.
func (p *replay) steps() measure.Series {
	reset := func(worker int) {
		p.fill(p.systems[worker].positions, p.list.Atoms())
		clear(p.systems[worker].forces)
	}
	work := func(worker int) {
		s := &p.systems[worker]
		s.sum = s.loop(s.lists, s.forces)
	}
	p.verify = func(worker int) { p.systems[worker].wrong = p.check(worker) }
	return measure.Series{
		Name: region, Batch: 1, Stat: bench.Mean,
		BeforeSample: func(int) { p.threads.Do(reset) },
		Run:          func(int) { p.threads.Do(work) },
		CheckSample: func(step int) error {
			if err := p.checkThreads(); err != nil {
				return fmt.Errorf("step %d: %w", step, err)
			}
			return nil
		},
	}
}

// load gives every thread the list, and works out what a step on it must yield.
func (p *replay) load(l mdtrace.List) error {
	p.run.Phase("loading " + cmp.Or(l.Path, "the lattice"))
	n, lanes := l.Atoms(), p.lanes
	for worker := range p.systems {
		s := &p.systems[worker]
		s.positions, s.forces = view[float64](p.block, worker, positionArray, p.elements(n)), view[float64](p.block, worker, forceArray, 3*l.Local)
		s.lists = loops.Lists{
			Index: view[int32](p.block, worker, indexArray, l.Local*l.Capacity), Counts: view[int32](p.block, worker, countArray, l.Local), Pitch: l.Capacity,
		}
		s.loop = rowsOf(p.items(s.positions, n), p.variant)
	}
	first := p.systems[0].lists
	p.list, p.want, p.neighbours, p.vectors = l, 0, 0, 0
	err := l.Walk(func(atom int, row []int32) {
		first.Counts[atom] = int32(copy(first.Index[atom*l.Capacity:], row))
		p.want += p.sum(atom, p.dims, n)
		for _, k := range row {
			p.want += p.sum(int(k), p.gathered, n)
		}
		p.neighbours += len(row)
		p.vectors += roundUp(len(row), lanes) / lanes
		p.run.Progress()
	})
	p.threads.Do(func(worker int) {
		if own := p.systems[worker].lists; worker > 0 {
			copy(own.Index, first.Index)
			copy(own.Counts, first.Counts)
		}
	})
	return err
}

// tryStep takes an untimed step, and checks it.
func (p *replay) tryStep() error {
	p.series.BeforeSample(0)
	p.series.RunOnce()
	return p.checkThreads()
}

func (p *replay) checkThreads() (wrong error) {
	p.threads.Do(p.verify)
	for i := range p.systems {
		wrong = cmp.Or(wrong, p.systems[i].wrong)
	}
	return wrong
}

func (p *replay) check(worker int) error {
	s := &p.systems[worker]
	if s.sum != p.want {
		return fmt.Errorf("what %v gathered on thread %d has the checksum %#x, not %#x", p.variant, worker, s.sum, p.want)
	}
	for i, force := range s.forces {
		if force != float64(i/3) {
			return fmt.Errorf("a force on atom %d of thread %d is %v, not %[1]d", i/3, worker, force)
		}
	}
	return nil
}

// take times steps on the present list.
func (p *replay) take(steps int) {
	p.sampler.Take(steps)
	p.allNeighbours += steps * p.neighbours
	p.allVectors += steps * p.vectors
}

// trace writes the reads of positions and neighbours in one step.
func (p *replay) trace(w *addressWriter) {
	s, n := &p.systems[0], p.list.Atoms()
	for atom, count := range s.lists.Counts {
		for d := range p.dims {
			w.read(unsafe.Pointer(&s.positions[p.position(atom, d, n)]))
		}
		w.list(s.positions, n, s.lists.Index[atom*s.lists.Pitch:][:count])
	}
}

func (p *replay) result() record.Result {
	res, seconds := p.sampler.CollectResults()[0], p.sampler.OwnSeconds(0)
	// A sample of cycles is a step's over the mean work of a step, so that their mean is that of the totals.
	perStep := float64(p.gathered) / float64(len(seconds))
	res.Case, res.Variant, res.Info = "", p.variant.String(), p.collectInfo()
	res.Metrics = map[string]record.Metric{
		bench.Time.Name:       bench.Time.Of(seconds, bench.Mean),
		cyclesPerGather.Name:  cyclesOf(cyclesPerGather, seconds, p.hertz, float64(p.allVectors)*perStep),
		cyclesPerElement.Name: cyclesOf(cyclesPerElement, seconds, p.hertz, float64(p.allNeighbours)*perStep),
		neighbours.Name:       neighbours.Exactly(float64(p.allNeighbours)),
		vectorIterations.Name: vectorIterations.Exactly(float64(p.allVectors)),
	}
	if t := res.Metrics[bench.Time.Name]; t.Mean > 1.2*t.Median {
		res.Warnings = append(res.Warnings, "the mean step is over 20% slower than the median; the lists differ much, or something else is using the machine")
	}
	return res
}
