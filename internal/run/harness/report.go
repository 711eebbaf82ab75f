package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
	"gobench/internal/results/levels"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// report is all the output of a run: the record, its journal, the results and the notes on stderr.
// It does nothing off rank 0, or once it is finished. The watchdog may finish it at any moment.
type report struct {
	rank atomic.Int64 // the launcher's, until the library is up

	mu sync.Mutex
	Options
	record  *record.Record
	journal *record.Journal // nil before the job has started, and if it cannot be written
	begun   bool
	out     *output
	printer printer.Printer
	failure error // the first
	short   bool  // something fell short, even if a more severe failure gives the exit code
	noted   map[string]bool
	display
	finished bool
	turn     *sideTurn // nil but in a launch of an experiment
	// describes marks a tool such as doctor, whose results have no figures.
	describes bool
	// shutdownError is what the stored record says of the library's shutdown: errNoShutdown while that goes on.
	shutdownError error
}

func layoutOf(b *measure.Benchmark, format string) string {
	if slices.Contains(b.Layouts, format) {
		return format
	}
	return b.Layouts[0]
}

func newReport(b *measure.Benchmark, l launch.Launcher, o Options) *report {
	r := &report{
		Options: o, record: record.New(o.Command, layoutOf(b, o.Format), o.Labels), out: &output{path: o.Output, atomic: printer.IsState(o.Format)},
		noted: map[string]bool{}, display: display{terminal: stderrIsTerminal()}, describes: b.Tool,
	}
	r.record.Bench, r.record.Env = b.Recorded(), record.Environment(os.Environ())
	r.record.SuiteName = o.SuiteName
	r.record.Launch = record.Launch{Ranks: max(1, l.Size), Launcher: string(l.Kind)}
	r.printer = printer.New(o.Format, r.out, r.record, o.Tables)
	r.rank.Store(int64(l.Rank))
	return r
}

// do runs f if this is the rank that reports and it has not finished.
func (r *report) do(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rank.Load() == 0 && !r.finished {
		r.erase()
		f()
	}
}

func (r *report) note(text string) { r.do(func() { r.noteOnce(text) }) }

func (r *report) noteOnce(text string) {
	if r.Quiet || r.noted[text] || r.turn != nil {
		return
	}
	r.noted[text] = true
	if r.Relay {
		r.send(message{Note: text})
	} else {
		fmt.Fprintln(os.Stderr, "gobench:", text)
	}
}

// joined records the library, and the variables that were set for it.
func (r *report) joined(j job.Job) {
	r.rank.Store(int64(j.Rank()))
	r.do(func() {
		l := j.Describe()
		l.Ranks, l.Launcher, l.Applied = j.Size(), r.record.Launch.Launcher, map[string]string{}
		for name, value := range record.Environment(os.Environ()) {
			if old, set := r.record.Env[name]; !set || old != value {
				l.Applied[name] = value
			}
		}
		r.record.Launch = l
	})
}

// open makes sure, before anything is measured, that the results can be written.
func (r *report) open() (err error) {
	r.do(func() { err = fault.With(fault.Usage, r.out.open()) })
	return err
}

func (r *report) begin(points int, swept []string, nodes []record.Node) {
	r.do(func() {
		r.record.Points, r.record.Swept = points, swept
		r.setNodes(nodes)
		r.beginJournal()
	})
}

func (r *report) beginJournal() {
	first := !r.begun
	r.begun = true
	if !first || r.NoRecord {
		return
	}
	dir, err := record.Workspace(r.Workspace)
	if err == nil {
		r.journal, err = record.Begin(dir, r.record)
	}
	r.checkStored(err)
}

// checkStored gives up on the journal after an error. That never costs the printed results.
func (r *report) checkStored(err error) {
	if err != nil {
		r.journal = nil
		complain(fmt.Errorf("warning: this run cannot be stored: %w; choose another --workspace, or give --no-record", err))
	}
}

// setNodes copies the nodes, since the benchmark may change the ranks' places while the watchdog writes the record.
func (r *report) setNodes(nodes []record.Node) {
	if slices.EqualFunc(nodes, r.record.Nodes, samePlaces) {
		return
	}
	r.record.Nodes = slices.Clone(nodes)
	for i := range nodes {
		hosts := slices.Clone(nodes[i].Hosts)
		for h := range hosts {
			hosts[h].Ranks = slices.Clone(hosts[h].Ranks)
		}
		r.record.Nodes[i].Hosts = hosts
	}
	if r.Relay {
		r.send(message{Part: &record.Part{Layout: r.record.Layout, Env: r.record.Env, Nodes: r.record.Nodes, Launch: r.record.Launch}})
	} else if r.journal != nil {
		r.checkStored(r.journal.Head(r.record))
	}
}

// samePlaces compares all that can change in a node.
func samePlaces(a, b record.Node) bool {
	return slices.EqualFunc(a.Hosts, b.Hosts, func(a, b record.Host) bool { return slices.Equal(a.Ranks, b.Ranks) })
}

func (r *report) add(res record.Result) {
	r.do(func() {
		if !res.Finite() {
			res.Metrics, res.Info, res.Valid = nil, nil, false
			res.Headline, res.HeadlineOrder = "", 0
			res.Error = "a figure is not finite; the samples are too short for the clock"
		}
		if r.Relay {
			r.send(message{Result: &res})
		} else {
			r.keep(res)
		}
	})
}

// keep stores and prints a result. One whose figures are unchecked or wrong fails the run.
func (r *report) keep(res record.Result) {
	if len(res.Metrics) == 0 {
		res.Metrics = map[string]record.Metric{}
	} else if !res.Valid {
		res.Error = cmp.Or(res.Error, "the data was not checked")
		r.fail(fault.With(fault.Invalid, errors.New("data check failed: "+res.Error)))
	}
	r.record.Results = append(r.record.Results, res)
	if r.journal != nil {
		r.checkStored(r.journal.Add(&res))
	}
	if res.Skipped != "" {
		r.noteOnce("skipped: " + res.Skipped)
	}
	r.printer.Row(&res)
}

// severity orders the exit codes: falling short, a failure to measure, wrong data, a signal.
func severity(err error) int {
	switch code := fault.Code(err); code {
	case fault.Short:
		return 1
	case fault.Failed, fault.Usage:
		return 2
	default:
		return code
	}
}

// fail prints an error once, and keeps the first of the most severe.
func (r *report) fail(err error) {
	if err == nil {
		return
	}
	err = r.turn.blame(err)
	r.short = r.short || fault.Code(err) == fault.Short
	if severity(err) > severity(r.failure) {
		r.failure = err
	}
	if !r.noted[err.Error()] {
		r.noted[err.Error()] = true
		complain(err)
	}
}

func (r *report) endPoint(point int, err error) {
	r.do(func() {
		if r.Relay {
			r.send(message{Done: outcomeOf(point, err)})
			return
		}
		r.printer.EndPoint()
		// A row may have failed without an error from the benchmark.
		for i := len(r.record.Results) - 1; err == nil && i >= 0 && r.record.Results[i].Point == point; i-- {
			if res := &r.record.Results[i]; res.Error != "" && !printer.HasRow(*res) {
				err = errors.New(res.Error)
			}
		}
		if err != nil && r.record.Points > 1 && r.turn == nil {
			err = fmt.Errorf("point %d: %w", point, err)
		}
		r.fail(err)
	})
}

// statusOf returns the status of a run that ends with this error.
func statusOf(err error) record.Status {
	_, stalled := errors.AsType[stall](err)
	switch code := fault.Code(err); {
	case stalled:
		return record.Timeout
	case code > fault.Signal:
		return record.Interrupted
	case code == fault.Invalid:
		return record.Invalid
	case code == 0 || code == fault.Short:
		return record.OK
	}
	return record.Failed
}

// finish stores the record, ends the output and returns the failure that gives the exit code, which it has
// printed. A second call, for what went wrong on the way out, only prints its error.
func (r *report) finish(err error) (failure error) {
	late := r.rank.Load() == 0
	r.do(func() {
		late, r.finished, r.turn, failure = false, true, nil, err
		if !r.Relay {
			failure = r.conclude(err)
		} else if err != nil {
			r.send(message{Ended: outcomeOf(0, err)})
		}
	})
	if late && err != nil {
		complain(err)
	}
	return failure
}

func (r *report) conclude(err error) error {
	for _, w := range r.record.Warnings() {
		if e := r.record.Experiment; e != nil {
			if r.Format == printer.Table && len(e.Rounds) > 0 { // the answer has it, under its side
				continue
			}
			w.Rows = ""
		}
		if !r.noted["warning: "+w.Text] { // by Warnf, when it came up
			r.noteOnce("warning: " + w.String())
		}
	}
	r.fail(err)
	r.record.Status = statusOf(r.failure)
	if statusOf(err) == record.Timeout { // even after a more severe failure
		r.record.Status = record.Timeout
	}
	if r.record.Status != record.OK {
		r.record.Error = r.failure.Error()
	}
	r.record.Judge(r.short)
	levels.AddToSweeps(r.record)
	r.record.Seconds = time.Since(r.record.Started).Seconds()
	// A command that was refused before it started is not a run.
	if r.begun || fault.Code(r.failure) != fault.Usage {
		// The note comes first, or Open MPI 5 could splice it into a document that it is still passing on.
		if path := r.store(); path != "" && (r.failure == nil || slices.ContainsFunc(r.record.Results, printer.HasRow)) {
			r.noteOnce(fmt.Sprintf("run %s is stored in %s", r.record.ID, path))
		}
		r.fail(r.printer.End())
	} else if printer.IsState(r.Format) {
		r.fail(r.printer.End())
	}
	r.fail(r.closeOutput())
	return r.failure
}

// store writes the record as it should read if the process ended here, and returns its path, if any.
func (r *report) store() string {
	r.beginJournal()
	if r.journal == nil {
		return ""
	}
	stored := r.record
	if r.shutdownError != nil {
		stored = r.withFailedShutdown()
	}
	path, err := r.journal.Finish(stored)
	r.checkStored(err)
	return path
}
