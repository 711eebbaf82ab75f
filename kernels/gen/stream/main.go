// Command stream writes the memory kernels in every variant, from one description each.
package main

import (
	"fmt"

	"gobench/kernels/gen/vector"

	"gobench/kernels/gen/output"
)

// kernel turns a vector of x, in place, into one of dst.
type kernel struct {
	name   string
	readsY bool
	apply  func(m vector.Machine, x vector.Vector, y vector.Operand)
}

// scalar holds s. The vectors below it are x's and y's for one line.
const scalar vector.Vector = 8

var kernels = []kernel{
	{"copy", false, func(vector.Machine, vector.Vector, vector.Operand) {}},
	{"scale", false, func(m vector.Machine, x vector.Vector, _ vector.Operand) { m.Do(vector.Mul, x, x, scalar) }},
	{"add", true, func(m vector.Machine, x vector.Vector, y vector.Operand) { m.Do(vector.Add, x, x, y) }},
	{"triad", true, triad},
}

func triad(m vector.Machine, x vector.Vector, y vector.Operand) { m.FMA(x, scalar, y, x) }

// unfusedTriad differs from triad in its whole lines; see walker.unfused.
var unfusedTriad = kernel{"unfusedTriad", true, triad}

// walker applies a kernel at the current position of its pointers.
type walker struct {
	vector.Machine
	kernel
	isa         vector.ISA
	nonTemporal bool
	pointers    []vector.Register // dst, x and perhaps y
}

var arrays = []string{"dst", "x", "y"}

func newWalker(m vector.Machine, k kernel, isa vector.ISA, nonTemporal bool) walker {
	w := walker{m, k, isa, nonTemporal, []vector.Register{m.Arg("dst"), m.Arg("x")}}
	if k.readsY {
		w.pointers = append(w.pointers, m.Arg("y"))
	}
	m.BroadcastArg("s", scalar)
	return w
}

// lines does whole lines of the stream that lies index bytes after the pointers.
func (w walker) lines(count int, index vector.Register) {
	per := vector.Line / w.isa.Bytes
	for line := range count {
		at := func(array int) vector.Address {
			return vector.Address{Base: w.pointers[array], Index: index, Offset: line * vector.Line}
		}
		xs, ys := vector.Vectors(0, per), make([]vector.Operand, per)
		if w.name == unfusedTriad.name {
			w.unfused(at(0), w.Operands(at(1), xs...), w.Operands(at(2), xs...))
			continue
		}
		w.Load(at(1), xs...)
		if w.readsY {
			ys = w.Operands(at(2), vector.Vectors(4, per)...)
		}
		for i, x := range xs {
			w.apply(w, x, ys[i])
		}
		w.Store(at(0), w.nonTemporal, xs...)
	}
}

// unfused multiplies, adds and stores one vector at a time.
func (w walker) unfused(dst vector.Address, xs, ys []vector.Operand) {
	for i, v := range vector.Vectors(0, len(xs)) {
		w.Do(vector.Mul, v, scalar, ys[i])
		w.Do(vector.Add, v, v, xs[i])
		w.Store(dst, false, v)
		dst.Offset += w.isa.Bytes
	}
}

// element does the one that lies offset bytes after the pointers.
func (w walker) element(offset int) {
	const x, y vector.Vector = 0, 1
	w.LoadOne(vector.At(w.pointers[1], offset), x)
	if w.readsY {
		w.LoadOne(vector.At(w.pointers[2], offset), y)
	}
	w.apply(w, x, y)
	w.StoreOne(vector.At(w.pointers[0], offset), x)
}

// distances returns the bytes from the first of some adjacent runs of n elements to each.
func distances(m vector.Machine, n vector.Register, streams int) []vector.Register {
	list := make([]vector.Register, streams)
	for k := 1; k < streams; k++ {
		list[k] = m.Times(n, 8*k)
	}
	return list
}

// prefetcher returns what asks, in each turn of a loop, for so many lines of each stream of the inputs. The level and
// the distance are arguments. One stream has no prefetches: it is the plain loop, and the one that runs in L1,
// where even a branch would show.
func prefetcher(m vector.Machine, indices []vector.Register, inputs ...string) func(lines int) {
	if len(indices) == 1 {
		return func(int) {}
	}
	var fronts []vector.Register
	for _, name := range inputs {
		fronts = append(fronts, m.Arg(name))
	}
	level := m.Arg("level")
	m.AdvanceBy(m.Arg("distance"), fronts...)
	return func(lines int) {
		var all []vector.Address
		for _, index := range indices {
			for _, front := range fronts {
				for line := range lines {
					all = append(all, vector.Address{Base: front, Index: index, Offset: line * vector.Line})
				}
			}
		}
		m.PrefetchTo(level, all...)
		m.Advance(lines*vector.Line, fronts...)
	}
}

// streaming walks several runs side by side. It advances by whole lines in each, so that a
// non-temporal store fills its write-combining buffer before the next stream needs one.
func streaming(k kernel, isa vector.ISA, nonTemporal bool, streams int) vector.Routine {
	step := map[int]int{1: 4, 2: 2, 4: 1, 8: 1}[streams]
	return vector.Routine{
		ISA: isa, Bits: 64, Signature: "(dst, x, y *float64, s float64, n, level, distance int)",
		Symbol: fmt.Sprint(k.name, isa.Name, map[bool]string{false: "Cached", true: "NT"}[nonTemporal], streams),
		Entry:  fmt.Sprintf("assembly[slot{%q, form{%s, %t, %d}}] = %%s", k.name, isa.Name, nonTemporal, streams),
		Body: func(m vector.Machine) {
			w, left := newWalker(m, k, isa, nonTemporal), m.Arg("n")
			indices := distances(m, left, streams)
			prefetch := prefetcher(m, indices, arrays[1:len(w.pointers)]...)
			m.Loop(left, 8*step, func() {
				prefetch(step)
				for _, index := range indices {
					w.lines(step, index)
				}
				m.Advance(step*vector.Line, w.pointers...)
			})
			if nonTemporal {
				m.Fence() // the clock must not stop while stores are still buffered
			}
		},
	}
}

// stanzas makes whole passes, so that the cost of a call does not distort one that fits in L1. Each length
// up to a line has a routine without inner loops, which would cost more than the work. Length 0 takes any.
func stanzas(k kernel, isa vector.ISA, length int) vector.Routine {
	return vector.Routine{
		ISA: isa, Bits: 64, Signature: "(dst, x, y *float64, s float64, n, jump, count, passes int)",
		Symbol: fmt.Sprint(k.name, isa.Name, "Stanzas", length),
		Entry:  fmt.Sprintf("stanzaAssembly[stanzaSlot{%q, %s, %d}] = %%s", k.name, isa.Name, length),
		Body: func(m vector.Machine) {
			w, left, count, gap := newWalker(m, k, isa, false), m.Arg("n"), m.Arg("count"), m.Times(m.Arg("jump"), 8)
			stanza := func() {
				w.lines(length/8, 0)
				for i := range length % 8 {
					w.element(8 * i)
				}
			}
			if length > 0 {
				m.Advance(8*length, gap)
			} else {
				stanza = func() {
					for _, lines := range []int{4, 1} {
						m.Loop(left, 8*lines, func() { w.lines(lines, 0); m.Advance(lines*vector.Line, w.pointers...) })
					}
					m.Loop(left, 1, func() { w.element(0); m.Advance(8, w.pointers...) })
					m.Reload(left, "n")
				}
			}
			m.Loop(m.Arg("passes"), 1, func() {
				m.Loop(count, 1, func() { stanza(); m.AdvanceBy(gap, w.pointers...) })
				m.Reload(count, "count")
				for i, pointer := range w.pointers {
					m.Reload(pointer, arrays[i])
				}
			})
		},
	}
}

// sum keeps eight partial sums, which hide the latency of two additions a cycle. They run on through
// all passes, since to combine them after each would cost a tenth of a pass in L1.
func sum(isa vector.ISA, streams int) vector.Routine {
	r := vector.Routine{
		ISA: isa, Bits: 64, Signature: "(x *float64, n, passes, level, distance int) float64", Symbol: fmt.Sprint("sum", isa.Name, "Streams", streams),
		Entry: fmt.Sprintf("sumAssembly[form{%s, false, %d}] = %%s", isa.Name, streams),
	}
	r.Body = func(m vector.Machine) {
		x, left := m.Arg("x"), m.Arg("n")
		indices, sums, next := distances(m, left, streams), vector.Vectors(0, 8), 0
		m.Zero(sums...)
		steps := []int{8 / streams}
		if streams == 1 {
			steps = append(steps, 1)
		}
		add := func(lines int) {
			for _, index := range indices {
				for line := range lines {
					at := vector.Address{Base: x, Index: index, Offset: line * vector.Line}
					for _, term := range m.Operands(at, vector.Vectors(8, vector.Line/isa.Bytes)...) {
						m.Do(vector.Add, sums[next], sums[next], term)
						next = (next + 1) % len(sums)
					}
				}
			}
			m.Advance(lines*vector.Line, x)
		}
		m.Loop(m.Arg("passes"), 1, func() {
			prefetch := prefetcher(m, indices, "x")
			for _, lines := range steps {
				m.Loop(left, 8*lines, func() { prefetch(lines); add(lines) })
			}
			m.Reload(x, "x")
			m.Reload(left, "n")
		})
		r.Reduce(m, vector.Add, sums, 8)
	}
	return r
}

func routines(isa vector.ISA) (all []vector.Routine) {
	streamCounts := []int{1, 2, 4, 8}
	for _, k := range kernels {
		for _, nonTemporal := range []bool{false, true} {
			for _, streams := range streamCounts {
				all = append(all, streaming(k, isa, nonTemporal, streams))
			}
		}
		if k.name == "scale" || k.name == "triad" {
			for length := range vector.Line/8 + 1 {
				all = append(all, stanzas(k, isa, length))
			}
		}
	}
	if isa == vector.AVX2 { // the routines that run in L1
		all = append(all, streaming(unfusedTriad, isa, false, 1), stanzas(unfusedTriad, isa, 0), stanzas(unfusedTriad, isa, vector.Line/8))
	}
	for _, streams := range streamCounts {
		all = append(all, sum(isa, streams))
	}
	return all
}

func main() {
	vector.Write(output.Files{Name: "stream", Dir: "..", Package: "kernels"}, routines)
}
