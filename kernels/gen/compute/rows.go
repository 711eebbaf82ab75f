package main

import (
	"strings"

	"gobench/kernels/gen/vector"
)

// rowRoutines are the steps of softmax and RMSNorm on n float32, which fill whole lines. All but one
// share a signature, and those that map x fetch the n elements after it, which are the next row. Those named NT
// store non-temporally, and leave the fence to a routine of its own, since one for each row slows short rows.
func rowRoutines(isa vector.ISA) (all []vector.Routine) {
	const floats = vector.Line / 4
	define := func(name string, body func(m vector.Machine, r vector.Routine)) {
		r := routine(name, isa, 32, "rowSteps", "%s", "(dst, x, y *float32, s float32, n int) float32")
		if name == "expNT" {
			r = routine(name, isa, 32, "expAndWrites", "%s", "(dst, x, y *float32, s float32, n int, out *float32, factor float32) float32")
		}
		r.Body = func(m vector.Machine) { body(m, r) }
		all = append(all, r)
	}
	perLine := vector.Line / isa.Bytes

	// fold starts from s and takes in every vector of x.
	fold := func(name string, op vector.Op, take func(m vector.Machine, into, v vector.Vector)) {
		define(name, func(m vector.Machine, r vector.Routine) {
			x, left, folds := m.Arg("x"), m.Arg("n"), vector.Vectors(0, 8)
			for _, v := range folds {
				m.BroadcastArg("s", v)
			}
			for _, count := range []int{len(folds), perLine} {
				m.Loop(left, count*isa.Bytes/4, func() {
					m.Load(vector.At(x, 0), vector.Vectors(8, count)...)
					for _, into := range folds[:count] {
						take(m, into, 8+into)
					}
					m.Advance(count*isa.Bytes, x)
				})
			}
			r.Reduce(m, op, folds, 8)
		})
	}
	fold("greatest", vector.Max, func(m vector.Machine, into, v vector.Vector) { m.Do(vector.Max, into, into, v) })
	fold("squares", vector.Add, func(m vector.Machine, into, v vector.Vector) { m.FMA(into, v, v, into) })

	// dst = s*x, or s*x*y.
	for _, name := range []string{"scale", "scaleNT", "weigh", "weighNT"} {
		define(name, func(m vector.Machine, _ vector.Routine) {
			const s vector.Vector = 8
			dst, x, y, left, values := m.Arg("dst"), m.Arg("x"), m.Arg("y"), m.Arg("n"), vector.Vectors(0, perLine)
			next := m.Times(left, 4)
			m.BroadcastArg("s", s)
			m.Loop(left, floats, func() {
				m.Load(vector.At(x, 0), values...)
				for _, v := range values {
					m.Do(vector.Mul, v, v, s)
				}
				if strings.HasPrefix(name, "weigh") {
					m.Prefetch(vector.Address{Base: x, Index: next})
					for i, weight := range m.Operands(vector.At(y, 0), vector.Vectors(4, perLine)...) {
						m.Do(vector.Mul, values[i], values[i], weight)
					}
				}
				m.Store(vector.At(dst, 0), strings.HasSuffix(name, "NT"), values...)
				m.Advance(vector.Line, dst, x, y)
			})
			m.Return(s)
		})
	}

	define("fence", func(m vector.Machine, _ vector.Routine) {
		m.Fence()
		m.Zero(0)
		m.Return(0)
	})
	define("exp", func(m vector.Machine, r vector.Routine) { exp(m, r, false) })
	define("expNT", func(m vector.Machine, r vector.Routine) { exp(m, r, true) })
	return all
}

// exp sets dst = exp(x - s), and the result is their sum. y points to the constants, in the order below.
// With t = round(x/ln 2), exp(x) is 2^t times a polynomial of what is left of x. If it writes, it first stores
// what dst held, times factor, to out, non-temporally, so that the memory is busy during the arithmetic.
func exp(m vector.Machine, r vector.Routine, writes bool) {
	const (
		sum vector.Vector = iota
		v
		t
		p
		s
		floor
		log2e
		rounder // leaves t + 127 in the low bits of whatever it is added to
		ln2High
		ln2Low
		coefficients // six, from that of degree 6 to that of both 1 and 0
		end          = coefficients + 6
	)
	dst, x, y, left := m.Arg("dst"), m.Arg("x"), m.Arg("y"), m.Arg("n")
	next, walking := m.Times(left, 4), []vector.Register{dst, x}
	if writes {
		walking = append(walking, m.Arg("out"))
	}
	m.Zero(sum)
	m.BroadcastArg("s", s)
	for constant := floor; constant < end; constant++ {
		m.Broadcast(vector.At(y, 4*int(constant-floor)), constant)
	}
	m.Loop(left, vector.Line/4, func() {
		m.Prefetch(vector.Address{Base: x, Index: next})
		if writes {
			held := vector.Vectors(end, vector.Line/r.Bytes)
			if r.ISA == vector.AVX2 { // which has no more registers
				held = []vector.Vector{v, t}
			}
			m.BroadcastArg("factor", p)
			m.Load(vector.At(dst, 0), held...)
			for _, h := range held {
				m.Do(vector.Mul, h, h, p)
			}
			m.Store(vector.At(walking[2], 0), true, held...)
		}
		for offset := 0; offset < vector.Line; offset += r.Bytes {
			m.Load(vector.At(x, offset), v)
			m.Do(vector.Sub, v, v, s)
			m.Do(vector.Max, v, floor, v) // in this order a NaN stays one
			m.FMA(t, v, log2e, rounder)
			m.Do(vector.Sub, p, t, rounder)
			m.FMA(v, p, ln2High, v)
			m.FMA(v, p, ln2Low, v)
			m.FMA(p, v, coefficients, coefficients+1)
			for c := coefficients + 2; c <= end; c++ {
				m.FMA(p, p, v, min(c, end-1))
			}
			m.ShiftLeft32(t, 23)
			m.Do(vector.Mul, p, p, t)
			m.Store(vector.At(dst, offset), false, p)
			m.Do(vector.Add, sum, sum, p)
		}
		m.Advance(vector.Line, walking...)
	})
	r.Reduce(m, vector.Add, []vector.Vector{sum}, v)
}
