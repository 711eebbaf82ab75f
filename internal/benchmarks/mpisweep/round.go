package mpisweep

import (
	"gobench/internal/benchmarks/commsweep"
	"gobench/mpi"
)

const (
	cacheLine = 64
	// checkedBytes bounds the distinct buffers of the untimed round, and with them its window.
	checkedBytes = 16 << 20
	// With -c, small messages fill a ring of receive buffers between two checks, so that few iterations are
	// the first after a pause. The ring fits in the first-level cache.
	ringBytes         = 16 << 10
	mostBetweenChecks = 256
)

// round is a loop at one size, with the buffers that it moves through.
type round struct {
	mpi.Loop
	// carried is the bytes that a message of that size delivers, which are fewer if it has gaps.
	size, carried int
	// sieve knows those gaps, after prepare.
	sieve *sieve
	// perCheck is the number of operations between two checks of -c, the same on all ranks.
	perCheck int
	// send and receive are the memory of the pools, after prepare.
	send, receive commsweep.Buffer
	// sendSpan and receiveSpan are the bytes of this rank's pools, and windowSpan those of its window.
	sendSpan, receiveSpan, windowSpan int
	// renewed says that renew was called, after beforeRenewal operations.
	renewed       bool
	beforeRenewal int64
}

// timedRound lays the buffers out as OSU's programs do or, with --off-cache, as Intel's.
func (s *sweep) timedRound(e element, size int) *round {
	slots := 1
	if s.class == oneSided || bufferNum.Get(s.Run) == "multiple" {
		slots = s.messages
	}
	r := s.layOut(e, size, s.messages, slots, s.cache)
	if s.validates() && s.cache == 0 && !s.swaps() {
		s.separateMessages(r)
	}
	r.perCheck = min(r.Receive.Slots/r.Messages, mostBetweenChecks)
	if s.threaded {
		if s.validates() {
			r.perCheck = max(r.perCheck, s.mostThreads())
		}
		s.holdOperations(r, r.perCheck)
	}
	// The repeats of -u must not leave in a buffer what the timed message would.
	for s.repeats() > 0 && r.perCheck*r.Messages%r.Send.Slots == 0 {
		r.Send.Slots++
	}
	s.setSpans(r)
	return r
}

// separateMessages gives each message between two checks of -c a receive buffer of its own, and other data
// than the message before it.
func (s *sweep) separateMessages(r *round) {
	if bytes := s.bytes(s.receives, r.size); s.class != oneSided && bytes < commsweep.Page {
		r.Receive.Stride = commsweep.RoundUp(bytes+1, cacheLine) // with room for the guard
	}
	r.Receive.Slots = r.Messages * min(max(1, ringBytes/(r.Messages*r.Receive.Stride)), mostBetweenChecks)
	r.Send.Slots = max(2, r.Send.Slots)
	if s.class == oneSided {
		r.Send.Slots = r.Receive.Slots
	}
}

// holdOperations gives each of so many round trips a receive buffer of its own, and no buffer to two threads.
func (s *sweep) holdOperations(r *round, n int) {
	r.Receive.Slots = commsweep.RoundUp(n, s.threads[s.Rank])
}

// checkedRound gives every message a buffer of its own.
func (s *sweep) checkedRound(e element, size int) *round {
	messages := max(1, min(s.messages, checkedBytes/s.stride(size, 0)))
	r := s.layOut(e, size, messages, messages, 0)
	if s.threaded {
		s.holdOperations(r, s.mostThreads())
	}
	s.setSpans(r)
	return r
}

// bytes is the length of a buffer that holds that amount of messages of that size.
func (s *sweep) bytes(holds mpi.Amount, size int) int {
	if holds.PerRank() {
		return size * s.width
	}
	return size
}

// stride is the distance between buffers of so many bytes.
func (s *sweep) stride(bytes, cache int) int {
	switch {
	case cache > 0:
		// The gap keeps the prefetcher from reading the next buffer along with this one.
		return commsweep.RoundUp(bytes, cacheLine) + 2*cacheLine
	case s.class == oneSided:
		return max(1, bytes)
	}
	return commsweep.RoundUp(max(1, bytes), commsweep.Page)
}

func (s *sweep) layOut(e element, size, messages, slots, cache int) *round {
	pool := func(holds mpi.Amount) mpi.Pool {
		bytes := s.bytes(holds, size)
		p := mpi.Pool{Stride: s.stride(bytes, cache), Slots: slots}
		if cache > 0 {
			// The gaps are never read, so they push nothing out of the cache.
			touched := commsweep.RoundUp(max(1, bytes), cacheLine)
			p.Slots = commsweep.RoundUp(max(2, (2*cache+touched-1)/touched), messages)
		}
		return p
	}
	r := &round{size: size, carried: size, Loop: mpi.Loop{
		Call: s.call, Datatype: s.datatype(e), Count: size / e.Width(), Send: pool(s.sends), Receive: pool(s.receives),
		Flow: s.flow, Peer: s.Peer, Origin: s.Origin, Messages: messages, InStep: s.inStep(), Root: s.root.rank, Rotates: s.root.rotates,
		InPlace: inPlace.Get(s.Run), Partitions: int(partitions.Get(s.Run)), CPUs: s.cpus, Block: size,
	}}
	if s.swaps() {
		r.Send.Slots = 2
	}
	if s.class == fanned {
		r.Peers = s.sources
	}
	if s.threaded {
		r.PeerThreads = s.threads[s.Peer]
	}
	if s.shape != nil {
		r.Derived, r.carried = s.shape.at(e, size)
		r.Count = 1
	}
	if s.vector() || s.receives.IsPart() {
		r.Counts, r.Starts = s.partition(r)
	}
	return r
}

func (s *sweep) setSpans(r *round) {
	// One cache line more holds the guard after the last buffer.
	span := func(p mpi.Pool, used bool) int {
		if !used {
			return cacheLine
		}
		return p.Slots*p.Stride + cacheLine
	}
	sends, receives := s.uses()
	r.sendSpan, r.receiveSpan = span(r.Send, sends), span(r.Receive, receives)
	if s.class == oneSided {
		r.windowSpan = span(r.Send, s.isTarget())
	}
}

// uses says which of its pools this rank needs.
func (s *sweep) uses() (sends, receives bool) {
	switch s.class {
	case collective:
		return s.root.rotates || s.sends.AppliesTo(s.Rank, s.root.rank), s.root.rotates || s.receives.AppliesTo(s.Rank, s.root.rank)
	case oneSided:
		return s.isSource() && !s.gets(), s.isSource() && (s.gets() || s.fetches)
	}
	return s.isSource(), s.isTarget()
}

// isSource and isTarget say whether this rank of a pair begins transfers, and whether its peer does.
func (s *sweep) isSource() bool { return s.Peer >= 0 && (s.Origin || s.flow != mpi.OneWay) }

func (s *sweep) isTarget() bool { return s.Peer >= 0 && (!s.Origin || s.flow != mpi.OneWay) }

// partition gives each rank or neighbour a whole message or, where a sum is scattered, its part of one.
func (s *sweep) partition(r *round) (counts, starts []int32) {
	start := 0
	for rank := range s.width {
		n := r.Count
		switch {
		case s.receives == mpi.Part:
			n = (n + s.Size - 1 - rank) / s.Size
		case s.receives == mpi.EqualPart:
			n /= s.Size
		case s.inBytes():
			start = rank * r.size
		}
		counts, starts = append(counts, int32(n)), append(starts, int32(start))
		start += n
	}
	return counts, starts
}
