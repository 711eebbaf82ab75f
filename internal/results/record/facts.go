package record

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/ordered"
)

// Fact is one aspect of the setting of a run.
type Fact struct{ Name, Value string }

// Facts describes the setting in words, but for the variables. Where the launches or nodes of a run
// differ, a fact lists each of its values.
func (r *Record) Facts() []Fact {
	names := []string{"gobench", "launcher", "library", "ranks", "hosts", "processor", "binding", "kernel", "governor", "huge pages"}
	values := map[string][]string{}
	note := func(name, value string) {
		if value != "" {
			values[name] = append(values[name], value)
		}
	}
	note("gobench", strings.TrimSpace(r.Build.Version+" "+r.Build.Commit))
	for _, p := range r.Launches() {
		note("launcher", p.Launch.Launcher)
		note("library", p.Launch.Library)
		note("ranks", fmt.Sprint(p.Launch.Ranks))
		for _, node := range p.Nodes {
			note("processor", node.Processor)
			note("kernel", node.Kernel)
			note("governor", node.Governor)
			note("huge pages", node.HugePages)
			for _, h := range node.Hosts {
				note("hosts", h.Name)
				note("binding", binding(h))
			}
		}
	}
	var facts []Fact
	for _, name := range names {
		if values[name] != nil {
			facts = append(facts, Fact{name, strings.Join(ordered.Unique(values[name]), "; ")})
		}
	}
	return facts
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
