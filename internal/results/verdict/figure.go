package verdict

import (
	"cmp"
	"slices"

	"gobench/internal/bench"
)

// Figure is a metric of a host, of one of its parts, or of a link.
type Figure struct {
	bench.Metric
	// Part tells apart the figures of a metric that a host has several of, such as one for each NUMA node.
	Part string
}

// The figures of a link.
var (
	LinkLatency   = Figure{Metric: bench.Metric{Name: "link_latency", Unit: "s", Better: bench.Lower}}
	LinkBandwidth = Figure{Metric: bench.Metric{Name: "link_bandwidth", Unit: "B/s", Better: bench.Higher}}
)

// String is the figure's name in records and messages: "numa_bandwidth_1".
func (f Figure) String() string {
	if f.Part == "" {
		return f.Name
	}
	return f.Name + "_" + f.Part
}

// Label is String with the name of the part, if it has one: "core_flops (CPU 17)".
func (f Figure) Label(p Part) string {
	if p.Name == "" {
		return f.String()
	}
	return f.String() + " (" + p.Name + ")"
}

func byName(a, b Figure) int { return cmp.Compare(a.String(), b.String()) }

// compare is negative if a is worse than b, and positive if it is better.
func (f Figure) compare(a, b float64) int {
	if f.Better == bench.Lower {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

// best returns the best of one or more values.
func (f Figure) best(values []float64) float64 { return slices.MaxFunc(values, f.compare) }

// typical returns the median of one or more values, and of two in the middle the better. So it stays
// that of the healthy ones while up to half are slow.
func (f Figure) typical(values []float64) float64 {
	if f.Better == bench.Lower {
		return nthSmallest(slices.Clone(values), (len(values)-1)/2)
	}
	return nthSmallest(slices.Clone(values), len(values)/2)
}

// nthSmallest counts from 0, and reorders the values. It is Hoare's selection, since to sort the links of each of
// 2,000 hosts takes too long.
func nthSmallest(values []float64, n int) float64 {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[n], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for pivot < values[j] {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
	return values[n]
}
