package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// These tests end a run from a second thread while results still come, as the watchdog does. They are
// meant for -race, and must pass in any order of the threads.

var errSignal = fault.With(sigterm, errors.New("a signal for the test"))

func demo(run func(*measure.Run) error) *measure.Benchmark {
	return &measure.Benchmark{
		Declaration: bench.Declaration{Name: "demo", Layouts: []string{printer.Table}}, Join: measure.OneProcess(""), Run: run,
	}
}

func row(i int) record.Result {
	return record.Result{Case: fmt.Sprint(i), Valid: true, Metrics: map[string]record.Metric{"time": bench.Time.Exactly(1)}}
}

func jsonOptions(t *testing.T) Options {
	dir := t.TempDir()
	return Options{Format: printer.JSON, Output: filepath.Join(dir, "out.json"), Workspace: dir, Quiet: true}
}

// catchExit makes the process's exit end only its goroutine.
func catchExit(p *process) <-chan int {
	codes := make(chan int, 2) // a deadline may follow
	p.exit = func(code int, _ bool) {
		codes <- code
		runtime.Goexit()
	}
	return codes
}

// checkInterrupted requires that what was printed is what was stored, with at least so many rows and no gap.
func checkInterrupted(t *testing.T, o Options, code, rows int) {
	t.Helper()
	printed, err := record.Read(o.Output)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := record.Read(filepath.Join(o.Workspace, "runs", printed.ID+".json"))
	if err != nil || !reflect.DeepEqual(printed, stored) {
		t.Fatalf("%v; printed %+v, but stored %+v", err, printed, stored)
	}
	if code != sigterm || stored.Status != record.Interrupted || len(stored.Results) < rows {
		t.Fatalf("code %d, status %s and %d rows", code, stored.Status, len(stored.Results))
	}
	for i, res := range stored.Results {
		if res.Case != fmt.Sprint(i) {
			t.Fatalf("row %d is %+v", i, res)
		}
	}
}

func TestSignalWhileResultsCome(t *testing.T) {
	const before = 20
	due, ended := make(chan struct{}), make(chan struct{})
	b := demo(func(r *measure.Run) error {
		for i := 0; ; i++ {
			select {
			case <-ended:
				return nil
			default:
			}
			r.Places[0].HugeBytes, r.PlacesChanged = int64(i), true
			r.Phase(fmt.Sprint("row ", i))
			r.Emit(row(i))
			if i == before {
				// The place changes once more, with nothing to order that against the other thread.
				close(due)
				r.Places[0].HugeBytes++
			}
		}
	})
	o := jsonOptions(t)
	s := newSession(Plan{Benchmark: b, Points: []bench.Args{{}}}, job.Site{}, o)
	codes := catchExit(s.process)
	go s.execute()
	<-due
	go s.halt(errSignal)
	code := <-codes
	close(ended)
	checkInterrupted(t, o, code, before)
}

func TestSignalWhileALaunchReports(t *testing.T) {
	const before = 20
	o := jsonOptions(t)
	text := encode(message{Part: &record.Part{Layout: printer.Table}})
	for i := range 2000 {
		res := row(i)
		text = append(text, encode(message{Result: &res})...)
	}
	messages := filepath.Join(o.Workspace, "messages")
	if err := os.WriteFile(messages, text, 0o666); err != nil {
		t.Fatal(err)
	}
	l := Launch{Plan: Plan{Benchmark: demo(nil), Points: []bench.Args{{}}}, Command: []string{"sh", "-c", `cat "$0"; exec sleep 600`, messages}}
	s := newSupervisor(l.Benchmark, o)
	codes := catchExit(s.process)
	go func() { s.end(finished, s.run([]Launch{l, l}, nil, nil)) }()
	for rows := 0; rows < before; runtime.Gosched() {
		s.report.do(func() { rows = len(s.report.record.Results) })
	}
	go s.halt(errSignal)
	checkInterrupted(t, o, <-codes, before)
	<-s.child.gone
}

func TestReleaseEndsTheWaitInSilence(t *testing.T) {
	closed := make(chan struct{})
	close(closed)
	if sleep(turn(1), closed) {
		t.Error("a released rank went on waiting")
	}
	if !sleep(0, closed) {
		t.Error("a rank that does not wait lost its message")
	}
}

func TestFailedShutdownIsStored(t *testing.T) {
	for _, c := range []struct {
		run, shutdown error
		code          int
		status        record.Status
	}{
		{nil, nil, 0, record.OK},
		{nil, errors.New("no shutdown, for the test"), fault.Failed, record.Failed},
		{nil, stall{"testing", grace}, fault.Failed, record.Timeout},
		{nil, errSignal, sigterm, record.Interrupted},
		{fault.With(fault.Invalid, errors.New("wrong data for the test")), stall{"testing", grace}, fault.Invalid, record.Invalid},
	} {
		o := jsonOptions(t)
		r := newReport(demo(nil), launch.Launcher{}, o)
		r.record.Launch.Runtime = "mpi"
		read := func() *record.Record {
			stored, err := record.Read(filepath.Join(o.Workspace, "runs", r.record.ID+".json"))
			if err != nil {
				t.Fatal(err)
			}
			return stored
		}
		_ = r.finishBeforeShutdown(c.run)
		if read().Status == record.OK {
			t.Errorf("%+v: a crash now would leave the status ok", c)
		}
		if code := r.endShutdown(c.shutdown); code != c.code || read().Status != c.status {
			t.Errorf("%+v: got %d and %s", c, code, read().Status)
		}
	}
}
