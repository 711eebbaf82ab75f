package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// state is what the record says of a clause, worst first.
type state int

const (
	notMet state = iota
	notJudged
	met
	noLimit
)

// clause is one limit with the figure that was held against it.
type clause struct {
	state                 state
	name, limit, measured cell
	margin, remark        string
}

// newClause words a figure and the worst value allowed, which is 0 if there is none.
func newClause(name cell, value, limit float64, m record.Metric) clause {
	c := clause{name: name}
	c.measured.Text, c.limit.Text = beside(value, limit, m.Unit)
	c.limit.Text = cmp.Or(only(m.Better == bench.Lower, "≤ "), "≥ ") + c.limit.Text
	if limit != 0 {
		c.margin = signedPercent(margin(value, limit, m.Better))
	}
	return c
}

// margin is the fraction of the limit by which a value is better than it.
func margin(value, limit float64, better string) float64 {
	if better == bench.Lower {
		return (limit - value) / math.Abs(limit)
	}
	return (value - limit) / math.Abs(limit)
}

func signedPercent(fraction float64) string {
	return cmp.Or(only(fraction < 0, "−"), "+") + number.Digits(100*math.Abs(fraction), 2) + "%"
}

func clauseTable(clauses []clause) table {
	t := table{Title: "Clauses", Head: slices.Concat(cells("Clause", "Limit", "Measured"), numbers("Margin"), cells("Result"))}
	slices.SortStableFunc(clauses, func(a, b clause) int { return cmp.Compare(a.state, b.state) })
	for _, c := range clauses {
		result := []cell{{Text: "✗ not met", Class: bad}, {Text: "? not judged", Class: open}, {Text: "✓ met", Class: good}, {Text: "no limit"}}[c.state]
		result.Note = c.remark
		t.Rows = append(t.Rows, []cell{c.name, c.limit, c.measured, {Text: c.margin, Class: numeric}, result})
	}
	return t
}

func stateOf(f record.Finding) state {
	switch {
	case f.OK():
		return met
	case f.Faulty():
		return notMet
	}
	return notJudged
}

const contractSource = "contract"

// jobClauses are a check's figures of all ranks together.
func jobClauses(r *record.Record) (clauses []clause) {
	for i := range r.Results {
		res := &r.Results[i]
		f, isVerdict := res.Finding()
		if !isVerdict || res.Case != record.JobCase {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
			m := res.Metrics[name]
			limit := cmp.Or(m.Limit, contractLimit(r, res.Point, name), &record.Limit{})
			c := newClause(cell{Text: heading(name)}, m.Value, limit.Worst, m)
			c.state, c.remark, c.limit.Note, c.measured.Note = stateOf(f), f.Reason, contractSource, "over all ranks"
			if limit.Worst == 0 {
				c.limit.Text = "not recorded"
			}
			if !res.Valid {
				c.measured, c.margin = cell{Text: "wrong data"}, ""
			}
			clauses = append(clauses, c)
		}
	}
	return clauses
}

// contractLimit returns what the file of --expect gave for a metric, or nil. It serves records whose figures have no limits.
func contractLimit(r *record.Record, point int, name string) *record.Limit {
	for i := range r.Results {
		if res := &r.Results[i]; res.Case == "contract" && res.Point == point && res.Info[name].Float() > 0 {
			v := res.Info[name].Float()
			return &record.Limit{Worst: v, Reference: v, Expected: v}
		}
	}
	return nil
}

// unmeasuredClauses are those of a contract that have no figure, as when a check broke off or no host has the device.
func unmeasuredClauses(r *record.Record, lookup printer.Lookup) (clauses []clause) {
	if r.Selection != "" { // it may have left the figures out
		return nil
	}
	for i := range r.Results {
		contract := &r.Results[i]
		if contract.Case != contractSource {
			continue
		}
		measured := map[string]bool{}
		for j := range r.Results {
			if res := &r.Results[j]; res.Point == contract.Point && (res.Valid || res.Case == record.JobCase) {
				for key := range res.Metrics {
					name, _ := record.SplitKey(key)
					measured[name] = true
				}
			}
		}
		var declared []bench.Metric
		if d := lookup(contract.Bench); d != nil {
			declared = d.Metrics
		}
		for _, m := range declared {
			if limit := contract.Info[m.Name].Float(); limit > 0 && !measured[m.Name] {
				c := newClause(cell{Text: heading(m.Name)}, limit, limit, record.Metric{Unit: m.Unit, Better: m.Better})
				c.state, c.limit.Note, c.measured.Text, c.margin, c.remark = notJudged, contractSource, "none", "", "it was not measured"
				clauses = append(clauses, c)
			}
		}
	}
	return clauses
}

// thresholds returns the scores that a suite judges.
func thresholds(r *record.Record) []record.Score {
	if r.Suite == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Suite.Scores), func(s record.Score) bool { return s.AtLeast == nil && s.AtMost == nil })
}

// scoreUnit is the suite's own, with µ where its file has u.
func scoreUnit(s record.Score) string { return cmp.Or(only(s.Unit == "us", "µs"), s.Unit) }

// scoreClauses has one for each bound of each score.
func scoreClauses(r *record.Record) (clauses []clause) {
	for _, s := range thresholds(r) {
		for _, one := range []record.Score{{Value: s.Value, AtLeast: s.AtLeast, Better: bench.Higher}, {Value: s.Value, AtMost: s.AtMost, Better: bench.Lower}} {
			bound := cmp.Or(one.AtLeast, one.AtMost)
			if bound == nil {
				continue
			}
			c := newClause(cell{Text: s.ID, Note: s.Name}, *cmp.Or(s.Value, bound), *bound, record.Metric{Unit: scoreUnit(s), Better: one.Better})
			switch {
			case s.Value == nil:
				c.state, c.measured.Text, c.margin, c.remark = notJudged, "none", "", s.Unavailable
			case !one.Short():
				c.state = met
			}
			clauses = append(clauses, c)
		}
	}
	return clauses
}

func scoreSection(title string, suite *record.Suite) *section {
	s := &section{Title: title}
	if note := strings.TrimSpace(suite.Note); note != "" {
		s.Notes = []string{note}
	}
	list := func(title string, scores []record.Score) {
		t := table{Title: title, Head: slices.Concat(cells("Name"), numbers("Figure"), cells("What it is"))}
		for _, score := range scores {
			if score.Hidden && !score.Short() {
				continue
			}
			figure, about := cell{Text: "none", Class: open + " " + numeric}, cell{Text: join("; ", score.Name, score.Unavailable)}
			if score.Value != nil {
				figure = cell{Text: number.Human(*score.Value, scoreUnit(score)), Class: numeric}
			}
			if score.Short() {
				figure.Class += " " + bad
			}
			if score.Inputs != nil {
				about.Note = "from " + firstFew(score.Inputs, 6)
			}
			t.Rows = append(t.Rows, []cell{{Text: score.ID}, figure, about})
		}
		if t.Rows != nil {
			s.Tables = append(s.Tables, t)
		}
	}
	list("Suite "+suite.Name, suite.Scores)
	list("The measurements behind them", suite.Values)
	return s
}
