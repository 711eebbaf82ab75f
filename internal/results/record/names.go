package record

import (
	"maps"
	"regexp"
	"slices"
)

// linkNames are the names of two metrics that mpi_links stores under general keys.
var linkNames = map[string]string{"time": "link_latency", "bandwidth": "link_bandwidth"}

var numbered = regexp.MustCompile(`^(.+?)_(\d+(?:_\d+)*)$`)

// SplitKey splits the key of a metric that a host has for each of its parts: numa_bandwidth_1 is the numa_bandwidth
// of part 1. Any other key is a name, and has no part.
func SplitKey(key string) (name, part string) {
	if m := numbered.FindStringSubmatch(key); m != nil {
		return m[1], m[2]
	}
	return key, ""
}

// MetricName returns the one name of the metric that a benchmark stores under a key, and the part that it is of.
func MetricName(bench, key string) (name, part string) {
	if name, ok := linkNames[key]; ok && bench == "mpi_links" {
		return name, ""
	}
	return SplitKey(key)
}

// Keys returns the keys in Metrics that a word stands for: it is a key itself, or the name of a metric.
func (res *Result) Keys(word string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(res.Metrics)), func(key string) bool {
		name, _ := MetricName(res.Bench, key)
		return key != word && name != word
	})
}
