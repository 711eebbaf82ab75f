package mpisweep

import (
	"cmp"
	"fmt"
	"time"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

// checkUntimed runs the operation on distinct buffers, and returns what this rank finds wrong. It is
// collective.
func (s *sweep) checkUntimed(c contents, size int) (wrong error) {
	if s.isBarrier() {
		return s.checkBarrier()
	}
	roots := 1
	if s.rotates {
		roots = 2
	}
	r := s.checkedRound(c.element, size)
	for range roots {
		s.prepare(r, c)
		s.Must(s.library.Time(&r.Loop, []float64{0}, 1))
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
			err = fromRank(s.peer, r.expect(offset(r.Receive, n), r.size, c.theirs.from(offset(r.Send, n))))
		}
	}
	if err == nil && s.windowIsWritten() {
		s.withWindow(func(memory []byte) {
			for n := start; n < end && err == nil; n++ {
				err = s.checkStored(r, c, n, memory)
			}
		})
		if err != nil {
			err = fmt.Errorf("in what rank %d left in the window, %w", s.peer, err)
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
	if !s.receives.appliesTo(s.Rank, root) {
		return nil
	}
	if s.sends.perRank() {
		out += s.Rank * r.size
	}
	switch {
	case s.receives == part:
		return within("its part of the sum", r.expect(in, int(r.Counts[s.Rank])*c.width, c.total.from(out+int(r.Starts[s.Rank])*c.width)))
	case s.sums:
		return within("the sum", r.expect(in, r.size, c.total.from(out)))
	case !s.receives.perRank():
		return fromRank(root, r.expect(in, r.size, payload(root).from(out)))
	}
	got := r.Receive.Bytes[in:]
	for rank := range s.Size {
		if err := compare(got[rank*r.size:][:r.size], payload(rank).from(out)); err != nil {
			return fromRank(rank, err)
		}
	}
	return r.guard(got, s.Size*r.size)
}

// checkFetched looks at what one-sided call number n read from the peer's window.
func (s *sweep) checkFetched(r *round, c contents, n int64) (err error) {
	if _, fetches := s.uses(); !fetches {
		return nil
	}
	switch at := offset(r.Receive, n); {
	case s.swaps():
		err = r.expect(at, r.size, c.mine.from(offset(r.Send, n+1)))
	case s.sums && r.renewed:
		wrapped, saturated := runningSums(c.element, s.peer, s.Rank, r.additions(n)-1)
		err = compareSums(r.Receive.Bytes[at:][:r.size], wrapped.from(at), saturated.from(at))
	default:
		err = r.expect(at, r.size, c.theirs.from(at))
	}
	if err != nil {
		return fmt.Errorf("in what was fetched from rank %d, %w", s.peer, err)
	}
	return nil
}

// checkStored looks at what the peer's one-sided call number n left in this rank's window.
func (s *sweep) checkStored(r *round, c contents, n int64, memory []byte) error {
	at := offset(r.Send, n)
	if s.swaps() {
		return compare(memory[:r.size], c.theirs.from(at))
	}
	switch got := memory[at:][:r.size]; {
	case s.sums && r.renewed:
		wrapped, saturated := runningSums(c.element, s.Rank, s.peer, r.additions(n))
		return compareSums(got, wrapped.from(at), saturated.from(at))
	case s.sums:
		return compare(got, c.total.from(at))
	case r.renewed:
		return compare(got, c.theirs.renewed().from(at))
	default:
		return compare(got, c.theirs.from(at))
	}
}

// expect compares n bytes of the receive pool.
func (r *round) expect(at, n int, want tape) error {
	got := r.Receive.Bytes[at:]
	return cmp.Or(compare(got[:n], want), r.guard(got, n))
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
func (r *round) guard(got []byte, n int) error {
	if (n < r.Receive.Stride || r.Receive.Slots == 1) && got[n] != 0 {
		return fmt.Errorf("the byte after the %d that were expected was overwritten", n)
	}
	return nil
}

func compare(got []byte, want tape) error {
	if i := want.differs(got); i >= 0 {
		return fmt.Errorf("byte %d is %#02x and should be %#02x", i, got[i], want.at(i))
	}
	return nil
}

// compareSums accepts each byte from either tape. The two have the same period and start.
func compareSums(got []byte, wrapped, saturated tape) error {
	j := wrapped.start
	for i, b := range got {
		if b != wrapped.period[j] && b != saturated.period[j] {
			return fmt.Errorf("byte %d is %#02x and should be %#02x", i, b, wrapped.period[j])
		}
		j++
		if j == len(wrapped.period) {
			j = 0
		}
	}
	return nil
}

// checkBarrier holds back the first rank and then the last: no other may leave before it arrives. Each
// rank starts its watch before a reduction that the late one must finish before it sleeps, so a barrier
// that works cannot fail, however the ranks are scheduled. A slow reduction would hide one that does not
// work, so the round is then repeated with a longer hold.
func (s *sweep) checkBarrier() (wrong error) {
	const shortest, longest = 20 * time.Millisecond, time.Second
	for _, late := range []int{0, s.Size - 1} {
		for held, again := shortest, true; again; held *= 4 {
			start := measure.Now()
			s.All.Combine(0, job.Max)
			slow := measure.Now()-start > held/4
			if s.Rank == late {
				time.Sleep(held)
			}
			s.Must(s.library.WorldBarrier(s.overlaps))
			// Half allows for clocks that run at different rates.
			if measure.Now()-start < held/2 && wrong == nil {
				wrong = fmt.Errorf("%s returned before rank %d had called it", s.call, late)
			}
			again = !s.All.Any(s.Rank != late && !slow) && held < longest
		}
	}
	return wrong
}
