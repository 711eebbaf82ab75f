package cgo

/*
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

// The child runs none of Go's code, not even a signal handler. It leaves when the pipe has no writer left.
static pid_t gb_fork_idle(int from, int to) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid_t child = fork();
	if (child == 0) {
		char nothing;
		close(to);
		_exit(read(from, &nothing, 1) != 0);
	}
	int cause = errno;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = cause;
	return child;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"syscall"
)

// ForkIdle makes n children with libc's fork, so that libraries' fork handlers run. They sleep until end is
// called or this process is gone. The error of end tells of those that died another way.
func ForkIdle(n int) (end func() error, err error) {
	var pipe [2]int
	if err := syscall.Pipe2(pipe[:], syscall.O_CLOEXEC); err != nil {
		return nil, fmt.Errorf("cannot fork: %w", err)
	}
	var children []int
	end = func() error {
		err := errors.Join(syscall.Close(pipe[0]), syscall.Close(pipe[1]))
		for _, child := range children {
			var status syscall.WaitStatus
			if _, failed := syscall.Wait4(child, &status, 0, nil); failed == nil && status != 0 && err == nil {
				err = fmt.Errorf("a forked process ended by itself, with the wait status %#x; the library may not allow fork", int(status))
			}
		}
		return err
	}
	for range n {
		child, err := C.gb_fork_idle(C.int(pipe[0]), C.int(pipe[1]))
		if child < 0 {
			return nil, errors.Join(fmt.Errorf("cannot fork: %w", err), end())
		}
		children = append(children, int(child))
	}
	return end, nil
}
