package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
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

// source says where in a result a figure is.
type source struct {
	kase, metric string
	// fact, if set, gives a figure that is no metric.
	fact func(*record.Result) record.Value
	// scale turns the base unit into the one that the name implies.
	scale float64
	unit  string
	// ofSample says that the time is that of all passes in a sample, not of one.
	ofSample bool
	// perCycle divides a rate by the frequency of the cycle counter.
	perCycle bool
	// fixed is the reducer of a name that is a single figure in TPBench.
	fixed string
}

func (p *parser) value(n *yaml.Node, b *Batch, index int, benchmark *measure.Benchmark) *value {
	fields := map[string]*yaml.Node{}
	if is(n, yaml.MappingNode) {
		fields = p.fields(n, "id", "metric", "reducer", "where", "over")
		p.filled(fields, "where", "over")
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
	if v.source, err = sourceOf(name, benchmark); err != nil {
		p.fail(n, "%w", err)
	}
	for _, m := range benchmark.Metrics {
		if m.Name == v.metric {
			v.Unit, v.Better = cmp.Or(v.unit, m.Unit), m.Better
		}
	}
	// TPBench's names are averaged unless told otherwise; gobench's give the figure of the table.
	if v.unit != "" {
		how = cmp.Or(how, "mean")
	}
	if v.reduce, err = reducerOf(cmp.Or(how, "value")); err != nil {
		p.fail(n, "%w", err)
	} else if v.fixed != "" {
		v.reduce, _ = reducerOf(v.fixed) // one of the statistics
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
	if v.over = means[over]; v.over == nil {
		p.fail(fields["over"], "over: %q is not one of %s", over, strings.Join(slices.Sorted(maps.Keys(means)), ", "))
	}
	return v
}

var (
	streamCases = []string{"copy", "scale", "add", "triad"}
	streamName  = regexp.MustCompile(`^(copy|scale|add|triad)( .*)?$`)
)

// streamBytes is the size of STREAM's three arrays, over all ranks.
func streamBytes(res *record.Result) record.Value {
	return record.Int(3 * 8 * res.Params["stream_array_size"].Int())
}

// sourceOf understands `metric` and `case.metric`, and TPBench's names, also behind tags such as
// "FOM,BANDWIDTH::". Those keep TPBench's units.
func sourceOf(typed string, b *measure.Benchmark) (source, error) {
	tags, name := "", strings.ToLower(typed)
	if at := strings.LastIndex(name, "::"); at >= 0 {
		tags, name = name[:at], strings.TrimSpace(name[at+2:])
	}
	var known []string
	for _, m := range b.Metrics {
		known = append(known, m.Name)
	}
	isStream := b.Name == "stream" || b.Name == "stream_mpi"
	s := source{metric: name, scale: 1}
	if at := strings.LastIndex(name, "."); at >= 0 {
		s.kase, s.metric = name[:at], name[at+1:]
	}
	rate, step := source{metric: "bandwidth", scale: 1e-6, unit: "MB/s"}, source{metric: "time", scale: 1e9, unit: "ns"}
	step.ofSample = b.Param("repeat") != nil // a step of TPBench's rtriad is all of its repeats
	seconds := source{metric: "time", scale: 1, unit: "s"}
	as := func(s source, fixed string) source {
		s.fixed = fixed
		return s
	}
	param := func(name string) source {
		return source{fact: func(res *record.Result) record.Value { return res.Params[name] }}
	}
	info := func(name string) source {
		return source{fact: func(res *record.Result) record.Value { return res.Info[name] }}
	}
	theirs := map[string]source{
		"step": step, "total": as(step, "total"), "walltime": rate, "phystime": {metric: "bandwidth", scale: 1, unit: "B/cy", perCycle: true},
		"allocated memory size": info("bytes"), "repeat factor": info("passes"),
	}
	if b.Name == "sum" {
		theirs["sum"] = info("sum")
	}
	if b.Param("array_size") != nil {
		theirs[b.Name+" array size"] = param("array_size")
	}
	if m := streamName.FindStringSubmatch(name); isStream {
		theirs = map[string]source{"stream array size": param("stream_array_size"), "allocated memory size": {fact: streamBytes}}
		for _, kase := range streamCases {
			if m != nil && strings.Contains(tags, "bandwidth") {
				step = rate
			}
			for suffix, one := range map[string]source{
				"": step, " bandwidth": rate, " best rate mb/s": as(rate, "max"),
				" avg time": as(seconds, "mean"), " min time": as(seconds, "min"), " max time": as(seconds, "max"),
			} {
				one.kase = kase
				theirs[kase+suffix] = one
			}
		}
	}
	if one, ok := theirs[name]; ok && (one.fact != nil || slices.Contains(known, one.metric)) {
		return one, nil
	}
	switch {
	case !slices.Contains(known, s.metric):
		return s, fmt.Errorf("%s has no metric %q%s; it has %s", b.Name, typed,
			fault.Suggest(name, append(slices.Sorted(maps.Keys(theirs)), known...)), strings.Join(known, ", "))
	case isStream && s.kase != "" && !slices.Contains(streamCases, s.kase):
		return s, fmt.Errorf("%s has no case %q; it has %s", b.Name, s.kase, strings.Join(streamCases, ", "))
	}
	return s, nil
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
	return v.kase == "" || strings.EqualFold(v.kase, res.Case)
}

// take computes the value from all of its batch's results in a record. Any failure among them leaves
// it without one.
func (v *value) take(r *record.Record, results []record.Result) (float64, error) {
	var figures []float64
	why := "no result has it"
	for i := range results {
		res := &results[i]
		m, has := res.Metrics[v.metric]
		switch {
		case res.Skipped != "":
			why = "skipped: " + res.Skipped
		case !res.Valid:
			return 0, errors.New("its batch failed")
		case !v.matches(res):
		case v.fact != nil && v.fact(res).IsNumber():
			figures = append(figures, v.fact(res).Float())
		case has:
			figure, err := v.of(m, r.Setting(res).Launch.CounterHz)
			if err != nil {
				return 0, err
			}
			figures = append(figures, figure)
		}
	}
	if figures == nil {
		return 0, errors.New(why)
	}
	return v.over(figures, nil)
}

// of reduces one row's metric, in the value's unit.
func (v *value) of(m record.Metric, counterHz float64) (float64, error) {
	figure, err := v.reduce(m)
	switch figure *= v.scale; {
	case v.ofSample:
		figure *= float64(max(1, m.Batch))
	case v.perCycle && counterHz == 0:
		return 0, errors.New("it counts cycles; give the suite --timer tsc_asym or cntvct")
	case v.perCycle:
		figure /= counterHz
	}
	return figure, err
}
