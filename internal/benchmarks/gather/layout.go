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
func scramble(value int) uint64 {
	const odd = 0x9e3779b97f4a7c15
	bits := (uint64(value) + 2) * odd
	return (bits ^ bits>>32) * odd
}

// fill writes n items for the CPU. Padding gets a value that no component has.
func (l layout) fill(data []float64, n int) {
	for k := range n {
		for d := range l.dims {
			data[l.position(k, d, n)] = math.Float64frombits(scramble(l.value(k, d, n)))
		}
		if l.width > l.dims {
			data[k*l.width+l.dims] = math.Float64frombits(scramble(-1))
		}
	}
}

// sum is what a loop returns for the first `dims` components of item k.
func (l layout) sum(k, dims, n int) (sum uint64) {
	for d := range dims {
		sum += scramble(l.value(k, d, n))
	}
	return sum
}

func (l layout) items(data []float64, n int) loops.Items {
	return loops.Items{Data: data[:l.elements(n)], Width: l.width, Apart: l.apart(n), Dims: l.gathered}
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

// reach is what a strided pass touches.
type reach struct {
	items int // distinct ones
	bytes int // in the distinct lines of data and indices
	cut   int // indices whose gathered components lie on more than one line
}

// reachOf works on data that begins on a line. The indices are the multiples of gcd(stride, n), each
// as often as that divisor says.
func (l layout) reachOf(n, stride, line int) reach {
	divisor := n
	for rest := stride % n; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	arrays, together := 1, l.gathered
	if l.soa {
		arrays, together = l.gathered, 1
	}
	out := reach{items: n / divisor, bytes: roundUp(4*n, line)}
	fresh := 0 // the first byte of the lines not yet counted
	for d := range arrays {
		for k := 0; k < n; k += divisor {
			at := 8 * l.position(k, d, n)
			first, last := at&-line, (at+8*(together-1))&-line
			if first != last {
				out.cut += divisor
			}
			out.bytes += last + line - max(first, fresh)
			fresh = last + line
		}
	}
	return out
}

// arrayBytes is the size of the indices and of the arrays that they gather from.
func (l layout) arrayBytes(n int) int {
	if l.soa {
		return n * (4 + 8*l.gathered)
	}
	return n * (4 + 8*l.width)
}

// linesPerGather counts the lines that one instruction reads, if its first element begins a line.
func (l layout) linesPerGather(stride, lanes, line int) int {
	return min(lanes, 8*l.width*stride*(lanes-1)/line+1)
}
