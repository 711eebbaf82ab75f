package harness

import (
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gobench/internal/base/fault"
	"gobench/internal/measure"
)

// stall is the error of a run that has stopped making progress.
type stall struct {
	phase   string
	timeout time.Duration
}

func (s stall) Error() string {
	return fmt.Sprintf("no progress for %g s while %s; raise --timeout if the machine is only slow", s.timeout.Seconds(), s.phase)
}

// watchdog waits for a signal or a stall. It sleeps until one is due, so it costs the samples nothing.
type watchdog struct {
	last  atomic.Int64 // when progress was made
	phase atomic.Pointer[string]
}

// watch calls halt on a signal or a stall.
func (w *watchdog) watch(timeout time.Duration, halt func(error)) {
	w.progress("starting")
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// With this, a closed pipe is an error from Write, and the run is still stored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { halt(w.wait(timeout, signals)) }()
}

func (w *watchdog) wait(timeout time.Duration, signals <-chan os.Signal) error {
	for {
		var due <-chan time.Time
		deadline := time.Duration(w.last.Load()) + timeout
		if timeout > 0 {
			left := deadline - measure.Now()
			if left <= 0 {
				return stall{*w.phase.Load(), timeout}
			}
			due = time.After(left)
		}
		select {
		case <-due:
			// To wake this late is to have been suspended, by the scheduler or from the keyboard.
			if measure.Now()-deadline > time.Second {
				w.progress("")
			}
		case s := <-signals:
			n, _ := s.(syscall.Signal)
			return fault.With(fault.Signal+int(n), fmt.Errorf("interrupted by %s while %s", unix.SignalName(n), *w.phase.Load()))
		}
	}
}

// progress restarts the time-out. A phase that is not empty names what happens from now on.
func (w *watchdog) progress(phase string) {
	w.last.Store(int64(measure.Now()))
	if phase != "" {
		named := phase // so that only this branch allocates
		w.phase.Store(&named)
	}
}
