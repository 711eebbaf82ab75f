package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
)

// Inventory is a host's hardware. A zero is an unknown fact, which is never a fault.
type Inventory struct {
	Name string
	// Processor is the model. Hosts that have the same are peers.
	Processor              string
	Cores, CPUs, NUMANodes int
	// Cache is the bytes in one last-level cache.
	Cache, Memory int64
	// Features are its instruction sets, the widest last.
	Features []string
}

// Kind is the same for hosts whose kernels should run equally fast.
func (h *Inventory) Kind() string {
	var words []string
	for _, f := range facts {
		if v := f.of(h); v.amount > 0 && f.typ != capacity {
			words = append(words, v.text)
		}
	}
	return fmt.Sprintf("%s (%s)", h.Processor, strings.Join(words, ", "))
}

// factType says which values of a fact are faults.
type factType int

const (
	setting  factType = iota // any other value
	resource                 // less
	capacity                 // less by over memoryMargin; peers may have more, since that changes no speed
)

// memoryMargin allows for what firmware and kernels keep for themselves.
const memoryMargin = 0.05

type factValue struct {
	amount float64
	text   string
}

// fact is one property of an Inventory. Each is defined so that a fault changes one fact only.
type fact struct {
	name string
	typ  factType
	of   func(*Inventory) factValue
}

var facts = []fact{
	{"cores", resource, func(h *Inventory) factValue { return factValue{float64(h.Cores), number.Plural(h.Cores, "core")} }},
	{"smt", setting, func(h *Inventory) factValue {
		threads := float64(h.CPUs) / float64(max(h.Cores, 1))
		if threads == 1 {
			return factValue{threads, "no SMT"}
		}
		return factValue{threads, fmt.Sprintf("%.4g threads per core", threads)}
	}},
	{"numa", setting, func(h *Inventory) factValue {
		return factValue{float64(h.NUMANodes), number.Plural(h.NUMANodes, "NUMA node")}
	}},
	{"cache", resource, func(h *Inventory) factValue {
		return factValue{float64(h.Cache), "last-level caches of " + number.FormatSize(h.Cache)}
	}},
	{"isa", resource, func(h *Inventory) factValue {
		if len(h.Features) == 0 {
			return factValue{}
		}
		return factValue{float64(len(h.Features)), "instructions up to " + h.Features[len(h.Features)-1]}
	}},
	{"memory", capacity, func(h *Inventory) factValue {
		return factValue{float64(h.Memory), fmt.Sprintf("%.1f GiB of memory", float64(h.Memory)/(1<<30))}
	}},
}

// Facts returns the names that Rule.Allowed may hold.
func Facts() (names []string) {
	for _, f := range facts {
		names = append(names, f.name)
	}
	return names
}

// lacks reports whether a host with one amount would be at fault, if the other amount is the right one.
func (f fact) lacks(amount, right float64) bool {
	switch {
	case amount == 0 || right == 0:
		return false
	case f.typ == setting:
		return amount != right
	case f.typ == capacity:
		return amount < right*(1-memoryMargin)
	}
	return amount < right
}

// group is a value of a fact, and the number of peers that have it or, for a capacity, nearly have it.
type group struct {
	factValue
	hosts int
}

// groups returns the values among each processor model, the most common first.
func (f fact) groups(hosts []Inventory) map[string][]group {
	counts := map[string]map[factValue]int{}
	for i := range hosts {
		h := &hosts[i]
		if counts[h.Processor] == nil {
			counts[h.Processor] = map[factValue]int{}
		}
		if v := f.of(h); v.amount > 0 {
			counts[h.Processor][v]++
		}
	}
	all := map[string][]group{}
	for model, count := range counts {
		var exact []group
		for v, n := range count {
			exact = append(exact, group{v, n})
		}
		for _, g := range exact {
			all[model] = append(all[model], group{g.factValue, f.alike(g.amount, exact)})
		}
		slices.SortFunc(all[model], func(a, b group) int {
			return cmp.Or(cmp.Compare(b.hosts, a.hosts), cmp.Compare(b.amount, a.amount), cmp.Compare(a.text, b.text))
		})
	}
	return all
}

func (f fact) same(a, b float64) bool { return !f.lacks(a, b) && !f.lacks(b, a) }

func (f fact) alike(amount float64, exact []group) (hosts int) {
	for _, g := range exact {
		if f.same(amount, g.amount) {
			hosts += g.hosts
		}
	}
	return hosts
}

// largestOther returns the largest group beside which an amount is a fault, and the size of the amount's own group.
func (f fact) largestOther(amount float64, groups []group) (other group, own int) {
	for _, g := range groups {
		if other.hosts == 0 && f.lacks(amount, g.amount) {
			other = g
		}
		if own == 0 && f.same(amount, g.amount) {
			own = g.hosts
		}
	}
	return other, own
}

// Inventories names the hosts whose hardware differs from their peers', or from the baseline's where that
// has their processor model. It finds nothing, not even OK, for the others.
func (r Rule) Inventories(hosts []Inventory) []Finding {
	findings, earlier := make([]Finding, len(hosts)), map[[2]string]*Inventory{}
	for i, h := range r.Earlier {
		earlier[[2]string{h.Name, h.Processor}] = &r.Earlier[i]
	}
	for _, f := range facts {
		if slices.Contains(r.Allowed, f.name) {
			continue
		}
		now, then := f.groups(hosts), f.groups(r.Earlier)
		for i := range hosts {
			h := &hosts[i]
			if groups := then[h.Processor]; groups != nil {
				f.compareWithBaseline(&findings[i], f.of(h), earlier[[2]string{h.Name, h.Processor}], groups)
			} else {
				f.compareWithPeers(&findings[i], f.of(h), now[h.Processor])
			}
		}
	}
	return findings
}

// compareWithPeers blames only a minority. Without a majority, a design cannot be told from a fault.
func (f fact) compareWithPeers(finding *Finding, v factValue, groups []group) {
	other, own := f.largestOther(v.amount, groups)
	if other.hosts == 0 {
		return
	}
	peers := "1 peer has"
	if other.hosts > 1 {
		peers = fmt.Sprint(other.hosts, " peers have")
	}
	switch reason := fmt.Sprintf("%s, where %s %s", v.text, peers, other.text); {
	case other.hosts > own:
		finding.Add(Differs, reason)
	case other.hosts == own || f.typ == resource:
		finding.Add(Unjudged, reason+" (if that is meant, give --allow "+f.name+" or --baseline)")
	}
}

// compareWithBaseline compares a host with its earlier self, if there is one, and else with its earlier peers.
func (f fact) compareWithBaseline(finding *Finding, v factValue, self *Inventory, groups []group) {
	other, own := f.largestOther(v.amount, groups)
	if self == nil || f.of(self).amount == 0 {
		if other.hosts > own {
			finding.Add(Differs, fmt.Sprintf("%s, where the baseline has %s", v.text, other.text))
		}
		return
	}
	// A host that has gone back to the setting of most of its peers has been repaired.
	repaired := f.typ == setting && own > other.hosts
	if was := f.of(self); f.lacks(v.amount, was.amount) && !repaired {
		finding.Add(Differs, fmt.Sprintf("%s, where the baseline has %s", v.text, was.text))
	}
}
