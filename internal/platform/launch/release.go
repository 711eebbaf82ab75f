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
