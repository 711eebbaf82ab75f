package harness

import (
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/results/record"
)

// Experiment is the plan of `gobench ab`.
type Experiment struct {
	record.Experiment
	Launches []Launch // one for each side
	// MostRounds are made, unless MaxTime would be exceeded or Decided says to stop. A MaxTime of 0 is no limit.
	MostRounds int
	MaxTime    time.Duration
	// Comparable is given the discarded round, as if it had counted.
	Comparable func(*record.Record) error
	// Decided, if set, is asked after each round. It returns the level at which the rounds are then judged.
	Decided func(*record.Record) (level float64, stop bool)
	// Print is called at the end, also after a signal or a failure, if a round has been finished.
	Print func(io.Writer, *record.Record) error
	// Gate gives the verdict on an experiment that ended well.
	Gate func(*record.Record) error
}

// RunExperiment launches the sides in rounds, each in a fresh random order, and exits. The first round only
// warms the machine up. The first launch that fails ends the experiment.
func RunExperiment(e Experiment, o Options) {
	s := newSupervisor(e.Launches[0].Benchmark, o)
	r := s.report
	r.record.Experiment, r.printer = &e.Experiment, answerPrinter{func() error {
		if len(e.Rounds) == 0 {
			return nil
		}
		return e.Print(r.out, r.record)
	}}
	s.watch(0, s.halt)
	if err := r.open(); err != nil {
		s.end(finished, r.finish(err))
	}
	r.begin(0, []string{record.SideParam}, []record.Node{})
	if !s.makeRounds(&e) {
		s.end(finished, r.finish(nil))
	}
	s.end(finished, s.finishWith(e.Gate))
}

// answerPrinter prints nothing before the end.
type answerPrinter struct{ end func() error }

func (answerPrinter) Row(*record.Result) {}
func (answerPrinter) EndPoint()          {}
func (p answerPrinter) End() error       { return p.end() }

// makeRounds reports whether all went well.
func (s *supervisor) makeRounds(e *Experiment) (ok bool) {
	r, began := s.report, time.Now()
	trial := &record.Record{Experiment: &record.Experiment{Sides: e.Sides, Metric: e.Metric, Level: e.Level}}
	parts := s.makeRound(e, "the discarded round", began, trial)
	r.do(func() {
		if parts != nil {
			trial.Parts, trial.Experiment.Rounds = r.record.Parts, [][]int{parts}
			r.fail(e.Comparable(trial))
		}
		ok = r.failure == nil
	})
	warm := time.Now()
	for stop := !ok; !stop; {
		round := len(e.Rounds) + 1
		parts := s.makeRound(e, fmt.Sprint("round ", round), began, nil)
		if parts == nil {
			return false
		}
		r.do(func() {
			e.Rounds = append(e.Rounds, parts)
			if e.Decided != nil {
				if level, decided := e.Decided(r.record); decided {
					e.Level, stop = level, true
				}
			}
			if r.journal != nil {
				r.checkStored(r.journal.Head(r.record))
			}
			if !r.terminal && round&(round-1) == 0 { // a log gets a line each time that the rounds have doubled
				r.noteOnce(fmt.Sprintf("round %d is done after %.0f s", round, time.Since(began).Seconds()))
			}
		})
		next := time.Since(warm) / time.Duration(round)
		stop = stop || round == e.MostRounds || e.MaxTime > 0 && time.Since(began)+next > e.MaxTime
	}
	return ok
}

// makeRound returns each side's part, or nil if one has failed. Figures go to the record, or else to discarded.
func (s *supervisor) makeRound(e *Experiment, round string, began time.Time, discarded *record.Record) (parts []int) {
	r := s.report
	parts = make([]int, len(e.Launches))
	for _, side := range rand.Perm(len(parts)) {
		l, name := e.Launches[side], e.Sides[side].Name
		limit := fmt.Sprintf(" of %d", e.MostRounds)
		if e.MaxTime > 0 {
			limit = fmt.Sprintf(", %.0f s of at most %.0f", time.Since(began).Seconds(), e.MaxTime.Seconds())
		} else if discarded != nil {
			limit = ""
		}
		r.do(func() {
			parts[side] = len(r.record.Parts)
			r.record.Points += len(l.Points)
			r.turn = &sideTurn{name: name, round: round, limit: limit, discarded: discarded}
		})
		s.attempt(l, 0)
		s.first += len(l.Points)
		failed := true
		r.do(func() { r.turn, failed = nil, r.failure != nil })
		if failed {
			return nil
		}
	}
	return parts
}

// sideTurn is the launch of an experiment that is running. Its notes would come again in every round, so none is
// printed; the answer has the warnings.
type sideTurn struct {
	name, round, limit string
	discarded          *record.Record // takes the figures of a round that does not count
}

func (t *sideTurn) phase() string { return fmt.Sprintf("%s%s: %s", t.round, t.limit, t.name) }

// blame says whose failure an error is. A signal is nobody's.
func (t *sideTurn) blame(err error) error {
	if t == nil || fault.Code(err) > fault.Signal {
		return err
	}
	return fmt.Errorf("side %s, in %s: %w", t.name, t.round, err)
}

// counts labels a result with its side, and reports whether it belongs in the record.
func (t *sideTurn) counts(res *record.Result) bool {
	if t == nil {
		return true
	}
	res.Params[record.SideParam] = record.Text(t.name)
	res.DescribeOlder() // the line may name an earlier release
	if t.discarded == nil || !res.Valid && res.Skipped == "" {
		return true
	}
	t.discarded.Results = append(t.discarded.Results, *res)
	return false
}
