package noise

import (
	"fmt"
	"math"
	"slices"

	"gobench/internal/base/number"
)

// Kind is a kind of cause, as records name it.
type Kind string

// The kinds of cause.
const (
	Process    Kind = "process"
	Hypervisor Kind = "hypervisor"
	Interrupt  Kind = "interrupt"
	Unknown    Kind = "unknown"
)

// Cause is what took most of the time that a CPU lost. It is empty if the CPU lost none.
type Cause struct {
	Kind Kind
	Text string // such as "probably slurmd (pid 4711)"
}

// explain gives each core of a host its cause.
func explain(cores []Core, act *activity) {
	watched := map[int]bool{}
	for _, c := range cores {
		watched[c.CPU] = true
	}
	for i, c := range cores {
		stolen := min(act.Stolen[c.CPU]*c.Seconds, c.Lost-c.Waited)
		switch rest := c.Lost - c.Waited - stolen; {
		case c.Count == 0:
		case c.Waited >= max(stolen, rest):
			cores[i].Cause = Cause{Process, act.nameProcess(c, watched)}
		case stolen >= rest:
			cores[i].Cause = Cause{Hypervisor, "the hypervisor"}
		default:
			cores[i].Cause = act.nameInterrupt(c)
		}
	}
}

// nameProcess goes by the CPU on which each thread last ran, since the kernel keeps no time by thread and CPU.
func (a *activity) nameProcess(c Core, watched map[int]bool) string {
	waited := c.Waited / c.Seconds
	if at := slices.IndexFunc(a.Tasks, func(t task) bool { return t.CPU == c.CPU && t.Share >= waited/3 }); at >= 0 {
		t := a.Tasks[at]
		// One that ran for much longer than this CPU waited has spent that time elsewhere.
		if t.Bound || t.Share <= 1.5*waited {
			return fmt.Sprintf("%s (pid %d), which ran for %s of the time", t.Name, t.PID, number.Human(100*t.Share, "%"))
		}
		return fmt.Sprintf("probably %s (pid %d)", t.Name, t.PID)
	}
	// The scheduler moves a process between busy CPUs. Once it has found an idle one, it stays there.
	if at := slices.IndexFunc(a.Tasks, func(t task) bool { return !t.Bound && watched[t.CPU] && t.Share >= waited/2 }); at >= 0 {
		return fmt.Sprintf("probably %s (pid %d)", a.Tasks[at].Name, a.Tasks[at].PID)
	}
	if slices.ContainsFunc(a.Tasks, func(t task) bool { return t.CPU == c.CPU }) {
		return "several small, hidden or short-lived processes"
	}
	return "hidden or short-lived processes"
}

// nameInterrupt goes by counts, since the kernel keeps no time by interrupt. The timer is nearly always the most
// frequent, so it takes more than that to be named.
func (a *activity) nameInterrupt(c Core) Cause {
	interrupts := a.Interrupts[c.CPU]
	name := func(i interrupt) Cause {
		return Cause{Interrupt, fmt.Sprintf("interrupt %s, %.0f a second", i.Name, i.Rate)}
	}
	for _, i := range interrupts {
		if math.Abs(i.Rate*c.Period-1) < 0.15 {
			return name(i)
		}
	}
	// The gaps that took half of the time are between a fifth and all of the interrupts that made them.
	for _, i := range interrupts {
		if bulk := float64(c.Bulk) / c.Seconds; c.Period == 0 && bulk >= i.Rate/5 && bulk <= i.Rate {
			return name(i)
		}
	}
	return Cause{Unknown, "not shown by /proc, as with firmware or a hypervisor"}
}
