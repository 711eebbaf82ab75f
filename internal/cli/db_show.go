package cli

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"gobench/internal/base/fault"
	"gobench/internal/base/ordered"
	"gobench/internal/base/text"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
	"gobench/internal/results/textplot"
)

func (in *invocation) dbShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Aliases: []string{"dump"}, Short: "Print a run's table again, and its setting", Args: cobra.MaximumNArgs(1)}
	cmd.Long = cmd.Short + ".\n\n" + db.SelectorHelp
	ranks := cmd.Flags().Bool("ranks", false, "print each rank's figures (sample 0) and samples")
	plot := cmd.Flags().Bool("plot", false, "draw the run's sweeps in the terminal, in place of the tables")
	metric := cmd.Flags().String("metric", "", "with --plot, draw this `metric` (default: each benchmark's first)")
	id, domain := cmd.Flags().StringP("id", "i", "", "the run, as TPBench names it"), domainFlag(cmd)
	return reader(cmd, printer.Formats(printer.Table), func(s *db.Store, w io.Writer, format string, words []string) error {
		if *id != "" {
			words = append(words, *id)
		}
		if len(words) != 1 {
			return fault.Usagef("name one run: its id or the beginning of it, last, or a file")
		}
		runs, err := s.Load(words...)
		if err != nil {
			return err
		}
		if len(runs) > 1 {
			return fault.Usagef("%s names %d runs, from %s to %s; db show takes one, and db export, scaling and report take several", words[0], len(runs), runs[0].ID, runs[len(runs)-1].ID)
		}
		r, withRanks := runs[0], *ranks || *domain == "t"
		switch {
		case *plot && (withRanks || format != printer.Table):
			return fault.Usagef("--plot goes with neither --ranks nor --format")
		case *plot:
			return in.printPlot(w, r, *metric)
		case *metric != "":
			return fault.Usagef("--metric goes with --plot")
		}
		if withRanks && !slices.Contains(plainFormats, format) {
			return fault.Usagef("--format %s has no place for the ranks' figures; give %s", format, strings.Join(plainFormats, ", "))
		}
		if format == printer.Table && r.Experiment != nil && len(r.Experiment.Rounds) > 0 {
			_ = printExperiment(w, format, r) // the writer keeps its error
		} else if format == printer.Table || !withRanks {
			printed, err := printer.Reprint(r, format, in.benchmarks.Declaration)
			if err != nil {
				return err
			}
			_, _ = io.WriteString(w, printed)
		}
		if format == printer.Table {
			_, _ = io.WriteString(w, "\n"+setting(r)+"\n")
		}
		if withRanks && !db.RankSamples(w, format, r) {
			cmd.PrintErrf("gobench: run %s has no figures by rank or host; gobench db export prints its figures, and with --rows links those of links\n", text.Line(r.Name()))
		}
		return nil
	})
}

// printPlot ends with the run's failure and warnings, since a picture shows neither.
func (in *invocation) printPlot(w io.Writer, r *record.Record, metric string) error {
	columns := 80
	if size, err := unix.IoctlGetWinsize(unix.Stdout, unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		columns = int(size.Col)
	}
	out, err := textplot.Draw(r, metric, columns, in.benchmarks.Declaration)
	if err != nil {
		return err
	}
	if r.Status != record.OK {
		out += "status: " + text.Line(statusText(r)) + "\n"
	}
	for _, warning := range r.Warnings() {
		out += "warning: " + text.Line(warning.String()) + "\n"
	}
	_, err = io.WriteString(w, out)
	return err
}

func statusText(r *record.Record) string {
	return strings.TrimSuffix(string(r.Status)+": "+r.Error, ": ")
}

func setting(r *record.Record) string {
	rows := [][]string{
		{"run", r.Name()}, {"status", statusText(r)}, {"verdict", string(r.Verdict)},
		{"started", r.Started.Local().Format(time.DateTime + " MST")}, {"command", shellquote.Join(r.Command...)},
	}
	if len(r.Labels) > 0 {
		rows = append(rows, []string{"labels", record.Pairs(r.Labels)})
	}
	facts := r.Facts()
	for _, res := range r.Results {
		for _, warning := range res.Warnings {
			facts = append(facts, record.Fact{Name: "warning", Value: warning})
		}
		if res.Skipped != "" {
			facts = append(facts, record.Fact{Name: "skipped", Value: res.Skipped})
		}
	}
	for _, p := range r.Launches() {
		for _, name := range slices.Sorted(maps.Keys(p.Env)) {
			facts = append(facts, record.Fact{Name: "variable", Value: name + "=" + p.Env[name]})
		}
	}
	for _, f := range ordered.Unique(facts) {
		rows = append(rows, []string{f.Name, f.Value})
	}
	return text.Table(rows)
}
