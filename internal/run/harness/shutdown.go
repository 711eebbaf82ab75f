package harness

import (
	"errors"

	"gobench/internal/base/fault"
	"gobench/internal/results/record"
)

// A library may crash as it shuts down, so the results are printed and stored before that. A crash leaves
// no chance to write, so the record is first stored as it should read after one, and then corrected.
var errNoShutdown = errors.New("crashed or was killed while shutting the library down, after the last result")

// finishBeforeShutdown is finish for a job that has yet to close its library. endShutdown must follow.
func (r *report) finishBeforeShutdown(err error) int {
	r.do(func() {
		r.shuttingDown = r.record.Launch.Runtime != "" && (err == nil || !r.Relay)
		if r.shuttingDown && r.Relay {
			r.send(message{Ended: &outcome{Code: fault.Failed, Error: errNoShutdown.Error()}})
		}
	})
	return r.finish(err)
}

// toStore returns the record as it should read if the process ended here.
func (r *report) toStore() *record.Record {
	if r.shuttingDown {
		return r.withFailedShutdown(errNoShutdown)
	}
	return r.record
}

func (r *report) withFailedShutdown(err error) *record.Record {
	failed := *r.record
	if failed.Status != record.OK {
		failed.Error += "; then " + err.Error()
		return &failed
	}
	failed.Status, failed.Error = record.Failed, err.Error()
	if _, stalled := errors.AsType[stall](err); stalled {
		failed.Status = record.Timeout
	} else if fault.Code(err) > fault.Signal {
		failed.Status = record.Interrupted
	}
	failed.Judge(r.short)
	return &failed
}

// endShutdown stores how the shutdown ended, and returns the exit code for err: that of an earlier
// failure, if it was graver. Before or after a shutdown it stores nothing.
func (r *report) endShutdown(err error) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.shuttingDown {
		return fault.Code(err)
	}
	r.shuttingDown = false
	if r.Relay {
		r.send(message{Ended: &outcome{Code: fault.Code(err), Error: errorText(err)}})
	} else if r.journal != nil {
		final := r.record
		if err != nil {
			final = r.withFailedShutdown(err)
		}
		_, notStored := r.journal.Finish(final)
		r.stored(notStored)
	}
	if gravity(r.failure) > gravity(err) {
		return fault.Code(r.failure)
	}
	return fault.Code(err)
}
