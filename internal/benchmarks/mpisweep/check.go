package mpisweep

import (
	"cmp"
	"fmt"

	"gobench/internal/benchmarks/commsweep"
	"gobench/mpi"
)

// checkUntimedAll runs the operation on distinct buffers, and returns what this rank finds wrong.
func (s *sweep) checkUntimedAll(c contents, size int) (wrong error) {
	if s.isBarrier() {
		return s.checkBarrierAll()
	}
	roots := 1
	if s.root.rotates {
		roots = 2
	}
	r := s.checkedRound(c.element, size)
	for range roots {
		s.prepare(r, c)
		s.Run.Must(s.library.Time(&r.Loop, []float64{0}, 1))
		wrong = cmp.Or(wrong, s.checkOperations(r, c, r.Done-1))
	}
	return wrong
}

// checkOperations compares what the round's operations, from number first on, delivered to this rank with
// what was sent. Of messages that share a buffer, it sees the last. It allocates nothing for data that is
// right, since -c calls it while the garbage collector is off.
func (s *sweep) checkOperations(r *round, c contents, first int64) (err error) {
	end := r.Done * int64(r.Messages)
	start := max(first*int64(r.Messages), end-int64(r.Receive.Slots))
	for n := start; n < end && err == nil; n++ {
		switch {
		case s.class == collective:
			err = s.checkCollective(r, c, n)
		case s.class == oneSided:
			err = s.checkFetched(r, c, n)
		case s.isTarget():
			err = fromRank(s.Peer, r.expect(offset(r.Receive, n), r.size, c.theirs.From(offset(r.Send, n))))
		}
	}
	if err == nil && s.windowIsWritten() {
		s.withWindow(func(memory commsweep.Buffer) {
			for n := start; n < end && err == nil; n++ {
				err = s.checkStored(r, c, n, memory)
			}
		})
		if err != nil {
			err = fmt.Errorf("in what rank %d left in the window, %w", s.Peer, err)
		}
	}
	if err != nil && r.size == 1 && (s.call == "MPI_Fetch_and_op" || s.swaps()) {
		err = fmt.Errorf("%w; some libraries cannot do this on one byte over RDMA, so try -T mpi_int", err)
	}
	if err != nil {
		return fmt.Errorf("%s of %d bytes: %w", s.call, r.size, err)
	}
	return nil
}

func (s *sweep) checkCollective(r *round, c contents, n int64) error {
	root, out, in := r.Root, offset(r.Send, n), offset(r.Receive, n)
	if r.Rotates {
		root = int(n % int64(s.Size))
	}
	if !s.receives.AppliesTo(s.Rank, root) {
		return nil
	}
	if s.sends.PerRank() {
		out += s.Rank * r.size
	}
	switch {
	case s.receives == mpi.Part:
		return within("its part of the sum", r.expect(in, int(r.Counts[s.Rank])*c.Width(), c.sums.Total.From(out+int(r.Starts[s.Rank])*c.Width())))
	case s.sums:
		return within("the sum", r.expect(in, r.size, c.sums.Total.From(out)))
	case !s.receives.PerRank():
		return fromRank(root, r.expect(in, r.size, commsweep.Payload(root).From(out)))
	}
	for rank := range s.Size {
		if err := r.receive.Part(in+rank*r.size, r.size).Compare(commsweep.Payload(rank).From(out)); err != nil {
			return fromRank(rank, err)
		}
	}
	return r.guard(in, s.Size*r.size)
}

// checkFetched looks at what one-sided call number n read from the peer's window.
func (s *sweep) checkFetched(r *round, c contents, n int64) (err error) {
	if _, fetches := s.uses(); !fetches {
		return nil
	}
	switch at := offset(r.Receive, n); {
	case s.swaps():
		err = r.expect(at, r.size, c.mine.From(offset(r.Send, n+1)))
	case s.sums && r.renewed:
		wrapped, saturated := c.runningSums(s.Peer, s.Rank, r.additions(n)-1)
		err = r.receive.Part(at, r.size).CompareEither(wrapped.From(at), saturated.From(at))
	default:
		err = r.expect(at, r.size, c.theirs.From(at))
	}
	if err != nil {
		return fmt.Errorf("in what was fetched from rank %d, %w", s.Peer, err)
	}
	return nil
}

// checkStored looks at what the peer's one-sided call number n left in this rank's window.
func (s *sweep) checkStored(r *round, c contents, n int64, memory commsweep.Buffer) error {
	at := offset(r.Send, n)
	if s.swaps() {
		return memory.Part(0, r.size).Compare(c.theirs.From(at))
	}
	switch got := memory.Part(at, r.size); {
	case s.sums && r.renewed:
		wrapped, saturated := c.runningSums(s.Rank, s.Peer, r.additions(n))
		return got.CompareEither(wrapped.From(at), saturated.From(at))
	case s.sums:
		return got.Compare(c.sums.Total.From(at))
	case r.renewed:
		return got.Compare(renewed(c.theirs).From(at))
	default:
		return got.Compare(c.theirs.From(at))
	}
}

// expect compares n bytes of the receive pool.
func (r *round) expect(at, n int, want commsweep.Pattern) error {
	return cmp.Or(r.receive.Part(at, n).Compare(want), r.guard(at, n))
}

func within(what string, err error) error {
	if err != nil {
		return fmt.Errorf("in %s, %w", what, err)
	}
	return nil
}

func fromRank(rank int, err error) error {
	if err != nil {
		return fmt.Errorf("in the message from rank %d, %w", rank, err)
	}
	return nil
}

// guard sees a message that is too long, wherever the next buffer does not follow at once.
func (r *round) guard(at, n int) error {
	if (n < r.Receive.Stride || r.Receive.Slots == 1) && r.receive.Part(at+n, 1).FirstDifference(commsweep.Zeros) >= 0 {
		return fmt.Errorf("the byte after the %d that were expected was overwritten", n)
	}
	return nil
}

// checkBarrierAll delays the first rank and then the last. The error is on the rank that did not wait.
func (s *sweep) checkBarrierAll() error {
	exit := commsweep.CheckBarrierAll(s.Run, []int{0, s.Size - 1}, 0, func() error { return s.library.WorldBarrier(s.overlaps) })
	if exit != nil && exit.Early == s.Rank {
		return fmt.Errorf("%s returned before rank %d had called it", s.call, exit.Late)
	}
	return nil
}
