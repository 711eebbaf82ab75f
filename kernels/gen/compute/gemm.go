package main

import (
	"fmt"

	"gobench/kernels/gen/vector"
)

// gemm multiplies a packed panel of A by one of B into a tile of C that stays in registers. Each step
// of k loads a row of B's panel as vectors and broadcasts a column of A's. k is a multiple of 4. With
// add = 1 the product is added to C, whose rows are pitch bytes apart; with 0 it replaces it.
func gemm(isa vector.ISA, bits int) vector.Routine {
	const unroll, aheadA, aheadB = 4, 256, 768
	// Squarer tiles need fewer loads: with 32 registers, 8×3 vectors reach the peak and 12×2 do not.
	rows, across := 8, 3
	if isa == vector.AVX2 {
		rows, across = 6, 2
	}
	r := routine("gemm", isa, bits, "tiles", fmt.Sprintf("tile{%%s, %d, %d}", rows, across*isa.Bytes*8/bits), "(c, a, b *byte, k, pitch, add int)")
	r.Body = func(m vector.Machine) {
		sums := func(row int) []vector.Vector { return vector.Vectors(vector.Vector(row*across), across) }
		fromB := sums(rows)
		fromA := [2]vector.Vector(sums(rows + 1))
		c, a, b, pitch := m.Arg("c"), m.Arg("a"), m.Arg("b"), m.Arg("pitch")
		eachRow := func(do func(row int)) {
			for row := range rows {
				do(row)
				m.AdvanceBy(pitch, c)
			}
			m.Reload(c, "c")
		}
		aStep, bStep := rows*bits/8, across*isa.Bytes
		eachRow(func(row int) {
			m.Zero(sums(row)...)
			for offset := 0; offset < bStep; offset += vector.Line {
				m.Prefetch(vector.At(c, offset))
			}
		})
		fetch := func(panel vector.Register, ahead, step, bytes int) { // the lines that begin in a step
			for offset := step * bytes; offset < (step+1)*bytes; offset++ {
				if offset%vector.Line == 0 {
					m.Prefetch(vector.At(panel, ahead+offset))
				}
			}
		}
		m.Loop(m.Arg("k"), unroll, func() {
			for step := range unroll {
				m.Load(vector.At(b, step*bStep), fromB...)
				fetch(a, aheadA, step, aStep)
				fetch(b, aheadB, step, bStep)
				for row := range rows {
					element := m.Element(vector.At(a, step*aStep), row, fromA)
					for i, sum := range sums(row) {
						m.FMA(sum, fromB[i], element, sum)
					}
				}
			}
			m.Advance(unroll*aStep, a)
			m.Advance(unroll*bStep, b)
		})
		m.Loop(m.Arg("add"), 1, func() {
			eachRow(func(row int) {
				for i, old := range m.Operands(vector.At(c, 0), fromB...) {
					m.Do(vector.Add, sums(row)[i], sums(row)[i], old)
				}
			})
		})
		eachRow(func(row int) { m.Store(vector.At(c, 0), false, sums(row)...) })
	}
	return r
}
