package record

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
)

// Fact is one aspect of the setting of a run.
type Fact struct{ Name, Value string }

// factList collects the values of facts.
type factList struct {
	names  []string // in the order in which they are listed
	values map[string][]string
}

func (l *factList) note(name, value string) {
	if l.values[name] == nil && !slices.Contains(l.names, name) {
		l.names = append(l.names, name)
	}
	if value != "" {
		l.values[name] = append(l.values[name], value)
	}
}

func (l *factList) facts() (facts []Fact) {
	for _, name := range l.names {
		if l.values[name] != nil {
			facts = append(facts, Fact{name, strings.Join(ordered.Unique(l.values[name]), "; ")})
		}
	}
	return facts
}

// Facts describes the setting in words, but for the variables. Where the launches or nodes of a run
// differ, a fact lists each of its values. The InventoryFacts come last.
func (r *Record) Facts() []Fact {
	l := factList{[]string{
		"gobench", "launcher", "library", "ranks", "hosts", "processor", "cores", "NUMA nodes", "memory", "binding", "kernel", "governor", "huge pages",
	}, map[string][]string{}}
	l.note("gobench", strings.TrimSpace(r.Build.Version+" "+r.Build.Commit))
	for _, p := range r.Launches() {
		l.note("launcher", p.Launch.Launcher)
		l.note("library", p.Launch.Library)
		l.note("ranks", fmt.Sprint(p.Launch.Ranks))
		for _, node := range p.Nodes {
			l.note("processor", node.Processor)
			l.note("kernel", node.Kernel)
			l.note("governor", node.Governor)
			l.note("huge pages", node.HugePages)
			if node.Cores > 0 {
				l.note("cores", fmt.Sprintf("%d, with %s", node.Cores, number.Plural(node.CPUs, "CPU")))
			}
			if len(node.NUMA) > 0 {
				l.note("NUMA nodes", fmt.Sprint(len(node.NUMA)))
			}
			for _, h := range node.Hosts {
				l.note("hosts", h.Name)
				l.note("binding", binding(h))
				if h.Memory > 0 { // rounded, since it changes a little with each boot
					l.note("memory", fmt.Sprintf("%.0f GiB", float64(h.Memory)/(1<<30)))
				}
			}
		}
	}
	inventory, _ := r.InventoryFacts()
	return append(l.facts(), inventory...)
}

// InventoryFacts describes the nodes' inventories. known is false for a record from before there were any.
func (r *Record) InventoryFacts() (facts []Fact, known bool) {
	l := factList{values: map[string][]string{}}
	for _, p := range r.Launches() {
		for _, node := range p.Nodes {
			if node.Inventory != nil {
				node.Inventory.describe(l.note)
				known = true
			}
		}
	}
	return l.facts(), known
}

// describe names each device's facts after it, so that two runs can be compared device by device.
func (inv *Inventory) describe(note func(name, value string)) {
	note("board", inv.Board)
	note("BIOS", inv.BIOS)
	note("microcode", inv.Microcode)
	note("CPU clock", inv.Clocks())
	note("DIMMs", inv.Modules())
	if inv.ReservedHugeBytes > 0 {
		note("reserved huge pages", number.FormatSize(inv.ReservedHugeBytes))
	}
	for _, a := range inv.Adapters {
		name := "adapter " + a.Label()
		note(name, a.Link())
		note(name+" slot", a.PCIe.String())
		note(name+" firmware", a.Firmware)
	}
	for i, g := range inv.GPUs {
		name := GPUName(i)
		note(name, g.Model)
		note(name+" slot", g.PCIe.String())
		note(name+" limits", g.Limits())
		note(name+" firmware", g.Firmware)
		note(name+" fault", g.Fault)
	}
	note("GPU kernel module", inv.GPUDriver)
}

// binding gives each rank's CPUs, and its mask where that is wider.
func binding(h Host) string {
	var cpus []string
	for _, s := range h.Ranks {
		switch s.Pinned {
		case "":
			cpus = append(cpus, "anywhere in "+s.Mask)
		case s.Mask:
			cpus = append(cpus, s.Pinned)
		default:
			cpus = append(cpus, s.Pinned+" of "+s.Mask)
		}
	}
	return "CPUs " + strings.Join(slices.Compact(cpus), " | ")
}

// Launches returns the Parts, or the record's own setting as its only one.
func (r *Record) Launches() []Part {
	if len(r.Parts) > 0 {
		return r.Parts
	}
	return []Part{{Command: r.Command, Layout: r.Layout, Env: r.Env, Nodes: r.Nodes, Launch: r.Launch, Started: r.Started}}
}
