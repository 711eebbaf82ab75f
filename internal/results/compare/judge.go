package compare

import (
	"maps"
	"math"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/results/stats"
)

// The verdicts on B.
const (
	Better    = "better"
	Worse     = "worse"
	Higher    = "higher" // for a metric that is better neither way
	Lower     = "lower"
	Same      = "same"
	Undecided = "undecided"
)

// What a verdict rests on.
const (
	ByRounds   = "rounds"
	ByLaunches = "launches"
	BySpread   = "spread"
	ByGross    = "gross"
)

// Outcome is how B's figures compare with A's.
type Outcome struct {
	Over string `json:"over"` // what NA and NB count: "launches" or "rounds"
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
	Basis   string    `json:"basis,omitempty"` // empty if the launches are too few for any test
	// Needed estimates the further rounds, or launches a side, that would decide an Undecided point.
	Needed int `json:"more_needed,omitempty"`
	// usual is how many times slower than A's figure a launch like A's has been.
	usual float64
}

// Changed reports whether the verdict is one of the four that show a change.
func (o Outcome) Changed() bool { return o.Verdict != Same && o.Verdict != Undecided }

const (
	// GrossFactor is a change that needs no test. Equal launches differ by up to four times where their
	// ranks share a cache in one launch and not in the next.
	GrossFactor = 5
	// MostRounds limits an experiment, and the estimate of what one needs.
	MostRounds = 1000
)

// design says how the launches were made, and how to judge them.
type design struct {
	paired bool    // the n-th launches of A and B come from one round
	level  float64 // the chance of a false change that this judgement may spend
	margin float64
}

// finding is the test of one point, on logarithms of speeds. Its interval is shift ± reach.
type finding struct{ shift, reach, p float64 }

// least returns how many launches a side it takes for their rarest order to be rarer than the level.
func (d design) least(level float64) int {
	n := 1
	for d.paired && 2/math.Exp2(float64(n)) > level || !d.paired && 2/splitsOf(n, n) > level {
		n++
	}
	return n
}

// groupsOf returns the places of the points that come from the same launches. They are tested together, and
// the groups share the level equally.
func groupsOf(points []*series) [][]int {
	groups := map[string][]int{}
	for i, s := range points {
		key := s.launches()
		groups[key] = append(groups[key], i)
	}
	return slices.Collect(maps.Values(groups))
}

// lacksLaunches reports whether some point has too few launches for a permutation test.
func (d design) lacksLaunches(points []*series) bool {
	least := d.least(d.level / float64(max(1, len(groupsOf(points)))))
	return slices.ContainsFunc(points, func(s *series) bool { return s.fewest() < least })
}

// judge returns the outcome of each point. All have a figure on both sides.
func (d design) judge(points []*series) []Outcome {
	outcomes := make([]Outcome, len(points))
	groups := groupsOf(points)
	for _, members := range groups {
		var group []*series
		for _, i := range members {
			group = append(group, points[i])
		}
		level := d.level / float64(len(groups))
		basis, found := d.test(group, level)
		for k, s := range group {
			o := d.describe(s)
			o.Needed = d.least(level) - s.fewest()
			if found[k] != nil {
				d.conclude(&o, s, *found[k], level)
				o.Basis = basis
			}
			if up, gross := s.gross(); gross && o.Verdict == Undecided {
				o.Verdict, o.Basis, o.CI95, o.P, o.Needed = s.direction(up), ByGross, nil, nil, 0
			}
			outcomes[members[k]] = o
		}
	}
	return outcomes
}

// test takes the strongest test that the launches allow. A point that can have none has no finding.
func (d design) test(group []*series, level float64) (basis string, found []*finding) {
	first := group[0]
	switch {
	case first.fewest() < d.least(level):
		return BySpread, spreadTest(group, level)
	case d.paired && len(first.figures[0]) == len(first.figures[1]):
		return ByRounds, pairedTest(group, level)
	}
	return ByLaunches, unpairedTest(group, level)
}

func (d design) describe(s *series) Outcome {
	var medians [2]float64
	for side, figures := range s.figures {
		var values []float64
		for _, f := range figures {
			values = append(values, f.value)
		}
		medians[side] = stats.Sort(values).Median()
	}
	o := Outcome{Over: ByLaunches, A: medians[0], B: medians[1], NA: len(s.figures[0]), NB: len(s.figures[1]), Ratio: medians[1] / medians[0], Verdict: Undecided}
	a := stats.Sort(speeds(s.figures[0]))
	o.usual = math.Exp(a.Median() - a.Min())
	if len(a) <= leastFreedom { // which may all be of the fastest kind
		for _, equal := range s.others {
			o.usual = max(o.usual, math.Exp(slices.Max(speeds(equal))-slices.Min(speeds(equal))))
		}
	}
	if s.better == bench.Lower {
		o.Ratio = o.A / o.B
	}
	if d.paired {
		o.Over = ByRounds
	}
	return o
}

func (d design) conclude(o *Outcome, s *series, f finding, level float64) {
	if d.paired {
		o.Ratio = math.Exp(f.shift)
	}
	// The interval is centred on a mean, which skew can set apart from the medians.
	low, high := min(math.Exp(f.shift-f.reach), o.Ratio), max(math.Exp(f.shift+f.reach), o.Ratio)
	p := min(1, f.p*Alpha/level)
	if low <= 1 && high >= 1 { // the interval may be wider than the test's own
		p = max(p, Alpha)
	}
	o.CI95, o.P, o.Needed = []float64{low, high}, &p, 0
	margin := math.Log1p(d.margin)
	// Launches that are not made in turns also differ by the drift of the machine, so a change must be a real one in size.
	large := d.paired || s.inTurns() || math.Abs(math.Log(o.Ratio)) > margin
	switch {
	case math.Log(low) >= -margin && math.Log(high) <= margin:
		o.Verdict = Same
	case f.p <= level && large && (low > 1 || high < 1):
		o.Verdict = s.direction(low > 1)
	default:
		// The reach falls with the root of the launches, and must leave out either no change or the margin.
		// The reserve allows for the chance that the next launches show less.
		const reserve = 1.3
		have, enough := s.fewest(), max(math.Abs(f.shift), margin-math.Abs(f.shift))
		o.Needed = max(1, int(min(math.Ceil(reserve*float64(have)*f.reach*f.reach/(enough*enough))-float64(have), MostRounds)))
	}
}

func (p Point) direction(up bool) string {
	switch {
	case p.better == "" && up:
		return Higher
	case p.better == "":
		return Lower
	case up:
		return Better
	}
	return Worse
}

// gross reports whether even the best sample of one side is far slower than every figure of the other. Other
// work on the machine seldom slows every sample.
func (s *series) gross() (up, gross bool) {
	for slow := range s.figures {
		best := math.Inf(-1)
		for _, f := range s.figures[slow] {
			best = max(best, f.best)
		}
		if slices.Min(speeds(s.figures[1-slow]))-best >= math.Log(GrossFactor) {
			return slow == 0, true
		}
	}
	return false, false
}
