package compare

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// The verdicts on B.
const (
	Better    = "better"
	Worse     = "worse"
	Higher    = "higher" // for a metric that is better neither way
	Lower     = "lower"
	Same      = "no clear change"
	Undecided = "too few to tell"
)

// Outcome is how B's figures compare with A's. A launch counts once: its samples share its placement and
// its pages, so they say nothing of the next launch.
type Outcome struct {
	Over string `json:"over"` // what NA and NB count: "launches"
	// A and B are the medians of the launches' figures.
	A  float64 `json:"a"`
	B  float64 `json:"b"`
	NA int     `json:"n_a"`
	NB int     `json:"n_b"`
	// Ratio is B's speed over A's: above 1 is better, for times too.
	Ratio float64 `json:"ratio"`
	// CI95 and P allow for all points of the comparison. With too few launches there are none.
	CI95    []float64 `json:"ci95,omitempty"`
	P       *float64  `json:"p"`
	Verdict string    `json:"verdict"`
	// Needed is the launches a side that an Undecided point needs for any test. For one without a clear
	// change, it estimates those that would show a change of the size seen.
	Needed int `json:"launches_needed,omitempty"`
}

const (
	// alpha is the share of whole comparisons of equal sides that may show a change.
	alpha      = 0.05
	mostNeeded = 1000
)

// series is one point's figure from each launch that has it.
type series struct {
	better  string
	runs    [2][]string // of A and of B
	figures [2][]float64
}

// add reduces a launch to the figure of its table. A median stands for a mean, which one stall can double.
func (s *series) add(side int, run string, m record.Metric) {
	figure := m.Value
	if m.Stat == string(bench.Mean) && m.Median > 0 {
		figure = m.Median
	}
	s.better = cmp.Or(s.better, m.Better)
	s.runs[side], s.figures[side] = append(s.runs[side], run), append(s.figures[side], figure)
}

// logSpeeds returns A's figures and then B's as logarithms that rise with the speed.
func (s *series) logSpeeds() (logs []float64) {
	sign := 1.0
	if s.better == bench.Lower {
		sign = -1
	}
	for _, side := range s.figures {
		for _, figure := range side {
			logs = append(logs, sign*math.Log(figure))
		}
	}
	return logs
}

func (s *series) fewest() int { return min(len(s.runs[0]), len(s.runs[1])) }

// leastLaunches returns how many launches a side it takes for their rarest split to be rarer than level.
func leastLaunches(level float64) int {
	n := 1
	for 2/splitsOf(n, n) > level {
		n++
	}
	return n
}

// judge returns the outcome of each point. All have a figure on both sides.
func judge(points []*series) []Outcome {
	// Points that come from the same launches are tested together. The groups share alpha equally.
	groups := map[string][]int{}
	for i, s := range points {
		if s.fewest() >= leastLaunches(alpha) {
			key := fmt.Sprint(s.runs)
			groups[key] = append(groups[key], i)
		}
	}
	share := 1 / float64(max(1, len(groups)))
	least := leastLaunches(alpha * share)
	outcomes := make([]Outcome, len(points))
	for i, s := range points {
		a, b := stats.Sort(s.figures[0]).Median(), stats.Sort(s.figures[1]).Median()
		outcomes[i] = Outcome{Over: "launches", A: a, B: b, NA: len(s.runs[0]), NB: len(s.runs[1]), Ratio: b / a, Verdict: Undecided, Needed: least}
		if s.better == bench.Lower {
			outcomes[i].Ratio = a / b
		}
	}
	for _, members := range groups {
		if points[members[0]].fewest() < least {
			continue
		}
		var logs [][]float64
		for _, i := range members {
			logs = append(logs, points[i].logSpeeds())
		}
		for k, found := range permutationTest(logs, outcomes[members[0]].NA, share) {
			outcomes[members[k]].conclude(found, points[members[k]].better, len(points))
		}
	}
	return outcomes
}

func (o *Outcome) conclude(found finding, better string, points int) {
	o.P, o.Needed = &found.p, 0
	// The interval is centred on the trimmed means, which skew can set apart from the medians.
	o.CI95 = []float64{min(math.Exp(found.shift-found.margin), o.Ratio), max(math.Exp(found.shift+found.margin), o.Ratio)}
	up, down := Better, Worse
	if better == "" {
		up, down = Higher, Lower
	}
	switch {
	case found.p <= alpha && o.CI95[0] > 1:
		o.Verdict = up
	case found.p <= alpha && o.CI95[1] < 1:
		o.Verdict = down
	default:
		// The error falls with the root of the launches. This many show the change four times in five.
		z := distuv.UnitNormal.Quantile(1-alpha/2/float64(points)) + distuv.UnitNormal.Quantile(0.8)
		have := min(o.NA, o.NB)
		needed := float64(have)*math.Pow(z*found.stdErr/math.Log(o.Ratio), 2) + 2
		o.Verdict, o.Needed = Same, max(have+1, int(min(math.Ceil(needed), mostNeeded)))
	}
}
