package harness

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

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
