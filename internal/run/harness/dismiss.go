package harness

import (
	"os"
	"time"

	"gobench/internal/base/fault"
)

// stayOutOfStep is stayOut under srun. A fault of a host is told at once, by its first rank, so that every
// such host is named.
func (s *session) stayOutOfStep(err error) int {
	l, code := s.site.Launcher, fault.Code(err)
	if l.Rank == 0 {
		code = s.leave(s.report.finish(err))
	} else if s.stop(); l.LocalRank == 0 {
		complainAlone(l.Rank, err)
	} else {
		// To be still waiting after the host's first rank is to have failed alone.
		if s.awaitDismissal(turn(l.Rank) + grace/2) {
			return code
		}
		complainAlone(l.Rank, err)
		l.Dismiss()
		return code
	}
	s.dismiss()
	return code
}

// dismiss ends the other ranks' wait for this one, unless a lower rank does so first. Waiting for its turn
// gives them the time to start, and spares Slurm a request from every host.
func (s *session) dismiss() {
	if l := s.site.Launcher; l.CanDismiss() && !s.awaitDismissal(turn(l.Rank)) {
		l.Dismiss()
	}
}

func (s *session) awaitDismissal(limit time.Duration) bool {
	select {
	case <-s.dismissed:
		return true
	case <-time.After(limit):
		return false
	}
}

// leaveIfDismissed ends a rank that is waiting inside its library for one that has told why it stays out.
func (s *session) leaveIfDismissed(waitOver <-chan struct{}) {
	select {
	case <-s.dismissed:
		s.stop()
		os.Exit(fault.Failed)
	case <-waitOver:
	}
}
