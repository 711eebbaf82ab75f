// Package cli turns the command line into a plan, or answers it directly.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/user"
	"gobench/internal/measure"
	"gobench/internal/platform/launch"
	"gobench/internal/results/record"
	"gobench/internal/run/harness"
)

// invocation is one command line on one rank.
type invocation struct {
	argv       []string
	launcher   launch.Launcher
	benchmarks measure.List
}

// Main runs the command line and exits. It must be called on the main thread, locked.
func Main(all []*measure.Benchmark) {
	// Go ends a crash with code 2, which here means bad usage. This makes it SIGABRT.
	debug.SetTraceback("crash")
	l := launch.Detect()
	in := &invocation{argv: l.Arguments(os.Args), launcher: l, benchmarks: measure.NewList(all)}
	harness.Exit(l, in.execute())
}

// The groups of commands in help.
const benchmarks, tools = "benchmarks", "tools"

func (in *invocation) execute() error {
	args, err := rewrite(in.argv, in.benchmarks)
	if err != nil {
		return err
	}
	return fault.Or(fault.Usage, in.commands(args).Execute())
}

// Commands returns the whole tree, with the flags of every benchmark, to write the manual pages from.
func Commands(all measure.List) *cobra.Command {
	var names []string
	for _, b := range all {
		names = append(names, b.Name)
	}
	return (&invocation{benchmarks: all}).commands(names)
}

// commands returns the tree that answers these arguments.
func (in *invocation) commands(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "gobench",
		Short: "Measure the memory, processors and network of an HPC machine",
		Example: "  gobench suite quick\n" +
			"  mpirun -np 56 gobench stream_mpi\n" +
			"  gobench stream --threads 4 --per-rank 512MiB\n" +
			"  gobench list",
		Version:       versionLine(),
		SilenceErrors: true, SilenceUsage: true,
		// An unknown benchmark is the error to report, not the flags that follow it.
		Args:               cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		ValidArgsFunction:  in.completeAliases,
		RunE: func(cmd *cobra.Command, words []string) error {
			switch {
			case len(args) == 0:
				return cmd.Help()
			case len(words) == 0:
				return errors.New("name a benchmark before its flags, or with --bench; see gobench list")
			}
			names := user.Installed("")
			for _, c := range cmd.Commands() {
				names = append(names, c.Name())
			}
			return in.unknownBenchmark(words[0], names)
		},
	}
	setOverview(root)
	root.SetVersionTemplate("{{.Version}}\n")
	root.Flags().Bool("version", false, "print the version") // without cobra's -v, which Spatter uses
	root.SetFlagErrorFunc(in.explainFlagError)
	root.AddGroup(&cobra.Group{ID: benchmarks, Title: "Benchmarks:"}, &cobra.Group{ID: tools, Title: "Commands:"})
	root.SetHelpCommandGroupID(tools)
	root.SetCompletionCommandGroupID(tools)
	root.AddCommand(in.listCommand(), versionCommand(), in.runCommand(), in.kernelCommand(),
		in.dbCommand(), compareCommand(), in.abCommand(), in.suiteCommand(), in.reportCommand(), scalingCommand())
	if len(args) > 0 && user.Named(args[0]) {
		root.AddCommand(in.userCommand(args))
	}
	for _, b := range in.benchmarks {
		if b.Name != bench.UserKernel {
			cmd, _ := in.benchmarkCommand(b, slices.Contains(args, b.Name))
			root.AddCommand(cmd)
		}
	}
	root.SetArgs(args)
	if in.launcher.Rank != 0 {
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
	}
	root.InitDefaultCompletionCmd(args...)
	for _, c := range root.Commands() {
		if !c.Runnable() { // or cobra would answer an unknown word after it with help and exit code 0
			c.Args, c.RunE = cobra.NoArgs, func(c *cobra.Command, _ []string) error { return c.Help() }
		}
	}
	return root
}

// completeAliases offers the names that help hides, once something is typed.
func (in *invocation) completeAliases(_ *cobra.Command, words []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	for _, b := range in.benchmarks {
		if (b.AliasOf != "" || b.FormOf != "") && len(words) == 0 && typed != "" && strings.HasPrefix(b.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(b.Name, b.Summary))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (in *invocation) explainFlagError(cmd *cobra.Command, err error) error {
	hint := ""
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		hint = in.flagHint(cmd, unknown)
	}
	return fmt.Errorf("%w%s; see %s --help", err, hint, cmd.CommandPath())
}

func (in *invocation) flagHint(cmd *cobra.Command, unknown *pflag.NotExistError) string {
	typed, short := "--"+unknown.GetSpecifiedName(), unknown.GetSpecifiedShortnames() != ""
	if short {
		typed = typed[1:]
	}
	if b := in.benchmarks.Find(cmd.Name()); b != nil && b.FlagAdvice[typed] != "" {
		return "; " + b.FlagAdvice[typed]
	}
	if short {
		return ""
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fault.Suggest(typed, names)
}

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
