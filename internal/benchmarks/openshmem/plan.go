package openshmem

import (
	"strconv"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// plan is one point of a test, whichever tool's flags asked for it.
type plan struct {
	*test
	osu.Range   // of sizes, if the test has any
	pes         int
	benchtype   string
	count       int64 // 0 to adapt
	warmup      int64
	element     int
	stride      int64 // 1 unless the routine is strided
	window      int64
	exactWindow bool
	contended   bool
	notes       []string
}

func (t *test) plan(pes int) plan {
	p := plan{test: t, pes: pes, benchtype: t.types()[0], warmup: measure.AutoWarmup, element: 8, stride: 1, window: 64}
	if t.bytewise {
		p.element = 1
	}
	return p
}

func (p *plan) readWarmup(a bench.Args) {
	if a.Given(warmup) {
		p.warmup = warmup.Get(a)
	}
}

func (p *plan) windowed() bool { return p.kind <= messageRate && p.benchtype != latency }

// windowSpan bounds the source of a window that the user has not sized. Transfers that are so long
// gain nothing from having more in flight, and 64 of 1 GiB would fit few nodes. A strided transfer is
// already many, as most libraries move its elements one by one.
func (p *plan) windowSpan() int64 {
	if p.strided() {
		return 16 << 20
	}
	return 64 << 20
}

// windowAt is the number of transfers of a size that go into one timed operation.
func (p *plan) windowAt(size int64) int64 {
	switch {
	case !p.windowed():
		return 1
	case p.exactWindow:
		return p.window
	}
	return max(1, min(p.window, p.windowSpan()/(size*p.stride)))
}

// widthAt is the width of the elements in which exactly so many bytes can be moved.
func (p *plan) widthAt(size int64) int {
	if size%int64(p.element) != 0 {
		return 1
	}
	return p.element
}

// blocksAt counts the messages of a size that lie in a PE's source and in its destination.
func (p *plan) blocksAt(size int64) (source, dest int64) {
	switch p.routine {
	case shmem.AllToAll, shmem.AllToAllS:
		return int64(p.pes), int64(p.pes)
	case shmem.Collect, shmem.FCollect:
		return 1, int64(p.pes)
	}
	return p.windowAt(size), p.windowAt(size)
}

// layout is the bytes of the buffers on each PE.
type layout struct{ source, dest, work int64 }

const (
	page = commsweep.Page
	// guard is the bytes after a destination that must stay as they were.
	guard = 64
)

// product stops growing far beyond any memory, and short of an overflow.
func product(a, b int64) int64 { return min(a, 1<<60/b) * b }

func wholePages(bytes int64) int64 { return commsweep.RoundUp(bytes, page) }

// memory is enough for every size.
func (p *plan) memory() layout {
	l := layout{source: page, dest: page}
	if !p.sized() {
		l.dest = wholePages(int64(ownWord(p.pes)))
		return l
	}
	if p.routine.Signals() {
		l.work = page
	}
	for _, size := range p.Sizes() {
		source, dest := p.blocksAt(size)
		l.source = max(l.source, wholePages(product(size*p.stride, source)+mostShift))
		l.dest = max(l.dest, wholePages(product(size, dest)+guard))
		if p.routine == shmem.SumReduce {
			l.work = wholePages(shmem.WorkBytes(size))
		}
	}
	return l
}

func (l layout) total() int64 { return l.source + l.dest + l.work }

// params are those of every result. They are spelt as shmembench's flags, even if OSU's were typed.
func (p *plan) params() record.Values {
	values := record.Values{benchtype.Name: record.Text(p.benchtype)}
	if p.sized() {
		values[minSize.Name], values[maxSize.Name] = record.Int(p.Min), record.Int(p.Max)
	}
	if p.count > 0 {
		values[ntimes.Name] = record.Int(p.count)
	}
	if p.kind == collective && !p.bytewise || p.kind >= atomic {
		values[element.Name] = record.Text(strconv.Itoa(p.element))
	}
	return values
}

// leadIn is the untimed operations before each stretch of samples. One that moves many bytes needs none,
// as a cold start is lost in its time.
func leadIn(bytes int64) int {
	if bytes > 1<<20 {
		return 0
	}
	return 2
}

// sweepBudget gives the 21 sizes of a default sweep under a second between them.
const sweepBudget = 30 * time.Millisecond

func (p *plan) sampling() measure.Sampling {
	s := measure.Sampling{Count: p.count, Warmup: p.warmup, Batched: p.kind != collective}
	if p.sized() {
		s.Budget = sweepBudget
	}
	return s
}
