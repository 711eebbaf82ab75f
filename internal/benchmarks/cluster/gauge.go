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
	// roundsPerCollection bounds the samples that pile up while the garbage collector rests.
	roundsPerCollection = 256
)

// gauge times links between ends, each of which is one rank.
type gauge struct {
	*measure.Run
	ranks []int    // by end
	names []string // by end, on rank 0
	end   int      // this rank's, or -1

	place  *measure.Placement
	block  *memory.Block
	words  int    // in a large message
	serial uint64 // counts the loops, so that none can pass on the data of another
}

// These are variables so that tests can spoil the data, and stand in for a cluster.
var (
	timeLoop = func(r *measure.Run, loop *mpi.Loop, seconds []float64, batch int) error {
		return r.All.Job.(job.MPI).Time(loop, seconds, batch)
	}
	exchange = (*gauge).exchange
	alone    = (*gauge).alone
)

// openGauge makes an end of every rank, or of the first rank of every host. It is collective.
func openGauge(r *measure.Run, everyRank bool) (*gauge, error) {
	g := &gauge{Run: r, end: -1, words: int(messageSize.Get(r)) / wordBytes}
	for rank, at := range r.Positions {
		if everyRank {
			g.ranks, g.names = append(g.ranks, rank), append(g.names, fmt.Sprintf("%s:%d", r.HostOf(rank), rank))
		} else if at.LocalRank == 0 {
			g.ranks, g.names = append(g.ranks, rank), append(g.names, r.HostOf(rank))
		}
	}
	g.ranks = job.FromRankZero(r.All.Group, g.ranks)
	bytes := int64(wordBytes)
	for end, rank := range g.ranks {
		if rank == r.Rank {
			g.end, bytes = end, 2*window*messageSize.Get(r)
		}
	}
	var err error
	if g.place, err = r.All.Place(measure.Unthreaded); err != nil {
		return nil, err
	}
	if g.block, err = r.All.Alloc(bytes, "lower --size"); err != nil {
		g.place.Stop()
		return nil, err
	}
	r.All.PlacePages(g.place, g.block, measure.Every(0))
	return g, nil
}

func (g *gauge) close() {
	g.block.Free()
	g.place.Stop()
}

// half is what one end learns of a link.
type half struct {
	latency   float64 // at the lower end only
	bandwidth float64 // of what it sent
	wrong     bool    // what it received
}

// exchange times the link to a partner, or stands by for -1. It is collective.
func (g *gauge) exchange(partner int) (h half) {
	lower := g.end < partner
	if seconds := g.time(&h, mpi.PingPong, partner, lower); len(seconds) > 0 {
		h.latency = seconds.Min() / 2 // what is above the least is the hosts' noise, and not the link's
	}
	for _, sends := range []bool{lower, !lower} {
		if seconds := g.time(&h, mpi.OneWay, partner, sends); len(seconds) > 0 {
			h.bandwidth = float64(window*g.words*wordBytes) / seconds.Median()
		}
	}
	return h
}

// time returns the samples of an operation at its origin, and none elsewhere. It checks the last timed
// message in each buffer, and then those of one more operation, which shows a link that stopped part way.
func (g *gauge) time(h *half, flow mpi.Flow, partner int, origin bool) stats.Sorted {
	g.serial++
	words, messages := g.words, window
	if flow == mpi.PingPong {
		words, messages = 1, 1
	}
	loop := mpi.Loop{Call: "MPI_Send", Datatype: "MPI_CHAR", Count: words * wordBytes, Flow: flow, Peer: -1, Messages: messages}
	var received []uint64
	if partner >= 0 {
		second := len(g.block.Bytes) / 2
		loop.Peer, loop.Origin = g.ranks[partner], origin
		loop.Send = mpi.Pool{Bytes: g.block.Bytes[:second], Stride: loop.Count, Slots: messages}
		loop.Receive = mpi.Pool{Bytes: g.block.Bytes[second:], Stride: loop.Count, Slots: messages}
		if origin || flow == mpi.PingPong {
			sent := memory.View[uint64](g.block, 0, words*messages)
			for i := range sent {
				sent[i] = g.word(g.Rank, i)
			}
		}
		if !origin || flow == mpi.PingPong {
			received = memory.View[uint64](g.block, second, words*messages)
		}
	}
	run := func(seconds []float64, batch int) error { return timeLoop(g.Run, &loop, seconds, batch) }
	erase := func() { clear(received) }
	check := func() {
		for i, got := range received {
			h.wrong = h.wrong || got != g.word(loop.Peer, i)
		}
	}
	samples := g.All.Sample(measure.Sampling{Budget: budget, Warmup: measure.AutoWarmup, Batched: true, AfterWarmup: erase}, run)
	check()
	erase()
	g.Must(run([]float64{0}, 1))
	check()
	return stats.Sort(samples.Times)
}

// word differs by sender, position and loop.
func (g *gauge) word(sender, i int) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return ((g.serial*odd+uint64(sender))*odd + uint64(i)) * odd
}

// survey plays a tournament, and returns its outcome on rank 0. It is collective. The ends keep their
// figures until the last round, so that no round waits for rank 0 to hear from every rank.
func (g *gauge) survey(t verdict.Tournament) *verdict.Survey {
	rounds := t.Rounds()
	var mine []float64 // the latencies, the bandwidths, and then the partners whose data was wrong
	if g.end >= 0 {
		mine = make([]float64, 2*rounds)
	}
	play := func(round, partner int) {
		if h := exchange(g, partner); partner >= 0 {
			if mine[round], mine[rounds+round] = h.latency, h.bandwidth; h.wrong {
				mine = append(mine, float64(partner))
			}
		}
	}
	for round := range rounds {
		if round%roundsPerCollection == roundsPerCollection-1 {
			runtime.GC()
		}
		g.Timing(fmt.Sprintf("timing the links of round %d of %d", round+1, rounds))
		switch {
		case serial.Get(g):
			for p := range t.Pairs(round) {
				play(round, g.partnerIn(p))
			}
		case g.end >= 0:
			play(round, t.Partner(round, g.end))
		default:
			play(round, -1)
		}
	}
	g.Phase("collecting the links' figures")
	all := g.All.GatherFloats(mine)
	if g.Rank != 0 {
		return nil
	}
	s := &verdict.Survey{Tournament: t, Wrong: map[verdict.Pair]bool{}}
	for end, rank := range g.ranks {
		s.Latency, s.Bandwidth = append(s.Latency, all[rank][:rounds]), append(s.Bandwidth, all[rank][rounds:2*rounds])
		for _, partner := range all[rank][2*rounds:] {
			s.Wrong[verdict.Pair{min(end, int(partner)), max(end, int(partner))}] = true
		}
	}
	return s
}

func (g *gauge) partnerIn(p verdict.Pair) int {
	for side, end := range p {
		if end == g.end {
			return p[1-side]
		}
	}
	return -1
}

// alone times one link while all others rest. It is collective.
func (g *gauge) alone(p verdict.Pair) verdict.Reading {
	h := g.exchange(g.partnerIn(p))
	sums := []float64{h.latency, 0, 0, 0}
	for side, end := range p {
		if end == g.end {
			sums[1+side] = h.bandwidth
		}
	}
	if h.wrong {
		sums[3] = 1
	}
	g.All.Reduce(sums, job.Sum)
	return verdict.Reading{Latency: sums[0], Bandwidth: [2]float64{sums[1], sums[2]}, Wrong: sums[3] > 0}
}
