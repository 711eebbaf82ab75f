package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gobench/internal/base/number"
	"gobench/internal/platform/job"
	"gobench/internal/results/printer"
	"gobench/internal/run/harness"
)

// common are the flags that every benchmark and `run` have. They are long only, so that each family can
// keep the short flags of the tool that it replaces.
type common struct {
	harness.Options
	labels    []string
	timeout   string
	progress  string
	timer     string
	libraries map[string]*string
}

const defaultProgress = 10 * time.Second

var timers = []string{"clock_gettime", "tsc_asym", "cntvct"}

func complete(cmd *cobra.Command, flag string, words []string) {
	// This fails only for a flag that is missing or has a completion, and each was just added.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func workspaceFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "workspace", "", "the `folder` for runs and users' kernels (default $GOBENCH_WORKSPACE, else ~/.local/share/gobench)")
}

// formatValue is a pflag.Value for --format.
type formatValue struct {
	to    *string
	known []string
}

func (f formatValue) String() string { return *f.to }
func (f formatValue) Type() string   { return "word" }

func (f formatValue) Set(text string) error {
	*f.to = strings.ToLower(text)
	if !slices.Contains(f.known, *f.to) {
		return fmt.Errorf("this command prints %s", strings.Join(f.known, ", "))
	}
	return nil
}

// formatFlag adds --format, of which the first is the default.
func formatFlag(cmd *cobra.Command, to *string, formats []string) {
	*to = formats[0]
	cmd.Flags().Var(formatValue{to, formats}, "format", "how to print: "+strings.Join(formats, ", "))
	complete(cmd, "format", formats)
}

func outputFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "output", "", "print to this `file`, not to stdout")
}

// add defines the flags. A command that does not measure has fewer.
func (c *common) add(cmd *cobra.Command, layouts []string, measures bool) {
	c.timer, c.libraries = timers[0], map[string]*string{}
	formats := printer.Formats(layouts...)
	if !measures { // the other formats hold nothing but figures
		formats = append(slices.Clone(layouts), printer.JSON)
	}
	formatFlag(cmd, &c.Format, formats)
	outputFlag(cmd, &c.Output)
	flags := cmd.Flags()
	if measures {
		flags.StringArrayVar(&c.labels, "label", nil, "keep `name=value` with the run (repeatable)")
		workspaceFlag(cmd, &c.Workspace)
		flags.BoolVar(&c.NoRecord, "no-record", false, "do not store the run")
		flags.StringVar(&c.timer, "timer", c.timer, "the `clock` of CPU kernels: clock_gettime, or the cycle counter as tsc_asym or cntvct")
		complete(cmd, "timer", timers)
	}
	flags.StringVar(&c.timeout, "timeout", "300", "give up after this many `seconds` without progress; 0 never does")
	flags.StringVar(&c.progress, "progress", fmt.Sprint(defaultProgress.Seconds()), "least `seconds` between lines of progress on a stderr that is no terminal; 0 shows none anywhere")
	flags.BoolVar(&c.Quiet, "quiet", false, "print only errors on stderr")
	for _, r := range job.Runtimes {
		c.libraries[r.Name] = flags.String(r.Name+"-lib", "", fmt.Sprintf("the %s `library`, or its installation (default $%s, else the launcher's)", r.Title, r.Variable()))
	}
}

// resolve validates the flags and fills in the Options.
func (c *common) resolve() (err error) {
	if !slices.Contains(timers, c.timer) {
		return fmt.Errorf("--timer: %q is not one of %s", c.timer, strings.Join(timers, ", "))
	}
	c.Cycles = c.timer != timers[0]
	c.Labels, err = parseLabels(c.labels)
	if err != nil {
		return err
	}
	c.Progress, err = parseDuration("progress", c.progress)
	if err != nil {
		return err
	}
	c.Timeout, err = parseDuration("timeout", c.timeout)
	return err
}

func parseLabels(pairs []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, label := range pairs {
		name, value, ok := strings.Cut(label, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--label: %q is not name=value", label)
		}
		labels[name] = value
	}
	return labels, nil
}

func parseDuration(flag, text string) (time.Duration, error) {
	const longest = 1e9 // seconds, well within a Duration
	seconds, err := number.Real(text)
	if err != nil {
		var d time.Duration
		d, err = time.ParseDuration(text)
		seconds = d.Seconds()
	}
	if err != nil || seconds < 0 || seconds > longest {
		return 0, fmt.Errorf("--%s: %q is not a time such as 300, 90s or 5m", flag, text)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// start runs a plan in this process, and exits.
func (in *invocation) start(plan harness.Plan, c *common) {
	site := job.Site{Launcher: in.launcher, Libraries: map[string]string{}, Workspace: c.Workspace}
	for name, path := range c.libraries {
		site.Libraries[name] = *path
	}
	c.Command, c.Tables = in.argv, in.benchmarks.Declaration
	harness.Execute(plan, site, c.Options)
}
