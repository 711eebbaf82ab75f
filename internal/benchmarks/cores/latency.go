package cores

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

const (
	// mostCPUs give a matrix of a million cells.
	mostCPUs = 1024
	// Without --ntest, sweeps go on for sweepTime, within these counts.
	sweepTime               = time.Second
	leastSweeps, mostSweeps = 3, 1000
	// allPairs is the case that has the matrix.
	allPairs = "all"
)

var (
	latencyCPUs = cpusParam("all")
	lines       = bench.Count(bench.Param{Name: "lines", Default: "16", Min: 1, Max: mostLines, Help: "cache lines over which a pair's figure is the mean"})
	roundTrips  = bench.Count(bench.Param{Name: "round_trips", Default: "100", Min: 1, Max: 100_000, Help: "round trips in a sample of a line"})
	sweeps      = bench.Count(bench.Param{Name: "ntest", Min: 1, Max: mostSweeps, Help: "sweeps over all pairs (default: as many as take 1 s, and at least 3)"})
	serial      = bench.Switch(bench.Param{Name: "serial", Help: "time one pair at a time"})

	latency     = bench.Metric{Name: "latency", Unit: "s", Better: bench.Lower}
	fastestPair = bench.Metric{Name: "fastest_pair", Unit: "s", Better: bench.Lower}
	slowestPair = bench.Metric{Name: "slowest_pair", Unit: "s", Better: bench.Lower}
)

func latencyBenchmark() *measure.Benchmark {
	return &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "core_latency", Summary: "Time to pass a cache line from each CPU to each other, by topology",
			Help: `Two pinned threads take turns to add 1 to a cache line by compare-and-swap. The figure is
half a round trip, as the mean over several lines. The count in each line is checked.
Pairs run at once only as far as a trial shows that they give the same figures as alone.`,
			Needs:   "2 CPUs",
			Params:  bench.List(latencyCPUs, lines, roundTrips, sweeps, serial),
			Metrics: []bench.Metric{latency, fastestPair, slowestPair}, MainCase: allPairs,
			Table: bench.Table{Foot: printLatency},
		},
		Join: measure.OneProcess("start one, and leave it unbound"),
		Run:  runLatency,
	}
}

func runLatency(r *measure.Run) error {
	m, chosen := machine.Here(), latencyCPUs.Get(r)
	if err := chosen.refuseOutside(r.Mask, "the process"); err != nil {
		return err
	}
	cpus := chosen.within(m, r.Mask)
	switch {
	case len(r.Mask) < 2:
		return fault.Usagef("core_latency needs 2 CPUs, but the process may use only CPU %d; start it without a binding, or with more CPUs", r.Mask[0])
	case len(cpus) < 2 || len(cpus) > mostCPUs:
		return fault.Usagef("--cpus %s gives %s, and core_latency takes from 2 to %d", r.Value(latencyCPUs), number.Plural(len(cpus), "CPU"), mostCPUs)
	}
	r.Phase("starting the threads")
	b, err := newBouncer(r, cpus, int(lines.Get(r)), int(roundTrips.Get(r)))
	if err != nil {
		return err
	}
	defer b.close()
	r.All.RecordPinned(cpus)

	random := rand.New(rand.NewPCG(1, 1))
	groups := planGroups(m, cpus, random)
	r.Phase("trying how many pairs can run at once")
	for _, g := range groups {
		if serial.Get(r) {
			g.limit(1)
		}
		g.narrow(b.timePairs, random)
	}
	// The collector stays on: it would otherwise let a large machine's rounds pile up, and medians leave it out.
	r.Phase("timing the pairs")
	waits, start := b.waits(), time.Now()
	more := func(done int) bool {
		if r.Given(sweeps) {
			return done < int(sweeps.Get(r))
		}
		return done < leastSweeps || done < mostSweeps && time.Since(start) < sweepTime
	}
	for done := 0; more(done); done++ {
		for _, g := range groups {
			g.sweep(b.timePairs)
		}
	}
	var held []int
	for thread, waited := range b.waits() {
		if measure.WaitedLong(time.Duration((waited-waits[thread])*float64(time.Second)), time.Since(start)) {
			held = append(held, cpus[thread])
		}
	}
	if held != nil {
		r.Warnf("a thread waited for its CPU for over a tenth of the samples, on CPU %s; stop what else runs there, or give other --cpus", machine.FormatList(held))
	}
	if err := b.checkPinning(); err != nil {
		return err
	}
	for _, res := range latencyResults(cpus, groups) {
		measure.SetVerdict(&res, b.wrong)
		r.Emit(res)
	}
	return nil
}

// latencyResults returns a result for each distance, and one of all pairs with the matrix.
func latencyResults(cpus []int, groups []*group) (results []record.Result) {
	matrix := &record.Matrix{From: "cpu", To: "cpu"}
	for _, cpu := range cpus {
		matrix.Rows, matrix.Values = append(matrix.Rows, strconv.Itoa(cpu)), append(matrix.Values, make([]float64, len(cpus)))
	}
	matrix.Columns = matrix.Rows
	for _, g := range groups {
		for p, times := range g.times {
			seconds := fourDigits(stats.Sort(times).Median())
			matrix.Values[p[0]][p[1]], matrix.Values[p[1]][p[0]] = seconds, seconds
		}
		res := summarise(distanceNames[g.distance], matrix, g)
		res.Info["at_once"] = record.Int(g.atOnce())
		results = append(results, res)
	}
	all := summarise(allPairs, matrix, groups...)
	with := all.Metrics[latency.Name]
	with.Matrix = matrix
	all.Metrics[latency.Name] = with
	return append(results, all)
}

// summarise takes the median pair of each sweep as a sample.
func summarise(name string, matrix *record.Matrix, groups ...*group) record.Result {
	var pairs []pair
	var bySweep [][]float64
	for _, g := range groups {
		for _, p := range slices.Concat(g.rounds...) {
			pairs = append(pairs, p)
			for sweep, seconds := range g.times[p] {
				if sweep == len(bySweep) {
					bySweep = append(bySweep, nil)
				}
				bySweep[sweep] = append(bySweep[sweep], seconds)
			}
		}
	}
	var samples []float64
	for _, times := range bySweep {
		samples = append(samples, stats.Sort(times).Median())
	}
	figure := func(p pair) float64 { return matrix.Values[p[0]][p[1]] }
	fastest, slowest := pairs[0], pairs[0]
	for _, p := range pairs {
		if figure(p) < figure(fastest) {
			fastest = p
		}
		if figure(p) > figure(slowest) {
			slowest = p
		}
	}
	cpus := func(p pair) record.Value { return record.Text(matrix.Rows[p[0]] + "," + matrix.Rows[p[1]]) }
	return record.Result{
		Case: name, Info: record.Values{"pairs": record.Int(len(pairs)), "fastest_cpus": cpus(fastest), "slowest_cpus": cpus(slowest)},
		Metrics: map[string]record.Metric{
			latency.Name: latency.Of(samples, bench.Median), fastestPair.Name: fastestPair.Exactly(figure(fastest)), slowestPair.Name: slowestPair.Exactly(figure(slowest)),
		},
	}
}
