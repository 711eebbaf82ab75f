package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/db"
	"gobench/internal/fault"
	"gobench/internal/harness"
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
		for _, problem := range s.Problems() {
			cmd.PrintErrln("gobench: warning: passed over:", text.Line(problem))
		}
		return fault.Or(fault.Failed, err)
	}
	return c
}

var plainFormats = []string{"table", "json", "csv"}

// printJSON prints any of the documents that commands have.
func printJSON(w io.Writer, document any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	return enc.Encode(document)
}
