// Package harness takes a validated plan through its life: it joins the job, runs each point, prints
// and stores the results, and ends the job on a failure, a signal or a stall.
package harness

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/fault"
	"gobench/internal/job"
	"gobench/internal/machine"
	"gobench/internal/record"
)

// Plan is what to run.
type Plan struct {
	Benchmark *bench.Benchmark
	Points    []bench.Args
}

// Options are the flags that all benchmarks have.
type Options struct {
	Command   []string
	Format    string // json, csv or one of the benchmark's layouts
	Output    string
	Labels    map[string]string
	Workspace string
	NoRecord  bool
	Timeout   time.Duration // 0 for none
	Quiet     bool
}

// session is one rank's run of a plan.
type session struct {
	Plan
	site job.Site
	watchdog
	job    job.Job
	roster *job.Roster
	report *report
	point  int
}

// Execute runs the plan on the main thread and returns this rank's exit code. Only rank 0 reports an
// outcome that the ranks share: every launcher passes its code on, and if all ranks failed, Open MPI
// would kill rank 0 while it is still writing.
func Execute(plan Plan, site job.Site, o Options) int {
	s := &session{Plan: plan, site: site, report: newReport(plan.Benchmark, site.Launcher, o)}
	s.watch(o.Timeout, s.halt)
	defer func() {
		if cause := recover(); cause != nil {
			s.fatal(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()

	if err := s.join(); err != nil {
		if site.Launcher.Rank != 0 {
			s.stop()
			return Refuse(site.Launcher, err)
		}
		return s.leave(s.report.finish(err))
	}
	code := s.report.finish(s.run(job.NewGroup(s.job, s.fatal)))
	s.Progress("shutting the library down")
	if err := s.job.Close(); err != nil {
		s.fatal(err)
	}
	return s.leave(code)
}

// leave keeps the main thread from exiting under a watchdog that is ending the job.
func (s *session) leave(code int) int {
	s.stop()
	return code
}

func (s *session) join() error {
	s.Progress("starting the ranks, one of which may have failed or been given other arguments")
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
	if err := g.Agree(cmp.Or(s.matchRankZero(g), s.report.open())); err != nil {
		return err
	}
	mask, err := machine.Affinity()
	g.Must(err)
	s.roster = job.Muster(g, mask)
	s.report.begin(s.roster.Nodes)
	for i, args := range s.Points {
		s.point = i
		r := bench.NewRun(g, s.roster, s.site, args, s)
		err := s.Benchmark.Run(r)
		r.Phase("ending the benchmark")
		err = g.Agree(err)
		if err != nil {
			r.Emit(record.Result{Error: err.Error()})
		}
		s.report.endPoint(err)
	}
	return nil
}

// matchRankZero refuses a rank that would not take the same steps as rank 0.
func (s *session) matchRankZero(g *job.Group) error {
	digest := sha256.New()
	for _, args := range s.Points {
		g.Must(json.NewEncoder(digest).Encode(args.Values()))
	}
	type identity struct{ Plan, Library, Build string }
	build := record.ThisBuild()
	mine := identity{s.Benchmark.Name + hex.EncodeToString(digest.Sum(nil)), s.job.Describe().Library, build.Version + " " + build.Commit}
	switch first := job.Share(g, mine); {
	case mine.Build != first.Build:
		return fmt.Errorf("it runs gobench %s, but rank 0 runs %s", mine.Build, first.Build)
	case mine.Library != first.Library:
		return fmt.Errorf("it loaded %q, but rank 0 loaded %q", mine.Library, first.Library)
	case mine.Plan != first.Plan:
		return fault.With(fault.Usage, errors.New("it was given other arguments than rank 0: "+strings.Join(os.Args[1:], " ")))
	}
	return nil
}

// Progress implements bench.Reporter.
func (s *session) Progress(phase string) {
	s.kick(phase)
	if phase != "" {
		s.report.showPhase(phase)
	}
}

// Note implements bench.Reporter.
func (s *session) Note(text string) { s.report.note(text) }

// Emit implements bench.Reporter.
func (s *session) Emit(res record.Result) {
	res.Bench, res.Point = cmp.Or(s.Benchmark.AliasOf, s.Benchmark.Name), s.point
	s.report.add(res, s.roster.Nodes)
}
