package memsys

import (
	"cmp"
	"slices"

	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/kernels"
)

var (
	mixName = bench.Choice(bench.Param{
		Name: "mix", Default: "all", Choices: []string{"all", readMix.name, axpyMix.name, updateMix.name, transferMix.name},
		Help: "reads and writes of the load",
	})

	idleLatency = bench.Metric{Name: "idle_latency", Unit: "s", Better: bench.Lower}
	// fullLoadLatency is better neither way: cores that keep more loads in flight raise it, and the bandwidth too.
	fullLoadLatency   = bench.Metric{Name: "full_load_latency", Unit: "s"}
	doublingBandwidth = bench.Metric{Name: "doubling_bandwidth", Unit: "B/s", Better: bench.Higher}
)

func loadedLatency() *measure.Benchmark {
	return onHosts(bench.Declaration{
		Name: "loaded_latency", Summary: "Memory latency against bandwidth, while the other cores read and write",
		Help: `One thread of each host follows pointers, and those on its other cores stream at a pace that
rises from none to all they can. The points are placed where the curve bends. The bandwidth
is what memory reads and writes. With several hosts, the figures are the slowest's.`,
		Needs: "two cores", Params: bench.List(mixName, measure.MemNode), MainCase: readMix.name,
		Metrics: []bench.Metric{bench.Bandwidth, idleLatency, doublingBandwidth, fullLoadLatency},
		Table:   bench.Table{Head: printLoadedHead, Row: printCurve, Foot: printLoadedFoot},
	}, runLoaded)
}

func runLoaded(s *setup) error {
	who := cast{node: anyNode, chaser: true, streams: true}
	if slices.ContainsFunc(s.hosts, func(cpus []int) bool { return !slices.Contains(who.roles(machine.Here(), cpus), streams) }) {
		s.run.Emit(record.Result{Skipped: "loaded_latency needs threads on two cores of each host; give its ranks more cores, as with --bind-to none"})
		return nil
	}
	isas, err := s.run.All.ISAs()
	if err != nil {
		return err
	}
	c, err := s.newCrew(who)
	if err != nil {
		return err
	}
	defer c.block.Free()
	for _, m := range mixes {
		switch chosen := mixName.Get(s.run); {
		case chosen != "all" && chosen != m.name:
		case m.nonTemporal && isas[0] == kernels.Go:
			s.run.Emit(record.Result{Case: m.name, Skipped: "plain Go has no non-temporal stores"})
		default:
			open, err := s.run.All.Variants(m.variants())
			if err != nil {
				return err
			}
			s.run.Emit(c.measureCurve(m, open))
		}
	}
	return nil
}

func (c *crew) measureCurve(m mix, open []kernels.Variant) record.Result {
	res := c.result(m.name)
	c.run.All.NameVariant(&res, c.fill(m, open))
	readings := map[float64]reading{}
	var wrong error
	points := trace(func(load float64) record.CurvePoint {
		r := c.measure(m.name, load)
		wrong, res.Warnings = cmp.Or(wrong, r.wrong()), append(res.Warnings, r.Warnings...)
		if first, again := readings[load]; !again || lessDisturbed(r.point(load), first.point(load)) {
			readings[load] = r
		}
		return r.point(load)
	})
	measure.SetVerdict(&res, cmp.Or(wrong, c.checkStreams()))
	res.Warnings = ordered.Unique(res.Warnings)
	summarise(&res, points, readings)
	return res
}

func (r reading) point(load float64) record.CurvePoint {
	return record.CurvePoint{Load: load, X: r.Bandwidth.Value, Y: r.Latency.Value, CI95: r.Latency.CI95}
}

// summarise gives a result its curve, and the figures by which two curves are compared.
func summarise(res *record.Result, points []record.CurvePoint, byLoad map[float64]reading) {
	res.Curve = &record.Curve{
		X: record.Quantity{Name: bench.Bandwidth.Name, Unit: bench.Bandwidth.Unit}, Y: record.Quantity{Name: latency.Name, Unit: latency.Unit}, Points: points,
	}
	full := byLoad[1].Latency
	full.Better = fullLoadLatency.Better
	res.Metrics = map[string]record.Metric{
		bench.Bandwidth.Name: byLoad[peakOf(points).Load].Bandwidth, idleLatency.Name: byLoad[0].Latency, fullLoadLatency.Name: full,
	}
	if bandwidth, doubles := doubling(points); doubles {
		res.Metrics[doublingBandwidth.Name] = doublingBandwidth.Of([]float64{bandwidth}, bench.Median)
		res.Curve.Marks = []record.CurveMark{{Name: "latency doubles", X: bandwidth, Y: 2 * points[0].Y}}
	}
}
