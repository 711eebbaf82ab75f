package mpisweep

import (
	"cmp"
	"fmt"
	"strings"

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
		first := r.Done
		s.seed(r, c, first)
		s.Run.Must(s.library.Time(&r.Loop, make([]float64, s.mostThreads()), 1))
		wrong = cmp.Or(wrong, s.checkOperations(r, c, first))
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
		case s.isTarget() && s.receives.PerRank():
			err = s.checkBlocks(r, offset(r.Receive, n), offset(r.Send, n))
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
	if err != nil && r.size == 1 && s.fetches {
		err = fmt.Errorf("%w; some libraries cannot do this on one byte over RDMA, so try -T mpi_int", err)
	}
	if err != nil {
		return fmt.Errorf("%s of %d bytes: %w", s.call, r.size, s.withKnownFault(err))
	}
	return nil
}

// mpichCures choose algorithms of MPICH 4 whose requests can be started again (pmodels/mpich#7078, #6423).
var mpichCures = map[string]string{
	"MPI_Gather_init":    "MPIR_CVAR_IGATHER_INTRA_ALGORITHM=tsp_tree",
	"MPI_Scatter_init":   "MPIR_CVAR_ISCATTER_INTRA_ALGORITHM=tsp_tree",
	"MPI_Allgather_init": "MPIR_CVAR_IALLGATHER_INTRA_ALGORITHM=sched_ring",
}

// withKnownFault keeps a fault of the library from being taken for the network's.
func (s *sweep) withKnownFault(err error) error {
	switch {
	case err == nil || s.library.ABI != "mpich":
		return err
	case mpichCures[s.call] != "" && strings.Contains(s.library.Version, "Intel(R) MPI"): // which ignores the cures
		return fmt.Errorf("%w; Intel MPI 2021.17 has a fault in this call", err)
	case mpichCures[s.call] != "":
		return fmt.Errorf("%w; MPICH 4 has a fault in this call, so try %s", err, mpichCures[s.call])
	case s.onGraph() && s.inBytes() && len(s.sources) != len(s.destinations):
		return fmt.Errorf("%w; MPICH 4.0 has a fault in this call where a rank has more sources than destinations", err)
	}
	return err
}

func (s *sweep) rootOf(r *round, n int64) int {
	if r.Rotates {
		return int(n % int64(s.Size))
	}
	return r.Root
}

func (s *sweep) checkCollective(r *round, c contents, n int64) error {
	root, out, in := s.rootOf(r, n), offset(r.Send, n), offset(r.Receive, n)
	switch {
	case !s.receives.AppliesTo(s.Rank, root) || r.InPlace && s.sends == mpi.RootEach && s.Rank == root:
		return nil
	case s.receives.IsPart():
		length, want := int(r.Counts[s.Rank])*c.Width(), c.sums.Total.From(out+int(r.Starts[s.Rank])*c.Width())
		if r.InPlace { // the rest of the input follows
			return within("its part of the sum", r.compare(in, length, want))
		}
		return within("its part of the sum", r.expect(in, length, want))
	case s.sums:
		return within("the sum", r.expect(in, r.size, c.sums.Total.From(out)))
	case s.receives.PerRank():
		return s.checkBlocks(r, in, out)
	case s.sends.PerRank():
		out += s.Rank * r.size
	}
	return fromRank(root, r.expect(in, r.size, commsweep.Payload(root).From(out)))
}

// checkBlocks looks at a receive buffer that has a message from each source, sent from the buffer at offset out.
func (s *sweep) checkBlocks(r *round, in, out int) error {
	for i, source := range s.sources {
		want := commsweep.Payload(int(source)).From(out)
		if s.sends.PerRank() {
			want = want.From(s.places[i] * r.size)
		}
		if err := r.compare(in+i*r.size, r.size, want); err != nil {
			return fromRank(int(source), err)
		}
	}
	return r.guard(in, len(s.sources)*r.size)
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

// compare looks at a message of n bytes in the receive pool.
func (r *round) compare(at, n int, want commsweep.Pattern) error {
	if r.sieve != nil {
		return r.sieve.compare(r.receive.Part(at, n), want)
	}
	return r.receive.Part(at, n).Compare(want)
}

// expect also looks at the byte after it.
func (r *round) expect(at, n int, want commsweep.Pattern) error {
	return cmp.Or(r.compare(at, n, want), r.guard(at, n))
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
	exit := commsweep.CheckBarrierAll(s.Run, []int{0, s.Size - 1}, 0, func() error { return s.library.WorldBarrier(mpi.FormOf(s.call)) })
	if exit != nil && exit.Early == s.Rank {
		return fmt.Errorf("%s returned before rank %d had called it", s.call, exit.Late)
	}
	return nil
}
