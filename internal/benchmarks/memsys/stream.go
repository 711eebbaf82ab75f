package memsys

import (
	"fmt"
	"slices"
	"time"

	"gobench/internal/platform/memory"
	"gobench/kernels"
)

// mix is a kind of traffic. An ordinary store only ever goes to a line that the loop has just loaded. So the
// traffic is known, whether or not the processor reads a line before it overwrites it.
type mix struct {
	name, summary string
	arrays        int
	bytes         int64 // that memory reads and writes for each element
	kernel        kernels.Kernel
	nonTemporal   bool
}

var (
	readMix     = mix{name: "read", summary: "reads only", arrays: 1, bytes: 8}
	axpyMix     = mix{name: "2r1w", summary: "two reads for each write", arrays: 2, bytes: 24, kernel: kernels.Triad}
	updateMix   = mix{name: "1r1w", summary: "one read for each write", arrays: 1, bytes: 16, kernel: kernels.Scale}
	transferMix = mix{name: "nt", summary: "one read for each non-temporal write", arrays: 2, bytes: 16, kernel: kernels.Scale, nonTemporal: true}

	mixes = []mix{readMix, axpyMix, updateMix, transferMix}
)

func (m mix) variants() []kernels.Variant {
	if m.name == readMix.name {
		return kernels.SumVariants()
	}
	return slices.DeleteFunc(m.kernel.Variants(), func(v kernels.Variant) bool { return v.NonTemporal != m.nonTemporal })
}

// Every pass builds on the one before, so the check at the end covers them all. The start values are powers of two.
// With those, sums are exact, and one chain of products predicts every element.
const (
	addend = 0.375
	growth = 1 + 1.0/(1<<30)
)

func start(array, index int) float64 {
	const golden = 0x9e3779b97f4a7c15
	bits := uint64(2*index+array+1) * golden
	return float64(int64(1) << ((bits ^ bits>>32) * golden >> 61))
}

// burst is the elements that a stream moves at the least: 4 KiB of an array.
const burst = 512

// stream is one thread's arrays, which it walks round and round in steps of any length.
type stream struct {
	mix
	a, b []float64
	loop kernels.Loop
	sum  func(x []float64, passes int) float64

	moved int64 // elements, since the arrays were filled
	total int64 // of all that readMix has loaded
}

// newStream fills arrays in that many bytes of the block.
func newStream(m mix, block *memory.Block, offset, bytes int) *stream {
	n := (bytes/m.arrays - memory.Stagger) / 8 / burst * burst
	s := &stream{mix: m, a: memory.View[float64](block, offset, n)}
	if m.arrays > 1 {
		s.b = memory.View[float64](block, offset+memory.Apart(8*n), n)
	}
	for array, data := range [][]float64{s.a, s.b} {
		for i := range data {
			data[i] = start(array, i)
		}
	}
	return s
}

func (s *stream) use(v kernels.Variant) {
	if s.name == readMix.name {
		s.sum = kernels.Sum(v)
	} else {
		s.loop = s.kernel.Loop(v)
	}
}

// move does the next elements, a multiple of burst.
func (s *stream) move(elements int64) {
	for n := int64(len(s.a)); elements > 0; {
		from := s.moved % n
		to := min(from+elements, n)
		a := s.a[from:to]
		switch {
		case s.name == readMix.name:
			s.total += int64(s.sum(a, 1))
		case s.name == axpyMix.name:
			s.loop(a, a, s.b[from:to], addend)
		case s.name == updateMix.name:
			s.loop(a, a, a, growth)
		case s.moved/n%2 == 0:
			s.loop(s.b[from:to], a, a, growth)
		default:
			s.loop(a, s.b[from:to], a, growth)
		}
		s.moved, elements = s.moved+to-from, elements-(to-from)
	}
}

// nextStep returns the elements that a stream should move now, or 0 if it should wait. It has moved done of them in
// the elapsed part of a window. pace is in elements a second, and may be infinite. phase, from 0 to 1, keeps the
// bursts of many threads from coming together.
func nextStep(done int64, elapsed, window time.Duration, pace, phase float64) int64 {
	// Long steps are the fastest. They shrink towards the end, so that all threads stop at the same time.
	const short, long = 16 * burst, 2048 * burst
	seconds := max(elapsed, 1).Seconds()
	step := min(float64(done)/seconds*(window-elapsed).Seconds()/2, 4*float64(done), long)
	due := pace*seconds + phase*burst - float64(done)
	return int64(max(0, min(max(step, short), due))) / burst * burst
}

// check verifies that the arrays hold what all of the moves should have left there.
func (s *stream) check() error {
	passes, ahead := s.moved/int64(len(s.a)), int(s.moved%int64(len(s.a))) // the first elements have had one more
	if s.name == readMix.name {
		return s.checkTotal(passes, ahead)
	}
	factor := 1.0
	for range passes {
		factor *= growth
	}
	if err := s.checkElements(0, ahead, passes+1, factor*growth); err != nil {
		return err
	}
	return s.checkElements(ahead, len(s.a), passes, factor)
}

func (s *stream) checkTotal(passes int64, ahead int) error {
	var whole, part int64
	for i := range s.a {
		if i == ahead {
			part = whole
		}
		whole += int64(start(0, i))
	}
	if want := passes*whole + part; s.total != want {
		return fmt.Errorf("read a total of %d, not %d", s.total, want)
	}
	return nil
}

func (s *stream) checkElements(from, to int, passes int64, factor float64) error {
	name, data, adds := "a", s.a, s.name == axpyMix.name
	if s.name == transferMix.name && passes%2 == 1 {
		name, data = "b", s.b
	}
	for i := from; i < to; i++ {
		want := start(0, i) * factor
		if adds {
			want = start(0, i) + float64(passes)*addend*start(1, i)
		}
		if data[i] != want {
			return fmt.Errorf("left %v in %s[%d], not %v", data[i], name, i, want)
		}
	}
	return nil
}
