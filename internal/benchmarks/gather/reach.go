package gather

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
