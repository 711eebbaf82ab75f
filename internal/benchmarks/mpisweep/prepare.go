package mpisweep

import (
	"iter"

	"gobench/internal/benchmarks/commsweep"
	"gobench/mpi"
)

// contents is what the buffers of one datatype hold.
type contents struct {
	element
	mine   commsweep.Pattern // this rank's send buffers
	theirs commsweep.Pattern // the peer's, in a pair
	sums   *commsweep.Sums   // where data is added up
}

func (s *sweep) contents(e element) contents {
	peer := max(0, s.Peer)
	if s.sums {
		sums := commsweep.NewSums(e.Element, s.Size)
		return contents{e, sums.Terms(s.Rank), sums.Terms(peer), sums}
	}
	return contents{element: e, mine: commsweep.Payload(s.Rank), theirs: commsweep.Payload(peer)}
}

// prepare gives a round its buffers, with data to send and nothing received.
func (s *sweep) prepare(r *round, c contents) {
	r.send, r.receive = s.send.Part(0, r.sendSpan), s.receive.Part(0, r.receiveSpan)
	r.Send.Bytes, r.Receive.Bytes = r.send.ForLibrary(), r.receive.ForLibrary()
	r.send.Fill(c.mine)
	r.receive.Clear()
	if r.carried < r.size {
		r.sieve = &s.sieves
		r.sieve.shapeTo(r.Derived, c.element)
	}
	s.withWindow(func(memory commsweep.Buffer) {
		memory = memory.Part(0, r.windowSpan)
		switch {
		case s.swaps():
			memory.Fill(c.theirs.From(r.size))
		case s.sums || s.gets():
			memory.Fill(c.mine)
		default:
			memory.Clear()
		}
	})
}

// withWindow lets use read and write this rank's window, if the test has one.
func (s *sweep) withWindow(use func(memory commsweep.Buffer)) {
	if s.window != nil {
		s.Run.Must(s.window.Access(func(memory []byte) { use(s.buffer(memory)) }))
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
		for at, n := range spans(r.Receive, next, r.Receive.Slots) {
			r.receive.Part(at, n).Clear()
		}
	}
	if !sends || s.class != oneSided || s.swaps() {
		return
	}
	data := renewed(c.mine)
	if s.sums {
		data = c.Pattern(func(i int) int { return c.timedTerm(s.Rank, i) })
	}
	for at, n := range spans(r.Send, next, r.Send.Slots) {
		r.send.Part(at, n).Fill(data.From(at))
	}
}

// renewed differs from a payload in every byte.
func renewed(p commsweep.Pattern) commsweep.Pattern { return p.From(1) }

// erase removes what the operations from number first on have delivered to this rank.
func (s *sweep) erase(r *round, c contents, first int64) {
	first = max(first, r.Done-int64(max(1, r.Receive.Slots/r.Messages)))
	delivered := spans(r.Receive, first*int64(r.Messages), int(r.Done-first)*r.Messages)
	if _, receives := s.uses(); receives {
		for at, n := range delivered {
			r.receive.Part(at, n).Clear()
		}
	}
	// Each swap needs the value that the one before it left.
	if !s.windowIsWritten() || s.swaps() {
		return
	}
	s.withWindow(func(memory commsweep.Buffer) {
		for at, n := range delivered {
			if s.sums {
				memory.Part(at, n).Fill(c.mine.From(at))
			} else {
				memory.Part(at, n).Clear()
			}
		}
	})
}

// windowIsWritten says that the peer's operations change this rank's window.
func (s *sweep) windowIsWritten() bool { return s.class == oneSided && s.isTarget() && !s.gets() }

// spans gives the offset and length of the one or two parts in which a pool holds count messages, from number first on.
func spans(p mpi.Pool, first int64, count int) iter.Seq2[int, int] {
	return func(yield func(at, n int) bool) {
		from, end := offset(p, first), p.Slots*p.Stride
		to := from + count*p.Stride
		if yield(from, min(to, end)-from) && to > end {
			yield(0, to-end)
		}
	}
}

// offset is where a pool holds message number n.
func offset(p mpi.Pool, n int64) int { return int(n%int64(p.Slots)) * p.Stride }
