package mpisweep

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gobench/cgo"
	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/mpi"
)

// sweep is one run of a test on one rank.
type sweep struct {
	*test
	*measure.Run
	library *mpi.Library
	all     []series
	info    record.Values // for every row

	// A rank of a pair has a peer, which is otherwise negative.
	pairs, peer int
	origin      bool
	flow        mpi.Flow
	messages    int // in one operation, each way

	root    int
	rotates bool

	cache         int // bytes that buffers rotate out of, or 0
	send, receive []byte
	window        *mpi.Window
}

// setUp places the rank and makes its buffers, which last until use returns.
func (t *test) setUp(r *measure.Run, memories string, use func(*sweep)) error {
	s := &sweep{test: t, Run: r, library: r.All.Job.(job.MPI).Library, peer: -1, flow: t.flow, messages: max(1, int(windowSize.Get(r)))}
	if err := cmp.Or(s.takeRoles(), s.chooseSizes()); err != nil {
		return err
	}
	if err := s.refuseDeviceBuffers(memories); err != nil {
		return err
	}
	s.explain(memories)
	place, err := r.All.Place(measure.Unthreaded)
	if err != nil {
		return err
	}
	defer place.Stop()
	if err := s.chooseCache(place); err != nil {
		return err
	}
	free, err := s.allocate()
	if err != nil {
		return err
	}
	defer free()
	use(s)
	return nil
}

// run measures each size, up to the first that fails its check.
func (s *sweep) run() {
	if s.class != collective {
		s.info = s.NotePairs(s.pairs, s.Size/2, s.transport())
	}
	for block, one := range s.all {
		c := s.contents(one.element)
		for row, size := range one.sizes {
			res := s.measure(c, size)
			if block > 0 && row == 0 {
				res.Info[opensBlock] = record.Bool(true)
			}
			if s.Emit(res); !res.Valid {
				return
			}
		}
	}
	s.All.CountHugePages()
}

// transport names the library's messaging layer, and says whether messages between rank 0 and its peer
// travel over TCP. It is for all ranks, and answers on rank 0.
func (s *sweep) transport() string {
	if s.Rank != 0 && s.peer != 0 {
		return ""
	}
	s.Phase("exchanging the first messages")
	out, in := cgo.Stage[float64](measure.ProbeBytes/8), cgo.Stage[float64](measure.ProbeBytes/8)
	defer cgo.Free(out)
	defer cgo.Free(in)
	path := measure.ProbeTransport(func() {
		// The first, empty exchange keeps the peer from sending before the count is taken.
		for _, n := range []int{0, len(out)} {
			s.Must(s.library.Sendrecv(out[:n], s.peer, in[:n], s.peer))
		}
	})
	return strings.Trim(s.library.Transport()+", "+path, ", ")
}

// takeRoles works out this rank's part. Like chooseSizes, it gives the same error on every rank.
func (s *sweep) takeRoles() error {
	name, have := "mpi_"+s.name, number.Plural(s.Size, "rank")
	switch {
	case (s.class == twoSided || s.class == oneSided) && s.Size != 2:
		advice := "start it with mpirun -np 2"
		if s.class == twoSided && s.Size > 2 {
			advice += ", or use " + map[bool]string{true: "mpi_mbw_mr", false: "mpi_multi_lat"}[s.streams]
		}
		return fault.Usagef("%s needs 2 ranks, and the job has %s; %s", name, have, advice)
	case s.Size < 2:
		return fault.Usagef("%s needs 2 ranks or more, and the job has %s; start it with mpirun", name, have)
	case s.rooted():
		if s.root, s.rotates, _ = parseRoot(rootRank.Get(s)); s.root >= s.Size {
			return fault.Usagef("-k %s: the job has %s, numbered from 0", rootRank.Get(s), have)
		}
	}
	if s.class == collective {
		return nil
	}
	half := s.Size / 2
	if s.pairs = cmp.Or(int(numPairs.Get(s)), half); s.pairs > half {
		return fault.Usagef("-p %d needs %d ranks, and the job has %s", s.pairs, 2*s.pairs, have)
	}
	if s.origin = s.Rank < s.pairs; s.origin {
		s.peer = s.Rank + half
	} else if s.Rank >= half && s.Rank < half+s.pairs {
		s.peer = s.Rank - half
	}
	// Where the target takes part, it is known to have the data only when it answers.
	if sync := syncOption.Get(s); !s.streams && (sync == "fence" || sync == "pscw") {
		s.flow = mpi.PingPong
	}
	return nil
}

func (s *sweep) chooseSizes() (err error) {
	if s.all, err = s.series(s.Args); err != nil || s.class != collective || !s.sweeps() {
		return err
	}
	var dropped int
	if s.all, dropped, err = s.withinLimits(s.all, memLimit.Get(s), s.Size); dropped > 0 {
		s.Notef("warning: sizes from %d up are left out, as their buffers on %d ranks would pass the limit of %s; raise -M",
			dropped, s.Size, number.FormatSize(memLimit.Get(s)))
	}
	return err
}

// explain says where a flag does not do what its user may think.
func (s *sweep) explain(memories string) {
	if strings.Contains(memories, "D") {
		s.Warnf("buffers are in host memory, although %s asks for a device's", memories)
	} else if memories != "" {
		s.Notef("buffers are in host memory")
	}
	if !s.sweeps() && s.Given(messageSize) {
		s.Notef("-m has no effect, as %s has no message size", s.call)
	}
	if s.swaps() && datatype.Get(s) == "all" {
		s.Notef("MPI_FLOAT is left out, as %s is not defined for it", s.call)
	}
	if s.class == manyPairs && s.Size%2 == 1 {
		s.Notef("rank %d has no partner and stands by", s.Size-1)
	}
	if syncOption.Get(s) == "flush_local" && !s.gets() {
		s.Warnf("-s flush_local stops the clock when the origin's buffers are free, which may be before the target has the data")
	}
}

func (s *sweep) chooseCache(place *measure.Placement) error {
	size, _ := number.Size(offCache.Get(s)) // 0 unless it is a size
	if offCache.Get(s) == "auto" {
		if size = place.CacheShare; size == 0 {
			return errors.New("the system does not tell the size of its caches; give --off-cache a size")
		}
	}
	s.cache = int(size)
	return nil
}

// allocate makes the buffers and the window, once for the whole sweep.
func (s *sweep) allocate() (free func(), err error) {
	s.Phase("allocating the buffers")
	var send, receive, window int
	for _, one := range s.all {
		for _, size := range one.sizes {
			for _, r := range []*round{s.checkedRound(one.element, size), s.timedRound(one.element, size)} {
				send, receive, window = max(send, r.sendSpan), max(receive, r.receiveSpan), max(window, r.windowSpan)
			}
		}
	}
	send, receive, window = roundUp(send, page), roundUp(receive, page), roundUp(window, page)
	bytes := int64(send + receive + window)
	if err := s.reserve(bytes); err != nil {
		return nil, err
	}
	block, err := memory.Alloc(bytes, memory.Policy{SmallPages: !hugePages.Get(s)})
	s.Must(err)
	s.send, s.receive = block.Bytes[:send], block.Bytes[send:][:receive]
	if s.class != oneSided {
		return block.Free, nil
	}
	s.Phase("making the window")
	s.window, err = s.library.OpenWindow(winOptions.Get(s), syncOption.Get(s), block.Bytes[send+receive:])
	if err != nil {
		s.Must(fmt.Errorf("%w; the library may not offer -w %s on this transport", err, winOptions.Get(s)))
	}
	return func() {
		s.Phase("freeing the window")
		s.Must(s.window.Close())
		block.Free()
	}, nil
}

// reserve holds the buffers against the limits, and the samples if there is one for each iteration.
func (s *sweep) reserve(bytes int64) error {
	flags := "-m"
	if s.streams {
		flags += " or -W"
	}
	if s.cache > 0 {
		flags += " or --off-cache"
	}
	if !s.batched() && s.Given(iterations) {
		const perSample = 64 // with the copies that the statistics need
		bytes += perSample * iterations.Get(s)
		flags += " or -i"
	}
	if s.checksAll() && s.streams && s.class != oneSided {
		flags += ", or leave out -c, which needs a buffer for each message of a window"
	}
	return s.All.Reserve(bytes, "ask for less with "+flags)
}
