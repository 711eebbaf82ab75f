// Package busy tells whether other work held some cores during a measurement, and which process did.
package busy

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"gobench/internal/platform/machine"
)

const (
	// Share of a core's time makes other work count.
	Share = 0.1
	// leastSeconds is four ticks of the kernel's accounts. Less may be their rounding.
	leastSeconds = 0.04
)

// Watch begins to watch the cores of some CPUs, with all their hardware threads. The function that it returns
// says what else has run there since, as in "stress (pid 4711) used 98% of a core", or "" if nothing has.
// The caller's job has that many ranks, which do not count.
// Both calls read every process's state, so keep them outside the clock, and out of long loops.
func Watch(cpus []int, ranks int) (stop func() string) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return func() string { return "" }
	}
	w := watch{proc, machine.Here(), cpus, os.Getpid(), ranks}
	start, before := time.Now(), w.read()
	return func() string { return w.compare(before, w.read(), time.Since(start).Seconds()) }
}

type watch struct {
	proc    procfs.FS
	machine *machine.Machine
	cpus    []int
	pid     int // the caller's
	ranks   int
}

// accounts are the times so far. What the system hides is left out.
type accounts struct {
	cpus      map[int64]procfs.CPUStat
	processes map[int]procfs.ProcStat
}

func (w watch) read() accounts {
	stat, _ := w.proc.Stat()
	a := accounts{stat.CPU, map[int]procfs.ProcStat{}}
	all, _ := w.proc.AllProcs()
	for _, p := range all {
		if s, err := p.Stat(); err == nil {
			a.processes[p.PID] = s
		}
	}
	return a
}

func (w watch) covers(cpu int) bool {
	return slices.ContainsFunc(w.cpus, func(own int) bool { return w.machine.CPU(own).Core == w.machine.CPU(cpu).Core })
}

func (w watch) compare(before, after accounts, seconds float64) string {
	least := max(Share*seconds, leastSeconds)
	percent := func(used float64) string { return fmt.Sprintf("%.0f%% of a core", 100*used/seconds) }
	var worst procfs.ProcStat
	var most, hidden, stolen float64
	for pid, now := range after.processes {
		used := max(0, now.CPUTime()-before.processes[pid].CPUTime())
		hidden -= used
		if used > max(most, least) && w.competes(now) {
			worst, most = now, used
		}
	}
	if most > 0 {
		return fmt.Sprintf("%s (pid %d) used %s", strings.Trim(fmt.Sprintf("%q", worst.Comm), `"`), worst.PID, percent(most))
	}
	for cpu, now := range after.cpus {
		if then := before.cpus[cpu]; w.covers(int(cpu)) {
			hidden += now.User + now.Nice + now.System - then.User - then.Nice - then.System
			stolen = max(stolen, now.Steal-then.Steal)
		}
	}
	switch {
	case stolen > least:
		return "the hypervisor took " + percent(stolen)
	// The accounts of CPUs and of processes each err by some ticks on every CPU.
	case hidden > least+float64(len(w.cpus))*max(0.01*seconds, 0.01):
		return "hidden or short-lived processes used " + percent(hidden)
	}
	return ""
}

// isRank reports whether a process has the caller's command line, and is not known to be of another launch.
func (w watch) isRank(pid int) bool {
	command, launch := w.identify(pid)
	ownCommand, ownLaunch := w.identify(w.pid)
	return slices.Equal(command, ownCommand) && (launch == nil || slices.Equal(launch, ownLaunch))
}

// identify returns a process's command line, and the variables that name its launch if it has any that can be read.
func (w watch) identify(pid int) (command, launch []string) {
	p, err := w.proc.Proc(pid)
	if err != nil {
		return nil, nil
	}
	command, _ = p.CmdLine()
	variables, _ := p.Environ()
	for _, pair := range variables {
		if name, _, _ := strings.Cut(pair, "="); name == "PMIX_NAMESPACE" || name == "SLURM_JOB_ID" {
			launch = append(launch, pair)
		}
	}
	slices.Sort(launch)
	return command, launch
}

// competes reports whether a process is not of this job, and has a thread that last ran on a watched core.
func (w watch) competes(s procfs.ProcStat) bool {
	if strings.HasPrefix(s.Comm, "ksoftirqd/") { // it carries the job's own packets
		return false
	}
	if s.PID == w.pid || w.ranks > 1 && w.isRank(s.PID) {
		return false
	}
	threads, _ := w.proc.AllThreads(s.PID)
	return w.covers(int(s.Processor)) || slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
		t, err := thread.Stat()
		return err == nil && t.State == "R" && w.covers(int(t.Processor))
	})
}
