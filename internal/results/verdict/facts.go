package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// factValue is what a host, or one of its parts, has of a fact.
type factValue struct {
	amount float64
	text   string // empty if unknown
	part   string // such as "GPU 2"; empty for the whole host
	detail string // what else to tell of this host, if the value is at fault
	// spare says that it raises no doubt if a minority has more, as with a second Ethernet port.
	spare bool
	// minor says that jobs do not use it, so that to have less is only worth a remark.
	minor bool
	// besideRDMA sets the Ethernet of hosts with another fabric apart from that of hosts without.
	besideRDMA bool
}

func (v factValue) String() string {
	text := v.text
	if v.part != "" {
		text = v.part + " has " + text
	}
	if v.detail != "" {
		text += " (" + v.detail + ")"
	}
	return text
}

// factType says which values of a fact are worse than another.
type factType int

const (
	setting  factType = iota // any other value
	resource                 // less
	capacity                 // less by over margin; peers may have more, since that changes no speed
	ceiling                  // less by over margin
	version                  // any other value, which is the cause of a fault only if nothing else is
)

// margin allows for the memory that firmware and kernels keep for themselves, and for the clocks of chips of one model.
const margin = 0.05

// fact is one property of an Inventory. Each is defined so that a fault changes one fact only.
type fact struct {
	// name is for --allow. A fact without one fails no host, and can only be the cause of a slow figure.
	name string
	typ  factType
	// bears says which figures it can slow.
	bears subject
	// of returns a value for the host, or one for each of its parts. Lists of one length are compared place by place.
	of func(*Inventory) []factValue
}

// lacks reports whether a value is worse than the right one.
func (f *fact) lacks(v, right factValue) bool {
	switch {
	case v.text == "" || right.text == "":
		return false
	case f.typ == setting || f.typ == version:
		return v.text != right.text
	case f.typ == resource:
		return v.amount < right.amount
	}
	return v.amount < right.amount*(1-margin)
}

func (f *fact) same(a, b factValue) bool { return !f.lacks(a, b) && !f.lacks(b, a) }

// kindFacts make up the Kind of a host.
var kindFacts = []fact{
	{"cores", resource, onCPU, func(h *Inventory) []factValue { return amount(h.Cores, number.Plural(h.Cores, "core")) }},
	{"smt", setting, onCPU, func(h *Inventory) []factValue {
		threads := float64(h.CPUs) / float64(max(h.Cores, 1))
		if threads == 1 {
			return amount(threads, "no SMT")
		}
		return amount(threads, fmt.Sprintf("%.4g threads per core", threads))
	}},
	{"numa", setting, ofMemory, func(h *Inventory) []factValue { return amount(h.NUMANodes, number.Plural(h.NUMANodes, "NUMA node")) }},
	{"cache", resource, ofMemory, func(h *Inventory) []factValue {
		return amount(h.Cache, "last-level caches of "+number.FormatSize(h.Cache))
	}},
	{"isa", resource, onCPU, func(h *Inventory) []factValue {
		if len(h.Features) == 0 {
			return nil
		}
		return amount(len(h.Features), "instructions up to "+h.Features[len(h.Features)-1])
	}},
}

// hostFacts are compared among all hosts with one processor model.
var hostFacts = slices.Concat(kindFacts, []fact{
	{"memory", capacity, ofMemory, func(h *Inventory) []factValue { return amount(h.Memory, memoryText(h.Memory)) }},
	{"gpus", resource, 0, countGPUs},
	{"", ceiling, ofMemory, func(h *Inventory) (all []factValue) {
		for _, node := range h.Domains {
			all = append(all, partAmount(domainName(node.ID), float64(node.Bytes), memoryText(node.Bytes)))
		}
		return all
	}},
	{"", resource, ofMemory, func(h *Inventory) []factValue {
		n := 0
		for _, d := range h.DIMMs {
			n += d.Count
		}
		return amount(n, number.Plural(n, "DIMM"))
	}},
	{"", ceiling, onCPU | ofLink, func(h *Inventory) []factValue { return amount(h.ClockLimit, "a clock limit of "+h.Limit()) }},
	{"", setting, onCPU | ofLink, func(h *Inventory) []factValue { return named("boost ", h.Boost) }},
	{"", setting, onCPU | ofLink, func(h *Inventory) []factValue { return named("governor ", h.Governor) }},
	{"", setting, ofMemory, func(h *Inventory) []factValue { return named("transparent huge pages ", h.HugePages) }},
	{"", version, onCPU | ofCopy | ofLink, func(h *Inventory) []factValue { return named("BIOS ", h.BIOS) }},
	{"", version, onCPU, func(h *Inventory) []factValue { return named("microcode ", h.Microcode) }},
	{"", version, ofMemory | ofLink, func(h *Inventory) []factValue { return named("Linux ", h.Kernel) }},
})

// deviceFacts are compared among the hosts that have GPUs, and among those that have none, since the two are built differently.
var deviceFacts = slices.Concat(portFacts(rdmaPort), portFacts(ethernetPort), portFacts(managementPort), []fact{
	{"pcie", resource, ofCopy, worstLast(eachGPU(func(g record.GPU) (float64, string) { return pcie(g.PCIe.Width, g.PCIe.MaxSpeed) }))},
	{"", resource, ofCopy, func(h *Inventory) (all []factValue) {
		for i := range h.GPUs {
			speed := h.LoadedPCIe[i].Speed
			all = append(all, partAmount(record.GPUName(i), speed, fmt.Sprintf("PCIe at %g GT/s under load", speed)))
		}
		return all
	}},
	{"", setting, ofGPU | ofCopy, eachGPU(func(g record.GPU) (float64, string) { return float64(len(g.Model)), "the model " + g.Model })},
	{"", ceiling, ofGPU, eachGPU(func(g record.GPU) (float64, string) {
		return g.PowerLimit, fmt.Sprintf("a power limit of %.0f W", g.PowerLimit)
	})},
	{"", ceiling, ofGPU, eachGPU(func(g record.GPU) (float64, string) {
		return g.MaxMemoryClock, "a memory clock of " + record.FormatClock(g.MaxMemoryClock)
	})},
	{"", setting, ofGPU, eachGPU(func(g record.GPU) (float64, string) { return float64(len(g.ECC)), "ECC " + g.ECC })},
	{"", version, ofGPU | ofCopy, eachGPU(func(g record.GPU) (float64, string) { return float64(len(g.Firmware)), "firmware " + g.Firmware })},
	{"", version, ofGPU | ofCopy, func(h *Inventory) []factValue { return named("GPU driver ", h.GPUDriver) }},
})

// amount is the value of a whole host, which is unknown if it is zero.
func amount[T int | int64 | float64](n T, text string) []factValue {
	return []factValue{partAmount("", float64(n), text)}
}

func partAmount(part string, n float64, text string) factValue {
	if n == 0 {
		text = ""
	}
	return factValue{amount: n, text: text, part: part}
}

func named(label, value string) []factValue { return amount(len(value), label+value) }

func memoryText(bytes int64) string { return fmt.Sprintf("%.1f GiB of memory", float64(bytes)/(1<<30)) }

func domainName(id int) string { return fmt.Sprint("NUMA node ", id) }

// pcie goes by the lanes times their speed, so that half as many of the next generation are no fault.
func pcie(width int, speed float64) (float64, string) {
	return float64(width) * speed, record.FormatPCIe(width, speed)
}

func countGPUs(h *Inventory) []factValue {
	switch n := len(h.GPUs); {
	case h.GPUs == nil:
		return nil
	case n == 0:
		return []factValue{{text: "no GPU", spare: true}}
	default:
		return amount(n, number.Plural(n, "GPU"))
	}
}

func eachGPU(of func(record.GPU) (float64, string)) func(*Inventory) []factValue {
	return func(h *Inventory) (all []factValue) {
		for i, g := range h.GPUs {
			n, text := of(g)
			all = append(all, partAmount(record.GPUName(i), n, text))
		}
		return all
	}
}

// worstLast orders parts by their amounts, so that it does not matter which slots they are in or what they are called.
func worstLast(of func(*Inventory) []factValue) func(*Inventory) []factValue {
	return func(h *Inventory) []factValue {
		all := slices.DeleteFunc(of(h), func(v factValue) bool { return v.text == "" })
		slices.SortStableFunc(all, func(a, b factValue) int { return cmp.Compare(b.amount, a.amount) })
		return all
	}
}

// Facts returns the names that Rule.Allowed may hold.
func Facts() []string {
	var names []string
	for _, f := range slices.Concat(hostFacts, deviceFacts) {
		if f.name != "" && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
	}
	return append(names, errorsFact)
}
