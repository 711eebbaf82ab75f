package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/benchmarks/user"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/internal/run/harness"
	"gobench/internal/run/sweep"
)

// run validates all of a `run` command and then carries it out.
func (in *invocation) run(cmd *cobra.Command, q *runRequest) error {
	if len(q.stages) == 1 {
		return errors.New("run needs a --kernel; see gobench list")
	}
	if err := cmp.Or(q.resolve(), q.checkWrapperDims()); err != nil {
		return err
	}
	if !cmd.Flags().Changed("format") {
		q.Format = "" // each benchmark's own default
	}
	if cmd.Flags().Changed("outargs") && !q.Quiet {
		cmd.PrintErrln("gobench: warning: --outargs changes nothing, since it shapes only TPBench's Output table, which gobench does not print; --format json and csv give every digit")
	}
	if in.launcher.Launched() && !q.dryRun {
		return in.runAsRank(q)
	}
	for _, s := range q.stages[1:] {
		if _, err := q.schedule(s, passedOn(cmd.Flags())); err != nil {
			return err
		}
	}
	if q.rounds > 0 {
		q.launches = inRounds(q.launches, q.rounds)
	}
	return in.supervise(cmd, q, nil)
}

// supervise makes the launches that have been scheduled and exits, or only shows them.
func (in *invocation) supervise(cmd *cobra.Command, q *runRequest, judge func(*record.Record) error) error {
	if q.dryRun {
		return showLaunches(cmd.OutOrStdout(), q.launches)
	}
	q.Command, q.Tables = q.withoutSecretDims(in.argv), in.benchmarks.Declaration
	harness.Supervise(q.launches, varying(q.launches), q.Options, judge)
	return nil
}

// qualify turns NAME into user/NAME if the workspace has that kernel and no benchmark has the name.
func (in *invocation) qualify(name, workspace string) string {
	if in.benchmarks.Find(name) != nil {
		return name
	}
	return user.Qualify(name, workspace)
}

// findBenchmark returns a benchmark that is built in, or loads a user's kernel.
func (in *invocation) findBenchmark(name, workspace string) (*measure.Benchmark, error) {
	name = in.qualify(name, workspace)
	if user.Named(name) {
		return user.Load(name, workspace)
	}
	if b := in.benchmarks.Find(name); b != nil && !b.Tool {
		return b, nil
	}
	return nil, in.unknownBenchmark(name, in.benchmarkNames())
}

func (s *stage) spec(b *measure.Benchmark) (sweep.Spec, error) {
	spec := sweep.Spec{Dims: s.dims}
	for _, text := range s.kargs {
		if err := addKargs(&spec, b, text); err != nil {
			return spec, fmt.Errorf("--kargs: %w", err)
		}
	}
	return spec, nil
}

func (q *runRequest) plan(s *stage) (harness.Plan, error) {
	b, err := q.in.findBenchmark(s.kernel, q.Workspace)
	if err != nil {
		return harness.Plan{}, err
	}
	if q.Format == osu.Layout && !slices.Contains(b.Layouts, q.Format) {
		return harness.Plan{}, fmt.Errorf("--format: %s has no osu table", b.Name)
	}
	spec, err := s.spec(b)
	if err != nil {
		return harness.Plan{}, err
	}
	return planOf(b, spec)
}

// schedule adds one launch of a stage for each set of values of its wrappers and variables, and returns their points.
func (q *runRequest) schedule(s *stage, flags []string) (points int, err error) {
	plan, err := q.plan(s)
	if err != nil {
		return 0, err
	}
	if layouts := plan.Benchmark.Layouts; slices.Contains(layouts[1:], q.Format) {
		flags = append(flags, "--format="+q.Format)
	}
	wrapperDims := q.wrapperDims(s)
	dims := slices.Concat(wrapperDims, s.envDims)
	n, err := sweep.Count(dims)
	if err != nil {
		return 0, err
	}
	points = n * len(plan.Points)
	q.points += points
	if q.points*max(1, q.rounds) > sweep.MostPoints {
		return 0, sweep.ErrTooMany
	}
	shares, err := q.shares(s, plan)
	if err != nil {
		return 0, err
	}
	for i := range n {
		values := sweep.At(dims, i)
		filled, env := values[:len(wrapperDims)], slices.Concat(s.env, values[len(wrapperDims):])
		command, err := q.command(s, filled)
		if err != nil {
			return 0, err
		}
		setenv, err := q.setenv(s, env)
		if err != nil {
			return 0, err
		}
		stored := q.numberSecrets(s, wrapperDims, filled)
		for _, share := range shares {
			words := slices.Concat(command, repeatFlag("--kargs-dim", share.dims), flags, setenv)
			q.launches = append(q.launches, harness.Launch{Plan: share.plan, Command: words, Env: env, Filled: stored})
		}
	}
	return points, nil
}

// setenv returns the flags that carry variables past a stage's wrappers, to other nodes.
func (q *runRequest) setenv(s *stage, env []bench.Setting) (words []string, err error) {
	for _, v := range env {
		if strings.ContainsAny(v.Name, " \t\"'") {
			return nil, fmt.Errorf("%q is not the name of a variable", v.Name)
		}
		if len(q.chain(s)) > 0 {
			words = append(words, "--setenv", v.Name+"="+v.Text)
		}
	}
	return words, nil
}

func repeatFlag(flag string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, flag, value)
	}
	return words
}

var launcherName = regexp.MustCompile(`(^|/)(mpirun|mpiexec|oshrun|srun|prterun)[^/]*$`)

// command returns a stage's wrappers, then gobench with its benchmark and plain parameters.
func (q *runRequest) command(s *stage, filled []bench.Setting) ([]string, error) {
	chain, err := sweep.Fill(q.chain(s), filled)
	if err != nil {
		return nil, fmt.Errorf("--wrapper-dim: %w", err)
	}
	var words []string
	remote := false // a wrapper behind a launcher may be installed only on the nodes that it runs on
	for _, wrapper := range chain {
		if _, err := exec.LookPath(wrapper[0]); err != nil && !remote {
			return nil, fmt.Errorf("cannot run the wrapper: %w", err)
		}
		remote = remote || launcherName.MatchString(wrapper[0])
		words = append(words, wrapper...)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fault.With(fault.Failed, err)
	}
	words = append(words, self, q.in.qualify(s.kernel, q.Workspace))
	return append(words, repeatFlag("--kargs", s.kargs)...), nil
}

// varying names the parameters and variables in which a run's points differ: those swept, and those
// that two launches of one benchmark set differently.
func varying(launches []harness.Launch) (names []string) {
	var variables []string
	for _, l := range launches {
		for _, v := range l.Filled {
			names = append(names, v.Name)
		}
		names = append(names, l.Swept...)
		for _, v := range l.Env {
			variables = append(variables, v.Name)
		}
	}
	variables = ordered.Unique(variables)
	seen := map[[2]string]string{}
	note := func(benchmark, name, value string) {
		if old, ok := seen[[2]string{benchmark, name}]; ok && old != value {
			names = append(names, name)
		}
		seen[[2]string{benchmark, name}] = value
	}
	for _, l := range launches {
		for _, p := range l.Benchmark.Params {
			note(l.Benchmark.Name, p.Name, l.Points[0].Value(p).String())
		}
		env := map[string]string{}
		for _, v := range l.Env {
			env[v.Name] = v.Text
		}
		for _, name := range variables {
			note(l.Benchmark.Name, "$"+name, env[name])
		}
	}
	return ordered.Unique(names)
}

func showLaunches(w io.Writer, launches []harness.Launch) error {
	var text strings.Builder
	point := 0
	for _, l := range launches {
		fmt.Fprintln(&text, l)
		for _, args := range l.Points {
			fmt.Fprintf(&text, "# point %d: %s", point, l.Benchmark.Name)
			for _, name := range l.Swept {
				fmt.Fprintf(&text, " %s=%s", name, args.Values()[name])
			}
			fmt.Fprintln(&text)
			point++
		}
	}
	fmt.Fprintf(&text, "# %s in all\n", number.Plural(point, "point"))
	_, err := io.WriteString(w, text.String())
	return err
}

// runAsRank serves `mpirun gobench run …`. The launch has been made, and cannot be made again.
func (in *invocation) runAsRank(q *runRequest) error {
	s := q.stages[1]
	if len(q.stages) > 2 || len(q.chain(s)) > 0 || len(s.envDims) > 0 || q.rounds > 0 {
		return fmt.Errorf("under %s, run takes one --kernel and no --wrapper, --kenvs-dim or --rounds; start it plainly, with the launcher as its --wrapper", in.launcher.Kind)
	}
	for _, v := range s.env {
		if err := os.Setenv(v.Name, v.Text); err != nil {
			return fmt.Errorf("--kenvs %s: %w", v.Name, err)
		}
	}
	plan, err := q.planOnRank(s)
	if err == nil {
		in.start(plan, &q.common)
	}
	return err
}

func (q *runRequest) planOnRank(s *stage) (harness.Plan, error) {
	if user.Named(s.kernel) {
		spec, err := s.spec(q.in.standIn(s.kernel))
		return q.in.userPlan(s.kernel, q.Workspace, spec), err
	}
	return q.plan(s)
}
