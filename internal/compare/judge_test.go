package compare

import (
	"math/rand/v2"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/record"
)

// launches differ by 5% from each other, and their samples by only 0.5%.
func launches(random *rand.Rand, n int, level float64) (all []record.Metric) {
	for range n {
		own, times := level*(1+0.05*random.NormFloat64()), make([]float64, 20)
		for i := range times {
			times[i] = own * (1 + 0.005*random.NormFloat64())
		}
		all = append(all, bench.Time.Of(times, bench.Mean))
	}
	return all
}

func TestLaunchNoiseIsNoChange(t *testing.T) {
	random, alarms, covered := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 400 {
		o := judge(launches(random, 8, 1), launches(random, 8, 1))
		if o.Verdict != Same {
			alarms++
		}
		if o.CI95[0] <= 1 && 1 <= o.CI95[1] {
			covered++
		}
	}
	if alarms > 30 || covered < 370 {
		t.Errorf("of 400 equal pairs, %d were called a change and %d intervals held 1", alarms, covered)
	}
}

func TestRealChangesAreSeen(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, n := range [][2]int{{1, 1}, {1, 5}, {2, 2}, {3, 3}, {4, 4}, {30, 30}} {
		a, b := launches(random, n[0], 1), launches(random, n[1], 2)
		if o := judge(a, b); o.Verdict != Worse || o.Ratio < 0.4 || o.Ratio > 0.6 || (o.Over == "samples") != (n[0] == 1) {
			t.Errorf("%v launches, twice the time: %+v", n, o)
		}
		if o := judge(b, a); o.Verdict != Better || o.CI95[0] <= 1 {
			t.Errorf("%v launches, half the time: %+v", n, o)
		}
	}
	one := func(v float64) []record.Metric { return []record.Metric{bench.Bandwidth.Exactly(v)} }
	if o := judge(one(2), one(1)); o.Verdict != Undecided || o.Ratio != 0.5 {
		t.Errorf("single figures: %+v", o)
	}
}

// Two launches whose means are lifted by one slow sample each are not slower if all the others are faster.
func TestSamplesMustAgreeInDirection(t *testing.T) {
	launch := func(level, last float64) record.Metric {
		return bench.Time.Of([]float64{level, level + 0.01, level + 0.02, level + 0.03, level + 0.04, level + 0.05, level + 0.06, last}, bench.Mean)
	}
	a, b := []record.Metric{launch(2, 2), launch(2.1, 2)}, []record.Metric{launch(1, 50), launch(1.1, 60)}
	for _, launches := range []int{1, 2} {
		if o := judge(a[:launches], b); o.Verdict != Same {
			t.Errorf("%d launches of A: %+v", launches, o)
		}
	}
}

func TestIntervalHoldsTheRatio(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		var sides [2][]record.Metric
		for side := range sides {
			times := make([]float64, 300)
			for i := range times {
				times[i] = float64(1+random.IntN(2)) + 0.01*random.Float64()
			}
			sides[side] = []record.Metric{bench.Time.Of(times, bench.Mean)}
		}
		if o := judge(sides[0], sides[1]); o.Ratio < o.CI95[0] || o.Ratio > o.CI95[1] {
			t.Fatalf("%+v", o)
		}
	}
}

func TestMetricWithoutDirectionIsNeverBetter(t *testing.T) {
	counts := func(from float64) []record.Metric {
		return []record.Metric{bench.Metric{}.Of([]float64{from, from + 1, from + 2, from + 3, from + 4}, bench.Mean)}
	}
	if up, down := judge(counts(1), counts(10)), judge(counts(10), counts(1)); up.Verdict != Higher || down.Verdict != Lower {
		t.Errorf("%+v, %+v", up, down)
	}
}
