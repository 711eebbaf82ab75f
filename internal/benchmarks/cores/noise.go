package cores

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/noise"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

// mostListed is the length of the lists of worst CPUs and hosts.
const mostListed = 8

var (
	noiseCPUs = cpusParam("cores")
	// The longest watch ends within the default --timeout, since nothing may wake to report progress.
	duration  = timeParam(bench.Param{Name: "duration", Default: "5s", Help: "time to watch, from 10ms to 4m"}, 10*time.Millisecond, 4*time.Minute)
	threshold = timeParam(bench.Param{Name: "threshold", Default: "1us", Help: "the shortest gap that counts, from 100ns to 1s"}, 100*time.Nanosecond, time.Second)

	lost      = bench.Metric{Name: "lost", Unit: "%", Better: bench.Lower}
	worstLost = bench.Metric{Name: "worst_cpu_lost", Unit: "%", Better: bench.Lower}
	gapRate   = bench.Metric{Name: "gap_rate", Unit: "1/s", Better: bench.Lower}
	// The longest gap differs tenfold between equal launches. With no direction, it is compared only on request.
	longest = bench.Metric{Name: "longest_gap", Unit: "s"}
	period  = bench.Metric{Name: "period", Unit: "s"}
)

func timeParam(p bench.Param, least, most time.Duration) bench.Typed[time.Duration] {
	return bench.Parsed(p, func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil || d < least || d > most {
			return 0, fmt.Errorf("%q is not a time from %v to %v with its unit, such as %s", text, least, most, p.Default)
		}
		return d, nil
	})
}

func noiseBenchmark() *measure.Benchmark {
	return &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "os_noise", Summary: "Time that interrupts and other processes take from every core, with its period and cause",
			Help: `A pinned thread on every core of every rank reads the cycle counter, and each gap between two
readings is time lost. The gaps are checked against the clock and the kernel's accounts.
Ranks that have the same cores watch them once.`,
			Params:  bench.List(duration, threshold, noiseCPUs),
			Metrics: []bench.Metric{lost, worstLost, longest, gapRate, period}, Axes: []string{"host"}, MainCase: "all",
			Table: bench.Table{Foot: printNoise},
		},
		Join: measure.MPIIfLaunched,
		Run:  runNoise,
	}
}

// offer is what a rank may use, and what it would watch of that.
type offer struct{ Mask, CPUs []int }

// assign gives each CPU of a host to the first rank that offers it. It returns the CPUs by rank and by host.
func assign(r *job.Roster, offers []offer, chosen selection) (byRank, byHost [][]int, err error) {
	byRank, byHost = make([][]int, len(offers)), make([][]int, r.Hosts)
	allowed, taken := make([][]int, r.Hosts), map[[2]int]bool{}
	for rank, o := range offers {
		host := r.Positions[rank].Host
		allowed[host] = append(allowed[host], o.Mask...)
		for _, cpu := range o.CPUs {
			if !taken[[2]int{host, cpu}] {
				taken[[2]int{host, cpu}], byRank[rank], byHost[host] = true, append(byRank[rank], cpu), append(byHost[host], cpu)
			}
		}
	}
	for host, cpus := range allowed {
		err = cmp.Or(err, chosen.refuseOutside(cpus, "the ranks on "+r.HostNames[host]))
	}
	return byRank, byHost, err
}

func runNoise(r *measure.Run) error {
	m, chosen := machine.Here(), noiseCPUs.Get(r)
	var shares struct{ ByRank, ByHost [][]int }
	var err error
	if offers := job.Gather(r.All.Group, offer{r.Mask, chosen.within(m, r.Mask)}); offers != nil {
		shares.ByRank, shares.ByHost, err = assign(r.Roster, offers, chosen)
	}
	if err := r.All.Agree(err); err != nil {
		return err
	}
	shares = job.FromRankZero(r.All.Group, shares)
	if err := noise.CheckQuota(m, len(shares.ByHost[r.Host])); r.All.Any(err != nil) {
		if err != nil {
			err = fault.Usagef("%w; give fewer --cpus, or raise the limit", err)
		}
		return r.All.Agree(err)
	}
	r.All.RecordPinned(shares.ByRank[r.Rank])

	hosts := noise.MeasureAll(r, noise.Plan{CPUs: shares.ByRank[r.Rank], Explain: r.LocalRank == 0, Duration: duration.Get(r), Threshold: threshold.Get(r)})
	for i, h := range hosts {
		if h.Failed != nil && err == nil {
			err = fmt.Errorf("%s: %w", r.HostNames[i], h.Failed)
		}
	}
	if err := r.All.Agree(err); err != nil || r.Rank != 0 {
		return err
	}
	for _, res := range noiseResults(r.HostNames, hosts) {
		r.Emit(res)
	}
	return nil
}

// worstKey is the key in Info of a fact about one of the worst CPUs, which are numbered from 1.
func worstKey(place int, fact string) string { return fmt.Sprintf("worst_%d_%s", place, fact) }

// noiseResults returns a result of the whole job, and then one for each host.
func noiseResults(names []string, hosts []noise.Host) []record.Result {
	type placed struct {
		noise.Core
		host int
	}
	var all noise.Host
	var ranked []placed
	results := make([]record.Result, 1, 1+len(hosts))
	for i, h := range hosts {
		if h.Wrong != nil {
			h.Wrong = fmt.Errorf("%s: %w", names[i], h.Wrong)
		}
		all.Cores, all.Wrong = append(all.Cores, h.Cores...), cmp.Or(all.Wrong, h.Wrong)
		for _, c := range h.Cores {
			ranked = append(ranked, placed{c, i})
		}
		res := describeNoise("host", h)
		res.Params = record.Values{"host": record.Text(names[i])}
		results = append(results, res)
	}

	results[0] = describeNoise("all", all)
	whole := results[0].Metrics[lost.Name]
	whole.Matrix = lossMatrix(names, hosts)
	results[0].Metrics[lost.Name] = whole
	slices.SortStableFunc(ranked, func(a, b placed) int { return cmp.Compare(b.Share(), a.Share()) })
	for i, c := range ranked[:min(len(ranked), mostListed)] {
		for fact, value := range (record.Values{
			"host": record.Text(names[c.host]), "cpu": record.Int(c.CPU), "rank": record.Int(c.Rank), "lost": record.Float(100 * c.Share()),
			"gap_rate": record.Float(float64(c.Count) / c.Seconds), "longest": record.Float(c.Longest), "period": record.Float(c.Period), "cause": record.Text(c.Cause.Text),
		}) {
			results[0].Info[worstKey(i+1, fact)] = value
		}
	}
	return results
}

// describeNoise gives the means over some CPUs, and the period and the cause of the worst.
func describeNoise(name string, h noise.Host) record.Result {
	var seconds, lostSeconds, gaps, longestGap, leastGap float64
	for _, c := range h.Cores {
		seconds, lostSeconds, gaps = seconds+c.Seconds, lostSeconds+c.Lost, gaps+float64(c.Count)
		longestGap, leastGap = max(longestGap, c.Longest), max(leastGap, c.Threshold)
	}
	worst := h.Worst()
	res := record.Result{
		Case: name,
		Metrics: map[string]record.Metric{
			lost.Name: lost.Exactly(100 * lostSeconds / seconds), worstLost.Name: worstLost.Exactly(100 * worst.Share()),
			longest.Name: longest.Exactly(longestGap), gapRate.Name: gapRate.Exactly(gaps / seconds),
		},
		Info: record.Values{
			"cpu_count": record.Int(len(h.Cores)), "least_gap": record.Float(fourDigits(leastGap)), "worst_cpu": record.Int(worst.CPU),
			"cause": record.Text(worst.Cause.Text), "cause_kind": record.Text(string(worst.Cause.Kind)),
		},
	}
	if worst.Period > 0 {
		res.Metrics[period.Name] = period.Exactly(worst.Period)
	}
	measure.SetVerdict(&res, h.Wrong)
	return res
}

// lossMatrix has a row for each host, and a column for each CPU that any of them watched.
func lossMatrix(names []string, hosts []noise.Host) *record.Matrix {
	var cpus []int
	for _, h := range hosts {
		for _, c := range h.Cores {
			cpus = append(cpus, c.CPU)
		}
	}
	cpus = slices.Compact(slices.Sorted(slices.Values(cpus)))
	m := &record.Matrix{From: "host", To: "cpu", Rows: names}
	for _, cpu := range cpus {
		m.Columns = append(m.Columns, strconv.Itoa(cpu))
	}
	for _, h := range hosts {
		row := make([]float64, len(cpus))
		for _, c := range h.Cores {
			at, _ := slices.BinarySearch(cpus, c.CPU)
			row[at] = fourDigits(100 * c.Share())
		}
		m.Values = append(m.Values, row)
	}
	return m
}
