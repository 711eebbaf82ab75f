package harness

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const eraseLine = "\r\x1b[K"

func stderrIsTerminal() bool {
	_, err := unix.IoctlGetTermios(unix.Stderr, unix.TCGETS)
	return err == nil && os.Getenv("TERM") != "dumb"
}

func (r *report) showPhase(point int, phase string) {
	if r.terminal {
		r.do(func() {
			if r.turn != nil {
				phase = r.turn.phase()
			} else if r.record.Points > 1 {
				phase = fmt.Sprintf("%d of %d points done; %s", point, r.record.Points, phase)
			}
			columns := 80
			if size, err := unix.IoctlGetWinsize(unix.Stderr, unix.TIOCGWINSZ); err == nil && size.Col > 0 {
				columns = int(size.Col)
			}
			fmt.Fprint(os.Stderr, progressLine(phase, columns))
		})
	}
}

// progressLine does not wrap, or it could not be erased. It leaves the cursor at its start, so that
// what a wrapper or a pipe's reader prints replaces it.
func progressLine(phase string, columns int) string {
	return fmt.Sprintf("%.*s…\r", max(0, columns-2), phase)
}
