// Package compute holds the kernels whose arithmetic matters: peak rates, stencils, matrix products
// and row operators. Each takes one of kernels.Supported, and is a plain loop for kernels.Go.
package compute

import (
	"unsafe"

	"gobench/kernels"
)

//go:generate go -C ../gen run ./compute

// Float is an element.
type Float interface{ float32 | float64 }

// slot finds a routine in one of the tables that generated code fills.
type slot struct {
	name string
	isa  kernels.ISA
	bits int
}

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// raw is how routines that exist for both kinds of element take their pointers.
func raw[T Float](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

type peak struct {
	run   func(dst, start, operand *byte, rounds int)
	lanes int
}

var peaks = map[slot]peak{}

// Peak returns a loop that takes `lanes` values from start into registers, applies an operation to
// each for some rounds, and leaves them in dst. op is "add" for v+s, "mul" for v*s or "fma" for v*s+v.
func Peak[T Float](isa kernels.ISA, op string, s T) (loop func(dst, start []T, rounds int), lanes int) {
	if isa == kernels.Go {
		return func(dst, start []T, rounds int) { *(*[12]T)(dst) = peakGo(op, [12]T(start), s, rounds) }, 12
	}
	p := peaks[slot{op, isa, 8 * sizeOf[T]()}]
	return func(dst, start []T, rounds int) {
		p.run(raw(&dst[:p.lanes][0]), raw(&start[:p.lanes][0]), raw(&s), rounds)
	}, p.lanes
}

// peakGo has a variable for each value, because the compiler keeps no array in registers.
func peakGo[T Float](op string, v [12]T, s T, rounds int) [12]T {
	a, b, c, d, e, f, g, h, i, j, k, l := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11]
	switch op {
	case "add":
		for range rounds {
			a, b, c, d, e, f, g, h, i, j, k, l = a+s, b+s, c+s, d+s, e+s, f+s, g+s, h+s, i+s, j+s, k+s, l+s
		}
	case "mul":
		for range rounds {
			a, b, c, d, e, f, g, h, i, j, k, l = a*s, b*s, c*s, d*s, e*s, f*s, g*s, h*s, i*s, j*s, k*s, l*s
		}
	case "fma":
		for range rounds {
			a, b, c, d, e, f = a*s+a, b*s+b, c*s+c, d*s+d, e*s+e, f*s+f
			g, h, i, j, k, l = g*s+g, h*s+h, i*s+i, j*s+j, k*s+k, l*s+l
		}
	}
	return [12]T{a, b, c, d, e, f, g, h, i, j, k, l}
}

var intensities = map[slot]func(x *float64, s float64, n, extra int) float64{}

// Intensity returns a loop that spends a number of FMAs, at least one, on each element that it loads.
// The first adds s times the element to the result, and each further one adds s*s.
func Intensity(isa kernels.ISA) func(x []float64, s float64, fmas int) float64 {
	const streams, step = 4, 48 // elements; every routine's step divides it
	fast := intensities[slot{"intensity", isa, 64}]
	return func(x []float64, s float64, fmas int) (total float64) {
		if run := len(x) / (streams * step) * step; isa != kernels.Go && run > 0 {
			total, x = fast(&x[0], s, run, fmas-1), x[streams*run:]
		}
		return total + intensityGo(x, s, 1, fmas-1)
	}
}

// intensityGo keeps as many chains as peakGo. The compiler would work out s*s once for all of them,
// so each multiplies its sum by a one that the compiler cannot see.
//
//go:noinline
func intensityGo(x []float64, s, one float64, extra int) float64 {
	var a, b, c, d, e, f, g, h, i, j, k, l float64
	q := s * s
	for ; len(x) >= 12; x = x[12:] {
		a, b, c, d, e, f = a+s*x[0], b+s*x[1], c+s*x[2], d+s*x[3], e+s*x[4], f+s*x[5]
		g, h, i, j, k, l = g+s*x[6], h+s*x[7], i+s*x[8], j+s*x[9], k+s*x[10], l+s*x[11]
		for range extra {
			a, b, c, d, e, f = a*one+q, b*one+q, c*one+q, d*one+q, e*one+q, f*one+q
			g, h, i, j, k, l = g*one+q, h*one+q, i*one+q, j*one+q, k*one+q, l*one+q
		}
	}
	for _, v := range x {
		sum := s * v
		for range extra {
			sum = sum*one + q
		}
		a += sum
	}
	return a + b + c + d + e + f + g + h + i + j + k + l
}
