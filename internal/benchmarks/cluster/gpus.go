package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// The metrics of a GPU.
var (
	gpuBandwidth = bench.Metric{Name: "gpu_bandwidth", Unit: "B/s", Better: bench.Higher}
	hostToDevice = bench.Metric{Name: "host_to_device", Unit: "B/s", Better: bench.Higher}
	deviceToHost = bench.Metric{Name: "device_to_host", Unit: "B/s", Better: bench.Higher}
)

// card is a GPU that this rank can use.
type card struct {
	gpu.Properties
	number int // in the inventory, as nvidia-smi counts; or else the ordinal
	pcie   record.PCIe
}

// findCards returns the GPUs to test, given what gpu.Usable returned, and a warning if the node has more. A driver
// that does not start is an error only where there are cards for it, since sites install it on all nodes.
func findCards(inventory *record.Inventory, usable []gpu.Properties, whyNone error) (cards []card, warning string, err error) {
	fitted := slices.ContainsFunc(inventory.GPUs, func(g record.GPU) bool {
		return strings.HasPrefix(g.Model, "NVIDIA") || strings.HasPrefix(g.Model, "Tesla")
	})
	switch {
	case fitted && errors.Is(whyNone, gpu.ErrBroken):
		return nil, "", whyNone
	case fitted && whyNone != nil:
		warning = fmt.Sprintf("no GPU is checked: %v", whyNone)
	case len(usable) < len(inventory.GPUs):
		warning = "some GPUs are not checked: check takes the NVIDIA GPUs that a node's first rank may use"
	}
	return numberCards(usable, inventory), warning, nil
}

// uncheckedGPUs says of each host whether GPUs were left out. Where a host like it had more checked, now or in the
// baseline, that may be a fault of its driver, and it gets no verdict. earlier is baseline.checkedGPUs.
func uncheckedGPUs(hosts []*preparation, earlier map[int]int) []verdict.Finding {
	most, findings := map[int]int{}, make([]verdict.Finding, len(hosts))
	for _, h := range hosts {
		most[h.Fitted] = max(most[h.Fitted], min(h.Usable, h.Fitted))
	}
	for i, h := range hosts {
		switch reason := fmt.Sprintf("%d of its %s checked", h.Usable, number.Plural(h.Fitted, "GPU")); {
		case h.Usable < most[h.Fitted]:
			findings[i].Add(verdict.Unjudged, fmt.Sprintf("%s, and %d on another host (see the warning)", reason, most[h.Fitted]))
		case h.Usable < earlier[h.Fitted]:
			findings[i].Add(verdict.Unjudged, fmt.Sprintf("%s, and %d in the baseline (see the warning)", reason, earlier[h.Fitted]))
		case h.Usable < h.Fitted:
			findings[i].Add(verdict.OK, reason)
		}
	}
	return findings
}

func numberCards(usable []gpu.Properties, inventory *record.Inventory) (cards []card) {
	numbers := map[int]bool{}
	for _, g := range usable {
		c := card{g, inventory.GPUAt(g.BusID), record.PCIe{NUMA: -1}}
		if c.number >= 0 {
			c.pcie, numbers[c.number] = inventory.GPUs[c.number].PCIe, true
		}
		cards = append(cards, c)
	}
	if len(numbers) < len(cards) { // some are not listed, or are MIG instances of one card
		for i := range cards {
			cards[i].number = cards[i].Ordinal
		}
	}
	return cards
}

// task runs on the cores nearest to the GPU, if the job has any.
func (c card) task(h hardware, whole probe.Request) task {
	t := task{Request: whole, figure: verdict.Figure{Part: strconv.Itoa(c.number)}}
	t.GPU, t.part = &c.Properties, verdict.Part{Name: fmt.Sprint("GPU ", c.number), Model: c.Name, Group: c.Name}
	if near := h.cpusOn(c.pcie.NUMA, whole.CPUs); len(near) > 0 {
		t.CPUs = near
	}
	return t
}

func eachGPUMemory(h hardware, whole probe.Request) (tasks []task) {
	for _, c := range h.gpus {
		t := c.task(h, whole)
		t.Bytes = min(max(measure.CacheMultiple*c.L2, 256<<20), c.Memory/8) &^ 7
		if !strings.Contains(c.Name, "MIG") { // an instance has only a part of the bus
			t.part.Peak, t.part.Least, t.part.Source = c.Peak(), 0.5, "peak of its memory"
		}
		tasks = append(tasks, t)
	}
	return tasks
}

func eachGPULink(h hardware, whole probe.Request) (tasks []task) {
	for _, c := range h.gpus {
		t := c.task(h, whole)
		t.Bytes = min(128<<20, c.Memory/8) &^ 7
		// Slots may differ by design, and so does a copy from another socket's memory.
		far := c.pcie.NUMA >= 0 && !slices.ContainsFunc(t.CPUs, func(cpu int) bool { return h.CPU(cpu).Domain == c.pcie.NUMA })
		t.part.Group = fmt.Sprint(c.Name, c.pcie.MaxWidth, c.pcie.MaxSpeed, far)
		// Healthy copies reach from a half to nine tenths of the link's rate, by the host's processor.
		if !far && !h.virtual {
			t.part.Peak, t.part.Least, t.part.Source = verdict.PCIeRate(c.pcie.MaxWidth, c.pcie.MaxSpeed), 1./3, "rate of its PCIe slot"
		}
		tasks = append(tasks, t)
	}
	return tasks
}
