package cluster

import (
	"fmt"
	"runtime"
	"time"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/stats"
	"gobench/internal/results/verdict"
	"gobench/mpi"
)

const (
	// window is the number of messages in flight while a bandwidth is timed.
	window = 4
	// budget is the time for each of a link's three figures, unless ten samples take longer.
	budget    = 20 * time.Millisecond
	wordBytes = 8
	// roundsPerCollection bounds the samples that pile up while the garbage collector is off.
	roundsPerCollection = 256
)

// linkTimer times links between ends, each of which is one rank. All ranks must call the methods whose names
// end in Together.
type linkTimer struct {
	r     *measure.Run
	ranks []int    // by end
	names []string // by end, on rank 0
	end   int      // this rank's, or -1

	place *measure.Placement
	block *memory.Block
	words int    // in a large message
	loops uint64 // so far; it is part of the data, so no loop can pass with that of another
}

// These are variables so that tests can spoil the data, and stand in for a cluster.
var (
	timeLoop = func(r *measure.Run, loop *mpi.Loop, seconds []float64, batch int) error {
		return r.All.Job.(job.MPI).Time(loop, seconds, batch)
	}
	timeRound = (*linkTimer).timeRoundTogether
	retest    = (*linkTimer).retestTogether
)

// openTimerTogether makes an end of every rank, or of the first rank of every host.
func openTimerTogether(r *measure.Run, everyRank bool) (*linkTimer, error) {
	t := &linkTimer{r: r, end: -1, words: int(messageSize.Get(r)) / wordBytes}
	for rank, at := range r.Positions {
		if everyRank {
			t.ranks, t.names = append(t.ranks, rank), append(t.names, fmt.Sprintf("%s:%d", r.HostOf(rank), rank))
		} else if at.LocalRank == 0 {
			t.ranks, t.names = append(t.ranks, rank), append(t.names, r.HostOf(rank))
		}
	}
	t.ranks = job.FromRankZero(r.All.Group, t.ranks)
	bytes := int64(wordBytes)
	for end, rank := range t.ranks {
		if rank == r.Rank {
			t.end, bytes = end, 2*window*messageSize.Get(r)
		}
	}
	var err error
	t.place, err = r.All.Place(measure.Unthreaded)
	if err != nil {
		return nil, err
	}
	t.block, err = r.All.Alloc(bytes, "lower --size")
	if err != nil {
		t.place.Stop()
		return nil, err
	}
	r.All.PlacePages(t.place, t.block, measure.Every(0))
	return t, nil
}

func (t *linkTimer) close() {
	t.block.Free()
	t.place.Stop()
}

// endReading is what one end measures of a link.
type endReading struct {
	latency   float64 // at the lower end only
	bandwidth float64 // of what it sent
	wrong     bool    // what it received
}

// timeRoundTogether times the link to a partner. A rank without one gives -1.
func (t *linkTimer) timeRoundTogether(partner int) (h endReading) {
	lower := t.end < partner
	if seconds := t.timeFlowTogether(&h, mpi.PingPong, partner, lower); len(seconds) > 0 {
		h.latency = seconds.Min() / 2 // what is above the least is the hosts' noise, and not the link's
	}
	for _, sends := range []bool{lower, !lower} {
		if seconds := t.timeFlowTogether(&h, mpi.OneWay, partner, sends); len(seconds) > 0 {
			h.bandwidth = float64(window*t.words*wordBytes) / seconds.Median()
		}
	}
	return h
}

// timeFlowTogether returns the samples of an operation at its origin, and none elsewhere. It checks the last timed
// message in each buffer, and then those of one more operation, which shows a link that stopped part way.
func (t *linkTimer) timeFlowTogether(h *endReading, flow mpi.Flow, partner int, origin bool) stats.Sorted {
	t.loops++
	words, messages := t.words, window
	if flow == mpi.PingPong {
		words, messages = 1, 1
	}
	loop := mpi.Loop{Call: "MPI_Send", Datatype: "MPI_CHAR", Count: words * wordBytes, Flow: flow, Peer: -1, Messages: messages}
	var received []uint64
	if partner >= 0 {
		second := len(t.block.Bytes) / 2
		loop.Peer, loop.Origin = t.ranks[partner], origin
		loop.Send = mpi.Pool{Bytes: t.block.Bytes[:second], Stride: loop.Count, Slots: messages}
		loop.Receive = mpi.Pool{Bytes: t.block.Bytes[second:], Stride: loop.Count, Slots: messages}
		if origin || flow == mpi.PingPong {
			sent := memory.View[uint64](t.block, 0, words*messages)
			for i := range sent {
				sent[i] = t.word(t.r.Rank, i)
			}
		}
		if !origin || flow == mpi.PingPong {
			received = memory.View[uint64](t.block, second, words*messages)
		}
	}
	run := func(seconds []float64, batch int) error { return timeLoop(t.r, &loop, seconds, batch) }
	erase := func() { clear(received) }
	check := func() {
		for i, got := range received {
			h.wrong = h.wrong || got != t.word(loop.Peer, i)
		}
	}
	samples := t.r.All.Sample(measure.Sampling{Budget: budget, Warmup: measure.AutoWarmup, Batched: true, AfterWarmup: erase}, run)
	check()
	erase()
	t.r.Must(run([]float64{0}, 1))
	check()
	return stats.Sort(samples.Times)
}

// word differs by sender, position and loop.
func (t *linkTimer) word(sender, i int) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return ((t.loops*odd+uint64(sender))*odd + uint64(i)) * odd
}

// surveyTogether runs all rounds, and returns the readings on rank 0. The ends keep their figures
// until the last round, so that no round waits for rank 0 to hear from every rank.
func (t *linkTimer) surveyTogether(plan verdict.RoundRobin) *verdict.Survey {
	rounds := plan.Rounds()
	var mine []float64 // the latencies, the bandwidths, and then the partners whose data was wrong
	if t.end >= 0 {
		mine = make([]float64, 2*rounds)
	}
	measureLink := func(round, partner int) {
		if h := timeRound(t, partner); partner >= 0 {
			mine[round], mine[rounds+round] = h.latency, h.bandwidth
			if h.wrong {
				mine = append(mine, float64(partner))
			}
		}
	}
	for round := range rounds {
		if round%roundsPerCollection == roundsPerCollection-1 {
			runtime.GC()
		}
		t.r.Timing(fmt.Sprintf("timing the links of round %d of %d", round+1, rounds))
		switch {
		case serial.Get(t.r):
			for p := range plan.Pairs(round) {
				measureLink(round, t.partnerIn(p))
			}
		case t.end >= 0:
			measureLink(round, plan.Partner(round, t.end))
		default:
			measureLink(round, -1)
		}
	}
	t.r.Phase("collecting the links' figures")
	all := t.r.All.GatherFloats(mine)
	if t.r.Rank != 0 {
		return nil
	}
	s := &verdict.Survey{RoundRobin: plan, Wrong: map[verdict.Pair]bool{}}
	for end, rank := range t.ranks {
		s.Latency, s.Bandwidth = append(s.Latency, all[rank][:rounds]), append(s.Bandwidth, all[rank][rounds:2*rounds])
		for _, partner := range all[rank][2*rounds:] {
			s.Wrong[verdict.Pair{min(end, int(partner)), max(end, int(partner))}] = true
		}
	}
	return s
}

func (t *linkTimer) partnerIn(p verdict.Pair) int {
	for side, end := range p {
		if end == t.end {
			return p[1-side]
		}
	}
	return -1
}

// retestTogether times one link while all others are idle.
func (t *linkTimer) retestTogether(p verdict.Pair) verdict.Reading {
	h := t.timeRoundTogether(t.partnerIn(p))
	sums := []float64{h.latency, 0, 0, 0}
	for side, end := range p {
		if end == t.end {
			sums[1+side] = h.bandwidth
		}
	}
	if h.wrong {
		sums[3] = 1
	}
	t.r.All.Reduce(sums, job.Sum)
	return verdict.Reading{Latency: sums[0], Bandwidth: [2]float64{sums[1], sums[2]}, Wrong: sums[3] > 0}
}
