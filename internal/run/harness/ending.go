package harness

import (
	"fmt"
	"math/bits"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gobench/internal/base/fault"
	"gobench/internal/measure"
	"gobench/internal/platform/launch"
	"gobench/internal/platform/machine"
)

// grace is how long rank 0 is given to store its record. The other ranks wait for that, because a
// launcher kills the job within milliseconds of the first rank that leaves.
const grace = 2 * time.Second

// turn is how long a rank keeps quiet about what rank 0, or another rank below it, would also report.
// Whichever reports first ends the job, so the user reads one message.
func turn(rank int) time.Duration {
	return grace + time.Duration(bits.Len(uint(rank)))*1500*time.Millisecond
}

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
	// end is taken, and never given back, by whichever thread ends the process.
	end sync.Mutex
}

// watch calls halt, which must not return, on a signal or a stall.
func (w *watchdog) watch(timeout time.Duration, halt func(error)) {
	w.kick("starting")
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// With this, a closed pipe is an error from Write, and the run is still stored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		err := w.wait(timeout, signals)
		w.stop()
		halt(err)
	}()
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
				w.kick("")
			}
		case s := <-signals:
			n, _ := s.(syscall.Signal)
			return fault.With(fault.Signal+int(n), fmt.Errorf("interrupted by %s while %s", unix.SignalName(n), *w.phase.Load()))
		}
	}
}

func (w *watchdog) kick(phase string) {
	w.last.Store(int64(measure.Now()))
	if phase != "" {
		named := phase // so that only this branch allocates
		w.phase.Store(&named)
	}
}

// stop claims the end of the process. It blocks for good if another thread has.
func (w *watchdog) stop() { w.end.Lock() }

// halt ends the process from the watchdog. It runs no exit handlers, since the main thread may be
// inside the library that they would take apart.
func (s *session) halt(err error) {
	code, rank := fault.Code(err), int(s.report.rank.Load())
	switch {
	case rank == 0:
		time.AfterFunc(2*grace, func() { os.Exit(fault.Code(err)) }) // the disk or the pipe may be what is stuck
		s.report.finish(err)
		code = s.report.endShutdown(err)
	case code > fault.Signal:
		time.Sleep(grace)
	default:
		time.Sleep(turn(rank))
		complainAlone(rank, err)
	}
	os.Exit(code)
}

// fatal ends the job from the main thread, after a failure that the other ranks do not know of.
func (s *session) fatal(err error) {
	code, rank := fault.Code(err), int(s.report.rank.Load())
	if rank != 0 {
		// Often every rank has failed alike. The watchdog is still free to take the signal that ends this one.
		s.kick("")
		time.Sleep(turn(rank))
	}
	if s.stop(); rank == 0 {
		s.report.finish(err)
		code = s.report.endShutdown(err)
	} else {
		complainAlone(rank, err)
	}
	if s.job != nil {
		time.Sleep(grace / 10) // Hydra drops the output that it has not passed on when the abort comes
		time.AfterFunc(grace, func() { os.Exit(code) })
		s.job.Abort(code)
	}
	os.Exit(code)
}

func complain(err error) { fmt.Fprintln(os.Stderr, "gobench:", err) }

func complainAlone(rank int, err error) {
	complain(fmt.Errorf("rank %d on %s: %w", rank, machine.Here().Host, err))
}

// stayOut reports that this rank could not join the job, and returns its exit code. The others may be
// waiting for it inside their library.
func (s *session) stayOut(err error) int {
	l, code := s.site.Launcher, fault.Code(err)
	if l.CanDismiss() && code != fault.Usage { // bad usage is the same on all ranks
		return s.stayOutOfStep(err)
	}
	aborts := l.CanAbort() && !s.Benchmark.Tool // doctor's rank 0 goes on alone, and would not end the wait below
	if l.Rank == 0 {
		code = s.leave(s.report.finish(err))
	} else if s.stop(); aborts {
		time.Sleep(turn(l.Rank)) // to be alive after this is to have failed alone
		complainAlone(l.Rank, err)
	} else {
		return Refuse(l, err)
	}
	if aborts {
		time.Sleep(grace / 10) // as in fatal
		l.Abort(code)
	}
	return code
}

// Refuse reports an error from before any library is up, and returns this rank's exit code. Rank 0
// most likely has the same error, and speaks for the job.
func Refuse(l launch.Launcher, err error) int {
	switch {
	case l.Rank == 0:
		complain(err)
		return fault.Code(err)
	case l.Kind == launch.OpenMPI:
		// It ends the job when a rank fails. To be alive after the wait is to have failed alone.
		time.Sleep(turn(l.Rank))
	case fault.Code(err) == fault.Usage || l.LocalRank != 0:
		// Other launchers let the rest run on, so only a fault of a host is told, by its first rank.
		return 0
	}
	complainAlone(l.Rank, err)
	return fault.Code(err)
}
