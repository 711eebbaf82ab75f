package gpu

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"

	"gobench/cuda/nvml"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

// management is nil where NVML does not load or start. The facts that it would give are then unknown.
var management = sync.OnceValue(func() *nvml.Library {
	library, _ := nvml.Open(cmp.Or(os.Getenv("GOBENCH_NVML_LIB"), "libnvidia-ml.so.1"))
	return library
})

// AddToInventory adds what NVML knows of the GPUs, and any that sysfs hides. It may take seconds if they are asleep.
func AddToInventory(inv *record.Inventory) {
	if library := management(); library != nil {
		addCards(library, inv)
	}
	for i, g := range inv.GPUs {
		// NVML leaves such a GPU out, as it does those of other jobs.
		if g.Memory == 0 && g.Fault == "" && machine.Here().GPUFailsToStart(g.PCIe.Address) {
			inv.GPUs[i].Fault = "could not be started by its driver"
		}
	}
}

func addCards(library *nvml.Library, inv *record.Inventory) {
	inv.GPUDriver = cmp.Or(library.Driver, inv.GPUDriver)
	for _, address := range library.Addresses() {
		if inv.GPUAt(address) < 0 {
			inv.GPUs = append(inv.GPUs, record.GPU{PCIe: record.PCIe{Address: record.PCIAddress(address), NUMA: -1}})
		}
	}
	slices.SortStableFunc(inv.GPUs, func(a, b record.GPU) int { return strings.Compare(a.PCIe.Address, b.PCIe.Address) })
	for i := range inv.GPUs {
		g := &inv.GPUs[i]
		card := library.Card(g.PCIe.Address)
		g.Model, g.Firmware = cmp.Or(card.Model, g.Model), cmp.Or(card.Firmware, g.Firmware)
		g.Memory, g.MaxClock, g.MaxMemoryClock, g.PowerLimit, g.ECC = card.Memory, card.MaxClock, card.MaxMemoryClock, card.PowerLimit, card.ECC
		if card.Lost {
			g.Fault = "has fallen off the bus"
		} else if card.RemapFailed {
			g.Fault = "could not remap a bad row of its memory"
		}
	}
}

var events = map[nvml.Counter]record.Event{
	nvml.CorrectedErrors: record.CorrectedMemory, nvml.UncorrectedErrors: record.UncorrectedMemory, nvml.PCIeReplays: record.OtherPCIe,
	nvml.HotMilliseconds: record.HotTime, nvml.CappedMilliseconds: record.CappedTime,
}

// ReadCounters reads NVML's error counters of the inventory's GPUs.
func ReadCounters(inv *record.Inventory) record.Counters {
	counts := record.Counters{}
	for i := 0; management() != nil && i < len(inv.GPUs); i++ {
		for counter, n := range management().Counters(inv.GPUs[i].PCIe.Address) {
			counts.Add(record.GPUName(i), events[counter], n)
		}
	}
	return counts
}
