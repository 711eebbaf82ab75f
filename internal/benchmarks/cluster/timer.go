package cluster

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
	"gobench/internal/results/stats"
	"gobench/internal/results/verdict"
	"gobench/mpi"
)

const (
	// window is the number of messages in flight while a bandwidth is timed.
	window = 4
	// mostBudget is the time for each of a link's three figures, unless ten samples take longer. Among hundreds of
	// ends it is less, so that the budgets of all rounds add up to surveyBudget.
	mostBudget, leastBudget = 20 * time.Millisecond, 2 * time.Millisecond
	surveyBudget            = 20 * time.Second
	wordBytes               = 8
	// roundsPerCollection bounds the samples that pile up while the garbage collector is off.
	roundsPerCollection = 256
)

// linkTimer times links between ends, each of which is one rank. All ranks must call the methods whose names
// end in All.
type linkTimer struct {
	r     *measure.Run
	lanes lanes
	cpus  []int // this rank's
	// ranks are those of the lane in use, by end. end is this rank's in it, or -1.
	ranks  []int
	end    int
	budget time.Duration

	report     endReport
	path       *measure.PathWatch // during a survey
	otherWork  func() string      // since this rank's first retest
	idleAdvice string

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

// openTimerAll makes an end of every rank, or of up to perHost ranks of every host.
func openTimerAll(r *measure.Run, everyRank bool, perHost int) (t *linkTimer, err error) {
	t = &linkTimer{r: r, idleAdvice: "start a rank for each adapter, near it, or set the library to use them"}
	t.place, err = r.All.Place(measure.Unthreaded)
	if err != nil {
		return nil, err
	}
	t.cpus, _ = machine.Affinity() // without them, only the watch for other work is blind
	if everyRank {
		t.lanes = laneOfAllRanks(r)
	} else {
		t.lanes = chooseLanesAll(r, t.cpus, perHost)
	}
	if perHost == 1 && !everyRank {
		t.idleAdvice = "give --between ranks, with a rank near each adapter"
	}
	t.report.Lanes = make([]*laneReport, len(t.lanes.Ranks))
	bytes := int64(wordBytes)
	if size := messageSize.Get(r); t.lanes.has(r.Rank) {
		bytes = 2 * max(window*size, size+soakSpread)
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

func (t *linkTimer) useLane(lane int) {
	t.ranks = t.lanes.Ranks[lane]
	t.end = slices.Index(t.ranks, t.r.Rank)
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
	samples := t.r.All.Sample(measure.Sampling{Budget: t.budget, Warmup: measure.AutoWarmup, Batched: true, AfterWarmup: received.Clear}, run)
	timed := received.Compare(want)
	received.Clear()
	t.r.Must(run([]float64{0}, 1))
	if t.path != nil && partner >= 0 {
		t.path.Count(loop.Done*int64(loop.Messages), int64(loop.Count))
	}
	return stats.Sort(samples.Times), timed != nil || received.Compare(want) != nil
}

// eachRoundAll calls visit on all ranks, once for each round or, with --serial, for each of its links. A rank that
// stands by gets the partner -1.
func (t *linkTimer) eachRoundAll(plan verdict.RoundRobin, doing string, visit func(round, partner int)) {
	for round := range plan.Rounds() {
		if round%roundsPerCollection == roundsPerCollection-1 {
			runtime.GC()
		}
		what := fmt.Sprintf("%s the links of round %d of %d", doing, round+1, plan.Rounds())
		t.r.Show(what)
		t.r.Timing(what)
		switch {
		case serial.Get(t.r):
			for p := range plan.Pairs(round) {
				visit(round, t.partnerIn(p))
			}
		case t.end >= 0:
			visit(round, plan.Partner(round, t.end))
		default:
			visit(round, -1)
		}
	}
}

// surveyAll runs a lane's rounds, and returns the readings on rank 0. The ends keep their figures
// until the last round, so that no round waits for rank 0 to hear from every rank.
func (t *linkTimer) surveyAll(lane int, plan verdict.RoundRobin) *verdict.Survey {
	t.useLane(lane)
	rounds := plan.Rounds()
	t.budget = min(mostBudget, max(leastBudget, surveyBudget/time.Duration(3*rounds)))
	var mine []float64 // the latencies, the bandwidths, and then the partners whose data was wrong
	if t.end >= 0 {
		mine, t.path = make([]float64, 2*rounds), measure.WatchPath(t.r.Hosts == 1)
	}
	t.eachRoundAll(plan, "timing", func(round, partner int) {
		if part := timeRound(t, partner); partner >= 0 {
			mine[round], mine[rounds+round] = part.Latency, max(part.Bandwidth[0], part.Bandwidth[1])
			if part.Wrong {
				mine = append(mine, float64(partner))
			}
		}
	})
	if t.end >= 0 {
		t.report.Lanes[lane] = &laneReport{}
		if sent := slices.DeleteFunc(slices.Clone(mine[rounds:2*rounds]), func(v float64) bool { return v == 0 }); len(sent) > 0 {
			t.report.Lanes[lane] = &laneReport{Path: t.path.Path(), Bandwidth: stats.Sort(sent).Median()}
		}
		t.path = nil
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

// retestAll times one link while all others are idle. On rank 0 it also says what other work each end has seen. That
// is since the end's first retest, as one alone is too short for the kernel's accounts.
func (t *linkTimer) retestAll(s linkStep) (reading verdict.Reading, otherWork [2]string) {
	t.useLane(s.Lane)
	t.budget = mostBudget
	partner, seen := t.partnerIn(s.Pair), ""
	if partner >= 0 && t.otherWork == nil {
		t.otherWork = watchCores(t.cpus, t.r.Size)
	}
	part := t.timeRoundAll(partner)
	if partner >= 0 {
		seen = t.otherWork()
	}
	sums := []float64{part.Latency, part.Bandwidth[0], part.Bandwidth[1]}
	t.r.All.Reduce(sums, job.Sum)
	if t.r.All.Any(seen != "") {
		if all := job.Gather(t.r.All.Group, seen); t.r.Rank == 0 {
			otherWork = [2]string{all[t.ranks[s.Pair[0]]], all[t.ranks[s.Pair[1]]]}
		}
	}
	return verdict.Reading{Latency: sums[0], Bandwidth: [2]float64(sums[1:]), Wrong: t.r.All.Any(part.Wrong)}, otherWork
}
