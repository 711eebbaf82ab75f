package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/results/compare"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "compare A B | --history RUN [EARLIER]", Short: "Compare stored runs, point by point", GroupID: tools,
		Long: `Compare B with A, point by point. The ratio is B's speed over A's, so above 1 is better,
for times too. A verdict takes four launches a side, or stored runs that tell how much
launches differ. gobench ab makes the launches for you.

` + db.SelectorHelp,
		Example: "  gobench compare last~1 last\n  gobench compare mpi=old mpi=new --fail-under 0.95\n  gobench compare --history last --fail-under 0.95",
	}
	var q question
	history := cmd.Flags().Bool("history", false, "compare RUN with the earlier runs of its setting, or with those among EARLIER")
	q.add(cmd)
	cmd.Args = func(_ *cobra.Command, words []string) error {
		if len(words) != 2 && (len(words) != 1 || !*history) {
			return errors.New("name two sides, or one run with --history; see gobench compare --help")
		}
		return q.resolve(cmd)
	}
	return reader(cmd, plainFormats, func(s *db.Store, w io.Writer, format string, words []string) error {
		judge := compareSides
		if *history {
			judge = compareHistory
		}
		c, advice, err := judge(s, words, q.Question)
		if err == nil {
			err = q.answerable(c)
		}
		if err != nil {
			return err
		}
		switch format {
		case printer.JSON:
			err = text.WriteJSON(w, c)
		case printer.CSV:
			printComparisonCSV(w, false, c)
		default:
			_, err = io.WriteString(w, answers(slices.Concat(c.Answer, advice))+"\n"+
				describeSide(c.NameA, describeRuns(c.A), c.WarningsA, c.Failures)+describeSide(c.NameB, describeRuns(c.B), c.WarningsB, c.Failures)+"\n"+
				differenceTable(c.Differences, c.NameA, c.NameB)+describeChanges(c.Changes)+pointTable(c))
		}
		if err != nil {
			return err
		}
		err = q.gate(cmd.ErrOrStderr(), c)
		if unmatched := c.Unmatched(); *history && q.floor > 0 && unmatched != nil {
			err = errors.Join(err, fault.With(fault.Failed, errors.New("no earlier run has the run's setting of "+compare.FirstFew(unmatched))))
		}
		return err
	})
}

// compareSides also returns what the reader should know of the answer's strength.
func compareSides(s *db.Store, words []string, q compare.Question) (c compare.Comparison, advice []string, err error) {
	var sides [2][]*record.Record
	for i, word := range words {
		sides[i], err = s.Load(word)
		if err != nil {
			return c, nil, err
		}
	}
	a, b := sides[0], sides[1]
	if id := record.OnBothSides(a, b); id != "" {
		return c, nil, fault.Usagef("run %s is on both sides; to compare its settings, give each as RUN:name=value", id)
	}
	return compareRuns(s, a, b, q)
}

// compareRuns takes sides that share no result.
func compareRuns(s *db.Store, a, b []*record.Record, q compare.Question) (c compare.Comparison, advice []string, err error) {
	c = compare.Runs(a, b, q, func() []*record.Record {
		var stored []*record.Record
		stored, err = s.Similar(slices.Concat(a, b), db.Filter{}, compare.Alike(slices.Concat(a, b)))
		return stored
	})
	if anyPoint(c, compare.BySpread) {
		advice = append(advice, "The launches are few, so the verdicts rest on how much the stored launches of these settings differ.")
	}
	changed := slices.ContainsFunc(c.Points, func(p compare.Point) bool { return p.Changed() && p.Basis != compare.ByGross })
	switch {
	case anyPoint(c, ""):
		advice = append(advice, "Launches differ, so a ratio from so few may be noise.")
	case changed && !c.InTurns:
		advice = append(advice, "The sides were not launched in turns, so a drift of the machine may be part of the change.")
	default:
		return c, advice, err
	}
	if lines := abLines(a, b); lines != nil {
		lacking := "once it has any flags that the launcher was given"
		if lines[0] == lines[1] {
			lacking = "once its lines differ as the sides did"
		}
		advice = append(advice, "This can tell, "+lacking+":", "  gobench ab "+shellquote.Join(lines...))
	}
	return c, advice, err
}

func compareHistory(s *db.Store, words []string, q compare.Question) (c compare.Comparison, advice []string, err error) {
	runs, err := s.Load(words[0])
	if err != nil {
		return c, nil, err
	}
	var earlier []*record.Record
	alike := compare.Alike(runs)
	isEarlier := func(r *record.Record) bool {
		return r.ID != runs[0].ID && r.Started.Before(runs[0].Started) && r.Experiment == nil && alike(r)
	}
	if len(words) == 2 {
		earlier, err = s.Load(words[1])
		earlier = slices.DeleteFunc(earlier, func(r *record.Record) bool { return !isEarlier(r) })
	} else {
		earlier, err = s.Similar(runs, db.Filter{Until: runs[0].Started}, isEarlier)
	}
	if err != nil {
		return c, nil, err
	}
	c = compare.History(runs, earlier, q)
	if len(c.A) == 0 && len(c.Failures) == 0 {
		return c, nil, fmt.Errorf("no earlier run that ended well has the setting of %s: its benchmark, parameters, ranks, threads, number of nodes, processor and kind of library", runs[0].Name())
	}
	if anyPoint(c, "") {
		advice = append(advice, "A verdict takes five earlier runs of this setting.")
	}
	return c, advice, nil
}
