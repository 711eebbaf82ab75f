package cli

import (
	"io"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/ordered"
	"gobench/internal/base/text"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
	"gobench/internal/results/scaling"
)

func scalingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "scaling RUN...", Short: "Print speed-up and efficiency over ranks or nodes", GroupID: tools, Args: cobra.MinimumNArgs(1),
		Long: `Print speed-up and efficiency over ranks or nodes, against the smallest job.
Repeated launches count by their median. A latency gets its slowdown instead.

` + db.SelectorHelp,
		Example: "  gobench scaling slurm_job=1234\n  gobench scaling last~3..last:case=triad --format csv",
	}
	var o scaling.Options
	kinds := []string{string(scaling.Strong), string(scaling.Weak)}
	cmd.Flags().StringVar(&o.Metric, "metric", "", "use this `metric` (default: each benchmark's first)")
	cmd.Flags().StringVar((*string)(&o.Assume), "assume", "", "the `kind` of scaling, strong or weak, of times whose work is not recorded")
	complete(cmd, "assume", kinds)
	return reader(cmd, plainFormats, func(s *db.Store, w io.Writer, format string, words []string) error {
		if o.Assume != "" && o.Assume != scaling.Strong && o.Assume != scaling.Weak {
			return fault.Usagef("--assume: %q is not strong or weak", o.Assume)
		}
		runs, err := s.Load(words...)
		if err != nil {
			return err
		}
		studies := scaling.Of(runs, o)
		for _, warning := range scalingWarnings(runs, studies) {
			cmd.PrintErrln("gobench: warning:", text.Line(warning))
		}
		if len(studies) == 0 {
			return fault.Usagef("%s", scaling.WhyNone(runs, o))
		}
		if format == printer.Table {
			_, err := io.WriteString(w, scaling.Table(studies))
			return err
		}
		t := db.NewRowWriter(w, format, scaling.Columns...)
		defer t.End()
		for _, study := range studies {
			for _, row := range study.Rows() {
				t.Row(row...)
			}
		}
		return nil
	})
}

// scalingWarnings name the runs whose steps may be missing, and repeat the warnings of the figures.
func scalingWarnings(runs []*record.Record, studies []scaling.Study) (warnings []string) {
	for _, r := range runs {
		if r.Status != record.OK {
			warnings = append(warnings, "run "+r.Name()+" has the status "+statusText(r))
		}
	}
	for _, s := range studies {
		warnings = append(warnings, s.Warnings...)
	}
	return ordered.Unique(warnings)
}
