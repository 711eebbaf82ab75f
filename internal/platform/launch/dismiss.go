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

// dismissal tells the ranks of a Slurm step that one of them will not join. srun would leave them waiting,
// and an abort through PMI or --kill-on-bad-exit would replace the exit code with a signal's. Other programs
// ignore this signal, so the scripts and profilers around the ranks run on.
const dismissal = unix.SIGWINCH

// slurmStep returns the step that this process is in, as JOB.STEP, or nothing.
func slurmStep() string {
	job, err1 := strconv.ParseUint(os.Getenv("SLURM_JOB_ID"), 10, 32)
	step, err2 := strconv.ParseUint(os.Getenv("SLURM_STEP_ID"), 10, 32)
	if err1 != nil || err2 != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", job, step)
}

// CanDismiss reports whether Dismiss would reach the other ranks.
func (l Launcher) CanDismiss() bool {
	if l.step == "" {
		return false
	}
	_, err := exec.LookPath("scancel")
	return err == nil
}

// Dismiss tells the ranks of this step to stop waiting for this one. It needs CanDismiss.
func (l Launcher) Dismiss() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = exec.CommandContext(ctx, "scancel", fmt.Sprintf("--signal=%d", dismissal), l.step).Run() // failing that, the others time out
}

// Dismissed returns a channel that is closed once any rank has called Dismiss. It is nil outside a Slurm
// step, and on a terminal, where the signal means that the window has changed.
func (l Launcher) Dismissed() <-chan struct{} {
	if l.step == "" || hasTerminal() {
		return nil
	}
	signals, dismissed := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, dismissal)
	go func() {
		<-signals
		close(dismissed)
	}()
	return dismissed
}
