package noise

import (
	"math"
	"slices"

	"gobench/kernels/spin"
)

// bulk returns the least number of gaps that make up half of their time.
func bulk(gaps []spin.Gap) (n int) {
	lengths, left := make([]int64, len(gaps)), int64(0)
	for i, g := range gaps {
		lengths[i], left = g.Length, left+g.Length
	}
	slices.Sort(lengths)
	for ; left > 0; n++ {
		left -= 2 * lengths[len(lengths)-1-n]
	}
	return n
}

// findPeriod returns the ticks between the regular interruptions that take most time, or 0 if none take a tenth of
// the lost time. The gaps are in order, and were seen in span ticks.
//
// A daemon sleeps for a fixed time and so drifts, which smears a spectrum; the scheduler cuts its work into slices;
// and shorter gaps lie between. So this tries each least length of a gap, and each distance within which gaps are one burst.
func findPeriod(gaps []spin.Gap, span int64) (period float64) {
	total := func() (sum int64) {
		for _, g := range gaps {
			sum += g.Length
		}
		return sum
	}
	gaps = slices.Clone(gaps)
	best := float64(total()) / 10
	var bursts []spin.Gap
	for least, tried := int64(1), 0; len(gaps) > leastBeats && float64(total()) > best; least += least/2 + 1 {
		gaps = slices.DeleteFunc(gaps, func(g spin.Gap) bool { return g.Length < least })
		if len(gaps) == tried {
			continue
		}
		tried = len(gaps)
		for within, count := least, 0; within < span/leastBeats; within *= 2 {
			bursts = mergeBursts(bursts[:0], gaps, within)
			if len(bursts) == count {
				continue
			}
			count = len(bursts)
			// A multiple of the period explains the same time, and must not win by chance.
			if interval, explained := regularity(bursts, span); explained > 1.05*best && float64(2*within) < interval {
				period, best = interval, explained
			}
		}
	}
	return period
}

// mergeBursts appends a burst for each run of gaps that are less than some ticks apart. Its length is their sum.
func mergeBursts(bursts, gaps []spin.Gap, within int64) []spin.Gap {
	for i, g := range gaps {
		if i > 0 && g.Start-(gaps[i-1].Start+gaps[i-1].Length) < within {
			bursts[len(bursts)-1].Length += g.Length
		} else {
			bursts = append(bursts, g)
		}
	}
	return bursts
}

// leastBeats is the number of like intervals that make a period. Fewer come about by chance.
const leastBeats = 6

// regularity returns the usual interval between bursts and the time that those bursts take, or zeros unless such
// intervals fill most of the span.
func regularity(bursts []spin.Gap, span int64) (interval, explained float64) {
	if len(bursts) <= leastBeats {
		return 0, 0
	}
	intervals := make([]int64, len(bursts)-1)
	for i := range intervals {
		intervals[i] = bursts[i+1].Start - bursts[i].Start
	}
	// The median by time, since stray gaps make many short intervals.
	var usual float64
	left := bursts[len(intervals)].Start - bursts[0].Start
	for _, length := range slices.Sorted(slices.Values(intervals)) {
		if left > 0 {
			usual, left = float64(length), left-2*length
		}
	}
	// A wake-up may wait for the next timer tick. Many intervals can be allowed that much, and a few cannot.
	tolerance := min(0.25, 0.01*float64(span)/usual)
	var lengths []int64
	var covered float64
	for i, length := range intervals {
		if math.Abs(float64(length)-usual) <= tolerance*usual {
			lengths, covered = append(lengths, bursts[i].Length), covered+float64(length)
		}
	}
	if len(lengths) < leastBeats || covered < 0.7*(float64(span)-usual) {
		return 0, 0
	}
	// By the median, a timer's tick does not get the credit for a daemon that it wakes.
	slices.Sort(lengths)
	return covered / float64(len(lengths)), float64(len(lengths)) * float64(lengths[len(lengths)/2])
}
