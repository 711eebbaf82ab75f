package spatter

import (
	"fmt"
	"slices"
)

// The checks need no second copy of any array: each element of the source holds its own position, and
// the destination begins as zeros.

// firstValue is what element 0 of the source holds. Element n holds n more.
func (c *config) firstValue() float64 { return 1 + float64(c.rank%4096)/4096 }

func (c *config) value(position int64) float64 { return c.firstValue() + float64(position) }

// fill writes the elements of the source from `first` on.
func (c *config) fill(data []float64, first int64) {
	start := c.value(first)
	for i := range data {
		data[i] = start + float64(i)
	}
}

// span is the iterations [from, to).
type span struct{ from, to int64 }

// checkDense checks the dense buffer of a gather. If each of the spans was run in order, a row must come
// from the last iteration in one of them that has it. Without spans, all iterations ran in any order.
func (c *config) checkDense(got []float64, ordered []span) error {
	source, order, length, wrap := c.source(), c.shuffle(), c.length(), c.rows()
	var last []int64
	for row := range wrap {
		last = last[:0]
		for _, s := range ordered {
			if i := s.to - 1 - (s.to-1-row+wrap)%wrap; i >= s.from {
				last = append(last, i)
			}
		}
		for j, v := range got[row*length:][:length] {
			right := v == 0
			if ordered == nil || len(last) > 0 {
				base := (int64(v-c.firstValue()) - source.Offset(j)) / max(1, source.Delta)
				right = base >= 0 && base < c.Count && v == c.value(source.Offset(j)+source.Delta*base)
				if right && source.Delta > 0 {
					i := order.iteration(base)
					right = i%wrap == row && (ordered == nil || slices.Contains(last, i))
				}
			}
			if !right {
				return c.wrong("dense", row*length+int64(j), v)
			}
		}
	}
	return nil
}

// checkSparse checks a scatter's destination from element `first` on. It goes through the reference
// loop's stores into that stretch: an element must hold what one of them stores, or zero if there is
// none. Stretches may be checked side by side.
func (c *config) checkSparse(got []float64, first int64) error {
	// A window's marks stay in cache, and its elements outnumber the indices that are checked in it.
	marks := make([]mark, min(int64(len(got)), max(1<<15, c.length())))
	for window := range slices.Chunk(got, max(1, len(marks))) {
		clear(marks)
		c.markStores(window, marks, first)
		for p, v := range window {
			if marks[p] == stored || marks[p] == untouched && v != 0 {
				return c.wrong("sparse", first+int64(p), v)
			}
		}
		first += int64(len(window))
	}
	return nil
}

type mark uint8

const (
	untouched mark = iota
	stored
	explained // it holds what one of the stores brought
)

func (c *config) markStores(window []float64, marks []mark, first int64) {
	source, to, order, length, wrap := c.source(), c.destination(), c.shuffle(), c.length(), c.rows()
	size, start := int64(len(window)), c.firstValue()
	for j := range to.Index {
		p, base := to.Offset(j)-first, int64(0)
		if p < 0 && to.Delta > 0 {
			base = (to.Delta - 1 - p) / to.Delta
			p += base * to.Delta
		}
		for ; p >= 0 && p < size && base < c.Count; p, base = p+to.Delta, base+1 {
			if marks[p] == explained {
				if to.Delta == 0 {
					break
				}
				continue
			}
			from := int64(j)
			if !source.Dense() {
				from = source.Index[j] + source.Delta*base
			} else if wrap > 1 {
				from += length * (order.iteration(base) % wrap)
			} else if to.Delta == 0 {
				base = c.Count // every iteration stores the same
			}
			marks[p] = stored
			if window[p] == start+float64(from) {
				marks[p] = explained
			}
		}
	}
}

func (c *config) wrong(array string, position int64, got float64) error {
	where := fmt.Sprintf("%s%s: %s[%d]", c.Origin, c.Kernel, array, position)
	if c.tracing {
		where += fmt.Sprintf(", with a count and wrap of %d,", c.Count)
	}
	if got == 0 {
		return fmt.Errorf("%s was never written", where)
	}
	return fmt.Errorf("%s is %v, which the reference loop cannot leave there", where, got)
}
