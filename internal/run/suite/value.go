package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/run/sweep"
)

// value is a figure that a batch takes from its results.
type value struct {
	record.Score // ID, Name, Unit and Better; after the run, Value or Unavailable
	alias        string
	source
	reduce reducer
	where  []bench.Setting
	over   combiner // of the rows that match
}

func (p *parser) value(n *yaml.Node, b *Batch, index int, benchmark *bench.Declaration) *value {
	fields := map[string]*yaml.Node{}
	if is(n, yaml.MappingNode) {
		fields = p.fields(n, "id", "metric", "reducer", "where", "over")
		p.refuseEmpty(fields, "where", "over")
	} else if pair := p.items(n); len(pair) == 1 || len(pair) == 2 {
		fields["metric"], fields["reducer"] = pair[0], append(pair, nil)[1]
	} else {
		p.fail(n, "expected [metric, reducer], in a list of such")
	}
	name, how := p.required(n, fields, "metric"), strings.ToLower(p.text(fields["reducer"]))
	v := &value{alias: p.text(fields["id"]), where: p.settings(fields["where"], sweep.ParseVariables)}
	v.ID, v.Name = fmt.Sprintf("%s.v[%d]", b.ID, index), strings.TrimSpace(name+" "+how)
	if v.alias != "" {
		if slices.ContainsFunc(b.values, func(other *value) bool { return other.alias == v.alias }) {
			p.fail(n, "two values have the id %q", v.alias)
		}
		v.ID = b.ID + "." + v.alias
	}
	var err error
	v.source, err = sourceOf(name, benchmark)
	p.check(n, err)
	for _, m := range benchmark.Metrics {
		if whole, _ := record.SplitKey(v.metric); m.Name == v.metric || m.Name == whole {
			v.Unit, v.Better = cmp.Or(v.unit, m.Unit), m.Better
		}
	}
	// TPBench's names are averaged unless told otherwise; gobench's give the figure of the table.
	if v.unit != "" {
		how = cmp.Or(how, "mean")
	}
	v.reduce, err = reducerOf(cmp.Or(how, "value"))
	p.check(n, err)
	if v.statistic != "" {
		v.reduce, _ = reducerOf(v.statistic) // sourceOf names only those that exist
	}
	for i, w := range v.where {
		v.Name += " " + w.Name + "=" + w.Text
		if param := benchmark.Param(w.Name); param != nil {
			v.where[i].Name = param.Name
		} else if w.Name != "case" && !slices.Contains(benchmark.Axes, w.Name) && !strings.HasPrefix(w.Name, "$") {
			p.fail(fields["where"], "%s has no parameter %q", benchmark.Name, w.Name)
		}
	}
	over := cmp.Or(strings.ToLower(p.text(fields["over"])), "mean")
	v.over = means[over]
	if v.over == nil {
		p.fail(fields["over"], "over: %q is not one of %s", over, strings.Join(slices.Sorted(maps.Keys(means)), ", "))
	}
	return v
}

func (v *value) matches(res *record.Result) bool {
	for _, w := range v.where {
		have := res.Params[w.Name]
		if w.Name == "case" {
			have = record.Text(res.Case)
		}
		n, notSize := number.Size(w.Text)
		x, notReal := number.Real(w.Text)
		if !strings.EqualFold(have.String(), w.Text) && (notSize != nil || have != record.Int(n)) && (notReal != nil || have != record.Float(x)) {
			return false
		}
	}
	return v.caseName == "" || strings.EqualFold(v.caseName, res.Case)
}

// take computes the value from all of its batch's results in a record. Any failure among them leaves
// it without one.
func (v *value) take(r *record.Record, results []record.Result) (float64, error) {
	var figures []float64
	why := "no result has it"
	for i := range results {
		res := &results[i]
		switch {
		case res.Skipped != "":
			why = "skipped: " + res.Skipped
		case !res.Valid:
			return 0, errors.New("its batch failed")
		case !v.matches(res):
		case v.fact != nil && v.fact(res).IsNumber():
			figures = append(figures, v.fact(res).Float())
		default:
			for _, key := range res.Keys(v.metric) {
				figure, err := v.figure(res.Metrics[key], r.Setting(res).Launch.CounterHz)
				if err != nil {
					return 0, err
				}
				figures = append(figures, figure)
			}
		}
	}
	if figures == nil {
		return 0, errors.New(why)
	}
	return v.over(figures, nil)
}

// figure reduces one row's metric, in the value's unit.
func (v *value) figure(m record.Metric, counterHz float64) (float64, error) {
	figure, err := v.reduce(m)
	figure *= v.scale
	switch {
	case v.ofSample:
		figure *= float64(max(1, m.Batch))
	case v.perCycle && counterHz == 0:
		return 0, errors.New("it counts cycles; give the suite --timer tsc_asym or cntvct")
	case v.perCycle:
		figure /= counterHz
	}
	return figure, err
}
