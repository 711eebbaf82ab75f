package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"gobench/internal/base/number"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/compare"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// answers is the first paragraph of a comparison.
func answers(sentences []string) (out string) {
	for _, sentence := range sentences {
		out += text.Line(sentence) + "\n"
	}
	return out
}

func describeSide(name, what string, warnings []string, failures []compare.Failure) string {
	out := text.Line(name+": "+what) + "\n"
	for _, f := range failures {
		if f.Side == name {
			out += "   " + text.Line(strings.TrimSuffix(fmt.Sprintf("run %s has the status %s: %s", f.ID, f.Status, f.Error), ": ")) + "\n"
		}
	}
	const most = 3
	for _, warning := range warnings[:min(most, len(warnings))] {
		out += "   warning: " + text.Line(warning) + "\n"
	}
	if len(warnings) > most {
		out += fmt.Sprintf("   and %d more, which --format json gives\n", len(warnings)-most)
	}
	return out
}

func describeRuns(ids []string) string {
	return fmt.Sprintf("%s (%s)", compare.FirstFew(ids), number.Plural(len(ids), "run"))
}

// excerpts shortens two texts so that the place where they first differ is still seen.
func excerpts(a, b string) (string, string) {
	const most, lead = 60, 20
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	cut := func(s []rune) string {
		if same > most-lead && max(len(x), len(y)) > most {
			s = append([]rune("…"), s[same-lead:]...)
		}
		if len(s) > most {
			return string(s[:most-1]) + "…"
		}
		return string(s)
	}
	return cut(x), cut(y)
}

func differenceTable(differences []compare.Difference, nameA, nameB string) string {
	if len(differences) == 0 {
		return ""
	}
	rows := [][]string{{"differs in", nameA, nameB}}
	for _, d := range differences {
		a, b := excerpts(d.A, d.B)
		rows = append(rows, []string{d.What, a, b})
	}
	return text.Table(rows) + "\n"
}

func describeChanges(changes []compare.Change) (out string) {
	for _, change := range changes {
		out += fmt.Sprintf("Change point at run %s, %s:\n%s", text.Line(change.Run), change.Started.Local().Format(time.DateTime), answers(change.Answer))
		if len(change.Differences) == 0 {
			out += "Nothing in the recorded setting changed there.\n\n"
		}
		out += differenceTable(change.Differences, "before", "after")
	}
	return out
}

func pointTable(c compare.Comparison) string {
	rows := [][]string{{"bench", "case", "params", "metric", c.NameA, c.NameB, "unit", "ratio", "95% interval", "p", "n", c.NameB + " is"}}
	for _, p := range c.Points {
		a, unit := bench.Shown(p.A, p.Unit)
		b, _ := bench.Shown(p.B, p.Unit)
		interval, significance, count, verdict := "", "", fmt.Sprintf("%d+%d %s", p.NA, p.NB, p.Over), p.Verdict
		if p.CI95 != nil {
			interval, significance = fmt.Sprintf("%.3f-%.3f", p.CI95[0], p.CI95[1]), fmt.Sprintf("%.3f", *p.P)
		}
		if p.Over == compare.ByRounds {
			count = number.Plural(min(p.NA, p.NB), "round")
		}
		if p.Needed >= compare.MostRounds {
			verdict += fmt.Sprintf(", needs over %d more", p.Needed)
		} else if p.Verdict == compare.Undecided {
			verdict += fmt.Sprintf(", needs %d more", p.Needed)
		}
		rows = append(rows, []string{p.Bench, p.Case, p.Params.String(), p.Metric, a, b, unit, fmt.Sprintf("%.3f", p.Ratio), interval, significance, count, verdict})
	}
	out := text.Table(rows)
	if len(c.OnlyInA)+len(c.OnlyInB) > 0 {
		out += text.Line(fmt.Sprintf("Only in %s: %s. Only in %s: %s.", c.NameA, compare.FirstFew(c.OnlyInA), c.NameB, compare.FirstFew(c.OnlyInB))) + "\n"
	}
	return out
}

func anyPoint(c compare.Comparison, basis string) bool {
	return slices.ContainsFunc(c.Points, func(p compare.Point) bool { return p.Basis == basis })
}

// printComparisonCSV has a column for the side only in an experiment.
func printComparisonCSV(w io.Writer, withSide bool, all ...compare.Comparison) {
	columns := []string{"bench", "case", "params", "metric", "unit", "a", "b", "ratio", "ci95_low", "ci95_high", "p", "n_a", "n_b", "over", "verdict"}
	if withSide {
		columns = append(columns, record.SideParam)
	}
	t := db.NewRowWriter(w, printer.CSV, columns...)
	defer t.End()
	for _, c := range all {
		for _, p := range c.Points {
			var low, high, significance record.Value
			if p.CI95 != nil {
				low, high, significance = record.Float(p.CI95[0]), record.Float(p.CI95[1]), record.Float(*p.P)
			}
			t.Row([]record.Value{
				record.Text(p.Bench), record.Text(p.Case), record.Text(p.Params.String()), record.Text(p.Metric), record.Text(p.Unit),
				record.Float(p.A), record.Float(p.B), record.Float(p.Ratio), low, high, significance, record.Int(p.NA), record.Int(p.NB),
				record.Text(p.Over), record.Text(p.Verdict), record.Text(c.NameB),
			}[:len(columns)]...)
		}
	}
}
