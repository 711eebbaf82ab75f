package harness

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// child is the launch that a supervisor has started.
type child struct {
	mu      sync.Mutex // held for good once a signal has come, so that nothing more starts
	process *os.Process
	gone    chan struct{} // closed when it has ended and its output is read
}

// run starts a launch, has its stdout read, and waits for its end.
func (c *child) run(l Launch, read func(io.Reader) error) error {
	cmd := exec.Command(l.Command[0], l.Command[1:]...)
	cmd.Env = os.Environ()
	for _, v := range l.Env {
		cmd.Env = append(cmd.Env, v.Name+"="+v.Text)
	}
	output, input := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = input, os.Stderr, grace // a wrapper's daemon may keep the pipe open
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}

	gone := make(chan struct{})
	defer close(gone)
	c.mu.Lock()
	err := cmd.Start()
	c.process, c.gone = cmd.Process, gone
	c.mu.Unlock()
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Wait()
		_ = input.Close()
	}()
	damage := read(output)
	if err := <-ended; err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s ended with %w", l.Command[0], err)
	}
	return damage
}

// stop ends the launch, by force if it takes too long. The caller holds mu.
func (c *child) stop() {
	// A child that has ended is refused here, before its number could mean another process.
	if c.process == nil || c.process.Signal(syscall.Signal(0)) != nil {
		return
	}
	terminate(c.process.Pid)
	select {
	case <-c.gone:
	case <-time.After(2 * grace):
		_ = c.process.Kill()
	}
}

// terminate sends SIGTERM to a child and to those below it that Ctrl-C would reach: the ones in this
// process group. Shell scripts and time(1) pass no signal on, and Intel MPI's mpirun is a script.
// Launchers put their ranks in groups of their own, and end them in order.
func terminate(child int) {
	below := map[int][]int{}
	entries, _ := os.ReadDir("/proc") // without it there is still the child
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent, group int
		// The program's name, in parentheses, may hold anything.
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group); err == nil && group == syscall.Getpgrp() {
			below[parent] = append(below[parent], pid)
		}
	}
	for queue := []int{child}; len(queue) > 0; queue = append(queue[1:], below[queue[0]]...) {
		_ = syscall.Kill(queue[0], syscall.SIGTERM) // it may have ended
	}
}
