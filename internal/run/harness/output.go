package harness

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"syscall"

	"gobench/internal/base/fault"
	"gobench/internal/base/outfile"
	"gobench/internal/results/printer"
	"gobench/internal/results/verdict"
)

// Deliver writes text to the file of --output, or else to stdout. A command that is refused, or fails
// before it prints, leaves the file as it was. Any other error is a verdict on what was printed.
func Deliver(path string, write func(io.Writer) error) error {
	out := &output{path: path}
	if err := out.open(); err != nil {
		return fault.With(fault.Usage, err)
	}
	buffered := bufio.NewWriter(out)
	err := write(buffered)
	if notWritten := buffered.Flush(); errors.Is(err, notWritten) {
		err = nil // close reports it
	}
	if err != nil && (!out.written || fault.Code(err) == fault.Usage) {
		out.discard()
		return err
	}
	return errors.Join(err, fault.With(fault.Failed, out.close()))
}

// output is stdout or the file of --output.
type output struct {
	path    string
	file    *outfile.File // nil until it is opened
	written bool
	refusal error // why it must not be opened
	atomic  bool  // see outfile.File
}

func (o *output) open() (err error) {
	switch {
	case o.refusal != nil:
		return o.refusal
	case o.file != nil:
	case o.path == "" || o.path == "-":
		o.file = outfile.Stdout()
	default:
		o.file, err = outfile.Open(o.path)
		if err != nil {
			return fmt.Errorf("--output: %w", err)
		}
		o.file.Atomic = o.atomic
	}
	return nil
}

func (o *output) Write(data []byte) (int, error) {
	if err := o.open(); err != nil || len(data) == 0 {
		return 0, err
	}
	o.written = true
	return o.file.Write(data)
}

// close returns the first error of all writes.
func (o *output) close() error {
	if o.file == nil {
		return nil
	}
	// A reader that has seen enough, such as head, is no failure.
	if err := o.file.Commit(); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot write the results: %w", err)
	}
	return nil
}

// discard reports whether an older file is left.
func (o *output) discard() bool { return o.file != nil && o.file.Discard() }

// hasResults reports whether a failed run has enough to replace an older file, which may be its own baseline.
// That takes a figure and, in a check, a host that was measured whole.
func (r *report) hasResults() bool {
	var figures, verdicts, measuredHost bool
	for _, res := range r.record.Results {
		figures = figures || len(res.Metrics) > 0 || r.describes && res.Valid
		if said := res.HostVerdict(); said != "" {
			verdicts, measuredHost = true, measuredHost || said != verdict.Failed.String()
		}
	}
	return figures && (measuredHost || !verdicts)
}

// markStarted replaces a file that tells the machine's state with one that says "incomplete". A run that is
// killed then leaves no older verdict behind.
func (r *report) markStarted() {
	r.do(func() {
		if r.Relay || !printer.IsState(r.Format) || r.out.open() != nil || r.out.file.IsStream() {
			return // open reports the error, once all ranks can agree on it
		}
		if err := cmp.Or(printer.New(r.Format, r.out, r.record, r.Tables).End(), r.out.file.Commit()); err != nil {
			r.out.refusal = fmt.Errorf("--output: %w; --format %s replaces the file in one step, so its folder must be writable", err, r.Format)
		}
		r.out.file, r.out.written = nil, false
	})
}

// closeOutput replaces the file of --output, unless the run has failed without results and the file holds figures.
func (r *report) closeOutput() error {
	if code := fault.Code(r.failure); code == 0 || code == fault.Short || r.out.written && (r.hasResults() || printer.IsState(r.Format)) {
		return r.out.close()
	}
	if r.out.discard() {
		r.noteOnce(fmt.Sprintf("there are no results, so %s is left as it was", r.Output))
	}
	return nil
}
