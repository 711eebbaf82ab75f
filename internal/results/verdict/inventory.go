package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/results/record"
)

// Inventory is a host's hardware, and how it is set up. A zero is an unknown fact, which is never a fault.
type Inventory struct {
	Name string
	// Processor is the model. Hosts that have the same are peers.
	Processor              string
	Cores, CPUs, NUMANodes int
	// Cache is the bytes in one last-level cache.
	Cache, Memory int64
	// Features are its instruction sets, the widest last.
	Features                    []string
	Domains                     []Domain // if there are several
	Kernel, Governor, HugePages string
	record.Inventory
	Observed
}

// Domain is the memory of a NUMA node.
type Domain struct {
	ID    int
	Bytes int64
}

// Observed is what a host showed during the tests.
type Observed struct {
	// Risen has the rise of each error counter.
	Risen record.Counters
	// LoadedPCIe has the width and speed of each GPU's link while it was in use, by the GPU's number.
	LoadedPCIe map[int]record.PCIe
}

// Observe adds what the tests showed. Some GPUs give up lanes while they are idle, so the width under load counts.
func (h *Inventory) Observe(o Observed) {
	h.Observed, h.GPUs = o, slices.Clone(h.GPUs)
	for n, loaded := range o.LoadedPCIe {
		h.GPUs[n].PCIe.Width = max(h.GPUs[n].PCIe.Width, loaded.Width)
	}
}

// NewInventory describes a host of a record.
func NewInventory(node *record.Node, host *record.Host) Inventory {
	h := Inventory{
		Name: host.Name, Processor: node.Processor, Cores: node.Cores, CPUs: node.CPUs, NUMANodes: len(node.NUMA),
		Memory: host.Memory, Features: node.Features, Kernel: node.Kernel, Governor: node.Governor, HugePages: node.HugePages,
	}
	if n := len(node.Caches); n > 0 {
		h.Cache = node.Caches[n-1].Bytes // they are sorted by level and size
	}
	for i := range min(len(node.NUMA), len(host.NUMAMemory)) {
		h.Domains = append(h.Domains, Domain{node.NUMA[i].ID, host.NUMAMemory[i]})
	}
	if node.Inventory != nil {
		h.Inventory = *node.Inventory
	}
	return h
}

// Kind is the same for hosts whose kernels should run equally fast.
func (h *Inventory) Kind() string {
	var words []string
	for _, f := range kindFacts {
		if v := f.of(h); v != nil && v[0].text != "" {
			words = append(words, v[0].text)
		}
	}
	return fmt.Sprintf("%s (%s)", h.Processor, strings.Join(words, ", "))
}

// group is a value of a fact, and the number of peers that have it or nearly have it.
type group struct {
	factValue
	hosts int
}

// peersHave completes "where": "63 peers have 64 cores".
func (g group) peersHave(adjective string) string {
	if g.hosts == 1 {
		return fmt.Sprintf("1 %speer has %s", adjective, g.text)
	}
	return fmt.Sprintf("%d %speers have %s", g.hosts, adjective, g.text)
}

// slot says which values of a fact are compared with each other.
type slot struct {
	processor            string
	withGPUs, besideRDMA bool
	place, parts         int
}

// census has the values of one fact among some hosts.
type census struct {
	*fact
	ofDevices bool
	groups    map[slot][]group // the most common first
	byName    map[[2]string]*Inventory
}

func (c *census) slot(h *Inventory, values []factValue, place int) slot {
	return slot{h.Processor, c.ofDevices && len(h.GPUs) > 0, values[place].besideRDMA, place, len(values)}
}

// takeCensus returns the census of each fact, always in the same order.
func takeCensus(hosts []Inventory) (all []*census) {
	byName := map[[2]string]*Inventory{}
	for i := range hosts {
		byName[[2]string{hosts[i].Name, hosts[i].Processor}] = &hosts[i]
	}
	for i, f := range slices.Concat(hostFacts, deviceFacts) {
		c := &census{&f, i >= len(hostFacts), map[slot][]group{}, byName}
		counts := map[slot]map[factValue]int{}
		for i := range hosts {
			values := f.of(&hosts[i])
			for place, v := range values {
				if s := c.slot(&hosts[i], values, place); v.text != "" {
					if counts[s] == nil {
						counts[s] = map[factValue]int{}
					}
					counts[s][factValue{amount: v.amount, text: v.text}]++
				}
			}
		}
		for s, count := range counts {
			c.groups[s] = f.group(count)
		}
		all = append(all, c)
	}
	return all
}

func (f *fact) group(counts map[factValue]int) []group {
	var exact []group
	for v, n := range counts {
		exact = append(exact, group{v, n})
	}
	// In this order, the values that are nearly the same as one lie around it.
	slices.SortFunc(exact, func(a, b group) int { return cmp.Or(cmp.Compare(a.amount, b.amount), cmp.Compare(a.text, b.text)) })
	groups := slices.Clone(exact)
	from, to, hosts := 0, 0, 0
	for i, g := range exact {
		for ; to < len(exact) && (to <= i || f.same(g.factValue, exact[to].factValue)); to++ {
			hosts += exact[to].hosts
		}
		for ; !f.same(g.factValue, exact[from].factValue); from++ {
			hosts -= exact[from].hosts
		}
		groups[i].hosts = hosts
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(b.hosts, a.hosts), cmp.Compare(b.amount, a.amount), cmp.Compare(a.text, b.text))
	})
	return groups
}

// standing is how one of a host's values stands in a census.
type standing struct {
	known bool  // the census has values to compare it with
	other group // the largest group beside which it is a fault
	own   int   // the size of its own group
	// self is the value of the host of the same name, if the census has it.
	self factValue
}

func (c *census) standing(h *Inventory, values []factValue, place int) (s standing) {
	for _, g := range c.groups[c.slot(h, values, place)] {
		s.known = true
		if s.other.hosts == 0 && c.lacks(values[place], g.factValue) {
			s.other = g
		}
		if s.own == 0 && c.same(values[place], g.factValue) {
			s.own = g.hosts
		}
	}
	if self := c.byName[[2]string{h.Name, h.Processor}]; self != nil {
		if was := c.of(self); len(was) == len(values) {
			s.self = was[place]
		}
	}
	return s
}

// fellFrom returns the baseline's value that v is worse than, if any. It compares a host with its earlier self if there
// is one, and else with its earlier peers.
func (f *fact) fellFrom(v factValue, then standing) (was string) {
	switch {
	case then.self.text == "" && then.other.hosts > then.own:
		return then.other.text
	case f.typ == setting && then.own > then.other.hosts: // it has gone back to the setting of most of its peers
	case f.lacks(v, then.self):
		return then.self.text
	}
	return ""
}

// Inventories names the hosts whose hardware differs from the baseline's, or from their peers' where the baseline
// lacks the fact. For the others it finds nothing, or OK with a remark.
func (r Rule) Inventories(hosts []Inventory) []Finding {
	findings, earlier := make([]Finding, len(hosts)), takeCensus(r.Earlier)
	for n, now := range takeCensus(hosts) {
		if now.name == "" || slices.Contains(r.Allowed, now.name) {
			continue
		}
		for i := range hosts {
			values := now.of(&hosts[i])
			for place, v := range values {
				if then := earlier[n].standing(&hosts[i], values, place); !then.known && then.self.text == "" {
					now.compareWithPeers(&findings[i], v, now.standing(&hosts[i], values, place))
				} else if was := now.fellFrom(v, then); was != "" {
					findings[i].Add(v.lacking(), fmt.Sprintf("%s, where the baseline has %s", v, was))
				}
			}
		}
	}
	return findings
}

// lacking is the state of a host whose value is worse than it should be.
func (v factValue) lacking() State {
	if v.minor {
		return OK
	}
	return Differs
}

// compareWithPeers blames only a minority. Without a majority, a design cannot be told from a fault.
func (f *fact) compareWithPeers(finding *Finding, v factValue, s standing) {
	if s.other.hosts == 0 {
		return
	}
	switch reason := fmt.Sprintf("%s, where %s", v, s.other.peersHave("")); {
	case s.other.hosts > s.own:
		finding.Add(v.lacking(), reason)
	case !v.spare && !v.minor && (s.other.hosts == s.own || f.typ == resource):
		finding.Add(Unjudged, reason+" (if that is meant, give --allow "+f.name+" or --baseline)")
	}
}
