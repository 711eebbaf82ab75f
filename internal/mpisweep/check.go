package mpisweep

import (
	"fmt"
	"time"

	"gobench/internal/bench"
	"gobench/internal/job"
	"gobench/mpi"
)

// contents is what the buffers of one datatype hold.
type contents struct {
	element
	mine  tape // this rank's send buffers
	total tape // of all ranks, where data is added up
}

func (s *sweep) contents(e element) contents {
	if s.sums {
		return contents{e, terms(e, s.Rank, s.Size), totals(e, s.Size)}
	}
	return contents{element: e, mine: payload(s.Rank)}
}

// prepare gives a round its buffers, with data to send and nothing received.
func (s *sweep) prepare(r *round, c contents) {
	r.Send.Bytes, r.Receive.Bytes = s.send[:r.sendSpan], s.receive[:r.receiveSpan]
	c.mine.fill(r.Send.Bytes)
	clear(r.Receive.Bytes)
	if s.window == nil {
		return
	}
	s.Must(s.window.Access(func(memory []byte) {
		switch memory = memory[:r.windowSpan]; {
		case s.swaps():
			payload(s.peer).from(r.size).fill(memory)
		case s.sums || s.gets():
			c.mine.fill(memory)
		default:
			clear(memory)
		}
	}))
}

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
		if err := s.checkLast(r, c); wrong == nil {
			wrong = err
		}
	}
	return wrong
}

// checkTimed looks at what the last timed operation left. Sums that have piled up in a window cannot be
// foretold, as chars overflow and floats round.
func (s *sweep) checkTimed(r *round, c contents) error {
	if s.isBarrier() || s.class == oneSided && s.sums {
		return nil
	}
	if err := s.checkLast(r, c); err != nil {
		return fmt.Errorf("after timing, %w", err)
	}
	return nil
}

// checkLast compares what the round's last operation delivered to this rank with what was sent.
func (s *sweep) checkLast(r *round, c contents) error {
	end := r.Done * int64(r.Messages)
	for n := end - int64(min(r.Messages, r.Receive.Slots)); n < end; n++ {
		out, in := offset(r.Send, n), offset(r.Receive, n)
		var err error
		switch {
		case s.class == collective:
			err = s.checkCollective(r, c, out, in)
		case s.class == oneSided:
			err = s.checkOneSided(r, c, out)
		case s.isTarget():
			err = r.expect(r.Receive.Bytes[in:], r.size, payload(s.peer).from(out), fmt.Sprint("the message from rank ", s.peer))
		}
		if err != nil {
			return fmt.Errorf("%s of %d bytes: %w", s.call, r.size, err)
		}
	}
	return nil
}

// offset is where a pool holds message number n.
func offset(p mpi.Pool, n int64) int { return int(n%int64(p.Slots)) * p.Stride }

func (s *sweep) checkCollective(r *round, c contents, out, in int) error {
	root := r.Root
	if r.Rotates {
		root = int((r.Done - 1) % int64(s.Size))
	}
	if !s.receives.appliesTo(s.Rank, root) {
		return nil
	}
	if s.sends.perRank() {
		out += s.Rank * r.size
	}
	got := r.Receive.Bytes[in:]
	switch {
	case s.receives == part:
		return r.expect(got, int(r.Counts[s.Rank])*c.width, c.total.from(out+int(r.Starts[s.Rank])*c.width), "its part of the sum")
	case s.sums:
		return r.expect(got, r.size, c.total.from(out), "the sum")
	case !s.receives.perRank():
		return r.expect(got, r.size, payload(root).from(out), fmt.Sprint("the message from rank ", root))
	}
	for rank := range s.Size {
		if err := compare(got[rank*r.size:][:r.size], payload(rank).from(out)); err != nil {
			return fmt.Errorf("in the message from rank %d, %w", rank, err)
		}
	}
	return r.guard(got, s.Size*r.size)
}

func (s *sweep) checkOneSided(r *round, c contents, at int) (err error) {
	// fetched is what the origin must have read, and stored what the target must hold.
	fetched := payload(s.peer).from(at)
	stored := fetched
	switch {
	case s.swaps():
		last := offset(r.Send, r.Done-1)
		fetched, stored, at = c.mine.from(r.size-last), payload(s.peer).from(last), 0
	case s.sums:
		stored = c.total.from(at)
		if s.atomic {
			fetched = terms(c.element, s.peer, s.Size)
		}
	}
	if _, fetches := s.uses(); fetches {
		if err := r.expect(r.Receive.Bytes[at:], r.size, fetched, fmt.Sprint("what was fetched from rank ", s.peer)); err != nil {
			return err
		}
	}
	if s.isTarget() && !s.gets() {
		s.Must(s.window.Access(func(memory []byte) { err = compare(memory[at:][:r.size], stored) }))
	}
	if err != nil {
		return fmt.Errorf("in what rank %d left in the window, %w", s.peer, err)
	}
	return nil
}

// expect compares the first n bytes of a receive buffer.
func (r *round) expect(got []byte, n int, want tape, what string) error {
	if err := compare(got[:n], want); err != nil {
		return fmt.Errorf("in %s, %w", what, err)
	}
	return r.guard(got, n)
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

// checkBarrier holds back the first rank and then the last: no other may leave before it arrives. Each
// rank starts its watch before a reduction that the late one must finish before it sleeps, so a barrier
// that works cannot fail, however the ranks are scheduled. A slow reduction would hide one that does not
// work, so the round is then repeated with a longer hold.
func (s *sweep) checkBarrier() (wrong error) {
	const shortest, longest = 20 * time.Millisecond, time.Second
	for _, late := range []int{0, s.Size - 1} {
		for held, again := shortest, true; again; held *= 4 {
			start := bench.Now()
			s.Combine(0, job.Max)
			slow := bench.Now()-start > held/4
			if s.Rank == late {
				time.Sleep(held)
			}
			s.Must(s.library.WorldBarrier(s.overlaps))
			// Half allows for clocks that run at different rates.
			if bench.Now()-start < held/2 && wrong == nil {
				wrong = fmt.Errorf("%s returned before rank %d had called it", s.call, late)
			}
			again = !s.Any(s.Rank != late && !slow) && held < longest
		}
	}
	return wrong
}
