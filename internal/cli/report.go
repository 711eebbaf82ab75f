package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"gobench/internal/base/fault"
	"gobench/internal/base/ordered"
	"gobench/internal/base/text"
	"gobench/internal/results/compare"
	"gobench/internal/results/db"
	"gobench/internal/results/record"
	"gobench/internal/results/report"
)

func (in *invocation) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report RUN...", Short: "Draw runs on one page of HTML that works offline", GroupID: tools, Args: cobra.MinimumNArgs(1),
		Long: `Draw runs on one page of HTML that works offline: the verdict first, then the plots.
With two to eight arguments, each is a side that is compared with the first.
On a terminal the page goes to report.html, or to the next name that is free.

` + db.SelectorHelp,
		Example: "  gobench report last --title 'Acceptance of rack 7'\n  gobench report mpi=old mpi=new --output upgrade.html\n  gobench report last~29..last",
	}
	title := cmd.Flags().String("title", "", "the `heading` of the page (default: what was measured)")
	reader(cmd, []string{"html"}, func(s *db.Store, w io.Writer, _ string, words []string) error {
		input, err := reportInput(s, words)
		if err != nil {
			return err
		}
		input.Title, input.Tables = text.Line(*title), in.benchmarks.Declaration
		return report.Write(w, input)
	})
	write := cmd.RunE
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		_, noTerminal := unix.IoctlGetTermios(unix.Stdout, unix.TCGETS)
		output := cmd.Flags().Lookup("output").Value
		if noTerminal != nil || output.String() != "" || cmd.OutOrStdout() == io.Discard {
			return write(cmd, words)
		}
		path, err := filepath.Abs(freeReportName())
		if err != nil {
			return fault.With(fault.Failed, err)
		}
		_ = output.Set(path) // a string takes any value
		if err := write(cmd, words); err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "The report is in", text.Line(path))
		return fault.With(fault.Failed, err)
	}
	return cmd
}

// freeReportName never chooses a file that exists, since the user has not asked for it to be replaced.
func freeReportName() string {
	for name, n := "report.html", 2; ; name, n = fmt.Sprintf("report-%d.html", n), n+1 {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

// reportInput makes each word a side, and judges them as compare does. Words that are too many, or that share
// results, make one selection instead.
func reportInput(s *db.Store, words []string) (input report.Input, err error) {
	words = ordered.Unique(words)
	apart := len(words) > 1 && len(words) <= report.MostSides
	for i := 0; apart && i < len(words); i++ {
		runs, err := s.Load(words[i])
		if err != nil {
			return input, err
		}
		apart = !slices.ContainsFunc(input.Sides, func(other report.Side) bool { return record.OnBothSides(other.Runs, runs) != "" })
		input.Sides = append(input.Sides, report.Side{Name: words[i], Runs: runs})
	}
	if !apart {
		runs, err := s.Load(words...)
		return report.Input{Sides: []report.Side{{Runs: runs}}}, err
	}
	input.Compare = func(a, b []*record.Record) (compare.Comparison, []string, error) {
		return compareRuns(s, a, b, compare.Question{Margin: compare.DefaultMargin})
	}
	return input, nil
}
