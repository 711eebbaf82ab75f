package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/text"
	"gobench/internal/results/compare"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
	"gobench/internal/run/harness"
)

// abRequest is the command line of `ab`.
type abRequest struct {
	question
	options       harness.Options
	labels, names []string
	rounds        int
	maxTime       string
}

const mostSides = 26

func (in *invocation) abCommand() *cobra.Command {
	q := new(abRequest)
	cmd := &cobra.Command{
		Use: "ab LINE LINE [LINE...]", Short: "Find out whether one launch is slower than another", GroupID: tools,
		Long: `Launch the lines in rounds, in random order, and compare each with the first.
A line is a launch of one benchmark as you would type it, in quotes. It may begin with
variables, as NAME=value. No shell runs it.

It stops when every point is decided, or when the time is spent. Ctrl-C keeps the
finished rounds. Of experiments with equal lines, at most 5% show any change.`,
		Example: "  gobench ab 'mpirun.openmpi -np 2 gobench mpi_latency' 'mpirun.mpich -np 2 gobench mpi_latency'\n" +
			"  gobench ab --name one,two 'gobench stream --threads 1' 'gobench stream --threads 2' --max-time 5m",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, lines []string) error {
			e, err := q.plan(in, cmd, lines)
			if err == nil {
				harness.RunExperiment(e, q.options)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&q.names, "name", nil, "the sides' `names`, in order (default A, B, …)")
	flags.StringVar(&q.maxTime, "max-time", "60", "start no round that would end after this many `seconds`")
	flags.IntVar(&q.rounds, "rounds", 0, "make exactly this `count` of rounds, after the discarded one")
	cmd.MarkFlagsMutuallyExclusive("max-time", "rounds")
	q.add(cmd)
	formatFlag(cmd, &q.options.Format, plainFormats)
	outputFlag(cmd, &q.options.Output)
	flags.StringArrayVar(&q.labels, "label", nil, "keep `name=value` with the experiment (repeatable)")
	workspaceFlag(cmd, &q.options.Workspace)
	flags.BoolVar(&q.options.NoRecord, "no-record", false, "do not store the experiment")
	flags.BoolVar(&q.options.Quiet, "quiet", false, "print only errors on stderr")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nA flag of a launch goes inside the quotes of its line", in.explainFlagError(cmd, err))
	})
	return cmd
}

func (q *abRequest) plan(in *invocation, cmd *cobra.Command, lines []string) (e harness.Experiment, err error) {
	switch {
	case in.launcher.Launched():
		return e, fmt.Errorf("ab makes its own launches, so start it without %s, and put the launcher in each line", in.launcher.Kind)
	case len(lines) < 2 || len(lines) > mostSides:
		return e, fmt.Errorf("ab takes 2 to %d lines, each in quotes; see gobench ab --help", mostSides)
	}
	var badLabel error
	q.options.Labels, badLabel = parseLabels(q.labels)
	if err := errors.Join(q.resolve(cmd), badLabel, q.nameSides(len(lines)), q.setLength(cmd, &e)); err != nil {
		return e, err
	}
	q.options.Progress = defaultProgress
	q.options.Command, q.options.Tables = slices.Clone(in.argv), in.benchmarks.Declaration
	for i, line := range lines {
		l, words, err := in.parseLine(line, q.options.Workspace)
		if err == nil && i > 0 && l.Benchmark.Recorded() != e.Launches[0].Benchmark.Recorded() {
			err = fmt.Errorf("it runs %s and side %s runs %s, so they have no point in common", l.Benchmark.Name, q.names[0], e.Launches[0].Benchmark.Name)
		}
		if err != nil {
			return e, fmt.Errorf("side %s: %w", q.names[i], err)
		}
		e.Launches, e.Sides = append(e.Launches, l), append(e.Sides, record.Side{Name: q.names[i], Command: words})
		if at := slices.Index(q.options.Command, line); at >= 0 { // its secrets are found word by word
			q.options.Command[at] = showLine(words)
		}
	}
	e.Metric, e.Margin, e.Rounds = q.Metric, q.Margin, [][]int{}
	e.Comparable = func(r *record.Record) error { return forEachSide(r, q.answerable) }
	e.Print = func(w io.Writer, r *record.Record) error { return printExperiment(w, q.options.Format, r) }
	e.Gate = func(r *record.Record) error {
		return forEachSide(r, func(c compare.Comparison) error { return q.gate(cmd.ErrOrStderr(), c) })
	}
	return e, nil
}

func (q *abRequest) nameSides(count int) error {
	if q.names == nil {
		for i := range count {
			q.names = append(q.names, string(rune('A'+i)))
		}
	}
	if len(q.names) != count {
		return fmt.Errorf("--name gives %s for %d lines", number.Plural(len(q.names), "name"), count)
	}
	for i, name := range q.names {
		q.names[i] = strings.TrimSpace(text.Line(name))
		if q.names[i] == "" || slices.Index(q.names, q.names[i]) < i {
			return errors.New("--name needs a different name for each line")
		}
	}
	return nil
}

func (q *abRequest) setLength(cmd *cobra.Command, e *harness.Experiment) (err error) {
	if cmd.Flags().Changed("rounds") {
		e.MostRounds, e.Level = q.rounds, compare.Alpha
		if q.rounds < 1 || q.rounds > compare.MostRounds {
			return fmt.Errorf("--rounds takes a count from 1 to %d", compare.MostRounds)
		}
		return nil
	}
	e.MostRounds, e.Level = compare.MostRounds, compare.LastLevel
	e.Decided = func(r *record.Record) (float64, bool) { return compare.Look(r, q.floor) }
	e.MaxTime, err = parseDuration("max-time", q.maxTime)
	if err == nil && e.MaxTime <= 0 {
		err = errors.New("--max-time must be above 0")
	}
	return err
}

// forEachSide joins the errors of an experiment's comparisons. A regression that is shown gives the exit code.
func forEachSide(r *record.Record, judge func(compare.Comparison) error) error {
	var shown, others []error
	for _, c := range compare.Experiment(r) {
		if err := judge(c); fault.Code(err) == fault.Short {
			shown = append(shown, err)
		} else {
			others = append(others, err)
		}
	}
	return errors.Join(append(shown, others...)...)
}

func printExperiment(w io.Writer, format string, r *record.Record) error {
	e, all := r.Experiment, compare.Experiment(r)
	switch format {
	case printer.JSON:
		return text.WriteJSON(w, struct {
			ID          string               `json:"id"`
			Status      record.Status        `json:"status"`
			Rounds      int                  `json:"rounds"`
			Comparisons []compare.Comparison `json:"comparisons"`
		}{r.ID, r.Status, len(e.Rounds), all})
	case printer.CSV:
		printComparisonCSV(w, true, all...)
		return nil
	}
	var answer, sides, tables string
	needed := 0 // for any test
	for i, c := range all {
		answer += answers(c.Answer)
		if i == 0 {
			sides = describeSide(c.NameA, showLine(e.Sides[0].Command), c.WarningsA, nil)
		}
		sides += describeSide(c.NameB, showLine(e.Sides[i+1].Command), c.WarningsB, nil)
		tables += "\n" + differenceTable(c.Differences, c.NameA, c.NameB) + pointTable(c)
		for _, p := range c.Points {
			if p.Basis == "" {
				needed = max(needed, p.NA+p.Needed)
			}
		}
	}
	if needed > 0 {
		answer += fmt.Sprintf("A verdict takes at least %d rounds; give --rounds %[1]d, or more.\n", needed)
	}
	if r.Status != record.OK {
		answer += fmt.Sprintf("This is from the %s before the experiment was cut short.\n", number.Plural(len(e.Rounds), "round"))
	}
	_, err := io.WriteString(w, answer+"\n"+sides+tables)
	return err
}

// showLine writes a line as a shell would take it, without secrets.
func showLine(words []string) string {
	words = record.HideCommand(words)
	for i, word := range words {
		if name, value, _ := strings.Cut(word, "="); assignment.MatchString(word) {
			words[i] = name + "=" + shellquote.Join(value)
		} else {
			words[i] = shellquote.Join(word)
		}
	}
	return strings.Join(words, " ")
}
