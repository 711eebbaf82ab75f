package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/run/harness"
	"gobench/internal/run/sweep"
)

// request gathers the flags of one benchmark as pflag meets them.
type request struct {
	*measure.Benchmark
	common
	sweep.Spec
}

// paramFlag is a pflag.Value that leaves the reading of its text to Benchmark.Resolve.
type paramFlag struct {
	param *bench.Param
	to    *sweep.Spec
}

func (f paramFlag) String() string { return f.param.Default }

func (f paramFlag) Set(text string) error {
	f.to.Settings = append(f.to.Settings, bench.Setting{Name: f.param.Name, Text: text})
	return nil
}

func (f paramFlag) Type() string {
	switch f.param.Kind() {
	case bench.KindSwitch:
		return "bool"
	case bench.KindChoice:
		return "word"
	default:
		return string(f.param.Kind())
	}
}

// benchmarkCommand names a benchmark. Its flags are added only if `detailed`, because those of all
// benchmarks together would slow every start.
func (in *invocation) benchmarkCommand(b *measure.Benchmark, detailed bool) (*cobra.Command, *request) {
	q := &request{Benchmark: b}
	cmd := &cobra.Command{
		Use: strings.TrimSpace(b.Name + " [flags] " + b.Usage), Short: b.Summary,
		GroupID: benchmarks, Hidden: b.AliasOf != "" || b.FormOf != "",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, words []string) error {
			if err := q.readWords(words); err != nil {
				return err
			}
			plan, err := planOf(b, q.Spec)
			if err == nil {
				in.start(plan, &q.common)
			}
			return err
		},
	}
	if b.Tool {
		cmd.GroupID = tools
	}
	if detailed {
		q.addFlags(cmd)
	}
	return cmd, q
}

func planOf(b *measure.Benchmark, spec sweep.Spec) (plan harness.Plan, err error) {
	plan.Benchmark = b
	plan.Points, plan.Swept, err = spec.Points(&b.Declaration)
	return plan, err
}

func describe(b *measure.Benchmark) string {
	text := strings.TrimSpace(b.Summary + ".\n\n" + b.Help)
	if b.Needs != "" {
		text += "\n\nNeeds: " + b.Needs
	}
	var metrics []string
	for _, m := range b.Metrics {
		metrics = append(metrics, fmt.Sprintf("%s (%s)", m.Name, m.Unit))
	}
	if metrics != nil {
		text += "\n\nMetrics: " + strings.Join(metrics, ", ")
	}
	return text
}

const (
	kargsHelp = "parameters as `name=value,...`"
	dimHelp   = "sweep a parameter: `name=[a,b,c]` or name=OP(@,x)(start,min,max,limit) (repeatable)"
)

func (q *request) addFlags(cmd *cobra.Command) {
	cmd.Long = describe(q.Benchmark)
	flags := cmd.Flags()
	flags.SortFlags = false
	// TPBench's users know stream_array_size, and type it as a flag too.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if p := q.Param(name); p != nil {
			name = p.Name
		}
		return pflag.NormalizedName(bench.Flag(name))
	})
	var names []string
	for _, p := range q.Params {
		q.addParam(cmd, p)
		names = append(names, p.Name+"=")
	}
	if !q.Tool {
		flags.Func("kargs", kargsHelp, func(text string) error { return addKargs(&q.Spec, q.Benchmark, text) })
		flags.StringArrayVar(&q.Dims, "kargs-dim", nil, dimHelp)
		for _, flag := range []string{"kargs", "kargs-dim"} {
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
		}
	}
	q.add(cmd, q.Layouts, !q.Tool)

	// These two are how `run` speaks to its launches. Not every launcher takes variables to other nodes.
	flags.Func("setenv", "", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		return os.Setenv(name, value)
	})
	flags.Func("relay", "", func(text string) (err error) {
		q.Relay = true
		q.From, err = strconv.Atoi(text)
		if err != nil || q.From < 0 {
			return errors.New("not the number of a point")
		}
		return nil
	})
	flags.Lookup("setenv").Hidden, flags.Lookup("relay").Hidden = true, true
}

func addKargs(to *sweep.Spec, b *measure.Benchmark, text string) error {
	settings, err := sweep.ParsePairs(text, sweep.KindIn(&b.Declaration))
	to.Settings = append(to.Settings, settings...)
	return err
}

func (q *request) addParam(cmd *cobra.Command, p *bench.Param) {
	help := p.Help
	if p.Kind() == bench.KindChoice {
		help += ": " + strings.Join(p.Choices, ", ")
	}
	for _, name := range p.Also {
		help += "; also --" + bench.Flag(name)
	}
	f := cmd.Flags().VarPF(paramFlag{p, &q.Spec}, bench.Flag(p.Name), p.Short, help)
	f.NoOptDefVal = p.Bare
	if p.Kind() == bench.KindSwitch {
		f.NoOptDefVal = "true"
	}
	if p.Kind() != bench.KindText {
		complete(cmd, f.Name, p.Choices)
	}
}

// readWords validates the common flags, and adds the settings that the other words stand for.
func (q *request) readWords(words []string) error {
	if err := q.resolve(); err != nil {
		return err
	}
	if q.Words != nil {
		more, err := q.Words(words)
		q.Settings = append(q.Settings, more...)
		return err
	}
	if len(words) > 0 {
		return fmt.Errorf("unexpected argument %q; parameters are flags or go after --kargs (see gobench %s --help)", words[0], q.Name)
	}
	return nil
}
