package commsweep

import (
	"encoding/binary"
	"math"
)

// Element is a type of number that a library adds up.
type Element int

// The elements.
const (
	SignedChar Element = iota
	UnsignedChar
	Int
	Float
	Long
)

// Width is the element's size in bytes.
func (e Element) Width() int {
	return [...]int{SignedChar: 1, UnsignedChar: 1, Int: 4, Float: 4, Long: 8}[e]
}

// SumPeriod is the number of elements after which a pattern of numbers repeats.
const SumPeriod = 4093

// Pattern returns the elements value(0), value(1) and so on. Integers that are too large wrap.
func (e Element) Pattern(value func(i int) int) Pattern {
	var period []byte
	for i := range SumPeriod {
		switch v := value(i); e {
		case SignedChar, UnsignedChar:
			period = append(period, byte(v))
		case Int:
			period = binary.NativeEndian.AppendUint32(period, uint32(v))
		case Float:
			period = binary.NativeEndian.AppendUint32(period, math.Float32bits(float32(v)))
		case Long:
			period = binary.NativeEndian.AppendUint64(period, uint64(v))
		}
	}
	return Pattern{period: period}
}

// LargestTerm is small, and terms are whole, so that a sum of floats is exact in any order.
const LargestTerm = 15

// Sums is the data of a reduction. No total is zero, and totals that lie a Page apart differ, even in one byte.
type Sums struct {
	Total Pattern // over all ranks

	element Element
	ranks   int
	adders  int            // how many ranks add to one element: for element i, those from rank i on
	first   [SumPeriod]int // the term of the first of them, which is chosen to suit the total
}

// NewSums returns the same data on every rank of a job.
func NewSums(e Element, ranks int) *Sums {
	s := &Sums{element: e, ranks: ranks, adders: ranks}
	if e == SignedChar {
		// Libraries differ in whether a signed char wraps or saturates, so in a wide job the ranks take turns.
		s.adders = min(ranks, math.MaxInt8/LargestTerm)
	}
	var totals [SumPeriod]int
	distance := Page / e.Width() % SumPeriod
	for i := range totals {
		others := 0
		for k := 1; k < s.adders; k++ {
			others += randomTerm((i+k)%ranks, i)
		}
		before, after := byte(totals[(i+SumPeriod-distance)%SumPeriod]), byte(totals[(i+distance)%SumPeriod])
		for term := randomTerm(i%ranks, i); s.first[i] == 0; term = term%LargestTerm + 1 {
			if low := byte(others + term); low != 0 && low != before && low != after {
				s.first[i], totals[i] = term, others+term
			}
		}
	}
	s.Total = e.Pattern(func(i int) int { return totals[i] })
	return s
}

func randomTerm(rank, i int) int { return 1 + int(Payload(rank).at(i))%LargestTerm }

// Term is what a rank adds to element i, which is below SumPeriod.
func (s *Sums) Term(rank, i int) int {
	switch turn := (rank - i%s.ranks + s.ranks) % s.ranks; {
	case turn == 0:
		return s.first[i]
	case turn < s.adders:
		return randomTerm(rank, i)
	}
	return 0
}

// Terms is what a rank sends.
func (s *Sums) Terms(rank int) Pattern {
	return s.element.Pattern(func(i int) int { return s.Term(rank, i) })
}
