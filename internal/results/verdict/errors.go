package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// errorsFact is the name under which --allow accepts error counters.
const errorsFact = "errors"

const (
	// storm is a number of errors that were each repaired, and that healthy hardware still does not have in one check.
	storm = 1000
	// standOut is how many times its peers' count a host must have. A suspect is measured up to three times as long as they are.
	standOut = 10
)

// eventRule says what a rise in a counter means.
type eventRule struct {
	noun string
	// fails is the rise that fails a host, if any does. explains is the least that is offered as a cause.
	fails, explains int64
	// usual events happen on healthy hosts under load. They mean something only beside the peers' counts.
	usual bool
}

var eventRules = map[record.Event]eventRule{
	record.UncorrectedMemory: {"uncorrected ECC error", 1, 1, false},
	record.CorrectedMemory:   {"corrected ECC error", storm, 10, false},
	record.FatalPCIe:         {"fatal PCIe error", 1, 1, false},
	record.OtherPCIe:         {"PCIe error", storm, 10, false},
	record.LinkDowns:         {"link failure", 1, 1, false},
	record.PortErrors:        {"port error", storm, 1, false},
	record.Retries:           {"lost packet", 0, 10, true},
	record.Throttles:         {"thermal throttling event", 0, 1, false},
	record.HotTime:           {"ms of thermal throttling", 0, 100, false},
	record.CappedTime:        {"ms at its power limit", 0, 100, true},
}

// rise is how far one counter rose during the tests.
type rise struct {
	part  string
	event record.Event
	count int64
}

func (r rise) String() string {
	noun := eventRules[r.event].noun
	if strings.HasPrefix(noun, "ms ") {
		return fmt.Sprintf("%s had %d %s", r.part, r.count, noun)
	}
	return fmt.Sprintf("%s had %s", r.part, number.Plural(int(r.count), noun))
}

func (h *Inventory) rises() (all []rise) {
	for _, part := range slices.Sorted(maps.Keys(h.Risen)) {
		for _, e := range slices.Sorted(maps.Keys(h.Risen[part])) {
			all = append(all, rise{part, e, h.Risen[part][e]})
		}
	}
	return all
}

// bears says which figures the events can slow.
func (r rise) bears() subject {
	switch isGPU := strings.HasPrefix(r.part, "GPU "); {
	case r.part == record.MemoryPart:
		return ofMemory
	case r.part == record.ProcessorPart:
		return onCPU
	case isGPU && (r.event == record.OtherPCIe || r.event == record.FatalPCIe):
		return ofCopy
	case isGPU:
		return ofGPU
	}
	return ofLink
}

type riseKey struct {
	processor string
	event     record.Event
	bears     subject
}

// riseCensus has each host's largest rise of an event, in ascending order. Hosts that had none count with 0.
type riseCensus struct {
	hosts  map[string]int // by processor
	counts map[riseKey][]int64
}

func countRises(hosts []Inventory) riseCensus {
	c := riseCensus{map[string]int{}, map[riseKey][]int64{}}
	for i := range hosts {
		h, most := &hosts[i], map[riseKey]int64{}
		c.hosts[h.Processor]++
		for _, r := range h.rises() {
			if key := (riseKey{h.Processor, r.event, r.bears()}); !h.partNamed(r.part).minor {
				most[key] = max(most[key], r.count)
			}
		}
		for key, n := range most {
			c.counts[key] = append(c.counts[key], n)
		}
	}
	for _, counts := range c.counts {
		slices.Sort(counts)
	}
	return c
}

// atMost returns the count that a share of the peers stay within.
func (c riseCensus) atMost(h *Inventory, r rise, share float64) int64 {
	counts, hosts := c.counts[riseKey{h.Processor, r.event, r.bears()}], c.hosts[h.Processor]
	if above := int(float64(hosts) * (1 - share)); above < len(counts) {
		return counts[len(counts)-1-above]
	}
	return 0
}

// Errors adds what the error counters showed to the findings, once the tests have been judged. Errors that lose
// data fail a host, and so does a storm of others that most peers do not have. Fewer are only mentioned.
func (r Rule) Errors(hosts []Inventory, findings []Finding) {
	all := countRises(hosts)
	for i := range hosts {
		h, f := &hosts[i], &findings[i]
		add := func(s State, reason string) {
			switch {
			case s > OK && !slices.Contains(r.Allowed, errorsFact):
				f.Add(s, reason)
			case f.State == OK || f.State == Unjudged || f.State == Failed || f.State == Wrong: // a slow host has its cause instead
				f.Reasons = append(f.Reasons, reason)
			}
		}
		for n, g := range h.GPUs {
			if g.Fault != "" {
				add(Errors, record.GPUName(n)+" "+g.Fault)
			}
		}
		for _, risen := range h.rises() {
			rule, reason := eventRules[risen.event], risen.String()+" during the tests"
			shared := all.hosts[h.Processor] > 1 && risen.count < standOut*all.atMost(h, risen, 0.5)
			switch {
			case rule.usual:
			case rule.fails == 0 || risen.count < rule.fails || h.partNamed(risen.part).minor || shared && rule.fails == storm:
				add(OK, reason)
			case shared && risen.event == record.LinkDowns:
				add(BadLink, reason+", as most hosts did")
			default:
				add(Errors, reason)
			}
		}
	}
}
