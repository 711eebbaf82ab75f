package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"gobench/internal/bench"
	"gobench/internal/db"
	"gobench/internal/fault"
	"gobench/internal/harness"
	"gobench/internal/record"
	"gobench/internal/text"
)

// reader is a command that reads a workspace and prints something.
type reader struct {
	*cobra.Command
	workspace, format, output string
}

// newReader adds the shared flags, and makes the command open the workspace and call run.
func newReader(cmd *cobra.Command, formats []string, run func(c *reader, s *db.Store, w io.Writer, words []string) error) *reader {
	c := &reader{Command: cmd}
	workspaceFlag(cmd, &c.workspace)
	cmd.Flags().StringVar(&c.format, "format", formats[0], "how to print: "+strings.Join(formats, ", "))
	cmd.Flags().StringVar(&c.output, "output", "", "print to this `file`, not to stdout")
	complete(cmd, "format", formats)
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		if c.format = strings.ToLower(c.format); !slices.Contains(formats, c.format) {
			return fmt.Errorf("--format: %s prints %s, not %q", cmd.Name(), strings.Join(formats, ", "), c.format)
		}
		if cmd.OutOrStdout() == io.Discard {
			return nil // under a launcher, rank 0 does the work
		}
		s, err := db.Open(c.workspace)
		if err != nil {
			return fault.With(fault.Failed, err)
		}
		defer s.Close()
		err = harness.Deliver(c.output, func(w io.Writer) error { return run(c, s, w, words) })
		for _, problem := range s.Problems {
			cmd.PrintErrln("gobench: warning: passed over:", text.Line(problem))
		}
		return fault.Or(fault.Failed, err)
	}
	return c
}

var plainFormats = []string{"table", "json", "csv"}

func dbCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "db", Aliases: []string{"database"}, Short: "List, show, export, import and remove stored runs", GroupID: tools}
	cmd.AddCommand(dbList(), dbShow(), dbExport(), dbImport(), dbRemove())
	return cmd
}

// filterFlags returns a function that reads them.
func filterFlags(cmd *cobra.Command) func() (db.Filter, error) {
	var f db.Filter
	var since, until string
	statuses := []string{"ok", "invalid", "failed", "timeout", "interrupted", "incomplete"}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Benches, "bench", nil, "only runs of this `benchmark`")
	flags.StringArrayVar(&f.Params, "param", nil, "only runs with this parameter: `name=value`")
	flags.StringArrayVar(&f.Hosts, "host", nil, "only runs on this `host`")
	flags.StringArrayVar(&f.Labels, "label", nil, "only runs with this label: `name=value`, or a name")
	flags.StringVar(&f.Status, "status", "", "only runs that ended so: "+strings.Join(statuses, ", "))
	flags.StringVar(&since, "since", "", "only runs from this `time` on: 2026-12-25, '2026-12-25 14:00' (both local), RFC 3339, or 36h ago")
	flags.StringVar(&until, "until", "", "only runs up to this `time`; a date includes its day")
	complete(cmd, "bench", benchmarkNames())
	complete(cmd, "status", statuses)
	return func() (db.Filter, error) {
		var err1, err2 error
		f.Since, _, err1 = parseTime(since)
		end, isDate, err2 := parseTime(until)
		if f.Until = end; isDate {
			f.Until = end.AddDate(0, 0, 1)
		}
		if f.Status != "" && !slices.Contains(statuses, f.Status) {
			return f, fault.Usagef("--status: %q is not one of %s", f.Status, strings.Join(statuses, ", "))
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

// domainFlag takes TPBench's -dT (batch) and -dt (task), which are both the run here.
func domainFlag(cmd *cobra.Command) *string {
	domain := new(string)
	cmd.Flags().FuncP("domain", "d", "TPBench's `T` (the run) or t (also its ranks)", func(word string) error {
		if *domain = word; word != "T" && word != "t" {
			return errors.New("there are only T and t; each run holds its own environment, and gobench kernel list has the kernels")
		}
		return nil
	})
	return domain
}

func dbList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List runs, with a headline figure each", Args: cobra.NoArgs}
	filter := filterFlags(cmd)
	newest := cmd.Flags().UintP("newest", "n", 20, "this many of the newest; 0 for all")
	oldest := cmd.Flags().UintP("oldest", "N", 0, "this many of the oldest")
	cmd.MarkFlagsMutuallyExclusive("newest", "oldest")
	domainFlag(cmd)
	return newReader(cmd, plainFormats, func(c *reader, s *db.Store, w io.Writer, _ []string) error {
		f, err := filter()
		if err != nil {
			return err
		}
		if f.Limit, f.Oldest = int(min(*newest, 1<<30)), cmd.Flags().Changed("oldest"); f.Oldest {
			f.Limit = int(min(*oldest, 1<<30))
		}
		runs, err := s.List(f)
		if err != nil {
			return err
		}
		if len(runs) == f.Limit && !f.Oldest && !cmd.Flags().Changed("newest") {
			defer cmd.PrintErrf("gobench: these are the newest %d; -n 0 lists all\n", f.Limit)
		}
		if c.format == "json" {
			return printJSON(w, runs)
		}
		printRuns(w, c.format, runs)
		return nil
	}).Command
}

// printJSON prints any of the documents that commands have.
func printJSON(w io.Writer, document any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	return enc.Encode(document)
}

func printRuns(w io.Writer, format string, runs []db.Summary) {
	t := db.NewTidy(w, format, "id", "started", "status", "bench", "ranks", "hosts", "library", "figure", "unit", "of", "labels")
	defer t.End()
	for _, run := range runs {
		started, library := run.Started.UTC().Format(time.RFC3339), run.Library
		headline := make([]record.Value, 3)
		if h := run.Headline; h != nil {
			headline = []record.Value{record.Float(h.Value), record.Text(h.Unit), record.Text(h.Of)}
		}
		if format == "table" {
			started = run.Started.Local().Format(time.DateTime)
			library, _, _ = strings.Cut(library, ",")
			run.Benches = []string{db.Hosts(run.Benches)}
			if h := run.Headline; h != nil {
				figure, unit := bench.Shown(h.Value, h.Unit)
				headline[0], headline[1] = record.Text(figure), record.Text(unit)
			}
		}
		t.Row(record.Text(run.ID), record.Text(started), record.Text(string(run.Status)), record.Text(strings.Join(run.Benches, " ")), record.Int(run.Ranks),
			record.Text(db.Hosts(run.Hosts)), record.Text(library), headline[0], headline[1], headline[2], record.Text(record.Pairs(run.Labels)))
	}
}

func dbShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Aliases: []string{"dump"}, Short: "Print a run's table again, and its setting", Args: cobra.MaximumNArgs(1)}
	ranks := cmd.Flags().Bool("ranks", false, "print each rank's figures (sample 0) and samples")
	id, domain := cmd.Flags().StringP("id", "i", "", "the run, as TPBench names it"), domainFlag(cmd)
	return newReader(cmd, plainFormats, func(c *reader, s *db.Store, w io.Writer, words []string) error {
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
			return fault.Usagef("%s names %d runs; gobench db list shows them", words[0], len(runs))
		}
		r, withRanks := runs[0], *ranks || *domain == "t"
		if c.format == "table" || !withRanks {
			_, _ = io.WriteString(w, harness.Reprint(r, c.format))
		}
		if c.format == "table" {
			_, _ = io.WriteString(w, "\n"+setting(r)+"\n")
		}
		if withRanks {
			db.RankSamples(w, c.format, r)
		}
		return nil
	}).Command
}

func setting(r *record.Record) string {
	rows := [][]string{
		{"run", r.ID}, {"status", strings.TrimSuffix(string(r.Status)+": "+r.Error, ": ")},
		{"started", r.Started.Local().Format(time.DateTime + " MST")}, {"command", shellquote.Join(r.Command...)},
	}
	if len(r.Labels) > 0 {
		rows = append(rows, []string{"labels", record.Pairs(r.Labels)})
	}
	for _, f := range r.Facts() {
		rows = append(rows, []string{f.Name, f.Value})
	}
	seen := map[[2]string]bool{}
	once := func(name, value string) {
		if !seen[[2]string{name, value}] {
			seen[[2]string{name, value}], rows = true, append(rows, []string{name, value})
		}
	}
	for _, res := range r.Results {
		for _, warning := range res.Warnings {
			once("warning", warning)
		}
		if res.Skipped != "" {
			once("skipped", res.Skipped)
		}
	}
	for _, p := range r.Launches() {
		for _, name := range slices.Sorted(maps.Keys(p.Env)) {
			once("variable", name+"="+p.Env[name])
		}
	}
	return text.Table(rows)
}

func dbExport() *cobra.Command {
	cmd := &cobra.Command{Use: "export [RUN...]", Short: "Print the figures of some runs, or of all that the filters pick, a row each"}
	filter := filterFlags(cmd)
	return newReader(cmd, []string{"csv", "json", "table"}, func(c *reader, s *db.Store, w io.Writer, words []string) error {
		f, err := filter()
		if err != nil {
			return err
		}
		var paths []string
		if len(words) == 0 {
			runs, err := s.List(f)
			if err != nil {
				return err
			}
			paths = s.Files(runs)
		} else if !reflect.ValueOf(f).IsZero() {
			return fault.Usagef("give either runs or filters, not both")
		}
		seen := map[string]bool{}
		for _, word := range words {
			more, err := s.Select(word)
			if err != nil {
				return err
			}
			for _, path := range more {
				if !seen[path] {
					seen[path], paths = true, append(paths, path)
				}
			}
		}
		return fault.With(fault.Usage, db.Export(w, c.format, paths))
	}).Command
}

func dbImport() *cobra.Command {
	cmd := &cobra.Command{Use: "import WORKSPACE|FILE...", Short: "Copy runs into the workspace; twice is harmless", Args: cobra.MinimumNArgs(1)}
	return newReader(cmd, plainFormats, func(c *reader, s *db.Store, w io.Writer, words []string) error {
		var paths []string
		for _, word := range words {
			more, err := db.FilesAt(word)
			if err != nil {
				return err
			}
			paths = append(paths, more...)
		}
		counts := map[bool]int{}
		var failures []error
		for _, path := range paths {
			added, err := record.Import(s.Dir, path)
			if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
				failures = append(failures, err)
			} else if err != nil {
				failures = append(failures, fault.With(fault.Usage, err))
			} else {
				counts[added]++
			}
		}
		t := db.NewTidy(w, c.format, "imported", "already_there", "passed_over")
		t.Row(record.Int(counts[true]), record.Int(counts[false]), record.Int(len(failures)))
		t.End()
		return errors.Join(failures...)
	}).Command
}

func dbRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "rm ID...", Short: "Delete runs", Args: cobra.MinimumNArgs(1)}
	return newReader(cmd, plainFormats, func(c *reader, s *db.Store, w io.Writer, words []string) error {
		var ids []string
		for _, word := range words { // a mistake in any of them deletes nothing
			id, err := s.Resolve(word)
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
		t := db.NewTidy(w, c.format, "removed")
		defer t.End()
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if err := record.Remove(s.Dir, id); err != nil {
				return err
			}
			t.Row(record.Text(id))
		}
		return nil
	}).Command
}
