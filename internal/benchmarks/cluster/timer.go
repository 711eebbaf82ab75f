package cluster

import (
	"fmt"
	"runtime"
	"time"

	"gobench/internal/benchmarks/commsweep"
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
// end in All.
type linkTimer struct {
	r     *measure.Run
	ranks []int    // by end
	names []string // by end, on rank 0
	end   int      // this rank's, or -1

	place *measure.Placement
	block *memory.Block
	loops int // so far; it is part of the data, so no loop can pass with that of another
}

// These are variables so that tests can spoil the data, and stand in for a cluster.
var (
	timeLoop = func(r *measure.Run, loop *mpi.Loop, seconds []float64, batch int) error {
		return r.All.Job.(job.MPI).Time(loop, seconds, batch)
	}
	timeRound = (*linkTimer).timeRoundAll
	retest    = (*linkTimer).retestAll
)

// openTimerAll makes an end of every rank, or of the first rank of every host.
func openTimerAll(r *measure.Run, everyRank bool) (*linkTimer, error) {
	t := &linkTimer{r: r, end: -1}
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

// timeRoundAll times the link to a partner; a rank without one gives -1. It returns this end's part of the reading:
// the latency at the lower end, the bandwidth of what it sent, and whether what it received was wrong.
func (t *linkTimer) timeRoundAll(partner int) (part verdict.Reading) {
	lower, size := t.end < partner, int(messageSize.Get(t.r))
	seconds, wrong := t.timeFlowAll(mpi.Loop{Flow: mpi.PingPong, Count: wordBytes, Messages: 1, Origin: lower}, partner)
	part.Wrong = wrong
	if len(seconds) > 0 {
		part.Latency = seconds.Min() / 2 // what is above the least is the hosts' noise, and not the link's
	}
	for side, sends := range []bool{lower, !lower} {
		seconds, wrong := t.timeFlowAll(mpi.Loop{Flow: mpi.OneWay, Count: size, Messages: window, Origin: sends && partner >= 0}, partner)
		part.Wrong = part.Wrong || wrong
		if len(seconds) > 0 {
			part.Bandwidth[side] = float64(window*size) / seconds.Median()
		}
	}
	return part
}

// timeFlowAll returns the samples of a loop at its origin, and none elsewhere. It checks the last timed
// message in each buffer, and then those of one more operation, which shows a link that stopped part way.
func (t *linkTimer) timeFlowAll(loop mpi.Loop, partner int) (seconds stats.Sorted, wrong bool) {
	t.loops++
	loop.Call, loop.Datatype, loop.Peer = "MPI_Send", "MPI_CHAR", -1
	var received commsweep.Buffer
	if partner >= 0 {
		whole, bytes := commsweep.Host(t.block.Bytes), loop.Count*loop.Messages
		out, in := whole.Part(0, bytes), whole.Part(whole.Len()/2, bytes)
		loop.Peer = t.ranks[partner]
		loop.Send = mpi.Pool{Bytes: out.ForLibrary(), Stride: loop.Count, Slots: loop.Messages}
		loop.Receive = mpi.Pool{Bytes: in.ForLibrary(), Stride: loop.Count, Slots: loop.Messages}
		if loop.Origin || loop.Flow == mpi.PingPong {
			out.Fill(commsweep.Payload(t.r.Rank).From(t.loops))
		}
		if !loop.Origin || loop.Flow == mpi.PingPong {
			received = in
		}
	}
	want := commsweep.Payload(max(0, loop.Peer)).From(t.loops)
	run := func(seconds []float64, batch int) error { return timeLoop(t.r, &loop, seconds, batch) }
	samples := t.r.All.Sample(measure.Sampling{Budget: budget, Warmup: measure.AutoWarmup, Batched: true, AfterWarmup: received.Clear}, run)
	timed := received.Compare(want)
	received.Clear()
	t.r.Must(run([]float64{0}, 1))
	return stats.Sort(samples.Times), timed != nil || received.Compare(want) != nil
}

// surveyAll runs all rounds, and returns the readings on rank 0. The ends keep their figures
// until the last round, so that no round waits for rank 0 to hear from every rank.
func (t *linkTimer) surveyAll(plan verdict.RoundRobin) *verdict.Survey {
	rounds := plan.Rounds()
	var mine []float64 // the latencies, the bandwidths, and then the partners whose data was wrong
	if t.end >= 0 {
		mine = make([]float64, 2*rounds)
	}
	measureLink := func(round, partner int) {
		if part := timeRound(t, partner); partner >= 0 {
			mine[round], mine[rounds+round] = part.Latency, max(part.Bandwidth[0], part.Bandwidth[1])
			if part.Wrong {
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

// retestAll times one link while all others are idle.
func (t *linkTimer) retestAll(p verdict.Pair) verdict.Reading {
	part := t.timeRoundAll(t.partnerIn(p))
	sums := []float64{part.Latency, part.Bandwidth[0], part.Bandwidth[1]}
	t.r.All.Reduce(sums, job.Sum)
	return verdict.Reading{Latency: sums[0], Bandwidth: [2]float64(sums[1:]), Wrong: t.r.All.Any(part.Wrong)}
}
