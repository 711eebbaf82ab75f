package compute

import (
	"fmt"

	"gobench/kernels"
)

var sweeps = map[slot]func(dst, x *float64, weight float64, n, rows, gap, pitch, plane int){}

// Jacobi returns a loop that sets n points in each of some rows of dst, from index `at` on, to the mean
// of the same point of x and its neighbours. Rows are pitch elements apart. With plane 0 there are four
// neighbours; otherwise two more lie that many elements away. For non-temporal stores, every row's
// first point in dst must begin a cache line.
func Jacobi(isa kernels.ISA, nonTemporal bool, pitch, plane int) func(dst, x []float64, at, n, rows int) {
	points := 5
	if plane > 0 {
		points = 7
	}
	weight := 1 / float64(points)
	fast := sweeps[slot{fmt.Sprint("jacobi", points, map[bool]string{true: "NT"}[nonTemporal]), isa, 64}]
	return func(dst, x []float64, at, n, rows int) {
		done := 0
		if isa != kernels.Go && n >= 8 && rows > 0 {
			done = n / 8 * 8
			last, reach := at+(rows-1)*pitch+n-1, max(pitch, plane)
			_, _, _ = dst[last], x[at-reach], x[last+reach] // assembly checks no bounds
			fast(&dst[at], &x[at], weight, done, rows, pitch-done, pitch, plane)
		}
		for row := 0; row < rows && done < n; row++ {
			for i, end := at+row*pitch+done, at+row*pitch+n; i < end; i++ {
				sum := x[i] + x[i-1] + x[i+1] + x[i-pitch] + x[i+pitch]
				if plane > 0 {
					sum = sum + x[i-plane] + x[i+plane]
				}
				dst[i] = sum * weight
			}
		}
	}
}
