package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// linkMatrix is one metric of a check's links. A link that was measured again has its best attempt, as in its verdict.
type linkMatrix struct {
	of     *fleetMetric
	ends   []string
	values record.Matrix
	// own has each end's own reading, which holds its limit. Its host is nil if the end has none.
	own []reading
	// bad are the links that still fell short when they were measured again.
	bad [][2]int
	// otherLanes are such links between further ends of the hosts, which the matrix lacks.
	otherLanes []reading
	worst      []reading // see worstOfEachHost
}

// linksOf returns nil if the check has no matrix of the metric.
func linksOf(r *record.Record, point int, m *fleetMetric) *linkMatrix {
	survey := slices.IndexFunc(r.Results, func(res record.Result) bool {
		links := res.Metrics[m.name].Links
		return res.Point == point && links != nil && len(links.Ends) > 1
	})
	if survey < 0 {
		return nil
	}
	links := r.Results[survey].Metrics[m.name].Links
	l := &linkMatrix{of: m, ends: links.Ends, values: record.Matrix{Values: slices.Clone(links.Values)}, own: make([]reading, len(links.Ends))}
	places := map[string]int{}
	for i, end := range l.ends {
		places[end] = i
	}
	for _, own := range m.readings {
		if i, known := places[own.host.Name]; known {
			first := own.host.Metrics[m.name] // the matrix is of the first lane
			own.value, own.limit = cmp.Or(first.Value, own.value), *cmp.Or(first.Limit, &own.limit)
			l.own[i] = own
		}
	}
	for i := range r.Results {
		if res := &r.Results[i]; res.Point == point && res.Case == "link" && res.Valid && res.Metrics[m.name].Value > 0 {
			l.addRetest(res, places)
		}
	}
	l.findWorst()
	return l
}

func (l *linkMatrix) addRetest(res *record.Result, places map[string]int) {
	names, value := [2]string{res.Params["from"].String(), res.Params["to"].String()}, res.Metrics[l.of.name].Value
	short := strings.Contains(res.Info["reason"].String(), l.of.name)
	from, hasFrom := places[names[0]]
	to, hasTo := places[names[1]]
	if hasFrom && hasTo && from < len(l.values.Values) && to < len(l.values.Values[from]) {
		l.values.Values[from] = slices.Clone(l.values.Values[from]) // the record keeps its own
		l.values.Values[from][to] = value
		if limit := *l.limit(from, to); short && (limit.Worst == 0 || l.of.beyond(reading{value: value, limit: limit})) {
			l.bad = append(l.bad, [2]int{from, to})
		}
		return
	}
	for _, end := range names {
		name, _, _ := strings.Cut(end, ":")
		if i, known := places[name]; known && short && l.own[i].host != nil {
			l.otherLanes = append(l.otherLanes, reading{l.own[i].host, names[0] + " → " + names[1], value, l.own[i].limit})
		}
	}
}

// limit is the milder of those of a link's ends, or zero.
func (l *linkMatrix) limit(from, to int) *record.Limit {
	a, b := &l.own[from].limit, &l.own[to].limit
	if worseFirst(b.Worst, a.Worst, l.of.Better) < 0 && b.Worst > 0 || a.Worst == 0 {
		return b
	}
	return a
}

func (l *linkMatrix) findWorst() {
	worst, pairs := make([]reading, len(l.ends)), make([][2]int, len(l.ends))
	slow := make([]bool, len(l.ends))
	for end, own := range l.own {
		slow[end] = l.of.showsFault(own)
	}
	for from := range l.ends {
		for to := range l.ends {
			link := reading{value: l.values.At(from, to), limit: *l.limit(from, to)}
			for _, end := range [2]int{from, to} {
				// A link to a host that is slow itself says nothing of its other end.
				if link.value > 0 && (slow[end] || !slow[from+to-end]) && (worst[end].value == 0 || l.of.compare(link, worst[end]) < 0) {
					worst[end], pairs[end] = link, [2]int{from, to}
				}
			}
		}
	}
	for end, link := range worst {
		if link.host = l.own[end].host; link.host != nil && link.value > 0 {
			link.where = l.ends[pairs[end][0]] + " → " + l.ends[pairs[end][1]]
			l.worst = append(l.worst, link)
		}
	}
	l.worst = append(l.worst, l.otherLanes...)
}

// worstOfEachHost returns each host's worst link of the matrix, and then those that fell short in other lanes.
func (l *linkMatrix) worstOfEachHost() []reading {
	if l == nil {
		return nil
	}
	return l.worst
}

func (l *linkMatrix) matrix() plot.Matrix {
	m := plot.Matrix{
		Title: heading(l.of.name) + " of every pair", Unit: l.of.Unit, At: l.values.At,
		Rows: plot.Axis{Label: "from", Names: l.ends}, Columns: plot.Axis{Label: "to", Names: l.ends},
	}
	const mostRings = 40
	for _, link := range l.bad {
		if from, to := l.own[link[0]].host, l.own[link[1]].host; from != nil && to != nil && !from.Exclude && !to.Exclude && len(m.Rings) < mostRings {
			m.Rings = append(m.Rings, link) // a bad host makes a stripe, which needs none
		}
	}
	limited := slices.DeleteFunc(slices.Clone(l.own), func(r reading) bool { return r.limit.Worst == 0 })
	if len(limited) == 0 {
		shadeByRange([]*plot.Matrix{&m}, l.of.Better)
		m.Caption = "The record has no limit for these links. " + m.Caption
		return m
	}
	// The steps of colour are as wide as the tolerance. A contract has none, and takes the default's.
	first := limited[0].limit
	step, typical := max(first.Reference/first.Worst, first.Worst/first.Reference), first.Worst
	if step < 1.01 || first.Reference <= 0 {
		step = 1.1
	}
	m.Caption = "Blue links are within the limit; orange to brown ones are beyond it."
	if slices.ContainsFunc(limited, func(r reading) bool { return r.limit.Worst != typical }) {
		typical, m.Caption = 0, m.Caption+" The bar is in percent of each link's own limit."
	}
	limitOf := func(from, to int) float64 { return cmp.Or(l.limit(from, to).Worst, first.Worst) }
	m.Shades = plot.ByLimit(limitOf, typical, step, l.of.Better == bench.Lower, l.of.Unit)
	m.Caption = join(" ", m.Caption, pooling(m))
	return m
}

func pooling(m plot.Matrix) string {
	if each := (max(len(m.Rows.Names), len(m.Columns.Names)) + plot.MostCells - 1) / plot.MostCells; each > 1 {
		return fmt.Sprintf("Each cell shows the worst of %d × %[1]d pairs.", each)
	}
	return ""
}
