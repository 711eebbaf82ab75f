package harness

import (
	"fmt"
	"os"
	"sync"
	"time"

	"gobench/cgo"
	"gobench/internal/base/fault"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
	"gobench/internal/platform/machine"
)

// process is a rank or a supervisor, with what it needs to end.
type process struct {
	watchdog
	launcher launch.Launcher
	report   *report         // nil before there is a plan
	job      job.Job         // nil before the library is up; only for the main thread
	child    *child          // nil but in a supervisor
	released <-chan struct{} // closed when a rank has said that it will not join
	// ending is taken, and never given back, by whichever thread ends the process.
	ending sync.Mutex
	exit   func(code int, skipHandlers bool) // tests replace it
}

func newProcess(l launch.Launcher, r *report) *process {
	return &process{launcher: l, report: r, exit: exit}
}

// exit is the one place where gobench exits.
func exit(code int, skipHandlers bool) {
	if skipHandlers {
		os.Exit(code)
	}
	cgo.Exit(code)
}

// Exit ends a command that has run no plan, and prints its error, if any, once for the job.
func Exit(l launch.Launcher, err error) {
	why := refused
	if err == nil {
		why = finished
	}
	newProcess(l, nil).end(why, err)
}

func (p *process) halt(err error) { p.end(halted, err) }

func (p *process) situation(why cause, err error) situation {
	l := p.launcher
	s := situation{
		cause: why, code: fault.Code(err), rank: l.Rank, launcher: l.Kind, firstOnHost: l.LocalRank == 0,
		hasLibrary: why == failedAlone && p.job != nil, canRelease: l.CanRelease(), hasChild: p.child != nil,
	}
	if p.report != nil {
		s.rank = int(p.report.rank.Load())
		s.canAbort = l.CanAbort() && !p.report.describes // doctor's rank 0 goes on alone, and must not be cut short
	}
	return s
}

// end takes the steps that decide gives. It does not return: if another thread is ending the process, it blocks.
func (p *process) end(why cause, err error) {
	s := p.situation(why, err)
	e := decide(s)
	if e.deadline > 0 {
		p.exitAfter(e.deadline, e.code)
	}
	if e.yields {
		p.progress("")
		time.Sleep(e.wait)
		e.wait = 0
	}
	p.ending.Lock()
	if e.action == stopChild {
		p.child.mu.Lock()
	}
	var skip <-chan struct{}
	if e.action == releaseRanks {
		skip = p.released
	}
	if sleep(e.wait, skip) {
		switch {
		case e.announce == forRank:
			complain(fmt.Errorf("rank %d on %s: %w", s.rank, machine.Here().Host, err))
		case e.announce == forJob && p.report == nil:
			complain(err)
		case e.announce == forJob:
			_ = p.report.finish(err) // endShutdown knows the failure
			e.code = p.report.endShutdown(err)
		}
		if sleep(e.pause, skip) {
			p.act(e)
		}
	}
	p.exit(e.code, e.skipHandlers)
}

func (p *process) act(e ending) {
	switch e.action {
	case abortLibrary:
		p.exitAfter(grace, e.code)
		p.job.Abort(e.code)
	case abortLauncher:
		p.launcher.Abort(e.code)
	case releaseRanks:
		p.launcher.Release()
	case stopChild:
		p.child.stop()
	}
}

func (p *process) exitAfter(d time.Duration, code int) {
	time.AfterFunc(d, func() { p.exit(code, true) })
}

// sleep reports whether the time has passed before the channel, which may be nil, was closed.
func sleep(d time.Duration, skip <-chan struct{}) bool {
	if d == 0 {
		return true
	}
	select {
	case <-skip:
		return false
	case <-time.After(d):
		return true
	}
}

func complain(err error) { fmt.Fprintln(os.Stderr, "gobench:", err) }
