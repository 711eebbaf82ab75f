package cluster

import (
	"slices"

	"gobench/internal/measure/gpu"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// observer watches a host's error counters and GPU links during the tests, on its first rank.
type observer struct {
	inventory *record.Inventory
	// The system and NVML may count the same PCIe errors, so they are kept apart.
	system, nvml record.Counters
	loadedPCIe   map[int]record.PCIe
}

func newObserver(inventory *record.Inventory) *observer {
	return &observer{inventory, machine.Here().ReadCounters(inventory), gpu.ReadCounters(inventory), map[int]record.PCIe{}}
}

// ran notes a GPU's link just after a task on it, before the GPU lowers it again.
func (o *observer) ran(t task) {
	if t.GPU == nil {
		return
	}
	if n := o.inventory.GPUAt(t.GPU.BusID); n >= 0 {
		now, best := machine.Here().PCIeNow(t.GPU.BusID), o.loadedPCIe[n]
		o.loadedPCIe[n] = record.PCIe{Width: max(now.Width, best.Width), Speed: max(now.Speed, best.Speed)}
	}
}

func (o *observer) finish() *verdict.Observed {
	risen := machine.Here().ReadCounters(o.inventory).Since(o.system)
	for part, events := range gpu.ReadCounters(o.inventory).Since(o.nvml) {
		for e, n := range events {
			risen.Add(part, e, max(0, n-risen[part][e]))
		}
	}
	return &verdict.Observed{Risen: risen, LoadedPCIe: o.loadedPCIe}
}

// explainAll ends the tests. Rank 0 adds to its findings how the hosts' hardware differs, what their error counters
// showed, and why figures fell short.
func (c *checker) explainAll() {
	c.r.Phase("reading the error counters")
	var mine *verdict.Observed
	if c.observer != nil {
		mine = c.observer.finish()
	}
	for i, observed := range gatherByHostAll(c.r, mine) {
		c.hosts[i].Observe(*observed)
	}
	if c.r.Rank != 0 {
		return
	}
	c.someMeasured = slices.ContainsFunc(c.findings, func(f verdict.Finding) bool { return f.State != verdict.Failed })
	hosts := c.inventories()
	for i, f := range c.rule.Inventories(hosts) {
		c.findings[i].Merge(f)
	}
	c.tellWhatTheBaselineLacks()
	c.rule.Errors(hosts, c.findings)
	c.rule.Causes(hosts, c.findings)
}

// counterPrefix makes the key under which a host's verdict keeps the rise of a counter, over all its parts.
const counterPrefix = "counter_"

func (h *host) noteCounters(info record.Values) {
	for _, events := range h.Risen {
		for e, n := range events {
			info[counterPrefix+string(e)] = record.Int(info[counterPrefix+string(e)].Int() + n)
		}
	}
}
