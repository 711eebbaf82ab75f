package printer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/ordered"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/scaling"
)

// printPointTitle begins with #, which readers of OSU's tables pass over.
func printPointTitle(s *bench.Sheet, res *record.Result) {
	if res.Point > 0 {
		s.Printf("\n")
	}
	s.Printf("# point %d: %s", res.Point, res.Bench)
	for _, name := range s.Record.Swept {
		if value, ok := res.Params[name]; ok {
			s.Printf(" %s=%s", name, text.Line(value.String()))
		}
	}
	s.Printf("\n")
}

func status(res *record.Result) string {
	switch {
	case res.Valid:
		return "ok"
	case res.Skipped != "":
		return "skipped"
	case len(res.Metrics) > 0:
		return "invalid"
	}
	return "failed"
}

// summary is the table that ends a sweep: a row for each result, with the values that vary.
func summary(r *record.Record) string {
	names := ordered.Unique(slices.Concat(r.Swept, r.Axes()))
	rows := [][]string{slices.Concat([]string{"point", "bench", "ranks"}, names, []string{"case", "variant", "metric", "value", "unit", "status", "verdict"})}
	for i := range r.Results {
		res := &r.Results[i]
		row := []string{strconv.Itoa(res.Point), res.Bench, strconv.Itoa(r.Setting(res).Launch.Ranks)}
		for _, name := range names {
			row = append(row, record.Hide(name, res.Params[name].String()))
		}
		metric, figure, unit := res.Headline, "", ""
		if names := slices.Sorted(maps.Keys(res.Metrics)); metric == "" && len(names) > 0 {
			metric = names[0]
		}
		if m, ok := res.Metrics[metric]; ok {
			figure, unit = bench.Shown(m.Value, m.Unit)
		}
		rows = append(rows, append(row, res.Case, res.Variant, metric, figure, unit, status(res), res.HostVerdict()))
	}
	return "\n# Summary\n" + text.Table(rows)
}

// speedups is the table that follows the summary where the wrappers were swept over ranks or nodes.
func speedups(r *record.Record) string {
	if !slices.ContainsFunc(r.Swept, func(name string) bool { return strings.HasPrefix(name, "{") }) {
		return ""
	}
	studies := scaling.Of([]*record.Record{r}, scaling.Options{})
	if len(studies) == 0 {
		return ""
	}
	return "\n# Scaling\n" + scaling.Table(studies)
}

// scores prints a suite's values, and then `id: value` for each score that is shown, as TPBench does.
func scores(suite *record.Suite, verdict record.Verdict) string {
	rows := [][]string{{"value", "of", "figure", "unit", "why not"}}
	for _, v := range suite.Values {
		rows = append(rows, []string{v.ID, v.Name, v.Figure(), v.Unit, v.Unavailable})
	}
	out := "\n# Suite " + text.Line(suite.Name) + "\n" + text.Table(rows) + "\n"
	for _, s := range suite.Scores {
		if s.Hidden && !s.Short() {
			continue
		}
		out += text.Line(s.ID) + ": " + s.Figure() + "\n"
		if remarks := s.Remarks(); remarks != "" {
			out += "    " + text.Line(remarks) + "\n"
		}
	}
	if verdict == record.Pass || verdict == record.Fail {
		out += "\n# Verdict: " + string(verdict) + "\n"
	}
	return out
}
