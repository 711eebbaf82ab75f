package printer_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/benchmarks"
	"gobench/internal/measure"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

var all = measure.NewList(benchmarks.All())

const lacking = "# The record lacks something"

func TestSummaryStandsInForATable(t *testing.T) {
	demo := &bench.Declaration{Table: bench.Table{Row: func(s *bench.Sheet, row *record.Result) {
		if s.Require(row.Case != "") {
			s.Printf("row of %s\n", row.Case)
		}
	}}}
	lookup := func(name string) *bench.Declaration { return map[string]*bench.Declaration{"demo": demo}[name] }
	for _, c := range []struct {
		bench, second string
		ranks         int
		want          string
	}{
		{"demo", "b", 1, "row of a\nrow of b\n"},
		{"demo", "", 1, lacking},
		{"demo", "b", -1, lacking},
		{"later", "b", 1, "\n# Summary\n"},
	} {
		r := &record.Record{Launch: record.Launch{Ranks: c.ranks}, Results: []record.Result{
			{Bench: c.bench, Case: "a", Valid: true}, {Bench: c.bench, Case: c.second, Valid: true},
		}}
		got, err := printer.Reprint(r, printer.Table, lookup)
		if err != nil || !strings.HasPrefix(got, c.want) || got != c.want && !strings.Contains(got, "# Summary") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

// A record may come from another release or be edited, and no table may panic on it.
func TestTablesTakeForeignRecords(t *testing.T) {
	numbers := rapid.SampledFrom([]int{0, 1, 2, 3, 7, -1, 1 << 50})
	for _, b := range all {
		t.Run(b.Name, rapid.MakeCheck(func(t *rapid.T) {
			number := func() int { return numbers.Draw(t, "number") }
			some := func() bool { return rapid.Bool().Draw(t, "present") }
			r := &record.Record{Layout: rapid.SampledFrom(b.Layouts).Draw(t, "layout"), Launch: record.Launch{Ranks: number()}}
			if some() {
				r.Launch.Runtime, r.Nodes = "mpi", []record.Node{{Hosts: []record.Host{{Ranks: []record.RankPlace{{Rank: number()}}}}}}
			}
			for range 2 {
				res := record.Result{Bench: b.Name, Part: number(), Valid: some(), Params: record.Values{}, Metrics: map[string]record.Metric{}}
				if some() {
					res.Case = rapid.SampledFrom([]string{"copy", "node", "link", "links", "verdict", "gpu", "peak"}).Draw(t, "case")
					res.Info = record.Values{"gpu": record.Text("G"), "dims": record.Int(number())}
				}
				for _, p := range b.Params {
					values := []record.Value{{}, record.Bool(true), record.Int(number()), record.Text("?")}
					for _, choice := range p.Choices {
						values = append(values, record.Text(choice))
					}
					res.Params[p.Name] = rapid.SampledFrom(values).Draw(t, p.Name)
				}
				for _, m := range b.Metrics {
					if some() {
						res.Metrics[m.Name] = record.Metric{Value: float64(number()), CI95: []float64{1}}
					} else if some() {
						res.Metrics[m.Name] = record.Metric{Ranks: &record.Ranks{Slowest: number()}}
					}
				}
				r.Results = append(r.Results, res)
			}
			if _, err := printer.Reprint(r, r.Layout, all.Declaration); err != nil {
				t.Fatal(err)
			}
		}))
	}
}

func TestNoFormatPrintsASecret(t *testing.T) {
	r := record.New([]string{"gobench"}, printer.Table, map[string]string{"api_key": "hunter2"})
	r.Points, r.Swept = 2, []string{"$MY_TOKEN"}
	r.Results = []record.Result{{Bench: "triad", Valid: true, Params: record.Values{"$MY_TOKEN": record.Text("hunter2")}}, {
		Case: "verdict", Valid: true, Params: record.Values{"host": record.Text("n1")},
		Info: record.Values{"verdict": record.Text("slow"), "exclude": record.Bool(true), "reason": record.Text("MY_TOKEN=hunter2")},
	}}
	for _, format := range printer.Formats(printer.Table) {
		got, err := printer.Reprint(r, format, all.Declaration)
		if err != nil || strings.Contains(got, "hunter2") || !strings.Contains(got, "REDACTED") {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}
