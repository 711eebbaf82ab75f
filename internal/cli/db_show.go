package cli

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/ordered"
	"gobench/internal/base/text"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

func (in *invocation) dbShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Aliases: []string{"dump"}, Short: "Print a run's table again, and its setting", Args: cobra.MaximumNArgs(1)}
	cmd.Long = cmd.Short + ".\n\n" + db.SelectorHelp
	ranks := cmd.Flags().Bool("ranks", false, "print each rank's figures (sample 0) and samples")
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
		if withRanks {
			db.RankSamples(w, format, r)
		}
		return nil
	})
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
