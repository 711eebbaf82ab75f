package mpisweep

import (
	"cmp"
	"math"

	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
)

// This file checks the timed calls that add to a window: MPI_Accumulate and the two that also fetch. Their warm-up
// adds zeros, so whatever changes the window comes from a timed call.

// timedTerm is odd, so that a char that wraps repeats only after 256 calls.
func (c contents) timedTerm(rank, i int) int { return c.sums.Term(rank, i) | 1 }

// additions counts the timed calls up to number n that used the same slot as n.
func (r *round) additions(n int64) int64 { return (n-r.beforeRenewal)/int64(r.Send.Slots) + 1 }

// looksUntouched says that after timed call number n, a sum of chars has wrapped to what its buffer held
// before the timing: the window to its first value, or the fetched value to zero. All ranks get the same answer.
func (s *sweep) looksUntouched(r *round, c contents, n int64) bool {
	count, i := int(r.additions(n)), offset(r.Send, n)%commsweep.SumPeriod
	fetchesZero := func(owner int) bool { return byte(c.sums.Term(owner, i)+(count-1)*c.timedTerm(1-owner, i)) == 0 }
	return count%256 == 0 || s.fetches && (fetchesZero(0) || fetchesZero(1))
}

// checkBeforeWrap returns a loop that makes the same calls. Where the last one would leave a sum that
// looksUntouched, it stops the clock before that call, checks the sums so far, and keeps the first fault in wrong.
func (s *sweep) checkBeforeWrap(loop measure.Loop, r *round, c contents, wrong *error) measure.Loop {
	return func(seconds []float64, batch int) error {
		if !r.renewed || !s.looksUntouched(r, c, r.Done+int64(len(seconds)*batch)-1) {
			return loop(seconds, batch)
		}
		last, parts := len(seconds)-1, make([]float64, 2)
		if err := loop(seconds[:last], batch); err != nil {
			return err
		}
		if batch > 1 {
			if err := loop(parts[:1], batch-1); err != nil {
				return err
			}
		}
		*wrong = cmp.Or(*wrong, within("a timed iteration", s.checkOperations(r, c, r.Done-int64(r.Send.Slots))))
		err := loop(parts[1:], 1)
		seconds[last] = parts[0] + parts[1]
		return err
	}
}

// runningSums is what the owner's window holds after the adder's timed terms were added n times. A library
// may wrap or saturate chars, and do both in one call, so there are two answers.
func (c contents) runningSums(owner, adder int, n int64) (wrapped, saturated commsweep.Pattern) {
	sums := func(saturates bool) commsweep.Pattern {
		known := map[[2]int]int{}
		return c.Pattern(func(i int) int {
			start, step := c.sums.Term(owner, i), c.timedTerm(adder, i)
			sum, found := known[[2]int{start, step}]
			if !found {
				sum = addRepeatedly(c.element, start, step, n, saturates)
				known[[2]int{start, step}] = sum
			}
			return sum
		})
	}
	wrapped = sums(false)
	if c.element != chars {
		return wrapped, wrapped
	}
	return wrapped, sums(true)
}

// addRepeatedly adds step to sum n times. Integers that wrap are left for Element.Pattern to cut short.
func addRepeatedly(e element, sum, step int, n int64, saturates bool) int {
	const exactFloats = 1 << 24
	exact := sum + step*int(n)
	switch {
	case saturates:
		return min(max(exact, math.MinInt8), math.MaxInt8)
	case e != floats || max(sum, -sum, exact, -exact) <= exactFloats:
		return exact
	}
	rounded := float32(sum)
	for ; n > 0 && rounded+float32(step) != rounded; n-- {
		rounded += float32(step)
	}
	return int(rounded)
}
