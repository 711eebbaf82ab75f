package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/launch"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// Launch is one start of gobench by `gobench run`.
type Launch struct {
	Plan
	// Command is the wrappers, gobench and its arguments, without --relay.
	Command []string
	Env     []bench.Setting
	// Filled are the placeholders of the wrappers, such as {np}, with the values that Command has for them.
	Filled []bench.Setting
}

// String shows the launch as a shell would take it.
func (l Launch) String() string {
	var words []string
	for _, v := range l.Env {
		words = append(words, v.Name+"="+shellquote.Join(v.Text))
	}
	return strings.Join(append(words, shellquote.Join(l.Command...)), " ")
}

// withoutSecrets returns the launch as it is printed on stderr, which often ends in a job's log.
func (l Launch) withoutSecrets() Launch {
	l.Command, l.Env = record.HideCommand(l.Command), slices.Clone(l.Env)
	for i, v := range l.Env {
		l.Env[i].Text = record.Hide(v.Name, v.Text)
	}
	return l
}

// supervisor gathers the results of launches into one record.
type supervisor struct {
	*process
	first int // the number, in the whole run, of the current launch's point 0
}

// Supervise makes the launches one after another and exits. A point that fails, or
// takes its launch down with it, is recorded as failed, and the rest go on.
//
// If there is a judge, it comes last and may add to the record. Its error of falling short counts only
// where all was measured, and leaves the run's status ok.
func Supervise(launches []Launch, swept []string, o Options, judge func(*record.Record) error) {
	s := newSupervisor(launches[0].Benchmark, o)
	s.end(finished, s.run(launches, swept, judge))
}

func newSupervisor(first *measure.Benchmark, o Options) *supervisor {
	s := &supervisor{process: newProcess(launch.Launcher{}, newReport(first, launch.Launcher{}, o))}
	s.child = new(child)
	return s
}

// run returns the failure that gives the exit code, which it has printed.
func (s *supervisor) run(launches []Launch, swept []string, judge func(*record.Record) error) error {
	s.watch(0, s.halt) // each launch keeps its own time, and may first wait in a queue
	s.report.markStarted()
	if err := s.report.open(); err != nil {
		return s.report.finish(err)
	}
	points := 0
	for _, l := range launches {
		points += len(l.Points)
	}
	s.report.begin(points, swept, []record.Node{})
	for _, l := range launches {
		for next := 0; next < len(l.Points); {
			next = s.attempt(l, next)
		}
		s.first += len(l.Points)
	}
	return s.finishWith(judge)
}

func (s *supervisor) finishWith(judge func(*record.Record) error) error {
	var verdict error
	if judge != nil {
		s.report.do(func() { verdict = judge(s.report.record) })
	}
	if fault.Code(verdict) != fault.Short {
		return s.report.finish(verdict)
	}
	failure := s.report.finish(nil)
	complain(verdict)
	return cmp.Or(failure, verdict)
}

// attempt is one launch on its way.
type attempt struct {
	*supervisor
	Launch
	part    int
	began   time.Time
	next    int    // the point that has not ended yet
	started bool   // its job came up
	status  string // the last that the point has sent
	failure error
}

// attempt launches from a point on, and returns the first that is still to run.
func (s *supervisor) attempt(l Launch, from int) int {
	l.Command = append(slices.Clone(l.Command), fmt.Sprint("--relay=", from))
	a := &attempt{supervisor: s, Launch: l, next: from, began: time.Now().UTC().Truncate(time.Millisecond)}
	s.report.do(func() {
		s.report.noteOnce("launching " + l.withoutSecrets().String())
		a.part = len(s.report.record.Parts)
		a.setPart(record.Part{Layout: layoutOf(l.Benchmark, s.report.Format), Env: map[string]string{}, Nodes: []record.Node{}})
	})
	a.showProgress()
	err := s.child.run(l, func(output io.Reader) error { return receive(output, a.handle, s.report.passOn) })
	s.child.mu.Lock() // a launch that a signal has ended is no failure of its point
	defer s.child.mu.Unlock()
	err = cmp.Or(a.failure, err)
	if a.next == len(l.Points) {
		s.report.do(func() { s.report.fail(err) })
		return a.next
	}
	if err == nil {
		err = fmt.Errorf("%s ended without the results of gobench; it must run the command that follows it, and pass its output on", l.Command[0])
	}
	if a.started {
		a.addFailure(a.next, err)
		s.report.endPoint(s.first+a.next, err)
		return a.next + 1
	}
	// A job that did not come up would fail the same way for every point.
	for point := a.next; point < len(l.Points); point++ {
		a.addFailure(point, err)
	}
	s.report.do(func() { s.report.fail(err) })
	return len(l.Points)
}

func (a *attempt) addFailure(point int, err error) {
	res := record.Result{Bench: a.Benchmark.Recorded(), Point: point, Warnings: []string{}, Error: err.Error()}
	bench.Describe(&res, a.Points[point])
	a.add(res)
}

func (a *attempt) handle(m message) {
	switch {
	case m.Part != nil:
		a.started = true
		a.report.do(func() { a.setPart(*m.Part) })
	case m.Result != nil:
		a.add(*m.Result)
	case m.Done != nil && m.Done.Point == a.next:
		a.report.endPoint(a.first+a.next, m.Done.err())
		a.next, a.status = a.next+1, ""
	case m.Ended != nil:
		// A signal to the launch alone comes from its launcher, after another rank has died.
		a.failure = m.Ended.err()
		if m.Ended.Code > fault.Signal {
			a.failure = errors.New(m.Ended.Error)
		}
	case m.Note != "":
		a.report.note(m.Note)
	case m.Progress != nil:
		a.status = a.Benchmark.Name + ": " + m.Progress.Status
		a.report.showProgress(a.first+a.next, a.status, m.Progress.Lasting)
		return
	}
	a.showProgress()
}

func (a *attempt) showProgress() {
	phase := "running " + a.Benchmark.Name
	a.progress(phase)
	if a.next < len(a.Points) {
		a.report.showProgress(a.first+a.next, cmp.Or(a.status, phase), 0)
	}
}

// setPart is called inside report.do.
func (a *attempt) setPart(p record.Part) {
	r := a.report
	p.Command, p.Started = a.Command, a.began
	r.record.Parts = append(r.record.Parts[:a.part], p)
	if r.journal != nil {
		r.checkStored(r.journal.Part(a.part, &p))
	}
	if a.started && (a.part == 0 || len(r.record.Nodes) == 0) {
		r.record.Env, r.record.Launch = p.Env, p.Launch
		r.setNodes(p.Nodes)
	}
}

func (a *attempt) add(res record.Result) {
	res.Point, res.Part = a.first+res.Point, a.part
	if res.Params == nil {
		res.Params = record.Values{}
	}
	for _, v := range a.Env {
		res.Params["$"+v.Name] = record.Text(v.Text)
	}
	for _, v := range a.Filled {
		res.Params[v.Name] = record.Text(v.Text)
	}
	a.report.do(func() {
		if a.report.turn.counts(&res) {
			a.report.keep(res)
		}
	})
}

// passOn prints what a wrapper or a kernel printed, where it cannot spoil JSON or CSV.
func (r *report) passOn(line []byte) {
	r.do(func() {
		if printer.IsDocument(r.Format) || r.turn != nil {
			_, _ = os.Stderr.Write(line)
		} else {
			_, _ = r.out.Write(line)
		}
	})
}
