package measure

import (
	"fmt"

	"gobench/internal/base/number"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/team"
)

// Placement is a rank's threads, started and pinned. Stop ends them.
type Placement struct {
	*team.Team
	// CacheShare is the most cache, L2 and L3 together, that any rank has for itself, of the caches in use.
	CacheShare int64
	// LastLevelShare is the same for the last level alone.
	LastLevelShare int64
	// Crowded says that somewhere two threads share a CPU.
	Crowded bool

	domains []int // the NUMA node of each thread
}

// Place starts this rank's threads and pins them within the launcher's mask. It records where they
// are and warns of any that share a core.
func (ranks AllRanks) Place(t Threading) (*Placement, error) {
	r := ranks.run
	r.Phase("placing the ranks")
	threads, cpus, err := r.chooseCPUs(t)
	if err := ranks.Agree(err); err != nil {
		return nil, err
	}
	m := machine.Here()
	mine := rankCPUs{Threads: threads, Pinned: cpus != nil, Quotas: m.Quotas()}
	reach := cpus
	if cpus == nil {
		reach, mine.Cores = r.Mask, m.CoresIn(r.Mask)
	}
	mine.Caches = m.OuterCaches(reach)
	for _, id := range reach {
		mine.CPUs = append(mine.CPUs, numberedCPU{id, m.CPU(id)})
	}
	var p Placement
	if byRank := job.Gather(ranks.Group, mine); byRank != nil {
		p = r.recordPlacement(byRank)
	}
	p = job.FromRankZero(ranks.Group, p)
	r.crowded = p.Crowded
	p.domains = threadDomains(m, threads, cpus, r.Mask)
	p.Team, err = team.Start(threads, cpus, !p.Crowded)
	if err := ranks.Agree(err); err != nil {
		if p.Team != nil {
			p.Stop()
		}
		return nil, err
	}
	return &p, nil
}

// rankCPUs are the CPUs of a rank's threads or, if they are not pinned, its mask.
type rankCPUs struct {
	Threads int
	Pinned  bool
	Cores   int // in the mask, if not pinned
	CPUs    []numberedCPU
	Caches  []machine.Cache
	Quotas  []machine.Quota `json:",omitempty"`
}

type numberedCPU struct {
	ID int
	machine.CPU
}

// recordPlacement stores each rank's CPUs and warns about shared cores.
func (r *Run) recordPlacement(byRank []rankCPUs) (p Placement) {
	type spot struct{ host, id int }
	onCPU, onCore := map[spot]int{}, map[spot]int{}
	sharedCPU, sharedCore, loose := -1, -1, false // the first rank that shares one
	for rank, c := range byRank {
		at := r.Positions[rank]
		var cpus, sockets []int
		for _, cpu := range c.CPUs {
			if c.Pinned {
				onCPU[spot{at.Host, cpu.ID}]++
				onCore[spot{at.Host, cpu.Core}]++
				cpus, sockets = append(cpus, cpu.ID), append(sockets, cpu.Socket)
			}
			if sharedCPU < 0 && (onCPU[spot{at.Host, cpu.ID}] > 1 || !c.Pinned && at.Sharers*c.Threads > len(c.CPUs)) {
				sharedCPU = rank
			}
			if sharedCore < 0 && (onCore[spot{at.Host, cpu.Core}] > 1 || !c.Pinned && at.Sharers*c.Threads > c.Cores) {
				sharedCore = rank
			}
		}
		loose = loose || !c.Pinned && len(c.CPUs) > 1
		r.PlacesChanged = true
		r.Places[rank].Pinned, r.Places[rank].Sockets = machine.FormatList(cpus), machine.FormatList(sockets)
	}
	p.CacheShare, p.LastLevelShare = cacheShares(byRank, r.Positions)
	p.Crowded = sharedCPU >= 0

	if rank := max(sharedCPU, sharedCore); rank >= 0 {
		how := "share a core, as its hardware threads"
		if p.Crowded {
			rank, how = sharedCPU, "share a core and take turns on it"
		}
		r.Warnf("ranks or threads %s, first at %s, whose mask is %s; start fewer, or give each its own core with %s",
			how, r.where(rank), r.Places[rank].Mask, r.Site.Launcher.BindAdvice(byRank[rank].Threads))
	}
	if loose {
		r.Warnf("ranks or threads are not pinned and may move between cores; leave out --pin none, or OMP_PROC_BIND=false")
	}
	if warning := throttled(byRank, r.HostOf); warning != "" {
		r.Warnf("%s", warning)
	}
	return p
}

// cacheShares divides the caches in use on each host among its ranks, and returns the largest shares.
func cacheShares(byRank []rankCPUs, positions []job.Position) (all, lastLevel int64) {
	type cacheOnHost struct {
		host int
		machine.Cache
	}
	counted, total, last := map[cacheOnHost]bool{}, map[int]int64{}, map[int]int64{}
	for rank, c := range byRank {
		at, top := positions[rank], 0
		for _, cache := range c.Caches {
			top = max(top, cache.Level)
		}
		for _, cache := range c.Caches {
			if counted[cacheOnHost{at.Host, cache}] {
				continue
			}
			counted[cacheOnHost{at.Host, cache}] = true
			total[at.Host] += cache.Bytes
			if cache.Level == top {
				last[at.Host] += cache.Bytes
			}
		}
		all, lastLevel = max(all, total[at.Host]/int64(at.LocalSize)), max(lastLevel, last[at.Host]/int64(at.LocalSize))
	}
	return all, lastLevel
}

// throttled describes the first quota of processor time that is less than the threads under it.
func throttled(byRank []rankCPUs, hostOf func(rank int) string) string {
	threads := map[[2]string]int{}
	for rank, c := range byRank {
		for _, q := range c.Quotas {
			threads[[2]string{hostOf(rank), q.Name}] += c.Threads
		}
	}
	for rank, c := range byRank {
		for _, q := range c.Quotas {
			if n := threads[[2]string{hostOf(rank), q.Name}]; float64(n) > q.CPUs {
				return fmt.Sprintf("%s on %s has the time of %.3g CPUs for %s, and stops them when that is spent; start fewer, or raise its CPU limit",
					q.Name, hostOf(rank), q.CPUs, number.Plural(n, "thread"))
			}
		}
	}
	return ""
}
