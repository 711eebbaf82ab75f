package verdict

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
)

// subject is a set of things that figures measure.
type subject int

const (
	ofCores subject = 1 << iota
	ofMemory
	ofGPU
	ofCopy // between the host and a GPU
	ofLink

	onCPU = ofCores | ofMemory
)

// subject returns what a figure measures, and the part of the host that it is confined to, if any.
func (f Figure) subject() (s subject, part string) {
	switch has := func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) }; {
	case has("link_"):
		return ofLink, f.Part
	case has("gpu_"):
		return ofGPU, "GPU " + f.Part
	case has("host_to_device"), has("device_to_host"):
		return ofCopy, "GPU " + f.Part
	case has("numa_"), has("cpuless_"):
		return ofMemory, "NUMA node " + f.Part
	case has("memory_"), has("gather_"):
		return ofMemory, ""
	}
	return ofCores, ""
}

// concerns reports whether a value can matter to a figure of a part, or of the whole host if part is empty.
// Ethernet beside a better network matters only where the data is known to have taken it.
func (v factValue) concerns(part string) bool {
	if part != "" && v.part != "" {
		return part == v.part
	}
	return !v.minor && !v.besideRDMA
}

// cause is something that sets a host apart, and what others have instead.
type cause struct{ what, where string }

// mostCauses keeps a host's line short.
const mostCauses = 3

// causeFinder compares hosts with the healthy ones, and with the baseline.
type causeFinder struct {
	healthy, earlier []*census
	rises            riseCensus
	baseline         []Inventory
}

// Causes adds to the finding of each host whose figures fell short what could explain them, or that nothing does.
// Whatever the healthy hosts share with it explains nothing.
func (r Rule) Causes(hosts []Inventory, findings []Finding) {
	if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Short != nil }) {
		return
	}
	passed := map[string]bool{}
	for i, f := range findings {
		passed[hosts[i].Processor] = passed[hosts[i].Processor] || f.State == OK
	}
	var healthy []Inventory
	for i, f := range findings {
		if f.State == OK || f.State == Unjudged && f.Short == nil && !passed[hosts[i].Processor] {
			healthy = append(healthy, hosts[i])
		}
	}
	finder := causeFinder{takeCensus(healthy), takeCensus(r.Earlier), countRises(healthy), r.Earlier}
	for i := range findings {
		if f := &findings[i]; f.Short != nil && f.State != Busy {
			f.Reasons = append(f.Reasons, finder.explain(&hosts[i], f)...)
		}
	}
}

func (c causeFinder) explain(h *Inventory, f *Finding) (reasons []string) {
	var found, unexplained []string
	for _, figure := range f.Short {
		causes := c.causes(h, figure)
		if causes == nil {
			if s, _ := figure.subject(); s == ofLink {
				figure.Part = "" // a port's name is no part of the figure's
			}
			unexplained = append(unexplained, figure.String())
		}
		for _, one := range causes[:min(len(causes), mostCauses)] {
			if slices.ContainsFunc(f.Reasons, func(reason string) bool { return strings.HasPrefix(reason, one.what) }) {
				one.where = "" // the line has that already
			}
			found = append(found, strings.TrimSuffix(one.what+", where "+one.where, ", where "))
		}
	}
	if found == nil {
		return []string{"no cause found in its inventory or error counters"}
	}
	reasons = ordered.Unique(found)
	if len(reasons) == 1 {
		reasons[0] = "likely cause: " + reasons[0]
	} else {
		reasons[0] = "likely causes: " + reasons[0]
	}
	if unexplained != nil {
		reasons = append(reasons, "no cause found for "+strings.Join(ordered.Unique(unexplained), ", "))
	}
	return reasons
}

// causes returns the hardware, settings and errors that bear on a figure or, failing those, the versions.
func (c causeFinder) causes(h *Inventory, figure Figure) []cause {
	var strong, weak []cause
	s, part := figure.subject()
	for n, healthy := range c.healthy {
		if healthy.bears&s == 0 {
			continue
		}
		values := healthy.of(h)
		for place, v := range values {
			if !v.concerns(part) {
				continue
			}
			one := cause{v.String(), c.instead(n, h, values, place, !strings.HasPrefix(figure.Name, "cpuless_"))}
			switch {
			case one.where == "":
			case healthy.typ == version || s == ofLink && !healthy.ofDevices:
				weak = append(weak, one)
			default:
				strong = append(strong, one)
			}
		}
	}
	strong = append(strong, c.errors(h, s, part)...)
	if strong == nil && c.rises.hosts[h.Processor] == 0 {
		strong = slices.DeleteFunc(belowNominal(h, s, part), func(one cause) bool { return c.baselineHad(h, s, part, one) })
	}
	if len(strong) == 0 {
		return weak
	}
	return strong
}

// instead says who has something better than one of the host's values of the nth fact: the healthy peers,
// the baseline, or the host's other parts if they are alike. It is empty if healthy peers do as well with that value.
func (c causeFinder) instead(n int, h *Inventory, values []factValue, place int, partsAlike bool) string {
	const rare = 20 // one healthy peer in so many may share a cause, and have passed narrowly
	healthy, v := c.healthy[n], values[place]
	noBetter := 0
	for _, g := range healthy.groups[healthy.slot(h, values, place)] {
		if !healthy.lacks(v, g.factValue) {
			noBetter = max(noBetter, g.hosts)
		}
	}
	if now := healthy.standing(h, values, place); now.known {
		if now.other.hosts == 0 || rare*noBetter > now.other.hosts {
			return ""
		}
		return now.other.peersHave("healthy ")
	}
	then := c.earlier[n].standing(h, values, place)
	if was := healthy.fellFrom(v, then); was != "" {
		return "the baseline has " + was
	} else if then.known {
		return ""
	}
	better := slices.IndexFunc(values, func(other factValue) bool { return healthy.lacks(v, other) })
	if better >= 0 && partsAlike && healthy.bears != ofLink && (healthy.typ == resource || healthy.typ == ceiling) {
		return values[better].String()
	}
	return ""
}

// errors returns the counters that bear on a figure, and rose much more than on nearly all healthy peers.
func (c causeFinder) errors(h *Inventory, s subject, part string) (causes []cause) {
	peers := c.rises.hosts[h.Processor]
	for _, r := range h.rises() {
		rule, theirs := eventRules[r.event], c.rises.atMost(h, r, 0.95)
		ofDevice := s&onCPU == 0 && r.part != record.TCPPart
		if ofDevice && !h.partNamed(r.part).concerns(part) {
			continue
		}
		if r.bears()&s == 0 || r.count < max(rule.explains, standOut*theirs) || rule.usual && peers == 0 {
			continue
		}
		one := cause{what: r.String()}
		if theirs > 0 {
			one.where = fmt.Sprint("healthy peers had up to ", theirs)
		} else if peers > 0 {
			one.where = "healthy peers had none"
		}
		causes = append(causes, one)
	}
	return causes
}

// baselineHad reports whether a host, or if it is new one of its peers, was as far below nominal in the baseline.
func (c causeFinder) baselineHad(h *Inventory, s subject, part string, one cause) bool {
	had := func(then Inventory) bool {
		then.LoadedPCIe = map[int]record.PCIe{} // which no record has
		for i, g := range then.GPUs {
			then.LoadedPCIe[i] = record.PCIe{Speed: g.PCIe.MaxSpeed}
		}
		return then.Processor == h.Processor && slices.Contains(belowNominal(&then, s, part), one)
	}
	if self := c.earlier[0].byName[[2]string{h.Name, h.Processor}]; self != nil {
		return had(*self)
	}
	return slices.ContainsFunc(c.baseline, had)
}

// belowNominal returns what falls short of the host's own hardware, for want of anything else to compare it with.
func belowNominal(h *Inventory, s subject, part string) (causes []cause) {
	link := func(name string, p record.PCIe, speed float64) {
		if (part == "" || part == name) && (p.Width > 0 && p.Width < p.MaxWidth || speed > 0 && speed < p.MaxSpeed) {
			causes = append(causes, cause{name + " has " + record.FormatPCIe(p.Width, speed), "card and slot allow " + record.FormatPCIe(p.MaxWidth, p.MaxSpeed)})
		}
	}
	switch s {
	case ofCopy:
		for i, g := range h.GPUs {
			link(record.GPUName(i), g.PCIe, h.LoadedPCIe[i].Speed)
		}
	case ofLink:
		for _, a := range h.Adapters {
			if a.Active() && h.partNamed(a.Label()).concerns(part) {
				link(a.Label(), a.PCIe, a.PCIe.Speed)
			}
		}
	case ofCores, ofMemory:
		if h.ClockLimit > 0 && h.ClockLimit < 0.8*h.MaxClock {
			causes = append(causes, cause{"a clock limit of " + h.Limit(), "the processor allows " + record.FormatClock(h.MaxClock)})
		}
	case ofGPU:
	}
	return causes
}
