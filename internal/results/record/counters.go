package record

// Event is something that hardware or the kernel counts, and that a healthy node has little of.
type Event string

// The events. Those of memory are counted by memory controllers and by GPUs.
const (
	UncorrectedMemory Event = "uncorrected_memory_errors"
	CorrectedMemory   Event = "corrected_memory_errors"
	FatalPCIe         Event = "fatal_pcie_errors"
	OtherPCIe         Event = "pcie_errors"
	LinkDowns         Event = "link_downs"
	PortErrors        Event = "port_errors"
	Retries           Event = "retries" // packets dropped or sent again
	Throttles         Event = "throttle_events"
	HotTime           Event = "thermal_throttle_ms"
	CappedTime        Event = "power_throttle_ms"
)

// Counters are the events in each part of a node. A part is an adapter's label, a GPUName, or one of the constants below.
type Counters map[string]map[Event]int64

// The parts of which a node has one.
const (
	MemoryPart    = "memory"
	ProcessorPart = "processor"
	TCPPart       = "TCP"
)

// Add counts events.
func (c Counters) Add(part string, e Event, n int64) {
	if c[part] == nil {
		c[part] = map[Event]int64{}
	}
	c[part][e] += n
}

// Since returns what has risen. A counter that could not be read both times, or that was reset, has not.
func (c Counters) Since(before Counters) Counters {
	risen := Counters{}
	for part, events := range c {
		for e, n := range events {
			if was, read := before[part][e]; read && n > was {
				risen.Add(part, e, n-was)
			}
		}
	}
	return risen
}
