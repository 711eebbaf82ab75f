// Package harness takes a validated plan through its life. Execute is one launch: it joins the job, runs each
// point, and prints and stores the results. Supervise makes several launches and gathers them into one record.
// Both end the process as decide says, also on a failure, a signal or a stall.
package harness

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// Plan is what to run.
type Plan struct {
	Benchmark *measure.Benchmark
	Points    []bench.Args
	Swept     []string // the parameters that differ between the points
	// Complete, if set, returns the real plan once the job is up, for a benchmark that only rank 0 can
	// read the declaration of. It is collective, and its error is the same on all ranks.
	Complete func(*job.Group) (Plan, error)
}

// Options are the flags that all benchmarks have.
type Options struct {
	Command   []string
	Format    string // one of printer.Formats
	Tables    printer.Lookup
	SuiteName string
	Output    string
	Labels    map[string]string
	Workspace string
	NoRecord  bool
	Timeout   time.Duration // 0 for none
	Quiet     bool
	// Progress is the least time between two lines of progress in a log. With 0, none is shown, even on a terminal.
	Progress time.Duration
	// Cycles makes the cycle counter the clock of CPU kernels.
	Cycles bool
	// Relay sends all that would be printed or stored to the `gobench run` that reads stdout, and
	// begins at point From.
	Relay bool
	From  int
}

// session is one rank's run of a plan.
type session struct {
	Plan
	*process
	site   job.Site
	roster *job.Roster
	point  int
}

// Execute runs the plan on the main thread, and exits.
func Execute(plan Plan, site job.Site, o Options) { newSession(plan, site, o).execute() }

func newSession(plan Plan, site job.Site, o Options) *session {
	o.NoRecord = o.NoRecord || o.Relay || plan.Benchmark.Tool
	return &session{Plan: plan, site: site, process: newProcess(site.Launcher, newReport(plan.Benchmark, site.Launcher, o))}
}

func (s *session) execute() {
	s.released = s.launcher.Released()
	s.watch(s.report.Timeout, s.halt)
	fatal := func(err error) { s.end(failedAlone, err) }
	defer func() {
		if cause := recover(); cause != nil {
			fatal(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()

	s.report.markStarted()
	if err := s.join(); err != nil {
		s.end(notJoined, err)
	}
	failure := s.report.finishBeforeShutdown(s.run(job.NewGroup(s.job, fatal)))
	s.Progress("shutting the library down")
	if err := s.job.Close(); err != nil {
		fatal(err)
	}
	s.report.endShutdown(nil)
	if s.job.Size() < s.launcher.Size {
		s.end(finishedAlone, failure)
	}
	s.end(finished, failure)
}

func (s *session) join() error {
	s.Progress("starting the ranks, one of which may have failed or been given other arguments")
	s.Show("starting", 0)
	over := make(chan struct{})
	defer close(over)
	go func() {
		select {
		case <-s.released:
			s.end(released, errors.New("another rank could not join"))
		case <-over:
		}
	}()
	j, err := s.Benchmark.Join(s.site, s.Points)
	if err != nil {
		return err
	}
	s.job = j
	s.report.joined(j)
	return nil
}

// run returns what kept the job from starting. The points report their own failures.
func (s *session) run(g *job.Group) error {
	s.Progress("comparing the ranks' arguments")
	if s.Complete != nil {
		plan, err := s.Complete(g)
		if err != nil {
			return err
		}
		s.Plan = plan
	}
	if err := g.Agree(cmp.Or(s.matchRankZero(g), s.report.open(), s.chooseClock())); err != nil {
		return err
	}
	mask, err := machine.Affinity()
	g.Must(err)
	s.roster = job.CollectHosts(g, mask, s.Benchmark.ReadInventory)
	s.report.begin(len(s.Points), s.Swept, s.roster.Nodes)
	for s.point = s.report.From; s.point < len(s.Points); s.point++ {
		r := measure.NewRun(g, s.roster, s.site, s.Points[s.point], s)
		err := s.Benchmark.Run(r)
		s.Progress("ending the benchmark")
		r.Phase("")
		err = g.Agree(err)
		if err != nil && fault.Code(err) != fault.Short {
			r.Emit(record.Result{Error: err.Error()})
		}
		s.report.endPoint(s.point, err)
	}
	return nil
}

func (s *session) chooseClock() error {
	if !s.report.Cycles {
		return nil
	}
	hz, err := measure.UseCycleCounter()
	s.report.do(func() { s.report.record.Launch.CounterHz = hz })
	return err
}

// matchRankZero refuses a rank that would not take the same steps as rank 0.
func (s *session) matchRankZero(g *job.Group) error {
	digest := sha256.New()
	for _, args := range s.Points {
		g.Must(json.NewEncoder(digest).Encode(args.Values()))
	}
	type identity struct{ Plan, Library, Build string }
	build := record.ThisBuild()
	mine := identity{fmt.Sprintf("%s %x", s.Benchmark.Name, digest.Sum(nil)), s.job.Describe().Library, build.Version + " " + build.Commit}
	switch first := job.FromRankZero(g, mine); {
	case mine.Build != first.Build:
		return fmt.Errorf("it runs gobench %s, but rank 0 runs %s", mine.Build, first.Build)
	case mine.Library != first.Library:
		return fmt.Errorf("it loaded %q, but rank 0 loaded %q", mine.Library, first.Library)
	case mine.Plan != first.Plan:
		return fault.With(fault.Usage, errors.New("it was given other arguments than rank 0: "+strings.Join(os.Args[1:], " ")))
	}
	return nil
}

// Progress implements measure.Reporter.
func (s *session) Progress(phase string) { s.progress(phase) }

// Show implements measure.Display.
func (s *session) Show(status string, lasting time.Duration) bool {
	return status != "" && s.report.showProgress(s.point, status, lasting)
}

// Note implements measure.Reporter.
func (s *session) Note(text string) { s.report.note(text) }

// Emit implements measure.Reporter.
func (s *session) Emit(res record.Result) {
	res.Bench, res.Point = s.Benchmark.Recorded(), s.point
	if s.roster.PlacesChanged { // to compare every rank's place at the result of every host would be quadratic
		s.roster.PlacesChanged = false
		s.report.do(func() { s.report.setNodes(s.roster.Nodes) })
	}
	s.report.add(res)
}
