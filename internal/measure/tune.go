package measure

import (
	"slices"
	"time"

	"gobench/internal/platform/job"
	"gobench/kernels"
)

// Tune picks one of the open variants for data of that many bytes a rank, the same number on all ranks: first the kind of
// store, then the streams with their prefetching, then the instruction set. run returns a Series.Run for a variant.
// Its turns are whole passes, so TuneInPieces is much quicker on large data.
func (ranks AllRanks) Tune(p *Placement, open []kernels.Variant, bytes int64, run func(kernels.Variant) func(passes int)) kernels.Variant {
	return ranks.tune(p, open, bytes, bytes, run)
}

// Piece is one of Count equal parts of a pass.
type Piece struct{ Index, Count int }

// Of returns the piece's share [from, to) of n items. Shares begin at multiples of 8, which is a cache line of
// float64, unless there are too few items for that.
func (p Piece) Of(n int) (from, to int) {
	grain := 8
	if n < 1024*p.Count {
		grain = 1
	}
	edge := func(i int) int { return n / grain * i / p.Count * grain }
	if p.Last() {
		return edge(p.Index), n
	}
	return edge(p.Index), edge(p.Index + 1)
}

// Last reports whether the piece ends a pass.
func (p Piece) Last() bool { return p.Index == p.Count-1 }

// pieceBytes are a thread's in a piece, over all arrays. With fewer, the start and the end of eight streams would
// cost over 1%.
const pieceBytes = 8 << 20

// TuneInPieces is Tune for a kernel that can also make a piece of a pass. The turns take the pieces in order, whatever
// their variant. So the data comes back after as long as in real passes, and from the same level of the memory system.
// The last pass is completed.
func (ranks AllRanks) TuneInPieces(p *Placement, open []kernels.Variant, bytes int64, run func(kernels.Variant) func(passes int),
	piece func(kernels.Variant) func(worker int, p Piece),
) kernels.Variant {
	next := Piece{Count: int(ranks.Combine(float64(bytes/int64(p.Size())/pieceBytes), job.Min))}
	if next.Count < 2 {
		return ranks.Tune(p, open, bytes, run)
	}
	runPieces := func(v kernels.Variant) func(pieces int) {
		work := piece(v)
		do := func(worker int) { work(worker, next) }
		return func(pieces int) {
			for range pieces {
				p.Do(do)
				next.Index = (next.Index + 1) % next.Count
			}
		}
	}
	best := ranks.tune(p, open, bytes, bytes/int64(next.Count), runPieces)
	runPieces(best)((next.Count - next.Index) % next.Count)
	return best
}

// preferredStreams settles a tie. While others saturate the memory, all counts are level. Four lose least
// when that ends, on every processor that has been measured.
var preferredStreams = []int{4, 8, 2, 1}

// tune takes turns of whole steps. A step is a pass or a piece of one, and has stepBytes of the data.
func (ranks AllRanks) tune(p *Placement, open []kernels.Variant, bytes, stepBytes int64, run func(kernels.Variant) func(steps int)) kernels.Variant {
	open = slices.Clone(open)
	// Leave out what cannot win, unless nothing else is allowed.
	if first := open[0]; bytes/int64(p.Size()) <= ranks.FindCaches(p).Level(2) {
		open = slices.DeleteFunc(open, func(v kernels.Variant) bool { v.ISA = first.ISA; return v != first })
	}
	if !ranks.Any(len(open) > 1) {
		return open[0]
	}
	slices.SortStableFunc(open, func(a, b kernels.Variant) int {
		return slices.Index(preferredStreams, a.Streams) - slices.Index(preferredStreams, b.Streams)
	})
	// A turn hides the start of the threads. Wide vectors may lower the clock rate, which takes a while to recover.
	const leastTurn, recovery = 200 * time.Microsecond, 2 * time.Millisecond
	steps, took := ranks.stepsFor(leastTurn, run(open[0]))
	// A benchmark with long passes can afford a closer look.
	each := min(took*time.Duration(bytes/max(1, stepBytes))/time.Duration(2*steps), 4*leastTimeForEach)
	turn := func(v kernels.Variant) func() {
		candidate := run(v)
		return func() { candidate(steps) }
	}
	return PickInStages(ranks, open, turn,
		Stage[kernels.Variant]{TimeForEach: each, LeadIn: p.TurnsToSettle(bytes, int64(steps)*stepBytes), Selects: func(v, best kernels.Variant) bool {
			v.NonTemporal = best.NonTemporal
			return v == best
		}},
		Stage[kernels.Variant]{TimeForEach: each, Selects: func(v, best kernels.Variant) bool { return v.ISA == best.ISA && v.NonTemporal == best.NonTemporal }},
		Stage[kernels.Variant]{TimeForEach: each, LeadIn: int(recovery / took), Selects: func(v, best kernels.Variant) bool {
			v.ISA = best.ISA
			return v == best
		}},
	)
}

// stepsFor returns how many steps last at least the given time on the slowest rank, and how long they took.
func (ranks AllRanks) stepsFor(least time.Duration, run func(steps int)) (steps int, took time.Duration) {
	timeOf := func() time.Duration {
		before := Now()
		run(steps)
		return time.Duration(ranks.Combine(float64(Now()-before), job.Max))
	}
	for steps = 1; ; steps *= 2 {
		// A time just over the least may be a cold start or a stall.
		if took = timeOf(); took >= least && took < 100*least {
			took = min(took, timeOf())
		}
		if took >= least {
			return steps, took
		}
	}
}

// TurnsToSettle is the LeadIn of a stage whose candidates differ in their stores, given a rank's bytes in all and in a
// turn. Ordinary stores leave lines for the next turn to write back, and non-temporal ones remove lines that it would
// have found. That ends when the cache has been replaced or, with data that fits, after a few passes.
func (p *Placement) TurnsToSettle(bytes, turnBytes int64) int {
	settled := 3 * p.CacheShare / 2
	if bytes < 2*p.CacheShare {
		settled = max(4*bytes, turnBytes)
	}
	return int((settled + turnBytes/2) / max(1, turnBytes))
}

// Stage is a race between the best variant so far and those that Selects.
type Stage[V any] struct {
	Selects func(v, best V) bool
	// LeadIn is the number of untimed turns before each timed one, so that a candidate does not inherit the state that
	// another has left. It is the same on all ranks.
	LeadIn int
	// TimeForEach is what the race may take for each candidate, if that is over leastTimeForEach. Those that are left
	// inherit the time of those that were dropped.
	TimeForEach time.Duration
}

const leastTimeForEach = 6 * time.Millisecond

// PickInStages picks the variant whose turns are quickest. To try every combination of traits would take longer than the
// benchmark, so it begins with the first variant, and each stage settles some. Of variants that are level, the first
// in open wins. turn returns a function that does the same short work in each call.
func PickInStages[V comparable](ranks AllRanks, open []V, turn func(V) func(), stages ...Stage[V]) V {
	best := open[0]
	for _, stage := range stages {
		candidates := slices.DeleteFunc(slices.Clone(open), func(v V) bool { return v != best && !stage.Selects(v, best) })
		if !ranks.Any(len(candidates) > 1) {
			continue
		}
		turns := make([]func(), len(candidates))
		for i, v := range candidates {
			turns[i] = turn(v)
		}
		best = candidates[ranks.fastest(turns, stage.LeadIn, max(stage.TimeForEach, leastTimeForEach), Now)]
	}
	return best
}

// fastest races the turns, and returns the winner. All ranks take their turns at once, as they will run, and those of
// one hardware type make one choice, by their slowest rank. Types may differ in their number of candidates: one
// with fewer left repeats some, so that the load and the number of calls stay the same everywhere.
func (ranks AllRanks) fastest(turns []func(), leadIn int, timeForEach time.Duration, now func() time.Duration) int {
	const mostRounds = 80
	r, race, start := ranks.run, newRace(len(turns)), now()
	budget := time.Duration(len(turns)) * timeForEach
	for range mostRounds {
		order := race.order()
		slots := int(ranks.Combine(float64(len(order)), job.Max))
		if slots == 1 || race.rounds() >= leastRounds && ranks.Any(len(order) == slots && now()-start > budget) {
			break
		}
		times := make([]float64, r.Types*slots)
		mine := times[r.Type*slots:][:slots]
		for slot := range mine {
			turn := turns[order[slot%len(order)]]
			for range leadIn {
				turn()
			}
			ranks.Barrier()
			before := now()
			turn()
			mine[slot] = (now() - before).Seconds()
			r.Progress()
		}
		ranks.Reduce(times, job.Max)
		race.add(mine)
	}
	return race.winner()
}
