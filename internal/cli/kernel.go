package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/user"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/run/harness"
	"gobench/internal/run/sweep"
)

// userCommand runs the user's kernel that args[0] names. Only rank 0 can read which parameters it has,
// so every unknown flag is taken for one, and they are validated once the job is up.
func (in *invocation) userCommand(args []string) *cobra.Command {
	name := args[0]
	cmd, q := in.benchmarkCommand(in.standIn(name), true)
	cmd.Use = name
	for _, arg := range args[1:] {
		flag, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		if strings.HasPrefix(arg, "--") && flag != "" && flag != "help" && cmd.Flags().Lookup(flag) == nil {
			q.addParam(cmd, bench.Text(bench.Param{Name: flag}).Param)
		}
	}
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		err := q.readWords(words)
		if err == nil {
			in.start(in.userPlan(name, q.Workspace, q.Spec), &q.common)
		}
		return err
	}
	in.helpFor(cmd, func() (*measure.Benchmark, error) { return user.Load(name, q.Workspace) })
	return cmd
}

// standIn takes the place of a user's kernel until its declaration has been read.
func (in *invocation) standIn(name string) *measure.Benchmark {
	b := *in.benchmarks.Find(bench.UserKernel)
	b.Name = name
	return &b
}

// helpFor makes a command's --help describe a benchmark, if there is one to find.
func (in *invocation) helpFor(cmd *cobra.Command, find func() (*measure.Benchmark, error)) {
	help := cmd.HelpFunc()
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if b, err := find(); err == nil {
			described, _ := in.benchmarkCommand(b, true)
			cmd.Root().AddCommand(described)
			cmd = described
		}
		help(cmd, args)
	})
}

func (in *invocation) userPlan(name, workspace string, spec sweep.Spec) harness.Plan {
	return harness.Plan{Benchmark: in.standIn(name), Complete: func(g *job.Group) (harness.Plan, error) {
		b, err := user.Distribute(g, name, workspace)
		if err != nil {
			return harness.Plan{}, err
		}
		plan, err := planOf(b, spec)
		return plan, g.Agree(fault.With(fault.Usage, err))
	}}
}

func (in *invocation) kernelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "kernel", Aliases: []string{"k"}, Short: "Write, build and list kernels of your own", GroupID: tools}
	cmd.FParseErrWhitelist.UnknownFlags = true // an unknown command is the error to report, not its flags
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if len(words) == 0 {
			return cmd.Help()
		}
		return fmt.Errorf("kernel has init, build and list, but no %q; gobench NAME --help describes a kernel", words[0])
	}
	cmd.AddCommand(kernelInitCommand(), in.kernelBuildCommand(), in.kernelListCommand())
	return cmd
}

// namesFlag adds --kernel, and returns a function that joins its names with the plain words.
func namesFlag(cmd *cobra.Command) func(words []string) ([]string, error) {
	named := cmd.Flags().StringSliceP("kernel", "k", nil, "the kernel's `name`, or several with commas")
	return func(words []string) ([]string, error) {
		names := slices.Concat(*named, words)
		if len(names) == 0 {
			return nil, errors.New("name a kernel with --kernel")
		}
		return names, nil
	}
}

func kernelInitCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "init --kernel NAME", Short: "Write NAME.c, a kernel that builds and runs as it is, and its header"}
	names, dir := namesFlag(cmd), cmd.Flags().String("dir", ".", "the `folder` to write to")
	workspaceFlag(cmd, new(string))
	cmd.Flags().Lookup("workspace").Hidden = true // TPBench takes it before every command
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		all, err := names(words)
		for _, name := range all {
			path, err := user.Init(name, *dir)
			if err != nil {
				return err
			}
			say(cmd, "Wrote %s. Next: gobench kernel build --kernel %s --dir %s", path, name, *dir)
		}
		return err
	}
	return cmd
}

func say(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
}

func (in *invocation) kernelBuildCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "build --kernel NAME", Short: "Compile NAME.c and install it in the workspace as user/NAME"}
	var o user.BuildOptions
	names, flags := namesFlag(cmd), cmd.Flags()
	flags.StringVar(&o.Dir, "dir", ".", "the `folder` that holds NAME.c")
	flags.StringVar(&o.CC, "cc", cmp.Or(os.Getenv("CC"), "cc"), "the C `compiler`")
	flags.StringVar(&o.CFlags, "cflags", "-O3 -march=native", "its `flags`")
	flags.StringVar(&o.LDFlags, "ldflags", "-lm", "`flags` for linking")
	flags.StringArrayVarP(&o.Defines, "define", "D", nil, "define a `macro=value`")
	workspaceFlag(cmd, &o.Workspace)
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		all, failure := names(words)
		for _, name := range all {
			if b := in.benchmarks.Find(name); b != nil && !flags.Changed("dir") && !user.HasSource(name, o.Dir) {
				say(cmd, "PASS %s is built in, and loads its libraries at run time; there is nothing to compile", name)
			} else if path, err := user.Build(name, o); err == nil {
				say(cmd, "PASS %s is installed as %s; run it with: gobench user/%s", name, path, strings.TrimPrefix(name, "user/"))
			} else {
				say(cmd, "FAIL %s", name)
				failure = errors.Join(failure, err)
			}
		}
		return failure
	}
	return cmd
}

func (in *invocation) kernelListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the workspace's kernels and the built-in ones", Args: cobra.NoArgs}
	var workspace string
	workspaceFlag(cmd, &workspace)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		lines := user.List(workspace)
		for _, l := range in.listings() {
			if l.Name != bench.UserKernel {
				lines = append(lines, []string{l.Name, "built in", l.Summary})
			}
		}
		_, err := fmt.Fprint(cmd.OutOrStdout(), text.Table(lines))
		return err
	}
	return cmd
}
