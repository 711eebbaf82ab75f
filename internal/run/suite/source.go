package suite

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// source says where in a result a figure is.
type source struct {
	caseName, metric string
	// fact, if set, gives a figure that is no metric.
	fact func(*record.Result) record.Value
	// scale turns the base unit into the one that the name implies.
	scale float64
	unit  string
	// ofSample says that the time is that of all passes in a sample, not of one.
	ofSample bool
	// perCycle divides a rate by the frequency of the cycle counter.
	perCycle bool
	// statistic replaces the reducer, for a name such as "Triad Min time".
	statistic string
}

var streamCases = []string{"copy", "scale", "add", "triad"}

// streamBytes is the size of STREAM's three arrays, over all ranks.
func streamBytes(res *record.Result) record.Value {
	return record.Int(3 * 8 * res.Params["stream_array_size"].Int())
}

// sourceOf understands `metric` and `case.metric`, and TPBench's names, also behind tags such as
// "FOM,BANDWIDTH::". Those keep TPBench's units.
func sourceOf(typed string, b *bench.Declaration) (source, error) {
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
		s.caseName, s.metric = name[:at], name[at+1:]
	}
	rate, step := source{metric: "bandwidth", scale: 1e-6, unit: "MB/s"}, source{metric: "time", scale: 1e9, unit: "ns"}
	step.ofSample = b.Param("repeat") != nil // a step of TPBench's rtriad is all of its repeats
	seconds := source{metric: "time", scale: 1, unit: "s"}
	as := func(s source, statistic string) source {
		s.statistic = statistic
		return s
	}
	param := func(name string) source {
		return source{fact: func(res *record.Result) record.Value { return res.Params[name] }}
	}
	info := func(name string) source {
		return source{fact: func(res *record.Result) record.Value { return res.Info[name] }}
	}
	tpbench := map[string]source{
		"step": step, "total": as(step, "total"), "walltime": rate, "phystime": {metric: "bandwidth", scale: 1, unit: "B/cy", perCycle: true},
		"allocated memory size": info("bytes"), "repeat factor": info("passes"),
	}
	if b.Name == "sum" {
		tpbench["sum"] = info("sum")
	}
	if b.Param("array_size") != nil {
		tpbench[b.Name+" array size"] = param("array_size")
	}
	if isStream {
		tpbench = map[string]source{"stream array size": param("stream_array_size"), "allocated memory size": {fact: streamBytes}}
		if strings.Contains(tags, "bandwidth") {
			step = rate
		}
		for _, caseName := range streamCases {
			for suffix, one := range map[string]source{
				"": step, " bandwidth": rate, " best rate mb/s": as(rate, "max"),
				" avg time": as(seconds, "mean"), " min time": as(seconds, "min"), " max time": as(seconds, "max"),
			} {
				one.caseName = caseName
				tpbench[caseName+suffix] = one
			}
		}
	}
	if one, ok := tpbench[name]; ok && (one.fact != nil || slices.Contains(known, one.metric)) {
		return one, nil
	}
	for _, key := range known {
		if name, _ := record.MetricName(b.Name, key); name == s.metric {
			s.metric = key
		}
	}
	switch whole, _ := record.SplitKey(s.metric); {
	case !slices.Contains(known, s.metric) && !slices.Contains(known, whole):
		return s, fmt.Errorf("%s has no metric %q%s; it has %s", b.Name, typed,
			fault.Suggest(name, append(slices.Sorted(maps.Keys(tpbench)), known...)), strings.Join(known, ", "))
	case isStream && s.caseName != "" && !slices.Contains(streamCases, s.caseName):
		return s, fmt.Errorf("%s has no case %q; it has %s", b.Name, s.caseName, strings.Join(streamCases, ", "))
	}
	return s, nil
}
