package cluster

import (
	"slices"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// The metrics of check.
var (
	memoryBandwidth = bench.Metric{Name: "memory_bandwidth", Unit: "B/s", Better: bench.Higher}
	numaBandwidth   = bench.Metric{Name: "numa_bandwidth", Unit: "B/s", Better: bench.Higher}
	memoryLatency   = bench.Metric{Name: "memory_latency", Unit: "s", Better: bench.Lower}
	gatherBandwidth = bench.Metric{Name: "gather_bandwidth", Unit: "B/s", Better: bench.Higher}
	linkBandwidth   = verdict.LinkBandwidth.Metric
	linkLatency     = verdict.LinkLatency.Metric

	metrics = []bench.Metric{
		memoryBandwidth, numaBandwidth, memoryLatency, bench.Flops, gatherBandwidth,
		cpulessBandwidth, coreFlops, coreClock, gpuBandwidth, hostToDevice, deviceToHost,

		linkBandwidth, linkLatency,

		allreduceLatency, allreduceBandwidth, barrierLatency,
	}
)

// metricNamed returns the zero Metric for an unknown name.
func metricNamed(name string) bench.Metric {
	if i := slices.IndexFunc(metrics, func(m bench.Metric) bool { return m.Name == name }); i >= 0 {
		return metrics[i]
	}
	return bench.Metric{}
}

// figureNamed reads what verdict.Figure.String wrote.
func figureNamed(name string) verdict.Figure {
	metric, part := record.SplitKey(name)
	return verdict.Figure{Metric: metricNamed(metric), Part: part}
}

// ofAttempts returns a metric whose samples are the attempts, and whose value is the best.
func ofAttempts(m bench.Metric, attempts []float64) record.Metric {
	if m.Better == bench.Lower {
		return m.Of(attempts, bench.Best)
	}
	var times []float64
	for _, rate := range attempts {
		times = append(times, 1/rate)
	}
	return m.Rate(1, times, bench.Best)
}
