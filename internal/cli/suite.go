package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"gobench/internal/measure"
	"gobench/internal/results/printer"
	"gobench/internal/run/suite"
	"gobench/internal/run/sweep"
)

// suiteRequest is the command line of `suite`.
type suiteRequest struct {
	runRequest
	named, wrapper, wrapperArgs string
	sizing                      suite.Sizing
	print                       bool
}

func (in *invocation) suiteCommand() *cobra.Command {
	q := &suiteRequest{runRequest: runRequest{in: in, stages: []*stage{{}}}}
	cmd := &cobra.Command{
		Use: "suite FILE|NAME", Aliases: []string{"benchmark", "b"}, GroupID: tools, Args: cobra.MaximumNArgs(1),
		Short:             "Run and score a suite: a YAML file as TPBench's, or " + strings.Join(suite.Builtin, ", "),
		ValidArgsFunction: cobra.FixedCompletions(suite.Builtin, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, words []string) error {
			if q.named != "" {
				words = append(words, q.named)
			}
			if len(words) != 1 {
				return errors.New("name one suite: a file, or " + strings.Join(suite.Builtin, ", "))
			}
			return in.suite(cmd, q, words[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&q.named, "suite", "", "the `suite`, as TPBench names it")
	flags.BoolVarP(&q.dryRun, "dry-run", "d", false, "check the suite and show its launches, and run nothing")
	flags.BoolVar(&q.print, "print", false, "print the suite's text, to start one of your own from")
	flags.StringVar(&q.sizing.Counts, "allocation", "", "size nersc10, ats5 or jupiter for other `counts` than the job's: nodes=N, and for each cores=N,gpus=N,nics=N")
	flags.StringVar(&q.wrapper, "wrapper", "", "use this `program` in each batch that has a wrapper")
	flags.StringVar(&q.wrapperArgs, "wrapper-args", "", "use these `arguments` in each batch that has a wrapper")
	q.add(cmd, []string{printer.Table}, true)
	return cmd
}

func (in *invocation) suite(cmd *cobra.Command, q *suiteRequest, word string) error {
	if err := q.resolve(); err != nil {
		return err
	}
	if l := in.launcher; l.Launched() {
		return fmt.Errorf("a suite makes its own launches, so start it without %s; --wrapper and --wrapper-args change them", l.Kind)
	}
	if words, _ := wrapperWords(q.wrapper); len(words) > 0 { // wrapperOf reports an error
		q.sizing.Launcher = words[0]
	}
	file, data, err := suite.Source(word, q.sizing)
	if err != nil {
		return err
	}
	if q.print {
		_, err := cmd.OutOrStdout().Write(data)
		return err
	}
	s, err := suite.Parse(file, data, func(kernel string) (*measure.Benchmark, error) { return in.findBenchmark(kernel, q.Workspace) })
	if err != nil {
		return err
	}
	for _, b := range s.Batches {
		b.Points, err = q.scheduleBatch(cmd, b)
		if err != nil {
			return fmt.Errorf("%s: batch %s: %w", b.Place, b.ID, err)
		}
	}
	q.SuiteName = s.Name
	return in.supervise(cmd, &q.runRequest, s.Score)
}

func (q *suiteRequest) scheduleBatch(cmd *cobra.Command, b *suite.Batch) (points int, err error) {
	s := &stage{kernel: b.Kernel, dims: b.Dims, env: b.Env, envDims: b.EnvDims}
	for _, setting := range b.Kargs {
		s.kargs = append(s.kargs, setting.Name+"="+sweep.Quote(setting.Text))
	}
	if b.Wrapper != nil {
		words, err := q.wrapperOf(cmd, b)
		if err != nil {
			return 0, err
		}
		s.wrappers = [][]string{words}
	}
	return q.schedule(s, passedOn(cmd.Flags()))
}

// wrapperOf returns a batch's wrapper, with the command line's program and arguments in place of its own.
func (q *suiteRequest) wrapperOf(cmd *cobra.Command, b *suite.Batch) ([]string, error) {
	own, err := wrapperWords(b.Wrapper[0])
	if err != nil {
		return nil, fmt.Errorf("wrapper: %w", err)
	}
	program, args := own[:1], slices.Concat(own[1:], b.Wrapper[1:])
	if q.wrapper != "" {
		program, err = wrapperWords(q.wrapper)
		if err != nil {
			return nil, fmt.Errorf("--wrapper: %w", err)
		}
		if len(program) > 1 { // it has brought its own
			args = nil
		}
	}
	if cmd.Flags().Changed("wrapper-args") {
		args, err = shellquote.Split(q.wrapperArgs)
		if err != nil {
			return nil, fmt.Errorf("--wrapper-args: %w", err)
		}
	}
	return slices.Concat(program, args), nil
}
