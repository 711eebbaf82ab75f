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
func (r *report) finishBeforeShutdown(err error) error {
	r.do(func() {
		if r.record.Launch.Runtime == "" || r.Relay && err != nil {
			return
		}
		r.shutdownError = errNoShutdown
		if r.Relay {
			r.send(message{Ended: outcomeOf(0, errNoShutdown)})
		}
	})
	return r.finish(err)
}

func (r *report) withFailedShutdown() *record.Record {
	failed := *r.record
	if failed.Status != record.OK {
		failed.Error += "; then " + r.shutdownError.Error()
		return &failed
	}
	failed.Status, failed.Error = statusOf(r.shutdownError), r.shutdownError.Error()
	failed.Judge(r.short)
	return &failed
}

// endShutdown stores how the shutdown ended, and returns the exit code for err: that of an earlier
// failure, if it was more severe. Before or after a shutdown it stores nothing.
func (r *report) endShutdown(err error) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !errors.Is(r.shutdownError, errNoShutdown) {
		return fault.Code(err)
	}
	r.shutdownError = err
	if r.Relay {
		r.send(message{Ended: outcomeOf(0, err)})
	} else if r.journal != nil {
		r.store()
	}
	if severity(r.failure) > severity(err) {
		return fault.Code(r.failure)
	}
	return fault.Code(err)
}
