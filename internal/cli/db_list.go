package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// filterFlags returns a function that reads them.
func (in *invocation) filterFlags(cmd *cobra.Command) func() (db.Filter, error) {
	var f db.Filter
	var since, until string
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Benches, "bench", nil, "only runs of this `benchmark`")
	flags.StringArrayVar(&f.Params, "param", nil, "only runs with this parameter: `name=value`")
	flags.StringArrayVar(&f.Hosts, "host", nil, "only runs on this `host`")
	flags.StringArrayVar(&f.Labels, "label", nil, "only runs with this label: `name=value`, or a name")
	flags.StringVar(&f.Status, "status", "", "only runs that ended so: "+strings.Join(record.Statuses, ", "))
	flags.StringVar(&f.Verdict, "verdict", "", "only runs with this verdict: "+strings.Join(record.Verdicts, ", "))
	flags.StringVar(&since, "since", "", "only runs from this `time` on: 2026-12-25, '2026-12-25 14:00' (both local), RFC 3339, or 36h ago")
	flags.StringVar(&until, "until", "", "only runs up to this `time`; a date includes its day")
	complete(cmd, "bench", in.benchmarkNames())
	complete(cmd, "status", record.Statuses)
	complete(cmd, "verdict", record.Verdicts)
	return func() (db.Filter, error) {
		for i, name := range f.Benches {
			if b := in.benchmarks.Find(name); b != nil {
				f.Benches[i] = b.Recorded()
			}
		}
		start, _, err1 := parseTime(since)
		end, isDate, err2 := parseTime(until)
		if isDate {
			end = end.AddDate(0, 0, 1)
		}
		f.Since, f.Until = start, end
		if f.Status != "" && !slices.Contains(record.Statuses, f.Status) {
			return f, fault.Usagef("--status: %q is not one of %s", f.Status, strings.Join(record.Statuses, ", "))
		}
		if f.Verdict != "" && !slices.Contains(record.Verdicts, f.Verdict) {
			return f, fault.Usagef("--verdict: %q is not one of %s", f.Verdict, strings.Join(record.Verdicts, ", "))
		}
		return f, fault.With(fault.Usage, cmp.Or(err1, err2))
	}
}

func parseTime(word string) (t time.Time, isDate bool, err error) {
	if word == "" {
		return t, false, nil
	}
	if ago, err := time.ParseDuration(word); err == nil && ago >= 0 {
		return time.Now().Add(-ago), false, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, word, time.Local); err == nil {
			return t, layout == time.DateOnly, nil
		}
	}
	return t, false, fmt.Errorf("%q is not a time such as 2026-12-25, '2026-12-25 14:00' or 36h", word)
}

func (in *invocation) dbList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List runs, with a headline figure each", Args: cobra.NoArgs}
	filter := in.filterFlags(cmd)
	newest := cmd.Flags().UintP("newest", "n", 20, "this many of the newest; 0 for all")
	oldest := cmd.Flags().UintP("oldest", "N", 0, "this many of the oldest")
	cmd.MarkFlagsMutuallyExclusive("newest", "oldest")
	domainFlag(cmd)
	return reader(cmd, plainFormats, func(s *db.Store, w io.Writer, format string, _ []string) error {
		f, err := filter()
		if err != nil {
			return err
		}
		f.Limit, f.Oldest = int(min(*newest, 1<<30)), cmd.Flags().Changed("oldest")
		if f.Oldest {
			f.Limit = int(min(*oldest, 1<<30))
		}
		runs, err := s.List(f)
		if err != nil {
			return err
		}
		if len(runs) == f.Limit && !f.Oldest && !cmd.Flags().Changed("newest") {
			defer cmd.PrintErrf("gobench: these are the newest %d; -n 0 lists all\n", f.Limit)
		}
		if format == printer.JSON {
			for i := range runs {
				runs[i].Brief = nil
			}
			return text.WriteJSON(w, runs)
		}
		printRuns(w, format, runs)
		return nil
	})
}

func printRuns(w io.Writer, format string, runs []db.Summary) {
	columns := []string{"id", "started", "status", "bench", "ranks", "hosts", "library", "figure", "unit", "of", "labels"}
	verdictAt := len(columns) // scripts count the columns of CSV
	if format == printer.Table {
		verdictAt = slices.Index(columns, "status") + 1
	}
	t := db.NewRowWriter(w, format, slices.Insert(columns, verdictAt, "verdict")...)
	defer t.End()
	for _, run := range runs {
		started, library := run.Started.UTC().Format(time.RFC3339), run.Library
		headline := make([]record.Value, 3)
		if h := run.Headline; h != nil {
			headline = []record.Value{record.Float(h.Value), record.Text(h.Unit), record.Text(h.Of)}
		}
		if format == printer.Table {
			started = run.Started.Local().Format(time.DateTime)
			library, _, _ = strings.Cut(library, ",")
			run.Benches = []string{db.Abbreviate(run.Benches)}
			b := cmp.Or(run.Brief, &db.Brief{})
			headline = []record.Value{record.Text(b.Figure), record.Text(b.Unit), record.Text(b.Of)}
		}
		row := []record.Value{
			record.Text(run.ID), record.Text(started), record.Text(string(run.Status)), record.Text(strings.Join(run.Benches, " ")), record.Int(run.Ranks),
			record.Text(db.Abbreviate(run.Hosts)), record.Text(library), headline[0], headline[1], headline[2], record.Text(record.Pairs(run.Labels)),
		}
		t.Row(slices.Insert(row, verdictAt, record.Text(string(run.Verdict)))...)
	}
}
