package mpisweep

import "math"

// timedTerm takes the place of a term in the timed sums of a window. It counts down, because the warm-up may
// have counted a char up to where it saturates. It is odd, so that a char that wraps repeats only after 256 calls.
func timedTerm(term int) int { return -(term | 1) }

func timedTerms(e element, rank int) tape {
	return encode(e, func(i int) int { return timedTerm(term(rank, i)) })
}

// runningSums is what the owner's window holds after the adder's terms were added up times, and then
// its timed terms down times. A library may wrap or saturate chars, and do both in one call, so there are two answers.
func runningSums(e element, owner, adder int, up, down int64) (wrapped, saturated tape) {
	sums := func(saturates bool) tape {
		known := map[[2]int]int{}
		return encode(e, func(i int) int {
			start, step := term(owner, i), term(adder, i)
			sum, found := known[[2]int{start, step}]
			if !found {
				sum = addRepeatedly(e, addRepeatedly(e, start, step, up, saturates), timedTerm(step), down, saturates)
				known[[2]int{start, step}] = sum
			}
			return sum
		})
	}
	wrapped = sums(false)
	if e != chars {
		return wrapped, wrapped
	}
	return wrapped, sums(true)
}

// addRepeatedly adds step to sum n times. Integers that wrap are left for encode to cut short.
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
