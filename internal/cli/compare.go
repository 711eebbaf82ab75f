package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/compare"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "compare A B", Short: "Compare runs with others, point by point", GroupID: tools, Args: cobra.ExactArgs(2),
		Long: `Compare B with A, point by point. A side is an id or its beginning, last or last~N,
a label as name=value, a record file or a workspace, or several with commas.
The ratio is B's speed over A's, so above 1 is better, for times too.
A verdict, and so a pass of --fail-under, takes at least four launches a side.`,
		Example: "  gobench compare last~1 last\n  gobench compare mpi=old mpi=new --fail-under 0.95",
	}
	metric := cmd.Flags().String("metric", "", "compare this `metric`, or all (default: each benchmark's first)")
	floor := cmd.Flags().Float64("fail-under", 0, "exit with 4 if a point is clearly worse and its `ratio` is under this; with 1 if that is not clear or the launches are too few, and 3 for wrong data")
	return reader(cmd, plainFormats, func(s *db.Store, w io.Writer, format string, words []string) error {
		if cmd.Flags().Changed("fail-under") && !(*floor > 0 && *floor <= 1) {
			return fault.Usagef("--fail-under takes a ratio above 0 and up to 1, such as 0.95")
		}
		a, err := s.Load(words[0])
		if err != nil {
			return err
		}
		b, err := s.Load(words[1])
		if err != nil {
			return err
		}
		result := compare.Runs(a, b, *metric)
		if id := record.OnBothSides(a, b); id != "" {
			return fault.Usagef("run %s is on both sides; to compare its settings, give each as RUN:name=value", id)
		}
		if len(result.Points) == 0 && *floor > 0 && len(result.Failures) > 0 {
			return result.Gate(*floor)
		}
		if len(result.Points) == 0 {
			return fault.Usagef("the sides have no checked figure in common; A has %s, and B has %s", compare.FirstFew(result.OnlyInA), compare.FirstFew(result.OnlyInB))
		}
		if *floor > 0 && !result.Directed() {
			return fault.Usagef("--fail-under needs a metric that is better one way, and %s is not", result.Points[0].Metric)
		}
		switch format {
		case printer.JSON:
			err = text.WriteJSON(w, result)
		case printer.CSV:
			printComparisonCSV(w, result)
		default:
			printComparison(w, result)
		}
		if err != nil || *floor == 0 {
			return err
		}
		return result.Gate(*floor)
	})
}

func describeSide(letter string, ids, warnings []string, failures []compare.Failure) string {
	out := fmt.Sprintf("%s: %s (%s)\n", letter, compare.FirstFew(ids), number.Plural(len(ids), "run"))
	for _, f := range failures {
		if f.Side == letter {
			out += "   " + text.Line(strings.TrimSuffix(fmt.Sprintf("run %s has the status %s: %s", f.ID, f.Status, f.Error), ": ")) + "\n"
		}
	}
	const most = 5
	for _, warning := range warnings[:min(most, len(warnings))] {
		out += "   warning: " + text.Line(warning) + "\n"
	}
	if len(warnings) > most {
		out += fmt.Sprintf("   and %d more, which gobench db show prints\n", len(warnings)-most)
	}
	return out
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

func printComparison(w io.Writer, c compare.Comparison) {
	out := describeSide("A", c.A, c.WarningsA, c.Failures) + describeSide("B", c.B, c.WarningsB, c.Failures) + "\n"
	if len(c.Differences) > 0 {
		rows := [][]string{{"differs in", "A", "B"}}
		for _, d := range c.Differences {
			a, b := excerpts(d.A, d.B)
			rows = append(rows, []string{d.What, a, b})
		}
		out += text.Table(rows) + "\n"
	}
	rows := [][]string{{"bench", "case", "params", "metric", "A", "B", "unit", "ratio", "95% interval", "p", "n", "B is"}}
	needed, changed := 0, false
	for _, p := range c.Points {
		a, unit := bench.Shown(p.A, p.Unit)
		b, _ := bench.Shown(p.B, p.Unit)
		interval, significance := "", ""
		if p.CI95 != nil {
			interval = fmt.Sprintf("%.3f-%.3f", p.CI95[0], p.CI95[1])
		}
		if p.P != nil {
			significance = fmt.Sprintf("%.3f", *p.P)
		}
		rows = append(rows, []string{
			p.Bench, p.Case, p.Params.String(), p.Metric, a, b, unit, fmt.Sprintf("%.3f", p.Ratio), interval, significance,
			fmt.Sprintf("%d+%d %s", p.NA, p.NB, p.Over), p.Verdict,
		})
		if p.Verdict == compare.Undecided {
			needed = max(needed, p.Needed)
		} else if p.Verdict != compare.Same {
			changed = true
		}
	}
	out += text.Table(rows)
	if len(c.OnlyInA)+len(c.OnlyInB) > 0 {
		out += fmt.Sprintf("Only in A: %s. Only in B: %s.\n", compare.FirstFew(c.OnlyInA), compare.FirstFew(c.OnlyInB))
	}
	if needed > 0 {
		out += fmt.Sprintf("\nLaunches differ, so a ratio from so few may be noise. A verdict takes %d launches a side, best made in turns.\n", needed)
	}
	if changed && !c.InTurns {
		out += "\nOne side ran wholly before the other, so a drift of the machine would also show as a change. Launch them in turns to rule that out.\n"
	}
	_, _ = io.WriteString(w, out)
}

func printComparisonCSV(w io.Writer, c compare.Comparison) {
	t := db.NewRowWriter(w, printer.CSV, "bench", "case", "params", "metric", "unit", "a", "b", "ratio", "ci95_low", "ci95_high", "p", "n_a", "n_b", "over", "verdict")
	defer t.End()
	for _, p := range c.Points {
		var low, high, significance record.Value
		if p.CI95 != nil {
			low, high = record.Float(p.CI95[0]), record.Float(p.CI95[1])
		}
		if p.P != nil {
			significance = record.Float(*p.P)
		}
		t.Row(record.Text(p.Bench), record.Text(p.Case), record.Text(p.Params.String()), record.Text(p.Metric), record.Text(p.Unit),
			record.Float(p.A), record.Float(p.B), record.Float(p.Ratio), low, high, significance, record.Int(p.NA), record.Int(p.NB),
			record.Text(p.Over), record.Text(p.Verdict))
	}
}
