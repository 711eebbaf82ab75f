package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// socket is a descriptor with its identity, since a library may close it and the number be used again.
type socket struct {
	fd    int
	inode uint64
}

// socketAt returns the zero socket if the descriptor is none.
func socketAt(fd int) socket {
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return socket{}
	}
	return socket{fd, stat.Ino}
}

// hydraSocket returns the connection that Hydra gives each rank for its library.
func hydraSocket() socket {
	fd, err := strconv.Atoi(os.Getenv("PMI_FD"))
	if err != nil {
		return socket{}
	}
	return socketAt(fd)
}

// CanAbort reports whether Abort would reach the launcher.
func (l Launcher) CanAbort() bool { return l.pmi != socket{} && l.pmi == socketAt(l.pmi.fd) }

// Abort has Hydra end the job with an exit code, from a rank that has no library to ask. Hydra would leave
// the others waiting for that rank. Under srun, see Release.
func (l Launcher) Abort(code int) {
	if l.CanAbort() {
		_, _ = unix.Write(l.pmi.fd, fmt.Appendf(nil, "cmd=abort exitcode=%d\n", code)) // failing that, the others time out
	}
}

// releaseSignal tells the ranks of a Slurm step that one of them will not join. srun would leave them waiting,
// and an abort through PMI or --kill-on-bad-exit would replace the exit code with a signal's. Other programs
// ignore this signal, so the scripts and profilers around the ranks run on.
const releaseSignal = unix.SIGWINCH

// slurmStep returns the step that this process is in, as JOB.STEP, or nothing.
func slurmStep() string {
	job, err1 := strconv.ParseUint(os.Getenv("SLURM_JOB_ID"), 10, 32)
	step, err2 := strconv.ParseUint(os.Getenv("SLURM_STEP_ID"), 10, 32)
	if err1 != nil || err2 != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", job, step)
}

// CanRelease reports whether Release would reach the other ranks.
func (l Launcher) CanRelease() bool {
	if l.step == "" {
		return false
	}
	_, err := exec.LookPath("scancel")
	return err == nil
}

// Release tells the ranks of this step to stop waiting for this one. It needs CanRelease.
func (l Launcher) Release() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = exec.CommandContext(ctx, "scancel", fmt.Sprintf("--signal=%d", releaseSignal), l.step).Run() // failing that, the others time out
}

// Released returns a channel that is closed once any rank has called Release. It is nil outside a Slurm
// step, and on a terminal, where the signal means that the window has changed.
func (l Launcher) Released() <-chan struct{} {
	if l.step == "" || hasTerminal() {
		return nil
	}
	signals, released := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, releaseSignal)
	go func() {
		<-signals
		close(released)
	}()
	return released
}
