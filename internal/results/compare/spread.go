package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gobench/internal/results/stats"
)

const (
	// leastFreedom is the fewest repeats of a launch that tell its spread: five launches of one setting have four.
	leastFreedom = 4
	// leastSpread is taken for launches that happen to agree more closely.
	leastSpread = 0.005
	// One in so many launches may be an outlier that is left out. A larger share would exceed Alpha when it comes again.
	launchesPerOutlier = 16
)

// addSpread gives each point the figures of those stored launches that have the setting of one of the sides.
func (m *matching) addSpread(stored []launch) {
	compared, wanted := map[string]bool{}, conditionsOf(slices.Concat(m.sides[:]...))
	alike := map[string][]launch{} // by software
	for _, l := range slices.Concat(m.sides[:]...) {
		compared[l.ID], alike[softwareOf(l)] = true, nil
	}
	for _, l := range wanted.keep(stored) {
		software := softwareOf(l)
		if _, ok := alike[software]; ok && !compared[l.ID] {
			alike[software] = append(alike[software], l)
		}
	}
	for _, launches := range alike {
		for _, history := range histories(launches) {
			for _, level := range levels(history, m.metric) {
				m.addLevel(level)
			}
		}
	}
}

// addLevel adds launches that differ only by chance to the spread of their points.
func (m *matching) addLevel(launches []launch) {
	found := map[string][]figure{}
	for _, l := range launches {
		m.each(l, func(key string, _ Point, f figure) { found[key] = append(found[key], f) })
	}
	for key, figures := range found {
		if s := m.byKey[key]; s != nil {
			s.others = append(s.others, figures)
		}
	}
}

// spread is how a point's speed varies between launches of one setting.
type spread struct {
	deviation, freedom float64
	offsets            map[string]float64 // of each launch from the mean of the others in its group
}

func (s *series) spread(without []string) spread {
	sp := spread{offsets: map[string]float64{}}
	for _, group := range slices.Concat(s.others, s.figures[:]) {
		group = leaveOut(group, without)
		if n := float64(len(group)); n > 1 {
			mean, variance := stat.MeanVariance(speeds(group), nil)
			sp.deviation, sp.freedom = sp.deviation+variance*(n-1), sp.freedom+n-1
			for _, f := range group {
				sp.offsets[f.launch] = math.Abs(f.speed-mean) * n / (n - 1)
			}
		}
	}
	sp.deviation = max(leastSpread, math.Sqrt(sp.deviation/max(1, sp.freedom)))
	return sp
}

func (sp spread) widest() float64 {
	return slices.Max(append(slices.Collect(maps.Values(sp.offsets)), 0))
}

// leaveOut keeps a small group whole, since it cannot tell which of its launches is the odd one.
func leaveOut(group []figure, launches []string) []figure {
	if len(group) <= leastFreedom {
		return group
	}
	return slices.DeleteFunc(slices.Clone(group), func(f figure) bool { return slices.Contains(launches, f.launch) })
}

// outliers returns the few launches that lie farthest out, so that one bad night does not hide every later change.
func outliers(group []*series) (launches []string) {
	const leastDeviations = 3.5
	farthest := map[string]float64{}
	for _, s := range group {
		sp := s.spread(nil)
		for launch, offset := range sp.offsets {
			farthest[launch] = max(farthest[launch], offset/sp.deviation)
		}
	}
	launches = slices.Sorted(maps.Keys(farthest))
	slices.SortStableFunc(launches, func(a, b string) int { return cmp.Compare(farthest[b], farthest[a]) })
	return slices.DeleteFunc(launches[:len(launches)/launchesPerOutlier], func(l string) bool { return farthest[l] < leastDeviations })
}

// spreadTest is Student's, for launches too few to permute. The points share the level equally. Real launches are
// not normally distributed, so a change must also exceed what equal launches showed at that point. One that no
// neighbouring point shares must exceed what they showed at any point.
func spreadTest(group []*series, level float64) []*finding {
	without, points := outliers(group), float64(len(group))
	var spreads []spread
	var deviations []float64
	widest := 0.0
	for _, s := range group {
		sp := s.spread(without)
		spreads, deviations, widest = append(spreads, sp), append(deviations, sp.deviation), max(widest, sp.widest())
	}
	contrasts := make([]contrast, len(group))
	for i, s := range group {
		// The few launches of one point can agree by chance, where those of its neighbours do not.
		deviation := max(deviations[i], stats.Sort(deviations[max(0, i-2):min(len(group), i+3)]).Median())
		a, b := speeds(leaveOut(s.figures[0], without)), speeds(leaveOut(s.figures[1], without))
		contrasts[i] = contrast{stat.Mean(b, nil) - stat.Mean(a, nil), deviation * math.Sqrt(1/float64(len(a))+1/float64(len(b))), spreads[i].freedom}
	}
	found := make([]*finding, len(group))
	for i, c := range contrasts {
		if c.freedom < leastFreedom {
			continue
		}
		seen := widest
		for _, next := range []int{i - 1, i + 1} {
			if next >= 0 && next < len(group) && contrasts[next].shift/c.shift > 0.5 {
				seen = spreads[i].widest()
			}
		}
		beyondSeen := 1 + 5/c.freedom // few launches have shown little of what can happen
		reach := max(c.stdErr*c.student().Quantile(1-level/2/points), beyondSeen*seen/math.Sqrt(float64(group[i].fewest())))
		found[i] = &finding{shift: c.shift, reach: reach, p: 2 * points * c.student().Survival(c.t())}
	}
	return found
}
