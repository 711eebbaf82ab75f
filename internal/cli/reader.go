package cli

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/run/harness"
)

// read is what a command does with a workspace.
type read func(s *db.Store, w io.Writer, format string, words []string) error

// reader adds the shared flags, and makes the command open the workspace and call run.
func reader(cmd *cobra.Command, formats []string, run read) *cobra.Command {
	var workspace, format, output string
	workspaceFlag(cmd, &workspace)
	formatFlag(cmd, &format, formats)
	outputFlag(cmd, &output)
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		if cmd.OutOrStdout() == io.Discard {
			return nil // under a launcher, rank 0 does the work
		}
		if namesFile(words, output) {
			return fault.Usagef("--output %s would replace a record that is being read; give another name", text.Line(output))
		}
		s, err := db.Open(workspace)
		if err != nil {
			return fault.With(fault.Failed, err)
		}
		defer s.Close()
		err = harness.Deliver(output, func(w io.Writer) error { return run(s, w, format, words) })
		for _, problem := range s.Problems() {
			cmd.PrintErrln("gobench: warning: passed over:", text.Line(problem))
		}
		return fault.Or(fault.Failed, err)
	}
	return cmd
}

// namesFile reports whether some selectors name the file at a path, alone, in a list or before a condition.
func namesFile(words []string, path string) bool {
	file, err := os.Stat(path)
	if err != nil || !file.Mode().IsRegular() {
		return false
	}
	for _, word := range words {
		for _, name := range append(strings.FieldsFunc(word, func(r rune) bool { return r == ',' || r == ':' }), word) {
			if named, err := os.Stat(name); err == nil && os.SameFile(named, file) {
				return true
			}
		}
	}
	return false
}

var plainFormats = []string{printer.Table, printer.JSON, printer.CSV}
