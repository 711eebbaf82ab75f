// Package noise measures the time that the system takes from threads that only want to compute, and finds its cause.
package noise

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"gobench/internal/base/number"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/team"
)

// Plan is one rank's part in a measurement. Duration and Threshold are the same on all ranks.
type Plan struct {
	// CPUs are those that this rank watches. No other rank of its host may have them. Without any, the rank sleeps.
	CPUs []int
	// Explain has this rank find the causes for its whole host. One rank of each watched host must.
	Explain bool
	// WorstOnly spares rank 0 all but each host's worst core. The rank that explains must then have all CPUs.
	WorstOnly bool
	Duration  time.Duration
	// Threshold is the shortest gap that counts. It is raised where the counter is too coarse for it.
	Threshold time.Duration
}

// Core is what one CPU lost. Its times are in seconds.
type Core struct {
	CPU, Rank int
	// Seconds is the time for which the CPU was watched, and Lost the sum of its Count gaps.
	Seconds, Lost, Longest, Threshold float64
	Count                             int64
	// Waited is the part of Lost in which the kernel ran other threads.
	Waited float64
	// Bulk is the least number of gaps that make up half of the lost time.
	Bulk int
	// Period is that of the regular gaps that took most time, or 0.
	Period float64
	Cause  Cause `json:",omitzero"`
}

// Share is the fraction of its time that the CPU lost.
func (c Core) Share() float64 { return c.Lost / c.Seconds }

// Host is what one host lost.
type Host struct {
	// Cores are in the order of their CPUs. A host that was not watched has none.
	Cores []Core
	// Wrong is what the check of the readings found, and Failed says why there are none.
	Wrong, Failed error
}

// Worst returns the core that lost most. The host must have one.
func (h Host) Worst() Core {
	return slices.MaxFunc(h.Cores, func(a, b Core) int { return cmp.Compare(a.Share(), b.Share()) })
}

// report is what a rank sends to rank 0.
type report struct {
	Cores         []Core
	Activity      *activity `json:",omitempty"`
	Wrong, Failed string    `json:",omitempty"`
}

const (
	// settling lets the threads of Go's runtime, and the ranks that only wait, fall asleep before the watch begins.
	settling = 60 * time.Millisecond
	// lingering keeps a thread in its loop after its time, so that nothing wakes while another is still watching.
	lingering = 15 * time.Millisecond
)

// MeasureAll watches the CPUs of all ranks at once. It is collective, and returns each host's figures on rank 0.
func MeasureAll(r *measure.Run, plan Plan) []Host {
	r.Phase("preparing to watch for noise")
	var mine report
	watchers := make([]watcher, len(plan.CPUs))
	threads, err := startWatchers(plan, watchers)
	if err != nil {
		mine.Failed = err.Error()
	}
	r.Timing(fmt.Sprintf("watching for noise for %v", plan.Duration))
	var before accounts
	if plan.Explain {
		before = readAccounts(procFolder)
	}

	// Ranks that take turns on a CPU leave a barrier far apart, and by about as much as one takes.
	r.All.Barrier()
	entered := time.Now()
	r.All.Barrier()
	skew := time.Duration(r.All.Combine(float64(time.Since(entered)), job.Max))
	begin := time.Now().Add(settling + 2*skew)
	linger := lingering + 2*skew
	if threads != nil {
		threads.Do(func(i int) { watchers[i].watch(begin, plan.Duration, linger) })
	} else {
		time.Sleep(time.Until(begin) + plan.Duration + linger)
	}
	r.Phase("looking for the causes of noise")
	if plan.Explain {
		mine.Activity = readAccounts(procFolder).since(before)
	}
	if threads != nil {
		mine.Cores = make([]Core, len(watchers))
		if err := threads.Try(func(i int) error {
			mine.Cores[i] = watchers[i].summarise(r.Rank)
			return watchers[i].check()
		}); errors.Is(err, errMoved) {
			mine.Cores, mine.Failed = nil, err.Error()
		} else if err != nil {
			mine.Wrong = err.Error()
		}
		threads.Stop()
	}
	if plan.WorstOnly && mine.Cores != nil {
		explain(mine.Cores, mine.Activity)
		mine.Cores, mine.Activity = []Core{Host{Cores: mine.Cores}.Worst()}, nil
	}
	return byHost(r, job.Gather(r.All.Group, mine))
}

// startWatchers returns no team if there is nothing to watch.
func startWatchers(plan Plan, watchers []watcher) (*team.Team, error) {
	if len(plan.CPUs) == 0 {
		return nil, nil
	}
	// Threads that spun while they wait would keep the runtime's monitor awake.
	threads, err := team.Start(len(plan.CPUs), plan.CPUs, false)
	if err != nil {
		return nil, err
	}
	threads.Do(func(i int) { watchers[i] = newWatcher(plan.CPUs[i], plan.Duration, plan.Threshold) })
	return threads, nil
}

// CheckQuota refuses a watch on that many CPUs of this host if a cgroup would stop it, and so make noise of it.
func CheckQuota(m *machine.Machine, cpus int) error {
	for _, q := range m.Quotas() {
		if q.CPUs < float64(cpus) {
			return fmt.Errorf("%s has the time of %.3g CPUs, so a watch on %s would measure its limit", q.Name, q.CPUs, number.Plural(cpus, "CPU"))
		}
	}
	return nil
}

func byHost(r *measure.Run, reports []report) []Host {
	if reports == nil {
		return nil
	}
	hosts, activities := make([]Host, r.Hosts), make([]*activity, r.Hosts)
	for rank, theirs := range reports {
		i := r.Positions[rank].Host
		h := &hosts[i]
		h.Cores, activities[i] = append(h.Cores, theirs.Cores...), cmp.Or(activities[i], theirs.Activity)
		if theirs.Wrong != "" && h.Wrong == nil {
			h.Wrong = errors.New(theirs.Wrong)
		}
		if theirs.Failed != "" && h.Failed == nil {
			h.Failed = errors.New(theirs.Failed)
		}
	}
	for i, h := range hosts {
		slices.SortFunc(h.Cores, func(a, b Core) int { return a.CPU - b.CPU })
		if activities[i] != nil {
			explain(h.Cores, activities[i])
		}
	}
	return hosts
}
