package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/verdict"
)

// The metrics of a node's cores, and of its memory without CPUs.
var (
	coreFlops        = bench.Metric{Name: "core_flops", Unit: "flop/s", Better: bench.Higher}
	coreClock        = bench.Metric{Name: "core_clock", Unit: "Hz", Better: bench.Higher}
	cpulessBandwidth = bench.Metric{Name: "cpuless_bandwidth", Unit: "B/s", Better: bench.Higher}
)

// hardware is what the tests of a node are split over.
type hardware struct {
	*machine.Machine
	gpus    []card
	virtual bool
}

func wholeNode(_ hardware, whole probe.Request) []task { return []task{{Request: whole}} }

func (h hardware) cpusOn(domain int, cpus []int) []int {
	return slices.DeleteFunc(slices.Clone(cpus), func(cpu int) bool { return h.CPU(cpu).Domain != domain })
}

// likeness is the same for sets of cores that draw equally on memory, if they are as many.
func (h hardware) likeness(cpus []int) string {
	lastCaches := map[int]bool{}
	for _, cpu := range cpus {
		lastCaches[h.CPU(cpu).Cache] = true
	}
	return fmt.Sprint(len(lastCaches), slices.Compact(slices.Sorted(maps.Values(h.CoreTypes(cpus)))))
}

// eachDomain returns a task for each NUMA node that has memory and some of the CPUs.
func eachDomain(h hardware, whole probe.Request) (tasks []task) {
	for _, id := range h.MemoryDomains() {
		t := task{Request: whole, figure: verdict.Figure{Part: strconv.Itoa(id)}}
		if t.CPUs = h.cpusOn(id, whole.CPUs); len(t.CPUs) > 0 {
			t.part = verdict.Part{Group: h.likeness(t.CPUs), Cores: h.CoresIn(t.CPUs), Shared: h.virtual}
			tasks = append(tasks, t)
		}
	}
	for i, t := range tasks {
		// A thread's first touch places its pages. Several NUMA nodes may lie under one cache.
		tasks[i].Bytes = min(whole.Bytes, max(whole.Bytes/int64(len(tasks)), measure.CacheMultiple*h.CacheBytesOf(t.CPUs)))
	}
	return tasks
}

// eachCPUlessDomain returns a task for each NUMA node that has only memory, such as HBM or CXL. The cores of
// the nearest NUMA node run it.
func eachCPUlessDomain(h hardware, whole probe.Request) (tasks []task) {
	for i, domain := range h.NUMA {
		if domain.CPUs != "" || !slices.Contains(h.MemoryDomains(), domain.ID) {
			continue
		}
		distance := func(cpu int) int { return h.Distance(h.CPU(cpu).Domain, domain.ID) }
		nearest := slices.MinFunc(whole.CPUs, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
		t := task{Request: whole, figure: verdict.Figure{Part: strconv.Itoa(domain.ID)}}
		t.CPUs, t.MemNode = h.cpusOn(h.CPU(nearest).Domain, whole.CPUs), &domain.ID
		t.Bytes = min(whole.Bytes, cmp.Or(measure.CacheMultiple*h.CacheBytesOf(t.CPUs), whole.Bytes))
		t.part = verdict.Part{Cores: h.CoresIn(t.CPUs), Shared: h.virtual}
		if sizes := h.DomainMemory(); sizes != nil { // only their size and distance tell HBM from CXL
			t.part.Group = fmt.Sprint(h.likeness(t.CPUs), distance(nearest), (sizes[i]+1<<29)>>30)
		}
		if !h.MayAllocateOn(domain.ID) {
			t.skipped = "the job's cpuset leaves that memory out"
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// firstCore returns a task if the system tells what the clock should be.
func firstCore(h hardware, whole probe.Request) []task {
	// A core that is stuck at its lowest clock has well under this share. A power limit leaves it more.
	const least = 0.6
	whole.CPUs = whole.CPUs[:1]
	base := h.BaseClock(whole.CPUs[0])
	if base == 0 {
		return nil
	}
	return []task{{Request: whole, part: verdict.Part{Name: fmt.Sprint("CPU ", whole.CPUs[0]), Peak: base, Least: least, Source: "base clock", Varies: true}}}
}

// allCores returns a task if some cores can be compared.
func allCores(h hardware, whole probe.Request) []task {
	cpus := h.Spread(whole.CPUs, h.CoresIn(whole.CPUs))
	types := h.CoreTypes(cpus)
	if len(slices.Compact(slices.Sorted(maps.Values(types)))) == len(cpus) {
		return nil
	}
	return []task{{Request: whole, reduce: func(rates []float64) (float64, verdict.Part) {
		rate, part := slowestCore(cpus, types, rates)
		part.Shared = h.virtual
		return rate, part
	}}}
}

// slowestCore finds the core that is furthest below the median of its type. The part names all that are about as slow.
func slowestCore(cpus []int, types map[int]string, rates []float64) (rate float64, part verdict.Part) {
	byType := map[string][]float64{}
	for i, cpu := range cpus {
		byType[types[cpu]] = append(byType[types[cpu]], rates[i])
	}
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		sorted := slices.Sorted(slices.Values(byType[name]))
		if median := sorted[len(sorted)/2]; len(sorted) > 1 && (part.Peak == 0 || sorted[0]/median < rate/part.Peak) {
			rate, part = sorted[0], verdict.Part{Model: name, Peak: median, Source: fmt.Sprintf("median of %d cores alike", len(sorted)), Varies: true}
		}
	}
	var slow []int
	for i, cpu := range cpus {
		if types[cpu] == part.Model && (rates[i] == rate && slow == nil || rates[i] < min(1.1*rate, 0.85*part.Peak)) {
			slow = append(slow, cpu)
		}
	}
	part.Name = "CPU " + machine.FormatList(slow)
	if len(byType) == 1 {
		part.Model = ""
	}
	return rate, part
}
