package memsys

import (
	"errors"
	"math"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// A sample lasts a fixed time, in which each thread does what it can. With fixed work, the threads that finish
// first would leave the others an emptier memory system.
const (
	window = 10 * time.Millisecond
	// settling samples are not used. They give the clocks of the cores and of the uncore time to follow the load.
	settling = 2
)

// headroom lets loads near 1 ask for more than the streams move when nothing holds them back. An overloaded memory
// system delivers less than its peak, so the peak may lie there.
const headroom = 1.08

// tally is what a thread did in one sample.
type tally struct {
	count        int64         // loads of the ring, or elements of the stream
	began, ended time.Duration // since the sample's start
}

// work is a variable so that tests can put faults into it.
var work = (*worker).work

// work does a thread's part of a sample that started at that time. A load of 1 is all that a stream can move.
func (w *worker) work(start time.Duration, load float64) {
	// A multiple of the length of a small ring would end each sample where it began, and its check could not fail.
	const loadsBetweenClocks = 1021
	t := tally{began: measure.Now() - start}
	t.ended = t.began
	switch {
	case w.role == chases:
		for ; t.ended < window || t.count == 0; t.ended = measure.Now() - start {
			w.ring.Follow(loadsBetweenClocks)
			t.count += loadsBetweenClocks
		}
	case w.role == streams && load > 0:
		pace, before := math.Inf(1), w.stream.moved
		if load < 1 {
			pace = headroom * load * w.fullPace
		}
		for ; t.ended < window || t.count == 0; t.ended = measure.Now() - start {
			w.stream.move(nextStep(t.count, t.ended, window, pace, w.phase))
			t.count = w.stream.moved - before
		}
	default:
		t = tally{}
	}
	w.last = t
}

// rankSample is what the threads of a rank did in one sample.
type rankSample struct {
	Latency float64 // 0 without the chaser
	Bytes   float64
	// Began and Ended are nanoseconds of the wall clock, which all ranks of a host share. Ended is its last thread's.
	Began, Ended int64
}

// reading is the samples at one load. Its figures are those of the slowest host.
type reading struct {
	Latency, Bandwidth record.Metric
	Warnings           []string
	Wrong              string // what the check of the ring found
}

// wrong returns the first finding of the checks.
func (r reading) wrong() error {
	if r.Wrong != "" {
		return errors.New(r.Wrong)
	}
	return nil
}

var latency = bench.Metric{Name: "latency", Unit: "s", Better: bench.Lower}

// measure samples one load, and returns the same on all ranks. A load between 0 and 1 must come after one of 1.
func (c *crew) measure(name string, load float64) reading {
	var start time.Duration
	var began int64
	var own []rankSample
	paces := make([][]float64, len(c.workers))
	onThread := func(i int) { work(c.workers[i], start, load) }
	res := c.run.All.MeasureInTurns(measure.Plan{
		Threads: c.team, Rule: measure.SlowestRank, Count: settling + int(measure.NTest.Get(c.run)), Discard: settling,
		Uneven: true, Advice: "give each thread a core",
	}, measure.Series{
		Name: name, Batch: 1, SkipWarmup: true,
		Run: func(int) {
			began, start = time.Now().UnixNano(), measure.Now()
			c.team.Do(onThread)
		},
		CheckSample: func(int) (wrong error) {
			sample := rankSample{Began: began}
			for i, w := range c.workers {
				sample.Ended = max(sample.Ended, began+int64(w.last.ended))
				if w.role == chases {
					sample.Latency = (w.last.ended - w.last.began).Seconds() / float64(w.last.count)
					sample.Bytes += float64(w.last.count) * float64(machine.Here().LineBytes())
					wrong = w.blame(w.ring.Check(w.last.count))
					w.ring.Mark()
				} else if w.last.count > 0 {
					sample.Bytes += float64(w.last.count * w.stream.bytes)
					paces[i] = append(paces[i], float64(w.last.count)/w.last.ended.Seconds())
				}
			}
			own = append(own, sample)
			return wrong
		},
	})[0]
	for i, w := range c.workers {
		if load == 1 && w.role == streams {
			w.fullPace = max(w.fullPace, stats.Sort(paces[i]).Median())
		}
	}
	r := combine(job.Gather(c.run.All.Group, own[settling:]), c.run.Positions)
	r.Warnings, r.Wrong = res.Warnings, res.Error
	return job.FromRankZero(c.run.All.Group, r)
}

// combine joins the samples of each host's ranks, and takes the figures of the slowest hosts. A host's bandwidth is
// over the time from its first start to its last end, so ranks that work one after another do not add up.
func combine(byRank [][]rankSample, positions []job.Position) reading {
	// Each host's figures stand at its first rank.
	times, costs, firstRank := make([][]float64, len(byRank)), make([][]float64, len(byRank)), map[int]int{}
	hosts := make([][]rankSample, len(byRank))
	for rank, samples := range byRank {
		if positions[rank].LocalRank == 0 {
			firstRank[positions[rank].Host], hosts[rank] = rank, make([]rankSample, len(samples))
		}
		for i, s := range samples {
			if sum := &hosts[firstRank[positions[rank].Host]][i]; sum.Bytes == 0 {
				*sum = s
			} else if s.Bytes > 0 {
				*sum = rankSample{max(sum.Latency, s.Latency), sum.Bytes + s.Bytes, min(sum.Began, s.Began), max(sum.Ended, s.Ended)}
			}
		}
	}
	for rank, samples := range hosts {
		for _, s := range samples {
			if s.Latency > 0 {
				times[rank] = append(times[rank], s.Latency)
			}
			if s.Bytes > 0 {
				costs[rank] = append(costs[rank], time.Duration(s.Ended-s.Began).Seconds()/s.Bytes)
			}
		}
	}
	return reading{
		Latency:   slowestHost(latency, times, func(seconds float64) float64 { return seconds }),
		Bandwidth: slowestHost(bench.Bandwidth, costs, func(secondsForByte float64) float64 { return 1 / secondsForByte }),
	}
}

// slowestHost summarises the costs that have the highest median. It is empty if no host has any.
func slowestHost(m bench.Metric, byRank [][]float64, figure func(cost float64) float64) (slowest record.Metric) {
	figures, hosts := make([]float64, len(byRank)), 0
	for rank, costs := range byRank {
		if len(costs) > 0 {
			figures[rank], hosts = figure(stats.Sort(costs).Median()), hosts+1
		}
	}
	if spread := m.AcrossRanks(figures); spread != nil {
		slowest = m.Summarise(byRank[spread.Slowest], bench.Median, figure)
		if hosts > 1 {
			slowest.Ranks = spread
		}
	}
	return slowest
}
