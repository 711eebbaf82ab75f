// Package cluster measures every link and every node of a job, and names those that are slow.
package cluster

import (
	"fmt"
	"math"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
	"gobench/internal/results/verdict"
)

// mostEnds bounds the side of a matrix, which grows with its square, and mostLinks those of a sample.
const (
	mostEnds  = 4096
	mostLinks = mostEnds * mostEnds / 2
)

var (
	between = bench.Choice(bench.Param{
		Name: "between", Default: "auto", Choices: []string{"auto", "nodes", "ranks"},
		Help: "the ends of the links; auto takes nodes if there are several",
	})
	messageSize = bench.Size(bench.Param{Name: "size", Default: "1MiB", Min: wordBytes, Max: 1 << 30, Multiple: wordBytes, Help: "bytes in a message that measures a link's bandwidth"})
	serial      = bench.Switch(bench.Param{Name: "serial", Help: "time one link at a time, so that none shares the fabric"})
	sample      = bench.Count(bench.Param{Name: "sample", Min: 1, Max: 1 << 30, Help: "time only so many links of each end (default: all)"})
)

func linksBenchmark() *measure.Benchmark {
	return &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "mpi_links", Summary: "Latency and bandwidth between all pairs of nodes or ranks, and the worst pairs by name",
			Help: `In each round every end has one partner, so N ends take N-1 rounds, or N if that is odd.
A node's first rank stands for it. A link's time is half a round trip of 8 bytes, from
its best sample, and its bandwidth the median in each direction in turn. The data is
checked. gobench report draws the matrix.`,
			Needs:   "MPI; 2 ranks or more",
			Params:  bench.List(between, messageSize, serial, sample, measure.Pin),
			Metrics: []bench.Metric{bench.Bandwidth, bench.Time},
			Table:   bench.Table{Row: func(s *bench.Sheet, row *record.Result) { printLinks(s, row, bench.Time, bench.Bandwidth) }},
		},
		Run:  runLinks,
		Join: measure.MPI,
	}
}

func runLinks(r *measure.Run) error {
	everyRank := between.Get(r) == "ranks" || between.Get(r) == "auto" && r.Hosts == 1
	rounds, err := planRounds(r, everyRank)
	if err != nil {
		return err
	}
	timer, err := openTimerAll(r, everyRank, 1)
	if err != nil {
		return err
	}
	defer timer.close()
	s := timer.surveyAll(0, rounds)
	if reports := timer.gatherReportsAll(); r.Rank == 0 {
		res := timer.result(s, bench.Time, bench.Bandwidth)
		timer.describePaths(&res, reports)
		r.Emit(res)
	}
	return nil
}

// planRounds returns the same error on all ranks, if any.
func planRounds(r *measure.Run, everyRank bool) (verdict.RoundRobin, error) {
	t := verdict.RoundRobin{Ends: r.Hosts, Sample: int(sample.Get(r))}
	if everyRank {
		t.Ends = r.Size
	}
	switch {
	case t.Ends < 2 && everyRank:
		return t, fault.Usagef("a link needs 2 ranks, and there is 1; start gobench with mpirun or srun")
	case t.Ends < 2:
		return t, fault.Usagef("a link between nodes needs 2 hosts, and all ranks are on one; spread them, as with srun -N or mpirun --map-by node")
	case t.Ends*t.Rounds()/2 > mostLinks:
		return t, fault.Usagef("%d ends make more than the limit of %d links; give --sample %d or less", t.Ends, mostLinks, 2*mostLinks/t.Ends)
	}
	return t, nil
}

// result reports a survey under the given metrics. Their statistics are over the links.
func (t *linkTimer) result(s *verdict.Survey, latency, bandwidth bench.Metric) record.Result {
	res := record.Result{
		Case: "links", Valid: len(s.Wrong) == 0,
		Info: record.Values{"ends": record.Int(s.Ends), "rounds": record.Int(s.Rounds())},
	}
	times, rates := newSpread(latency, s, t.lanes.names), newSpread(bandwidth, s, t.lanes.names)
	for p, r := range s.All() {
		times.add(p[0], p[1], r.Latency)
		if times.matrix != nil {
			times.matrix[p[1]][p[0]] = fourDigits(r.Latency) // a link has one latency for both ways
		}
		rates.add(p[0], p[1], r.Bandwidth[0])
		rates.add(p[1], p[0], r.Bandwidth[1])
		if r.Wrong && res.Error == "" {
			res.Error = fmt.Sprintf("messages arrived changed on %s, first between %s and %s", number.Plural(len(s.Wrong), "link"), t.lanes.names[p[0]], t.lanes.names[p[1]])
		}
	}
	res.Info["links"] = record.Int(len(times.values))
	res.Metrics = map[string]record.Metric{latency.Name: times.finish(res.Info), bandwidth.Name: rates.finish(res.Info)}
	if s.Ends > mostEnds {
		res.Warnings = []string{fmt.Sprintf("the record holds no matrix for more than %d ends", mostEnds)}
	}
	return res
}

// worstShown is how many of the worst links a result names for each metric.
const worstShown = 5

// spread collects one metric over the links.
type spread struct {
	bench.Metric
	names  []string
	values []float64
	matrix [][]float64 // nil if it would be too large
	worst  []link      // the worst first
}

type link struct {
	from, to int
	value    float64
}

func newSpread(m bench.Metric, s *verdict.Survey, names []string) *spread {
	out := &spread{Metric: m, names: names, values: make([]float64, 0, s.Ends*s.Rounds())}
	for i := 0; i < s.Ends && s.Ends <= mostEnds; i++ {
		out.matrix = append(out.matrix, make([]float64, s.Ends))
	}
	return out
}

// fourDigits keeps a large matrix short, and loses nothing that a link repeats.
func fourDigits(v float64) float64 {
	if v <= 0 {
		return v
	}
	shift := 3 - int(math.Floor(math.Log10(v)))
	if shift < 0 {
		return math.Round(v/math.Pow10(-shift)) * math.Pow10(-shift)
	}
	return math.Round(v*math.Pow10(shift)) / math.Pow10(shift)
}

func (s *spread) add(from, to int, value float64) {
	value = fourDigits(value)
	s.values = append(s.values, value)
	if s.matrix != nil {
		s.matrix[from][to] = value
	}
	at := len(s.worst)
	for at > 0 && value != s.worst[at-1].value && (value < s.worst[at-1].value) == (s.Better == bench.Higher) {
		at--
	}
	if at < worstShown {
		s.worst = slices.Insert(s.worst[:min(len(s.worst), worstShown-1)], at, link{from, to, value})
	}
}

// worstKey names a fact about one of the worst links, counted from 1.
func worstKey(m bench.Metric, place int, fact string) string {
	return fmt.Sprintf("worst_%s_%d_%s", m.Name, place, fact)
}

// finish returns the metric, and adds its worst links to info.
func (s *spread) finish(info record.Values) record.Metric {
	for i, l := range s.worst {
		info[worstKey(s.Metric, i+1, "from")], info[worstKey(s.Metric, i+1, "to")] = record.Text(s.names[l.from]), record.Text(s.names[l.to])
		info[worstKey(s.Metric, i+1, "value")] = record.Float(l.value)
	}
	slices.Sort(s.values)
	sorted := stats.Sorted(s.values)
	m := record.Metric{
		Unit: s.Unit, Better: s.Better, Stat: string(bench.Median), N: len(sorted),
		Value: sorted.Median(), Min: sorted.Min(), Median: sorted.Median(), Max: sorted.Max(), Mean: sorted.Mean(),
	}
	if s.Better == bench.Higher { // times are averaged, never rates
		seconds := 0.0
		for _, rate := range sorted {
			seconds += 1 / rate
		}
		m.Mean = float64(len(sorted)) / seconds
	}
	if s.matrix != nil {
		m.Links = &record.Links{Ends: s.names, Values: s.matrix}
	}
	return m
}
