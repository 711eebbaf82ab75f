package harness

import (
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"gobench/internal/base/text"
	"gobench/internal/results/printer"
)

// A terminal gets one line of progress, which is replaced. Any other stderr, such as a rank's under a launcher or a job's
// log, gets a few plain lines. A launch of `gobench run` sends its progress to that. There is no timer: only the thread
// that measures knows when nothing is being timed.

const (
	eraseLine = "\r\x1b[K"
	// relayPause is the least time between two messages of progress.
	relayPause = 2 * time.Second
)

// display is the state of what shows progress.
type display struct {
	terminal bool          // stderr is one
	line     string        // on the terminal now
	last     time.Duration // into the run, when progress was last written to a log or relayed
}

func stderrIsTerminal() bool {
	_, err := unix.IoctlGetTermios(unix.Stderr, unix.TCGETS)
	return err == nil && os.Getenv("TERM") != "dumb"
}

// erase makes room on the terminal for other output.
func (d *display) erase() {
	if d.line != "" {
		fmt.Fprint(os.Stderr, eraseLine)
		d.line = ""
	}
}

// showProgress reports whether it wrote anything. lasting is as for measure.Display.
func (r *report) showProgress(point int, status string, lasting time.Duration) (wrote bool) {
	if r.Quiet || r.Progress == 0 {
		return false
	}
	r.do(func() {
		elapsed := time.Since(r.record.Started)
		if r.Relay {
			if wrote = r.isDue(elapsed, lasting, min(r.Progress, relayPause)); wrote {
				r.send(message{Progress: &progress{status, lasting}})
			}
			return
		}
		if r.turn != nil {
			status = r.turn.phase()
		} else if r.record.Points > 1 && point < r.record.Points {
			status = fmt.Sprintf("point %d of %d, %s", point+1, r.record.Points, status)
		}
		status = text.Line(status)
		switch {
		case r.terminal:
			r.line, wrote = progressLine(status, terminalColumns()), true
			fmt.Fprint(os.Stderr, r.line)
		case r.turn != nil || r.isBetweenRows(point): // an experiment notes its rounds
		case r.isDue(elapsed, lasting, logPause(r.Progress, elapsed)):
			wrote = true
			fmt.Fprintf(os.Stderr, "gobench: after %v: %s\n", elapsed.Round(time.Second), status)
		}
	})
	return wrote
}

// logPause grows with the run, so that an hour gives a few dozen lines.
func logPause(least, elapsed time.Duration) time.Duration {
	const growsAfter, longest = 40 * time.Second, 10 * time.Minute
	return max(least, time.Duration(min(float64(least)*float64(elapsed)/float64(growsAfter), float64(longest))))
}

// isDue reports whether the pause is over, or will be before the next chance to write. It then begins the next pause.
func (d *display) isDue(elapsed, lasting, pause time.Duration) bool {
	due := elapsed-d.last >= pause || lasting >= pause
	if due {
		d.last = elapsed
	}
	return due
}

// isBetweenRows reports whether a line on stderr could land among rows that a program reads, if both go to one log as
// Slurm's do. The rows themselves then show how far the run is.
func (r *report) isBetweenRows(point int) bool {
	results := r.record.Results
	if !r.out.written || r.out.file == nil || !r.out.file.IsStream() || len(results) == 0 {
		return false
	}
	last := &results[len(results)-1]
	inSweep := last.Point == point && slices.ContainsFunc(last.Axes, func(axis string) bool { return last.Params[axis].IsNumber() })
	return inSweep || printer.IsDocument(r.Format)
}

func terminalColumns() int {
	if size, err := unix.IoctlGetWinsize(unix.Stderr, unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		return int(size.Col)
	}
	return 80
}

// progressLine does not wrap, or it could not be erased. It leaves the cursor at its start, so that
// what a wrapper or a pipe's reader prints replaces it.
func progressLine(phase string, columns int) string {
	return fmt.Sprintf("%.*s…\r", max(0, columns-2), phase)
}
