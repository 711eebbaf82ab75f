package compute

import (
	"math"

	"gobench/kernels"
)

// rowStep works on n elements, which fill whole lines. Each uses only some of the arguments.
type rowStep func(dst, x, y *float32, s float32, n int) float32

var rowSteps = map[slot]rowStep{}

const (
	floatsPerLine = 16
	// chunk bounds the elements that are added up in float32, and so the rounding, for any row.
	chunk = 4096
)

// expConstants are in the order of the generator. Below the floor, 2^t would not be a normal number.
// ln 2 comes in two parts, of which the first has exact products.
var expConstants = [...]float32{
	-87, math.Log2E, 3<<22 + 127, -0.693359375, 0.693359375 - math.Ln2,
	1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1,
}

// whole returns how many of n elements the assembly takes.
func whole(isa kernels.ISA, n int) int {
	if isa == kernels.Go {
		return 0
	}
	return n / floatsPerLine * floatsPerLine
}

// Softmax returns a loop that sets dst to exp(x) over the sum of exp(x), for finite x of any size.
// Results that would be under 1e-37 of the greatest may come out as large as that.
func Softmax(isa kernels.ISA) func(dst, x []float32) {
	greatest, exp, scale := rowSteps[slot{"greatest", isa, 32}], rowSteps[slot{"exp", isa, 32}], rowSteps[slot{"scale", isa, 32}]
	return func(dst, x []float32) {
		n, top, sum := whole(isa, len(x)), float32(math.Inf(-1)), 0.0
		dst = dst[:len(x)]
		if n > 0 {
			top = greatest(nil, &x[0], nil, top, n)
		}
		for _, v := range x[n:] {
			top = max(top, v)
		}
		for at := 0; at < n; at += chunk {
			sum += float64(exp(&dst[at], &x[at], &expConstants[0], top, min(chunk, n-at)))
		}
		for i := n; i < len(x); i++ {
			e := math.Exp(float64(x[i] - top))
			dst[i], sum = float32(e), sum+e
		}
		factor := float32(1 / sum)
		if n > 0 {
			scale(&dst[0], &dst[0], nil, factor, n)
		}
		for i := n; i < len(x); i++ {
			dst[i] *= factor
		}
	}
}

// RMSNorm returns a loop that sets dst to x*weight over the root of epsilon plus the mean square of x.
func RMSNorm(isa kernels.ISA, epsilon float64) func(dst, x, weight []float32) {
	squares, weigh := rowSteps[slot{"squares", isa, 32}], rowSteps[slot{"weigh", isa, 32}]
	return func(dst, x, weight []float32) {
		n, sum := whole(isa, len(x)), 0.0
		dst, weight = dst[:len(x)], weight[:len(x)]
		for at := 0; at < n; at += chunk {
			sum += float64(squares(nil, &x[at], nil, 0, min(chunk, n-at)))
		}
		for _, v := range x[n:] {
			sum += float64(v) * float64(v)
		}
		factor := float32(1 / math.Sqrt(epsilon+sum/float64(len(x))))
		if n > 0 {
			weigh(&dst[0], &x[0], &weight[0], factor, n)
		}
		for i := n; i < len(x); i++ {
			dst[i] = x[i] * factor * weight[i]
		}
	}
}
