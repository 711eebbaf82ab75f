package measure

import (
	"maps"
	"slices"

	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
)

// unknownDomain is the NUMA node of a thread that may run on several.
const unknownDomain = -1

// threadDomains returns the NUMA node of each thread, given their CPUs or, if those are nil, the mask.
func threadDomains(m *machine.Machine, threads int, cpus, mask []int) (domains []int) {
	for _, cpu := range cpus {
		domains = append(domains, m.CPU(cpu).Domain)
	}
	if cpus != nil {
		return domains
	}
	domain := m.CPU(mask[0]).Domain
	if slices.ContainsFunc(mask, func(cpu int) bool { return m.CPU(cpu).Domain != domain }) {
		domain = unknownDomain
	}
	return slices.Repeat([]int{domain}, threads)
}

// Every returns the starts for PlacePages of a block that has one part of that many bytes for each worker.
func Every(bytes int) func(worker int) []int {
	return func(worker int) []int { return []int{worker * bytes} }
}

// pageCount is where a rank's block lies.
type pageCount struct {
	Bytes  map[int]int64 // by NUMA node
	Remote int64         // on another node than the thread that uses them
	Policy bool          // the process has a memory policy of its own
}

// PlacePages puts each part of a new block on the NUMA node of the worker that uses it, unless --mem-node or the
// process's memory policy says otherwise. It records where the pages are, and warns if they are remote. starts
// returns the offsets at which a worker's parts begin.
func (ranks AllRanks) PlacePages(p *Placement, block *memory.Block, starts func(worker int) []int) {
	r := ranks.run
	var byWorker, byDomain []memory.Start
	for worker, domain := range p.domains {
		for _, offset := range starts(worker) {
			byWorker, byDomain = append(byWorker, memory.Start{Offset: offset, Owner: worker}), append(byDomain, memory.Start{Offset: offset, Owner: domain})
		}
	}
	count := pageCount{Bytes: map[int]int64{}, Policy: memory.HasPolicy()}
	withMemory, parts := machine.Here().MemoryDomains(), block.Divide(byDomain)
	mayPlace := func(part memory.Part) bool {
		return len(withMemory) > 1 && slices.Contains(withMemory, part.Owner) && !r.Given(MemNode) && !count.Policy
	}
	for _, part := range parts {
		if mayPlace(part) {
			part.Prefer(part.Owner)
		}
	}
	own := block.Divide(byWorker)
	p.Do(func(worker int) {
		for _, part := range own {
			if part.Owner == worker {
				part.Touch()
			}
		}
	})
	for _, part := range parts {
		r.Progress()
		found := part.Locate()
		if mayPlace(part) && remoteBytes(found, part.Owner) > 0 {
			part.Pull(part.Owner)
			found = part.Locate()
		}
		for domain, bytes := range found {
			count.Bytes[domain] += bytes
		}
		count.Remote += remoteBytes(found, part.Owner)
	}
	r.recordPages(job.Gather(ranks.Group, count))
}

func remoteBytes(found map[int]int64, local int) (remote int64) {
	for domain, bytes := range found {
		if domain != local && local != unknownDomain {
			remote += bytes
		}
	}
	return remote
}

// recordPages stores each rank's NUMA nodes, and warns of the rank with the largest remote share.
func (r *Run) recordPages(counts []pageCount) {
	worst, share := -1, 0.02 // less than that is lost in the noise
	for rank, c := range counts {
		var total int64
		for _, bytes := range c.Bytes {
			total += bytes
		}
		r.PlacesChanged = true
		r.Places[rank].MemoryNodes, r.Places[rank].RemoteBytes = machine.FormatList(slices.Collect(maps.Keys(c.Bytes))), c.Remote
		if float64(c.Remote) > share*float64(total) {
			worst, share = rank, float64(c.Remote)/float64(total)
		}
	}
	if worst < 0 || r.Given(MemNode) {
		return
	}
	advice := "its own node has no room or may not be used: free its memory, or use smaller arrays"
	if counts[worst].Policy {
		advice = "for local memory, start it without numactl's or srun's memory policy"
	}
	r.Warnf("%.0f%% of the memory of %s is on another NUMA node than the threads that use it; %s", 100*share, r.where(worst), advice)
}

// CountHugePages records how much of each rank's memory is in huge pages, and returns the job's total
// on rank 0.
func (ranks AllRanks) CountHugePages() (total int64) {
	r := ranks.run
	for rank, bytes := range job.Gather(ranks.Group, machine.Here().HugeBytes()) {
		r.Places[rank].HugeBytes, r.PlacesChanged = bytes, true
		total += bytes
	}
	return total
}
