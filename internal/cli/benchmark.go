package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gobench/internal/bench"
	"gobench/internal/harness"
	"gobench/internal/job"
	"gobench/internal/number"
)

// request gathers the flags of one benchmark as pflag meets them.
type request struct {
	*bench.Benchmark
	harness.Options
	settings  []bench.Setting // in the order typed
	labels    []string
	timeout   string
	libraries map[string]*string
}

// paramFlag is a pflag.Value that leaves the reading of its text to Benchmark.Resolve.
type paramFlag struct {
	param *bench.Param
	to    *request
}

func (f paramFlag) String() string { return f.param.Default }

func (f paramFlag) Set(text string) error {
	f.to.settings = append(f.to.settings, bench.Setting{Name: f.param.Name, Text: text})
	return nil
}

func (f paramFlag) Type() string {
	switch f.param.Kind {
	case bench.Switch:
		return "bool"
	case bench.Choice:
		return "word"
	default:
		return string(f.param.Kind)
	}
}

func (in *invocation) benchmarkCommand(b *bench.Benchmark) *cobra.Command {
	q := &request{Benchmark: b, libraries: map[string]*string{}}
	cmd := &cobra.Command{
		Use: strings.TrimSpace(b.Name + " [flags] " + b.Usage), Short: b.Summary, Long: describe(b),
		GroupID: map[bool]string{false: benchmarks, true: tools}[b.Tool], Hidden: b.AliasOf != "",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, words []string) error {
			args, err := q.resolve(words)
			if err != nil {
				return err
			}
			site := job.Site{Launcher: in.launcher, Libraries: map[string]string{}}
			for name, path := range q.libraries {
				site.Libraries[name] = *path
			}
			q.Command = in.argv
			in.code = harness.Execute(harness.Plan{Benchmark: b, Points: []bench.Args{args}}, site, q.Options)
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	// TPBench's users know stream_array_size, and type it as a flag too.
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if p := b.Param(name); p != nil {
			name = p.Name
		}
		return pflag.NormalizedName(bench.Flag(name))
	})
	for _, p := range b.Params {
		q.addParam(cmd, p)
	}
	q.addCommon(cmd)
	return cmd
}

func describe(b *bench.Benchmark) string {
	text := strings.TrimSpace(b.Summary + ".\n\n" + b.Help)
	var metrics []string
	for _, m := range b.Metrics {
		metrics = append(metrics, fmt.Sprintf("%s (%s)", m.Name, m.Unit))
	}
	if metrics != nil {
		text += "\n\nMetrics: " + strings.Join(metrics, ", ")
	}
	return text
}

func complete(cmd *cobra.Command, flag string, words []string) {
	// This fails only for a flag that is missing or has a completion, and each was just added.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (q *request) addParam(cmd *cobra.Command, p *bench.Param) {
	help := p.Help
	if p.Kind == bench.Choice {
		help += ": " + strings.Join(p.Choices, ", ")
	}
	for _, name := range p.Also {
		help += "; also --" + bench.Flag(name)
	}
	f := cmd.Flags().VarPF(paramFlag{p, q}, bench.Flag(p.Name), p.Short, help)
	if f.NoOptDefVal = p.Bare; p.Kind == bench.Switch {
		f.NoOptDefVal = "true"
	}
	if p.Kind != bench.Text {
		complete(cmd, f.Name, p.Choices)
	}
}

func (q *request) formats() []string {
	if q.Tool {
		return append(slices.Clone(q.Layouts), "json")
	}
	return append(slices.Clone(q.Layouts), "json", "csv")
}

// addCommon adds the flags that every benchmark has. They are long only, so that each family can keep
// the short flags of the tool that it replaces.
func (q *request) addCommon(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&q.Format, "format", q.Layouts[0], "how to print: "+strings.Join(q.formats(), ", "))
	complete(cmd, "format", q.formats())
	flags.StringVar(&q.Output, "output", "", "print to this `file`, not to stdout")
	if !q.Tool {
		flags.Func("kargs", "parameters as `name=value,...`", q.addKargs)
		var names []string
		for _, p := range q.Params {
			names = append(names, p.Name+"=")
		}
		_ = cmd.RegisterFlagCompletionFunc("kargs", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
		flags.StringArrayVar(&q.labels, "label", nil, "keep `name=value` with the run (repeatable)")
		flags.StringVar(&q.Workspace, "workspace", "", "store the run in this `folder` (default $GOBENCH_WORKSPACE, else ~/.local/share/gobench)")
		flags.BoolVar(&q.NoRecord, "no-record", false, "do not store the run")
	}
	flags.StringVar(&q.timeout, "timeout", "300", "give up after this many `seconds` without progress; 0 never does")
	flags.BoolVar(&q.Quiet, "quiet", false, "print only errors on stderr")
	for _, r := range job.Runtimes {
		q.libraries[r.Name] = flags.String(r.Name+"-lib", "", fmt.Sprintf("the %s `library`, or its installation (default $%s, else the launcher's)", r.Title, r.Variable()))
	}
}

// addKargs reads name=value pairs. A piece without a name goes on with a text that holds commas.
func (q *request) addKargs(text string) error {
	first := len(q.settings)
	for piece := range strings.SplitSeq(text, ",") {
		name, value, named := strings.Cut(piece, "=")
		switch last := len(q.settings) - 1; {
		case named:
			q.settings = append(q.settings, bench.Setting{Name: strings.TrimSpace(name), Text: value})
		case strings.TrimSpace(piece) == "":
		case last >= first && q.holdsText(q.settings[last].Name):
			q.settings[last].Text += "," + piece
		default:
			return fmt.Errorf("%q is not name=value", piece)
		}
	}
	for i := range q.settings[first:] {
		s := &q.settings[first+i]
		s.Text = strings.TrimSpace(s.Text)
		if n := len(s.Text); n >= 2 && s.Text[0] == s.Text[n-1] && strings.ContainsAny(s.Text[:1], `"'`) {
			s.Text = s.Text[1 : n-1]
		}
	}
	return nil
}

// holdsText is also true of an unknown name, which Resolve explains better.
func (q *request) holdsText(name string) bool {
	p := q.Param(name)
	return p == nil || p.Kind == bench.Text
}

// resolve validates all that was typed.
func (q *request) resolve(words []string) (args bench.Args, err error) {
	if q.Format = strings.ToLower(q.Format); !slices.Contains(q.formats(), q.Format) {
		return args, fmt.Errorf("--format: %s prints %s, not %q", q.Name, strings.Join(q.formats(), ", "), q.Format)
	}
	if q.Timeout, err = parseTimeout(q.timeout); err != nil {
		return args, err
	}
	q.Labels = map[string]string{}
	for _, label := range q.labels {
		name, value, ok := strings.Cut(label, "=")
		if !ok || name == "" {
			return args, fmt.Errorf("--label: %q is not name=value", label)
		}
		q.Labels[name] = value
	}
	if q.Words != nil {
		more, err := q.Words(words)
		if err != nil {
			return args, err
		}
		q.settings = append(q.settings, more...)
	} else if len(words) > 0 {
		return args, fmt.Errorf("unexpected argument %q; parameters are flags or go after --kargs (see gobench %s --help)", words[0], q.Name)
	}
	return q.Resolve(q.settings)
}

func parseTimeout(text string) (time.Duration, error) {
	const longest = 1e9 // seconds, well within a Duration
	seconds, err := number.Real(text)
	if err != nil {
		var d time.Duration
		d, err = time.ParseDuration(text)
		seconds = d.Seconds()
	}
	if err != nil || seconds < 0 || seconds > longest {
		return 0, fmt.Errorf("--timeout: %q is not a time such as 300, 90s or 5m", text)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}
