package cluster

import (
	"runtime"
	"slices"
	"time"

	"gobench/cgo"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/stats"
	"gobench/internal/results/verdict"
	"gobench/mpi"
)

const (
	// A burst has many small messages, for stalls, and then some of --size, for errors that come with the bytes.
	burstLength, largeInBurst = 68, 4
	smallBytes                = 4096
	// soakSpread is how far a soak's messages move through their data, so that none passes for the one before.
	soakSpread = 16 * commsweep.Page

	// A round trip has stalled if it takes leastStall longer than stallFactor times the usual one of its size.
	leastStall  = 5 * time.Millisecond
	stallFactor = 3

	// A soak visits leastSoakRounds links of each end in each period, and a burn-in as many as fit, up to mostSoakRounds.
	leastSoakRounds, mostSoakRounds = 3, 64
	// A visit is short enough for the ranks that stand by to see progress.
	mostVisit  = 500 * time.Millisecond
	quickVisit = 15 * time.Millisecond
)

// These are variables so that tests can shorten a soak, make its times up, and stand in for a cluster.
var (
	soakTime, leastVisit = time.Second, 50 * time.Millisecond

	soakLink  = (*linkTimer).soak
	soakBurst = func(r *measure.Run, s *mpi.Soak, seconds, held []float64) error {
		return r.All.Job.(job.MPI).Burst(s, seconds, held)
	}
)

// soakPlan has each lane go through some rounds, so many times over.
type soakPlan struct {
	verdict.RoundRobin
	sweeps int // a multiple of the periods
	visit  time.Duration
}

// planSoak fills the time of a burn-in with visits, to as many of the surveyed links as fit.
func planSoak(survey verdict.RoundRobin, lanes int, burnIn time.Duration, quick, serial bool) soakPlan {
	p := soakPlan{RoundRobin: survey, sweeps: verdict.SoakPeriods}
	perRound := lanes * p.sweeps // visits, one after another
	if serial {
		perRound *= survey.Ends / 2
	}
	whole := max(soakTime, burnIn)
	p.Sample = min(survey.Rounds(), mostSoakRounds, max(leastSoakRounds, int(burnIn/(2*leastVisit))/perRound))
	visit := whole / time.Duration(perRound*p.Rounds())
	repeats := int(visit/mostVisit) + 1
	p.sweeps, p.visit = p.sweeps*repeats, max(leastVisit, visit/time.Duration(repeats))
	if quick {
		p.visit = quickVisit
	}
	return p
}

// soakAll sends checked messages back and forth, and notes in the lower end's report what it found.
func (t *linkTimer) soakAll(plan soakPlan) {
	t.r.Phase("starting the soak")
	otherWork := func() string { return "" }
	if t.lanes.has(t.r.Rank) {
		otherWork = watchCores(t.cpus, t.r.Size)
	}
	stalled := false
	for sweep := range t.r.Steps(plan.sweeps, "pass") {
		if sweep > 0 && plan.visit*time.Duration(plan.sweeps) > time.Second { // a burn-in, whose garbage would pile up
			runtime.GC()
		}
		for lane := range t.lanes.Ranks {
			t.useLane(lane)
			t.eachRoundAll(plan.RoundRobin, "soaking", func(_, partner int) {
				t.r.All.Barrier()
				t.r.Progress()
				if partner < 0 {
					return
				}
				found := soakLink(t, partner, plan.visit, sweep*verdict.SoakPeriods/plan.sweeps)
				stalled = stalled || found.Stalled > 0
				if t.end < partner {
					t.report.Lanes[lane].addSoaked(found)
				}
			})
		}
	}
	if stalled {
		t.report.OtherWork = otherWork()
	}
}

// soak visits a link. Both ends call it, and get the same result.
func (t *linkTimer) soak(partner int, visit time.Duration, period int) verdict.Soaked {
	size, whole := int(messageSize.Get(t.r)), commsweep.Host(t.block.Bytes)
	data, in := whole.Part(0, size+soakSpread), whole.Part(whole.Len()/2, size)
	data.Fill(commsweep.Payload(0))
	in.Clear()
	s := &mpi.Soak{
		Peer: t.ranks[partner], Origin: t.end < partner, Data: data.ForLibrary(), In: in.ForLibrary(), Step: commsweep.Page,
		Small: min(size, smallBytes), Large: size, LargeCount: largeInBurst,
	}
	// After each burst the ends tell each other their times, their waits, their wrong messages and how long they have been at it.
	const words = 2*burstLength + 2
	stage := cgo.Stage[float64](2 * words)
	defer cgo.Free(stage)
	mine, theirs := stage[:words], stage[words:]
	origin, target := mine, theirs
	if !s.Origin {
		origin, target = theirs, mine
	}
	found := verdict.Soaked{Pair: verdict.Pair{min(t.end, partner), max(t.end, partner)}}
	for start := measure.Now(); found.Seconds < visit.Seconds(); {
		t.r.Must(soakBurst(t.r, s, mine[:burstLength], mine[burstLength:][:burstLength]))
		mine[words-2], mine[words-1] = float64(s.Wrong), (measure.Now() - start).Seconds()
		t.r.Must(t.r.All.Job.(job.MPI).Sendrecv(mine, s.Peer, theirs, s.Peer))
		for _, seconds := range stallsOf(origin[:burstLength], origin[burstLength:], target[burstLength:]) {
			found.Stalls[period]++
			found.Stalled, found.Longest = found.Stalled+seconds, max(found.Longest, seconds)
		}
		found.Messages += 2 * burstLength
		found.Bytes += 2 * float64((burstLength-largeInBurst)*s.Small+largeInBurst*s.Large)
		found.Wrong, found.Seconds = int(origin[words-2]+target[words-2]), origin[words-1]
	}
	return found
}

// stallsOf returns the round trips of a burst that stalled. The time for which either end was kept from its CPU is the
// host's doing, and does not count. Neither does the first trip, for which the target may have been late.
func stallsOf(seconds, heldAtOrigin, heldAtTarget []float64) (stalls []float64) {
	firstLarge := len(seconds) - largeInBurst
	if slices.Max(seconds) < leastStall.Seconds() {
		return nil
	}
	for _, part := range [][2]int{{1, firstLarge}, {firstLarge, len(seconds)}} {
		limit := leastStall.Seconds() + stallFactor*stats.Sort(seconds[part[0]:part[1]]).Median()
		for i := part[0]; i < part[1]; i++ {
			// The target's account of a trip ends after its answer, and so within the origin's next.
			if seconds[i]-heldAtOrigin[i]-heldAtTarget[i-1]-heldAtTarget[i] > limit {
				stalls = append(stalls, seconds[i])
			}
		}
	}
	return stalls
}
