package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// figure is what one launch measured at one point.
type figure struct {
	launch  string
	started time.Time
	value   float64
	// speed is the value's logarithm, with the sign that makes it rise with the speed. best is that of the best sample.
	speed, best float64
}

// figureOf takes the figure of the launch's table. A mean, which one stall can double, gives way to a robust figure.
func figureOf(l launch, m record.Metric) figure {
	f := figure{launch: l.ID, started: l.Started, value: m.Value}
	if m.Stat == string(bench.Mean) && m.Median > 0 {
		f.value = cmp.Or(medianOfMeans(m), m.Median)
	}
	if m.Better == bench.Lower {
		f.speed, f.best = -math.Log(f.value), -math.Log(min(f.value, cmp.Or(m.Min, f.value)))
	} else {
		f.speed, f.best = math.Log(f.value), math.Log(max(f.value, m.Max))
	}
	return f
}

// medianOfMeans cuts the samples into ten stretches of time, as the rounds of a sweep do. It leaves out a rare stall.
// Unlike the median of the samples, it keeps a cost that recurs, such as a slow path for every hundredth message.
func medianOfMeans(m record.Metric) float64 {
	if len(m.Samples) == 0 || slices.Min(m.Samples) <= 0 {
		return 0
	}
	cost := func(x float64) float64 {
		if m.Better == bench.Higher { // times are averaged, never rates
			return 1 / x
		}
		return x
	}
	means := make([]float64, min(10, len(m.Samples)))
	for i := range means {
		stretch := m.Samples[i*len(m.Samples)/len(means) : (i+1)*len(m.Samples)/len(means)]
		for _, sample := range stretch {
			means[i] += cost(sample) / float64(len(stretch))
		}
	}
	return cost(stats.Sort(means).Median())
}

func speeds(figures []figure) (all []float64) {
	for _, f := range figures {
		all = append(all, f.speed)
	}
	return all
}

// series is one point's figure from each launch that has it.
type series struct {
	Point
	figures [2][]figure // of A and of B, oldest first
	// others are the figures of further launches, in groups that each have one setting and one level.
	others [][]figure
}

func (s *series) fewest() int { return min(len(s.figures[0]), len(s.figures[1])) }

// launches is the same for points that come from the same launches.
func (s *series) launches() string {
	var ids [2][]string
	for side, figures := range s.figures {
		for _, f := range figures {
			ids[side] = append(ids[side], f.launch)
		}
	}
	return fmt.Sprint(ids)
}

// inTurns reports whether the side changes often, in the order of time. A random order changes it at every
// second launch, and blocks change it once. Two settings within one launch always come in the same order.
func (s *series) inTurns() bool {
	a, b := s.figures[0], s.figures[1]
	if origin(a[0].launch) == origin(b[0].launch) {
		return false
	}
	changes, last := -1, -1
	for len(a)+len(b) > 0 {
		side := 0
		if len(a) == 0 || len(b) > 0 && b[0].started.Before(a[0].started) {
			side, b = 1, b[1:]
		} else {
			a = a[1:]
		}
		if side != last {
			changes, last = changes+1, side
		}
	}
	return changes > (s.fewest()+1)/2
}

// matching is the points of two sides.
type matching struct {
	sides  [2][]launch
	metric string
	// identity has, for each benchmark, the parameters that tell its rows apart: those that vary within a
	// side, and the message size. Any other that differs is part of what is being compared.
	identity map[string][]string
	// headlines gives rows with the same metrics the headline of the first, since releases may choose differently.
	headlines map[string]string
	series    []*series
	byKey     map[string]*series
}

func match(a, b []launch, metric string) *matching {
	m := &matching{sides: [2][]launch{a, b}, metric: metric, identity: map[string][]string{}, headlines: map[string]string{}, byKey: map[string]*series{}}
	for _, side := range m.sides {
		byBench, swept := map[string][]record.Values{}, []string{}
		for _, l := range side {
			swept = append(swept, l.Run.Swept...)
			for _, res := range l.Figures {
				byBench[res.Bench] = append(byBench[res.Bench], res.Params)
			}
		}
		swept = ordered.Unique(swept)
		for name, params := range byBench {
			m.identity[name] = slices.Concat(m.identity[name], telling(params, swept), []string{record.SizeParam})
		}
	}
	for side, launches := range m.sides {
		counted := map[[2]string]bool{} // a run may come whole, and again as a file with a part of it
		for _, l := range launches {
			m.each(l, func(key string, p Point, f figure) {
				once := [2]string{key, origin(l.ID)}
				if counted[once] {
					return
				}
				counted[once] = true
				if m.byKey[key] == nil {
					m.byKey[key] = &series{Point: p}
					m.series = append(m.series, m.byKey[key])
				}
				m.byKey[key].figures[side] = append(m.byKey[key].figures[side], f)
			})
		}
	}
	return m
}

// telling returns the parameters that tell a side's rows of one benchmark apart.
func telling(rows []record.Values, swept []string) []string {
	names := slices.DeleteFunc(record.Varying(rows), func(param string) bool { return followsFrom(swept, param, rows) })
	for _, implied := range []string{nodesParam, threadsParam} {
		others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == implied })
		if len(others) < len(names) && !slices.Contains(swept, implied) && followsFrom(others, implied, rows) {
			names = others
		}
	}
	return names
}

// followsFrom reports whether a parameter varies only because the swept ones do, as a total size does with the size
// for each rank. It would keep the rows of two rank counts apart.
func followsFrom(swept []string, param string, rows []record.Values) bool {
	values := map[string]record.Value{}
	for _, params := range rows {
		key := params.Only(swept).String()
		if old, ok := values[key]; ok && old != params[param] {
			return false
		}
		values[key] = params[param]
	}
	return !slices.Contains(swept, param)
}

// each visits the figures of a launch that are to be compared.
func (m *matching) each(l launch, visit func(key string, p Point, f figure)) {
	repeats := map[string]int{} // a launch may hold the same point twice, which is not two launches
	for _, res := range l.Figures {
		metrics := slices.Sorted(maps.Keys(res.Metrics))
		kind := fmt.Sprint(res.Bench, metrics)
		m.headlines[kind] = cmp.Or(m.headlines[kind], res.Headline)
		want := cmp.Or(m.metric, m.headlines[kind])
		if m.metric == "" && holdsSeveralTests(res) {
			want = "all"
		}
		named := res.Keys(want)
		for _, name := range metrics {
			metric := res.Metrics[name]
			if metric.Value <= 0 || !slices.Contains(named, name) && (want != "all" || metric.Better == "") {
				continue
			}
			p := Point{Bench: res.Bench, Case: res.Case, Params: res.Params.Only(m.identity[res.Bench]), Metric: name, Unit: metric.Unit, better: metric.Better}
			key := p.String() + " " + p.Unit
			repeats[key]++
			visit(fmt.Sprint(key, " ", repeats[key]), p, figureOf(l, metric))
		}
	}
}

// holdsSeveralTests is true for the row of a host or of the links in a check, and for a curve. Its metrics are separate
// measurements, so none stands for the others.
func holdsSeveralTests(res record.Result) bool {
	return slices.Contains(res.Axes, "host") || res.Metrics[res.Headline].Links != nil || res.Curve != nil
}

// shared returns the points that both sides have.
func (m *matching) shared() []*series {
	return slices.DeleteFunc(slices.Clone(m.series), func(s *series) bool { return s.fewest() == 0 })
}
