package stream

import (
	"cmp"
	"fmt"
	"math"
)

const (
	// scalar is TPBench's. With it the values grow by 1.6% a round, so a round that is left out shows.
	scalar = 0.42
	// tolerance bounds the relative error of every element, where STREAM bounds their average.
	tolerance = 1e-13
	// roundsPerCheck keeps the values finite and the rounding under the tolerance, whatever ntest is:
	// the arrays are checked and filled again after this many rounds.
	roundsPerCheck = 100
)

// seed is the value in [1, 2) that array a starts with at an index of the whole job.
func seed(index int64) float64 { return seedOf(hash(index)) }

// golden spreads neighbours far apart. It is also the step from one index's hash to the next.
const golden = 0x9e3779b97f4a7c15

func hash(index int64) uint64 { return uint64(index+1) * golden }

func seedOf(hash uint64) float64 { return math.Float64frombits(0x3ff<<52 | hash>>12) }

// factors say what a, b and c hold, as multiples of the seed.
type factors [3]float64

// start gives b and c values that no round produces, so an element that is never stored shows.
var start = factors{1, -2, -3}

// after replays the steps on single numbers, without the kernels.
func after(rounds int64) factors {
	a, b, c := start[0], start[1], start[2]
	for range rounds {
		c = a
		b = scalar * c
		c = a + b
		a = b + scalar*c
	}
	return factors{a, b, c}
}

// fill sets the elements that begin at an index of the whole job.
func fill(array []float64, first int64, factor float64) {
	for i := range array {
		array[i] = factor * seed(first+int64(i))
	}
}

// near is false for NaN.
func near(got, want float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

// verify describes the first wrong element.
func verify(name byte, array []float64, first int64, factor float64) error {
	for i, got := range array {
		if want := factor * seed(first+int64(i)); !near(got, want) {
			return fmt.Errorf("%c[%d] is %v, not %v", name, first+int64(i), got, want)
		}
	}
	return nil
}

// part is a thread's share of a, b and c. Its methods walk the three together, which is twice as quick as one by one.
type part struct {
	first int64 // its index in the whole job
	data  [3][]float64
}

func (p *part) fill(with factors) {
	a, h := p.data[0], hash(p.first)
	b, c := p.data[1][:len(a)], p.data[2][:len(a)]
	fa, fb, fc := with[0], with[1], with[2]
	for i := range a {
		s := seedOf(h)
		a[i], b[i], c[i] = fa*s, fb*s, fc*s
		h += golden
	}
}

// verify describes the first wrong element of a, or else of b or c.
func (p *part) verify(want factors) (err error) {
	if p.allNear(want) {
		return nil
	}
	for i, data := range p.data {
		err = cmp.Or(err, verify("abc"[i], data, p.first, want[i]))
	}
	return err
}

// allNear is near for every element. A seed is positive, so the bounds of an element are multiples of it.
func (p *part) allNear(want factors) bool {
	bounds := func(f float64) (low, high float64) { return f - tolerance*math.Abs(f), f + tolerance*math.Abs(f) }
	lowA, highA := bounds(want[0])
	lowB, highB := bounds(want[1])
	lowC, highC := bounds(want[2])
	a, h := p.data[0], hash(p.first)
	b, c := p.data[1][:len(a)], p.data[2][:len(a)]
	for i := range a {
		s := seedOf(h)
		if !(a[i] >= lowA*s && a[i] <= highA*s && b[i] >= lowB*s && b[i] <= highB*s && c[i] >= lowC*s && c[i] <= highC*s) {
			return false
		}
		h += golden
	}
	return true
}
