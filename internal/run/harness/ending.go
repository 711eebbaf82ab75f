package harness

import (
	"math/bits"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/platform/launch"
)

// grace is how long rank 0 is given to store its record. The other ranks wait for that, because a
// launcher kills the job within milliseconds of the first rank that leaves.
const grace = 2 * time.Second

// drain is the pause before an abort. Hydra drops the output that it has not passed on when the abort comes.
const drain = grace / 10

// turn is how long a rank keeps quiet about what rank 0, or another rank below it, would also report.
// Whichever reports first ends the job, so the user reads one message.
func turn(rank int) time.Duration {
	return grace + time.Duration(bits.Len(uint(rank)))*1500*time.Millisecond
}

// cause says why a process ends.
type cause int

const (
	finished      cause = iota // the command is done, and any failure has been printed
	finishedAlone              // the same, for doctor's rank 0, which goes on without the ranks that it cannot join
	refused                    // an error came before there was a plan
	notJoined                  // this rank could not join the job; the others may be waiting inside their library
	released                   // this rank was waiting there, and another has said that it will not join
	halted                     // the watchdog has seen a signal or a stall
	failedAlone                // the main thread has failed, and the other ranks do not know
)

// situation is all that the ending depends on.
type situation struct {
	cause       cause
	code        int // of the error
	rank        int
	launcher    launch.Kind
	firstOnHost bool
	// The ways that the process has to end others.
	hasLibrary, canAbort, canRelease, hasChild bool
}

// announcement is what a rank says of the error.
type announcement int

const (
	silent  announcement = iota
	forJob               // rank 0 prints it and finishes the record, whose failure may give another exit code
	forRank              // a rank prints it with its number and host
)

// action is how a process ends the others.
type action int

const (
	none          action = iota
	abortLibrary         // as MPI_Abort does
	abortLauncher        // Hydra would leave the others waiting
	releaseRanks         // so would srun. If another rank does it first, that ends both wait and pause, and this one exits
	stopChild            // after the record is stored, in case SIGKILL follows
)

// ending is the steps by which a process ends, in their order.
type ending struct {
	deadline time.Duration // if not 0, exit after it at the latest: the disk or a pipe may be what is stuck
	wait     time.Duration // to be alive after this is to have failed alone
	yields   bool          // during the wait, the watchdog may still take the signal that ends this rank
	announce announcement
	pause    time.Duration
	action   action
	code     int
	// skipHandlers leaves out C's exit handlers, since a thread may be inside the library that they take apart.
	// Otherwise they must run, or MPICH kills the other ranks.
	skipHandlers bool
}

// decide says how a process ends. Only rank 0 reports an outcome that the ranks share: every launcher passes
// its code on, and if all ranks failed, Open MPI would kill rank 0 while it is still writing.
func decide(s situation) ending {
	e := ending{code: s.code, announce: forJob}
	if s.rank != 0 {
		e.wait, e.announce = turn(s.rank), forRank
	}
	switch {
	case s.cause == finishedAlone && s.canRelease:
		return ending{code: s.code, pause: turn(s.rank), action: releaseRanks}
	case s.cause == finished || s.cause == finishedAlone:
		return ending{code: s.code}
	case s.cause == released:
		return ending{code: s.code, skipHandlers: true}

	case s.cause == halted:
		e.skipHandlers = true
		switch {
		case s.hasChild:
			e.deadline, e.action = 2*grace+grace/4, stopChild
		case s.rank == 0:
			e.deadline = 2 * grace
		case s.code > fault.Signal: // rank 0 gets it too
			e.wait, e.announce = grace, silent
		}
	case s.cause == failedAlone:
		e.skipHandlers, e.yields = true, s.rank != 0 // often every rank has failed alike
		if s.hasLibrary {
			e.pause, e.action = drain, abortLibrary
		}

	case s.cause == notJoined && s.canRelease && s.code != fault.Usage: // bad usage is the same on all ranks
		e.action = releaseRanks
		if s.rank == 0 || s.firstOnHost {
			// Every faulty host is named at once. The pause gives the other ranks time to start, and
			// spares Slurm a request from every host.
			e.wait, e.pause = 0, turn(s.rank)
		} else {
			e.wait += grace / 2 // longer than the host's first rank
		}
	case s.cause == notJoined && s.canAbort:
		e.pause, e.action = drain, abortLauncher

	// The rest is left to the launcher. Open MPI ends the job when a rank fails.
	case s.rank == 0 || s.launcher == launch.OpenMPI:
	// Others let the job run on, so no rank need wait. Only a fault of a host is printed, by its first rank.
	case s.code == fault.Usage || !s.firstOnHost:
		return ending{}
	default:
		e.wait = 0
	}
	return e
}
