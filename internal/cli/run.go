package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/printer"
	"gobench/internal/run/harness"
	"gobench/internal/run/sweep"
)

// stage is one --kernel and the flags that follow it, as typed.
type stage struct {
	kernel         string
	kargs, dims    []string
	env            []bench.Setting
	envDims        []sweep.Dim
	wrapperDims    []sweep.Dim
	wrappers       [][]string
	overrideGlobal bool
}

// runRequest is the command line of `run`. Its first stage has no kernel, and holds the global wrappers.
type runRequest struct {
	common
	in     *invocation
	stages []*stage
	dryRun bool
	rounds int // 0 without --rounds

	launches   []harness.Launch // of the stages that have been scheduled
	points     int              // of those launches
	secretDims []string         // the placeholders that have been filled with a secret
}

const runHelp = `Run benchmarks as TPBench does: with sweeps, variables and wrappers, into one record.

Flags belong to the latest --kernel; wrappers before the first one apply to all.
Everything is validated before anything starts. A point that fails is recorded,
and the rest go on.`

const runExample = `  gobench run --kernel stream_mpi --kargs stream_array_size=268435456 \
      --wrapper mpirun --wrapper-args '-np 2 --map-by core --bind-to core'
  gobench run --kernel stream --kargs ntest=20 --kargs-dim 'stream_array_size=mul(@,4)(1e6,1e6,1e8,0)'
  gobench run --kernel stream_mpi --wrapper mpirun --wrapper-args '-np {np}' --wrapper-dim 'np=[1,2,4,8]' --rounds 3`

func (in *invocation) runCommand() *cobra.Command {
	q := &runRequest{in: in, stages: []*stage{{}}}
	cmd := &cobra.Command{
		Use: "run", Aliases: []string{"r"}, Short: "Run benchmarks with sweeps, variables and wrappers", Long: runHelp, Example: runExample, GroupID: tools,
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 {
				return fmt.Errorf("unexpected argument %q; a benchmark goes after --kernel, and a wrapper's arguments in one quoted --wrapper-args", words[0])
			}
			return in.run(cmd, q)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	q.addStageFlags(flags)
	flags.Func("rounds", "launch each setting by itself this many `times`, in a new random order each round", q.setRounds)
	flags.BoolVarP(&q.dryRun, "dry-run", "d", false, "show the launches and their points, and run nothing")
	flags.Func("outargs", "TPBench's `unit_cast=0|1,sigbit_trim=N`, which gets a warning and has no effect", checkOutargs)
	q.add(cmd, []string{printer.Table, osu.Layout}, true)
	complete(cmd, "kernel", in.benchmarkNames())

	in.helpFor(cmd, func() (*measure.Benchmark, error) { return in.findBenchmark(q.latest().kernel, q.Workspace) })
	return cmd
}

// outargs declares the settings of TPBench's --outargs.
var outargs = bench.Declaration{
	Name: "run", Params: bench.List(bench.Switch(bench.Param{Name: "unit_cast"}), bench.Count(bench.Param{Name: "sigbit_trim"})),
}

func checkOutargs(text string) error {
	settings, err := sweep.ParsePairs(text, sweep.KindIn(&outargs))
	if err == nil {
		_, err = outargs.Resolve(settings)
	}
	if err != nil {
		return errors.New("it takes unit_cast=0|1 and sigbit_trim=N")
	}
	return nil
}

func (in *invocation) benchmarkNames() (names []string) {
	for _, b := range in.benchmarks {
		if !b.Tool && b.Name != bench.UserKernel {
			names = append(names, b.Name)
		}
	}
	return names
}

func (q *runRequest) latest() *stage { return q.stages[len(q.stages)-1] }

func (q *runRequest) addStageFlags(flags *pflag.FlagSet) {
	ofKernel := func(set func(s *stage, text string) error) func(string) error {
		return func(text string) error {
			if len(q.stages) == 1 {
				return errors.New("it must follow a --kernel")
			}
			return set(q.latest(), text)
		}
	}
	flags.FuncP("kernel", "k", "a `benchmark`, or user/NAME (repeatable)", func(name string) error {
		q.stages = append(q.stages, &stage{kernel: name})
		return nil
	})
	flags.Func("kargs", kargsHelp, ofKernel(func(s *stage, text string) error {
		s.kargs = append(s.kargs, text)
		return nil
	}))
	flags.Func("kargs-dim", dimHelp, ofKernel(func(s *stage, text string) error {
		s.dims = append(s.dims, text)
		return nil
	}))
	flags.Func("kenvs", "variables as `NAME=value,...`", ofKernel(func(s *stage, text string) error {
		settings, err := sweep.ParseVariables(text)
		s.env = append(s.env, settings...)
		return err
	}))
	flags.Func("kenvs-dim", "sweep a variable, with a launch for each value: `NAME=[a,b,c]` or a recurrence", ofKernel(func(s *stage, text string) error {
		d, err := sweep.ParseDim(text, sweep.AllText)
		s.envDims = append(s.envDims, d)
		return err
	}))
	flags.Func("wrapper", "start gobench under this `program`, such as mpirun (repeat it for a chain)", func(program string) error {
		words, err := wrapperWords(program)
		q.latest().wrappers = append(q.latest().wrappers, words)
		return err
	})
	flags.Func("wrapper-args", "the latest wrapper's `arguments`, split as a shell would but not expanded", func(text string) error {
		chain := q.latest().wrappers
		if len(chain) == 0 {
			return errors.New("it must follow a --wrapper")
		}
		words, err := shellquote.Split(text)
		chain[len(chain)-1] = append(chain[len(chain)-1], words...)
		return err
	})
	flags.Func("wrapper-dim", "sweep the {NAME} in the wrappers, with a launch for each value: `NAME=[a,b,c]` or a recurrence", func(text string) error {
		d, err := sweep.ParseWrapperDim(text)
		q.latest().wrapperDims = append(q.latest().wrapperDims, d)
		return err
	})
	flags.BoolFunc("override-global", "leave out the global wrappers for this kernel; also -og", ofKernel(func(s *stage, text string) (err error) {
		s.overrideGlobal, err = strconv.ParseBool(text)
		return err
	}))
}

// wrapperWords splits a wrapper that holds its arguments, as TPBench's shell does, but not a path with a blank.
func wrapperWords(text string) ([]string, error) {
	words, err := shellquote.Split(text)
	if _, missing := exec.LookPath(text); missing == nil || err == nil && len(words) == 0 {
		return []string{text}, nil
	}
	return words, err
}

// chain returns the words that go in front of gobench for a stage.
func (q *runRequest) chain(s *stage) [][]string {
	if s.overrideGlobal {
		return s.wrappers
	}
	return slices.Concat(q.stages[0].wrappers, s.wrappers)
}

// wrapperDims returns the axes, global or its own, that a stage's wrappers mention.
func (q *runRequest) wrapperDims(s *stage) []sweep.Dim {
	return slices.DeleteFunc(slices.Concat(q.stages[0].wrapperDims, s.wrapperDims), func(d sweep.Dim) bool { return !sweep.Mentions(q.chain(s), d) })
}

// checkWrapperDims refuses an axis that would change no launch.
func (q *runRequest) checkWrapperDims() error {
	for i, s := range q.stages {
		users := []*stage{s}
		if i == 0 {
			users = q.stages[1:]
		}
		for _, d := range s.wrapperDims {
			if !slices.ContainsFunc(users, func(s *stage) bool { return sweep.Mentions(q.chain(s), d) }) {
				return fmt.Errorf("--wrapper-dim: no wrapper of its kernel has %s; write it where the value goes, as in --wrapper mpirun --wrapper-args '-np %[1]s'", d.Name)
			}
		}
	}
	return nil
}

// passedOn are the flags of `run` that its launches need.
func passedOn(flags *pflag.FlagSet) (args []string) {
	flags.Visit(func(f *pflag.Flag) {
		if slices.Contains([]string{"timeout", "progress", "timer", "workspace"}, f.Name) || strings.HasSuffix(f.Name, "-lib") {
			args = append(args, "--"+f.Name+"="+f.Value.String())
		}
	})
	return args
}
