package gather

import (
	"math"

	"gobench/internal/bench"
	loops "gobench/kernels/gather"
)

// layout is how items lie in memory.
type layout struct {
	dims     int // components of an item: 1 or 3
	gathered int // of those, how many are loaded
	width    int // elements from one item to the next
	soa      bool
}

func layoutOf(a bench.Args, dims int) layout {
	l := layout{dims: dims, gathered: dims, width: dims, soa: arrange.Get(a) == "soa"}
	if firstDimOnly.Get(a) {
		l.gathered = 1
	}
	if l.soa {
		l.width = 1
	} else if padding.Get(a) {
		l.width = 4
	}
	return l
}

// apart is the distance between the components of one among n items.
func (l layout) apart(n int) int {
	if l.soa {
		return n
	}
	return min(1, l.dims-1)
}

// elements is the length of the array that holds n items.
func (l layout) elements(n int) int { return n * max(l.width, l.dims) }

// position is where component d of item k lies, among n.
func (l layout) position(k, d, n int) int { return k*l.width + d*l.apart(n) }

// value is what that component holds: its position, if there were no padding.
func (l layout) value(k, d, n int) int {
	if l.soa {
		return d*n + k
	}
	return k*l.dims + d
}

// scramble is what the CPU's arrays hold in place of a value. The loops sum bits, and those of small
// whole numbers are mostly zeros and grow in step with the index, which would let errors cancel.
func scramble(value float64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	bits := (uint64(int64(value)) + 2) * odd
	return (bits ^ bits>>32) * odd
}

// fill writes n items for the CPU.
func (l layout) fill(data []float64, n int) {
	fillValues(data, l, n)
	for i, value := range data[:l.elements(n)] {
		data[i] = math.Float64frombits(scramble(value))
	}
}

// sum is what a loop returns for the first `dims` components of item k.
func (l layout) sum(k, dims, n int) (sum uint64) {
	for d := range dims {
		sum += scramble(float64(l.value(k, d, n)))
	}
	return sum
}

func (l layout) items(data []float64, n int) loops.Items {
	return loops.Items{Data: data[:l.elements(n)], Width: l.width, Apart: l.apart(n), Dims: l.gathered}
}

// fillValues writes n items. Padding gets a value that no component has.
func fillValues[T float32 | float64](data []T, l layout, n int) {
	for k := range n {
		for d := range l.dims {
			data[l.position(k, d, n)] = T(l.value(k, d, n))
		}
		if l.width > l.dims {
			data[k*l.width+l.dims] = -1
		}
	}
}

// fillIndices sets index[i] to i*stride modulo the length.
func fillIndices(index []int32, stride int) {
	k, step := 0, stride%len(index)
	for i := range index {
		index[i] = int32(k)
		k += step
		if k >= len(index) {
			k -= len(index)
		}
	}
}

// sweepBounds returns the first N and the limit. A default yields to a bound that the user gave.
func sweepBounds(a bench.Args, first, limit int) (int, int) {
	if a.Given(maxElems) {
		limit = int(maxElems.Get(a))
		first = min(first, limit)
	}
	if a.Given(minElems) {
		first = int(minElems.Get(a))
	}
	return first, max(first, limit)
}
