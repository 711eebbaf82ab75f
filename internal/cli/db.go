package cli

import (
	"errors"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

func (in *invocation) dbCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "db", Aliases: []string{"database"}, Short: "List, show, export, import and remove stored runs", GroupID: tools}
	cmd.AddCommand(in.dbList(), in.dbShow(), in.dbExport(), dbImport(), dbRemove())
	return cmd
}

// domainFlag takes TPBench's -dT (batch) and -dt (task), which are both the run here.
func domainFlag(cmd *cobra.Command) *string {
	domain := new(string)
	cmd.Flags().FuncP("domain", "d", "TPBench's `T` or tbatch (the run), t or task (also its ranks)", func(word string) error {
		*domain = map[string]string{"T": "T", "tbatch": "T", "t": "t", "task": "t"}[word]
		if *domain == "" {
			return errors.New("there are only T (tbatch) and t (task); each run holds its own environment, and gobench kernel list has the kernels")
		}
		return nil
	})
	return domain
}

func (in *invocation) dbExport() *cobra.Command {
	cmd := &cobra.Command{Use: "export [RUN...]", Short: "Print the figures of some runs, or of all that the filters pick, a row each"}
	cmd.Long = cmd.Short + ".\n\n" + db.SelectorHelp
	filter := in.filterFlags(cmd)
	kinds := []string{"figures", "hosts", "links"}
	rows := cmd.Flags().String("rows", kinds[0], "`what` gets a row each: figures, or the hosts or links of checks, with their verdicts")
	complete(cmd, "rows", kinds)
	return reader(cmd, []string{printer.CSV, printer.JSON, printer.Table}, func(s *db.Store, w io.Writer, format string, words []string) error {
		export := map[string]func(io.Writer, string, []db.Choice) error{"figures": db.Export, "hosts": db.ExportHosts, "links": db.ExportLinks}[strings.ToLower(*rows)]
		if export == nil {
			return fault.Usagef("--rows: %q is not one of %s", *rows, strings.Join(kinds, ", "))
		}
		f, err := filter()
		if err != nil {
			return err
		}
		if len(words) > 0 && !reflect.ValueOf(f).IsZero() {
			return fault.Usagef("give either runs or filters, not both")
		}
		choices, err := s.Select(words...)
		if len(words) == 0 {
			var runs []db.Summary
			runs, err = s.List(f)
			choices = db.Whole(s.Files(runs))
		}
		if err != nil {
			return err
		}
		return fault.With(fault.Usage, export(w, format, choices))
	})
}

func dbImport() *cobra.Command {
	cmd := &cobra.Command{Use: "import WORKSPACE|FILE...", Short: "Copy runs into the workspace; twice is harmless", Args: cobra.MinimumNArgs(1)}
	return reader(cmd, plainFormats, func(s *db.Store, w io.Writer, format string, words []string) error {
		var paths []string
		for _, word := range words {
			more, err := db.FilesAt(word)
			if err != nil {
				return err
			}
			paths = append(paths, more...)
		}
		var imported, already int
		var failures []error
		for _, path := range paths {
			added, err := record.Import(s.Dir, path)
			if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
				failures = append(failures, err)
			} else if err != nil {
				failures = append(failures, fault.With(fault.Usage, err))
			} else if added {
				imported++
			} else {
				already++
			}
		}
		t := db.NewRowWriter(w, format, "imported", "already_there", "passed_over")
		t.Row(record.Int(imported), record.Int(already), record.Int(len(failures)))
		t.End()
		return errors.Join(failures...)
	})
}

func dbRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "rm ID...", Short: "Delete runs", Args: cobra.MinimumNArgs(1)}
	return reader(cmd, plainFormats, func(s *db.Store, w io.Writer, format string, words []string) error {
		var ids []string
		for _, word := range words { // a mistake in any of them deletes nothing
			id, err := s.ResolveToDelete(word)
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
		t := db.NewRowWriter(w, format, "removed")
		defer t.End()
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if err := record.Remove(s.Dir, id); err != nil {
				return err
			}
			t.Row(record.Text(id))
		}
		return nil
	})
}
