package mpisweep

import (
	"iter"

	"gobench/mpi"
)

// contents is what the buffers of one datatype hold.
type contents struct {
	element
	mine   tape // this rank's send buffers
	theirs tape // the peer's, in a pair
	total  tape // of all ranks, where data is added up
}

func (s *sweep) contents(e element) contents {
	peer := max(0, s.peer)
	if s.sums {
		return contents{e, terms(e, s.Rank, s.Size), terms(e, peer, s.Size), totals(e, s.Size)}
	}
	return contents{element: e, mine: payload(s.Rank), theirs: payload(peer)}
}

// prepare gives a round its buffers, with data to send and nothing received.
func (s *sweep) prepare(r *round, c contents) {
	r.Send.Bytes, r.Receive.Bytes = s.send[:r.sendSpan], s.receive[:r.receiveSpan]
	c.mine.fill(r.Send.Bytes)
	clear(r.Receive.Bytes)
	s.withWindow(func(memory []byte) {
		switch memory = memory[:r.windowSpan]; {
		case s.swaps():
			c.theirs.from(r.size).fill(memory)
		case s.sums || s.gets():
			c.mine.fill(memory)
		default:
			clear(memory)
		}
	})
}

// withWindow lets use read and write this rank's window, if the test has one.
func (s *sweep) withWindow(use func(memory []byte)) {
	if s.window != nil {
		s.Must(s.window.Access(use))
	}
}

// renew makes sure that nothing delivered so far can pass the next check. It clears the receive buffers,
// and gives puts and sums in a window new data to send. The window itself is left alone, since writing
// to it would move it to another core's cache and slow the next operation. Pools are written in the
// order in which they will be used, so that --off-cache still finds the next buffer out of the cache.
func (s *sweep) renew(r *round, c contents) {
	sends, receives := s.uses()
	next := r.Done * int64(r.Messages)
	r.renewed, r.beforeRenewal = true, r.Done
	if receives {
		for from, to := range spans(r.Receive, next, r.Receive.Slots) {
			clear(r.Receive.Bytes[from:to])
		}
	}
	if !sends || s.class != oneSided || s.swaps() {
		return
	}
	data := c.mine.renewed()
	if s.sums {
		data = timedTerms(c.element, s.Rank)
	}
	for from, to := range spans(r.Send, next, r.Send.Slots) {
		data.from(from).fill(r.Send.Bytes[from:to])
	}
}

// erase removes what the operations from number first on have delivered to this rank.
func (s *sweep) erase(r *round, c contents, first int64) {
	delivered := spans(r.Receive, first*int64(r.Messages), int(r.Done-first)*r.Messages)
	if _, receives := s.uses(); receives {
		for from, to := range delivered {
			clear(r.Receive.Bytes[from:to])
		}
	}
	// Each swap needs the value that the one before it left.
	if !s.windowIsWritten() || s.swaps() {
		return
	}
	s.withWindow(func(memory []byte) {
		for from, to := range delivered {
			if s.sums {
				c.mine.from(from).fill(memory[from:to])
			} else {
				clear(memory[from:to])
			}
		}
	})
}

// windowIsWritten says that the peer's operations change this rank's window.
func (s *sweep) windowIsWritten() bool { return s.class == oneSided && s.isTarget() && !s.gets() }

// spans gives the one or two ranges of bytes in which a pool holds count messages, from number first on.
func spans(p mpi.Pool, first int64, count int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from, end := offset(p, first), p.Slots*p.Stride
		to := from + count*p.Stride
		if yield(from, min(to, end)) && to > end {
			yield(0, to-end)
		}
	}
}

// offset is where a pool holds message number n.
func offset(p mpi.Pool, n int64) int { return int(n%int64(p.Slots)) * p.Stride }
