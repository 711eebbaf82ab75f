package cli

import (
	"io"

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

var plainFormats = []string{printer.Table, printer.JSON, printer.CSV}
