package compute

import (
	"math"

	"gobench/kernels"
)

// rowStep works on n elements, which fill whole lines. Each uses only some of the arguments.
type rowStep func(dst, x, y *float32, s float32, n int) float32

var (
	rowSteps     = map[slot]rowStep{}
	expAndWrites = map[slot]func(dst, x, y *float32, s float32, n int, out *float32, factor float32) float32{}
)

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

// storing returns a step with either kind of store, and what must follow the last one.
func storing(name string, isa kernels.ISA, nonTemporal bool) (step rowStep, finish func()) {
	if !nonTemporal || isa == kernels.Go {
		return rowSteps[slot{name, isa, 32}], func() {}
	}
	fence := rowSteps[slot{"fence", isa, 32}]
	return rowSteps[slot{name + "NT", isa, 32}], func() { fence(nil, nil, nil, 0, 0) }
}

// Softmax returns a loop that sets some rows of dst to exp(x) over the row's sum of exp(x), for finite x of any
// size. Rows have cols elements and are pitch apart. Results that would be under 1e-37 of the greatest may come
// out as large as that. For non-temporal stores, each row of dst must begin a cache line, and scratch hold a row.
func Softmax(isa kernels.ISA, nonTemporal bool, cols, pitch int) func(dst, x, scratch []float32, rows int) {
	greatest, exp, expAndWrite := rowSteps[slot{"greatest", isa, 32}], rowSteps[slot{"exp", isa, 32}], expAndWrites[slot{"expNT", isa, 32}]
	scale, finish := storing("scale", isa, nonTemporal)
	n := whole(isa, cols)
	return func(dsts, xs, scratch []float32, rows int) {
		// With non-temporal stores, a row's exponentials wait in scratch until the next row's take their place.
		var waiting []float32
		var factor float32
		for row := range rows {
			dst, x := dsts[row*pitch:][:cols], xs[row*pitch:][:cols]
			top, sum, exps := float32(math.Inf(-1)), 0.0, dst
			if nonTemporal {
				exps = scratch[:n]
			}
			if n > 0 {
				top = greatest(nil, &x[0], nil, top, n)
			}
			for _, v := range x[n:] {
				top = max(top, v)
			}
			for at := 0; at < n; at += chunk {
				if waiting == nil {
					sum += float64(exp(&exps[at], &x[at], &expConstants[0], top, min(chunk, n-at)))
				} else {
					sum += float64(expAndWrite(&exps[at], &x[at], &expConstants[0], top, min(chunk, n-at), &waiting[at], factor))
				}
			}
			for i := n; i < cols; i++ {
				e := math.Exp(float64(x[i] - top))
				dst[i], sum = float32(e), sum+e
			}
			factor = float32(1 / sum)
			if nonTemporal && row < rows-1 {
				waiting = dst
			} else if n > 0 {
				scale(&dst[0], &exps[0], nil, factor, n)
			}
			for i := n; i < cols; i++ {
				dst[i] *= factor
			}
		}
		finish()
	}
}

// RMSNorm returns a loop that sets some rows of dst to x*weight over the root of epsilon plus the row's mean
// square of x. The rows are as Softmax's.
func RMSNorm(isa kernels.ISA, nonTemporal bool, cols, pitch int, epsilon float64) func(dst, x, weight []float32, rows int) {
	squares, n := rowSteps[slot{"squares", isa, 32}], whole(isa, cols)
	weigh, finish := storing("weigh", isa, nonTemporal)
	return func(dsts, xs, weight []float32, rows int) {
		weight = weight[:cols]
		for row := range rows {
			dst, x, sum := dsts[row*pitch:][:cols], xs[row*pitch:][:cols], 0.0
			for at := 0; at < n; at += chunk {
				sum += float64(squares(nil, &x[at], nil, 0, min(chunk, n-at)))
			}
			for _, v := range x[n:] {
				sum += float64(v) * float64(v)
			}
			factor := float32(1 / math.Sqrt(epsilon+sum/float64(cols)))
			if n > 0 {
				weigh(&dst[0], &x[0], &weight[0], factor, n)
			}
			for i := n; i < cols; i++ {
				dst[i] = x[i] * factor * weight[i]
			}
		}
		finish()
	}
}
