package cli

import (
	"io"

	"github.com/spf13/cobra"

	"gobench/internal/results/db"
	"gobench/internal/results/report"
)

func (in *invocation) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report RUN... --output report.html", Short: "Draw runs on one page of HTML that works offline", GroupID: tools, Args: cobra.MinimumNArgs(1),
		Long: `Draw runs on one page of HTML that works offline. A RUN is an id or its beginning,
last or last~N, a label as name=value, a record file or a workspace.`,
	}
	return reader(cmd, []string{"html"}, func(s *db.Store, w io.Writer, _ string, words []string) error {
		runs, err := s.Load(words...)
		if err != nil {
			return err
		}
		return report.Write(w, runs, in.benchmarks.Declaration)
	})
}
