package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/results/compare"
)

// question is the flags that compare and ab share.
type question struct {
	compare.Question
	margin string
	floor  float64 // 0 without a gate
}

func (q *question) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&q.Metric, "metric", "", "compare this `metric`, or all (default: each benchmark's first)")
	flags.StringVar(&q.margin, "margin", "5%", "call a difference within this `percentage` the same")
	flags.Float64Var(&q.floor, "fail-under", 0, "exit with 4 if a point is shown to be worse and its `ratio` is under this; with 1 if the launches are too few to show that, and 3 for wrong data")
}

func (q *question) resolve(cmd *cobra.Command) error {
	if cmd.Flags().Changed("fail-under") && !(q.floor > 0 && q.floor <= 1) {
		return fault.Usagef("--fail-under takes a ratio above 0 and up to 1, such as 0.95")
	}
	digits, isPercent := strings.CutSuffix(q.margin, "%")
	percent, err := number.Real(strings.TrimSpace(digits))
	switch {
	case err != nil || percent <= 0 || percent >= 100:
		return fault.Usagef("--margin takes a percentage above 0 and under 100, such as 5%%, and not %q", q.margin)
	case !isPercent && percent < 1:
		return fault.Usagef("--margin %s could be %[1]s%% or %g%%; write one of those", q.margin, number.Round(100*percent))
	}
	q.Margin = percent / 100
	if q.floor > 0 && q.floor < 1 && !cmd.Flags().Changed("margin") { // or a point could be the same and fail the gate
		q.Margin = min(q.Margin, number.Round(1-q.floor))
	}
	return nil
}

// answerable returns why a comparison cannot answer the question, if it cannot.
func (q *question) answerable(c compare.Comparison) error {
	switch {
	case len(c.Points) == 0 && q.floor > 0 && len(c.Failures) > 0:
		return c.Gate(q.floor)
	case len(c.Points) == 0:
		return fault.With(fault.Usage, c.NothingInCommon())
	case q.floor > 0 && !c.Directed():
		return fault.Usagef("--fail-under needs a metric that is better one way, and %s is not", c.Points[0].Metric)
	}
	return nil
}

// gate applies --fail-under. Where it passes a ratio under the floor, it says so.
func (q *question) gate(stderr io.Writer, c compare.Comparison) error {
	if q.floor == 0 {
		return nil
	}
	err := c.Gate(q.floor)
	if under := len(c.Under(q.floor)); err == nil && under > 0 {
		_, _ = fmt.Fprintf(stderr, "gobench: no regression is shown; at %s the ratio is under %g, but within the noise\n", number.Plural(under, "point"), q.floor)
	}
	return err
}
