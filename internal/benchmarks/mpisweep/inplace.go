package mpisweep

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/mpi"
)

var inPlace = bench.Switch(bench.Param{Name: "in_place", Short: "l", Help: "pass MPI_IN_PLACE"})

func (t *test) hasInPlace() bool {
	return t.class == collective && !t.isBarrier() && t.sends != mpi.RootOne && !t.onGraph()
}

// seeding returns a loop whose checked operations find their input in the receive buffer. With -c those are all.
// Otherwise the clock stops before the last of a call, and the others work on each other's results, as in OSU's programs.
func (s *sweep) seeding(loop measure.Loop, r *round, c contents) measure.Loop {
	if !r.InPlace {
		return loop
	}
	return func(seconds []float64, batch int) error {
		if unchecked := len(seconds) - 1; unchecked > 0 && (!s.validates() || s.repeats() > 0) {
			if err := loop(seconds[:unchecked], batch); err != nil {
				return err
			}
			seconds = seconds[unchecked:]
		}
		for i := range seconds {
			s.seed(r, c, r.Done+int64(i))
		}
		return loop(seconds, batch)
	}
}

// seed puts into the receive buffer of operation number n what this rank would otherwise send, and nothing else.
func (s *sweep) seed(r *round, c contents, n int64) {
	if !r.InPlace || s.sends == mpi.RootEach || !s.receives.AppliesTo(s.Rank, s.rootOf(r, n)) {
		return
	}
	in, mine := offset(r.Receive, n), c.mine.From(offset(r.Send, n))
	switch {
	case s.sends.PerRank():
		for rank := range s.Size {
			r.write(in+rank*r.size, mine.From(rank*r.size))
		}
	case s.receives.PerRank():
		r.receive.Part(in, s.Size*r.size).Clear()
		r.write(in+s.Rank*r.size, mine)
	default:
		r.write(in, mine)
	}
}

// write puts one message into the receive pool.
func (r *round) write(at int, p commsweep.Pattern) {
	if r.sieve != nil {
		r.receive.Part(at, r.size).Write(r.sieve.sift(p))
	} else {
		r.receive.Part(at, r.size).Fill(p)
	}
}
