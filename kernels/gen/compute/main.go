// Command compute writes the arithmetic kernels, from one description each.
package main

import (
	"fmt"

	"gobench/kernels/gen/vector"

	"gobench/kernels/gen/output"
)

// routine names a routine and enters it in a table of package compute. value has %s for its symbol.
func routine(name string, isa vector.ISA, bits int, table, value, signature string) vector.Routine {
	return vector.Routine{
		ISA: isa, Bits: bits, Symbol: fmt.Sprintf("%s%sF%d", name, isa.Name, bits), Signature: signature,
		Entry: fmt.Sprintf("%s[slot{%q, kernels.%s, %d}] = %s", table, name, isa.Name, bits, value),
	}
}

// chains is how many accumulators a routine keeps: enough for any unit's latency times its width, and
// few enough to leave registers for operands.
func chains(isa vector.ISA) int { return map[bool]int{true: 12, false: 24}[isa == vector.AVX2] }

// peak applies one operation to registers alone. The operand is a vector in memory.
func peak(isa vector.ISA, bits int, op string) vector.Routine {
	values := vector.Vectors(0, chains(isa))
	r := routine(op, isa, bits, "peaks", fmt.Sprintf("peak{%%s, %d}", len(values)*isa.Bytes*8/bits), "(dst, start, operand *byte, rounds int)")
	r.Body = func(m vector.Machine) {
		operand := vector.Vector(len(values))
		m.Broadcast(vector.At(m.Arg("operand"), 0), operand)
		m.Load(vector.At(m.Arg("start"), 0), values...)
		m.Loop(m.Arg("rounds"), 1, func() {
			for _, v := range values {
				if op == "fma" {
					m.FMA(v, v, operand, v)
				} else {
					m.Do(map[string]vector.Op{"add": vector.Add, "mul": vector.Mul}[op], v, v, operand)
				}
			}
		})
		m.Store(vector.At(m.Arg("dst"), 0), false, values...)
	}
	return r
}

// intensity walks four adjacent runs of n elements. Each vector goes into one FMA, and `extra` more
// follow it. Those would keep the next loads out of the processor's window, hence the prefetches.
func intensity(isa vector.ISA) vector.Routine {
	const streams, ahead = 4, 512
	r := routine("intensity", isa, 64, "intensities", "%s", "(x *float64, s float64, n, extra int) float64")
	r.Body = func(m vector.Machine) {
		sums := vector.Vectors(0, chains(isa))
		s, per := vector.Vector(len(sums)), len(sums)/streams
		x, left, extra := m.Arg("x"), m.Arg("n"), m.Arg("extra")
		indices := [streams]vector.Register{0, m.Times(left, 8), m.Times(left, 16), m.Times(left, 24)}
		m.BroadcastArg("s", s)
		m.Zero(sums...)
		m.Loop(left, per*isa.Bytes/8, func() {
			for stream, index := range indices {
				for i, term := range m.Operands(vector.Address{Base: x, Index: index}, vector.Vectors(s+1, per)...) {
					m.FMA(sums[stream*per+i], s, term, sums[stream*per+i])
				}
				for offset := 0; offset < per*isa.Bytes; offset += vector.Line {
					m.Prefetch(vector.Address{Base: x, Index: index, Offset: ahead + offset})
				}
			}
			m.Loop(extra, 1, func() {
				for _, sum := range sums {
					m.FMA(sum, s, s, sum)
				}
			})
			m.Reload(extra, "extra")
			m.Advance(per*isa.Bytes, x)
		})
		for i, sum := range sums[4:] {
			m.Do(vector.Add, sums[i%4], sums[i%4], sum)
		}
		r.Reduce(m, vector.Add, sums[:4], s)
	}
	return r
}

// jacobi sets n points, a multiple of a line, in each of some rows. It skips gap points after each.
func jacobi(isa vector.ISA, points int, nonTemporal bool) vector.Routine {
	name := fmt.Sprint("jacobi", points, map[bool]string{true: "NT"}[nonTemporal])
	r := routine(name, isa, 64, "sweeps", "%s", "(dst, x *float64, weight float64, n, rows, gap, pitch, plane int)")
	r.Body = func(m vector.Machine) {
		const weight vector.Vector = 8
		dst, x, left, gap := m.Arg("dst"), m.Arg("x"), m.Arg("n"), m.Times(m.Arg("gap"), 8)
		neighbours := []vector.Address{vector.At(x, -8), vector.At(x, 8)}
		for _, axis := range []string{"pitch", "plane"}[:points/2-1] {
			distance := m.Arg(axis)
			neighbours = append(neighbours, vector.Address{Base: x, Index: m.Times(distance, -8)}, vector.Address{Base: x, Index: m.Times(distance, 8)})
		}
		m.BroadcastArg("weight", weight)
		sums := vector.Vectors(0, vector.Line/isa.Bytes)
		m.Loop(m.Arg("rows"), 1, func() {
			m.Loop(left, 8, func() {
				m.Load(vector.At(x, 0), sums...)
				for _, at := range neighbours {
					for i, term := range m.Operands(at, vector.Vectors(4, len(sums))...) {
						m.Do(vector.Add, sums[i], sums[i], term)
					}
				}
				for _, sum := range sums {
					m.Do(vector.Mul, sum, sum, weight)
				}
				m.Store(vector.At(dst, 0), nonTemporal, sums...)
				m.Advance(vector.Line, dst, x)
			})
			m.AdvanceBy(gap, dst, x)
			m.Reload(left, "n")
		})
		if nonTemporal {
			m.Fence()
		}
	}
	return r
}

func routines(isa vector.ISA) []vector.Routine {
	all := []vector.Routine{intensity(isa)}
	for _, bits := range []int{32, 64} {
		all = append(all, peak(isa, bits, "add"), peak(isa, bits, "mul"), peak(isa, bits, "fma"), gemm(isa, bits))
	}
	for _, points := range []int{5, 7} {
		all = append(all, jacobi(isa, points, false), jacobi(isa, points, true))
	}
	return append(all, rowRoutines(isa)...)
}

func main() {
	vector.Write(output.Files{Name: "compute", Dir: "../compute", Package: "compute", Imports: `import "gobench/kernels"`}, routines)
}
