package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/results/record"
)

func versionLine() string {
	b := record.ThisBuild()
	details := []string{"commit " + cmp.Or(b.Commit, "unknown"), b.Go, b.Platform}
	if b.Tags != "" {
		details = append(details, "tags "+b.Tags)
	}
	return fmt.Sprintf("gobench %s (%s)", b.Version, strings.Join(details, ", "))
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and the commit", GroupID: tools, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), versionLine())
			if record.ThisBuild().Commit == "" {
				cmd.PrintErrln("Go left the commit out of this build. In a clone, make install or go install -buildvcs=true puts it in.")
			}
			return err
		},
	}
}
