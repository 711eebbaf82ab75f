package printer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/results/record"
)

// labels tell the series of one family apart.
type labels map[string]string

// with returns a copy that has some more, given as name and value in turn.
func (l labels) with(pairs ...string) labels {
	more := maps.Clone(l)
	for pair := range slices.Chunk(pairs, 2) {
		name := identifier(pair[0])
		for more[name] != "" { // a-b and a.b have the same identifier
			name += "_"
		}
		more[name] = pair[1]
	}
	return more
}

var (
	notInIdentifier = regexp.MustCompile(`\W`)
	inQuotes        = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

func identifier(name string) string { return notInIdentifier.ReplaceAllString(name, "_") }

// String leaves out empty labels, which Prometheus takes for absent.
func (l labels) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if l[name] != "" {
			pairs = append(pairs, name+`="`+inQuotes.Replace(strings.ToValidUTF8(l[name], "\uFFFD"))+`"`)
		}
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// gauges gathers series by family, since the format wants those of a family together.
type gauges struct {
	lines map[string][]string
	seen  map[string]int
}

func (g gauges) add(family, help string, l labels, value float64) {
	family = "gobench_" + family
	if g.lines[family] == nil {
		g.lines[family] = []string{"# HELP " + family + " " + help, "# TYPE " + family + " gauge"}
	}
	series := family + l.String()
	if g.seen[series]++; g.seen[series] > 1 { // a collector refuses a series that comes twice
		series = family + l.with("repeat", strconv.Itoa(g.seen[series])).String()
	}
	g.lines[family] = append(g.lines[family], series+" "+strconv.FormatFloat(value, 'g', -1, 64))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// unitSuffixes end the names of families, as is the custom in Prometheus.
var unitSuffixes = map[string]string{
	"s": "_seconds", "B": "_bytes", "B/s": "_bytes_per_second", "flop/s": "_per_second", "1/s": "_per_second", "%": "_percent", "Hz": "_hertz",
}

// prometheus prints a run in the text format that node_exporter's textfile collector reads.
func prometheus(r *record.Record) string {
	g, run := gauges{map[string][]string{}, map[string]int{}}, labels{"run": runName(r)}
	for _, name := range slices.Sorted(maps.Keys(r.Labels)) {
		if name != "slurm_job" { // the batch scripts' label would begin new series with every run
			run = run.with("label_"+name, r.Labels[name])
		}
	}
	g.add("run_ok", "1 if the run has ended, measured everything and found no fault.", run, oneIf(r.Status == record.OK && r.Verdict != record.Fail))
	g.add("run_info", "How the run ended, and its verdict.", run.with("status", string(r.Status), "verdict", string(cmp.Or(r.Verdict, record.NoVerdict))), 1)
	g.add("run_start_time_seconds", "When the run began, since 1970.", run, float64(r.Started.Unix()))
	g.add("run_duration_seconds", "How long the run took.", run, r.Seconds)

	ofPoint := func(point int) labels {
		if r.Points > 1 {
			return run.with("point", strconv.Itoa(point))
		}
		return run
	}
	for _, h := range r.CheckedHosts() {
		l := ofPoint(h.Point).with("host", h.Name)
		g.add("host_ok", "1 if the verdict on the host is ok.", l, oneIf(h.OK()))
		g.add("host_drain", "1 if the host is itself at fault.", l, oneIf(h.DrainReason() != ""))
		g.add("host_info", "The verdict on the host, and the reason to drain it.", l.with("verdict", h.Verdict, "reason", h.DrainReason()), 1)
	}
	for i := range r.Results {
		g.addFigures(ofPoint(r.Results[i].Point), &r.Results[i], r.Swept)
	}
	if r.Suite != nil {
		for _, s := range r.Suite.Scores {
			g.add("score_ok", "1 if the score was computed and is within its thresholds.", run.with("score", s.ID), oneIf(s.Value != nil && !s.Short()))
			if s.Value != nil {
				g.add("score", "A score of a suite, in its own unit.", run.with("score", s.ID, "unit", s.Unit), *s.Value)
			}
		}
	}
	var out strings.Builder
	for _, family := range slices.Sorted(maps.Keys(g.lines)) {
		out.WriteString(strings.Join(g.lines[family], "\n") + "\n")
	}
	return out.String()
}

// addFigures adds the metrics of a result, unless its data was wrong.
func (g gauges) addFigures(l labels, res *record.Result, swept []string) {
	if !res.Valid {
		return
	}
	l = l.with("bench", res.Bench, "case", res.Case)
	params := res.Params.Only(slices.Concat(res.Axes, swept))
	for _, name := range slices.Sorted(maps.Keys(params)) {
		label := strings.Replace(name, "$", "env_", 1)
		if first := identifier(label + "_")[0]; first <= '9' || first == '_' {
			label = "param_" + label
		}
		l = l.with(label, params[name].String())
	}
	for _, key := range slices.Sorted(maps.Keys(res.Metrics)) {
		m := res.Metrics[key]
		name, part := record.MetricName(res.Bench, key)
		// Files in one folder must agree on a family's help, so it follows from the name alone.
		name = identifier(name)
		g.add(name+unitSuffixes[m.Unit], fmt.Sprintf("The metric %s, in base units.", name), l.with("part", part), m.Value)
	}
}
