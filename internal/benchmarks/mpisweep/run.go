package mpisweep

import (
	"cmp"
	"errors"
	"fmt"

	"gobench/cgo"
	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/mpi"
)

// sweep is one run of a test on one rank.
type sweep struct {
	*test
	*commsweep.Driver
	placement
	library *mpi.Library
	blocks  []series // of the table

	flow     mpi.Flow
	messages int // in one operation, each way
	root     rootChoice
	links    int // pairs of ranks that exchange messages
	neighbors
	threads sides
	cpus    []int32 // of this rank's threads
	shape   *shape  // of -D
	sieves  sieve

	cache         int // bytes that buffers rotate out of, or 0
	send, receive commsweep.Buffer
	window        *mpi.Window
}

// runAll sets a sweep up. Its buffers last until work returns.
func (t *test) runAll(r *measure.Run, work func(*sweep) error) error {
	s := &sweep{
		test: t, Driver: commsweep.New(r), library: r.All.Job.(job.MPI).Library,
		flow: t.flow, messages: max(1, int(windowSize.Get(r))), root: rootRank.Get(r), threads: threadCounts.Get(r),
	}
	steps := []func() error{s.takeRolesAll, s.chooseSizesAll, func() error { return r.All.Agree(s.library.Require(s.call)) }, s.openGPUsAll}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	s.explain()
	library := commsweep.Library{RankWord: "rank", Layer: s.library.Transport(), AllocateAll: s.allocateAll}
	if s.class != oneSided { // a window may have another path than messages
		library.ProbeAll = s.probeAll
	}
	run := func() error {
		return s.RunAll(library, func() error {
			if s.onGraph() {
				defer s.openGraphAll()()
			}
			defer func() { r.Must(s.library.Release()) }()
			return work(s)
		})
	}
	if s.forks {
		return s.besideForksAll(run)
	}
	return run()
}

func (s *sweep) probeAll() {
	if s.Rank != 0 && s.Peer != 0 {
		return
	}
	out, in := cgo.Stage[float64](measure.ProbeBytes/8), cgo.Stage[float64](measure.ProbeBytes/8)
	defer cgo.Free(out)
	defer cgo.Free(in)
	// The first, empty exchange keeps the peer from sending before rank 0 has counted its bytes.
	for _, n := range []int{0, len(out)} {
		s.Run.Must(s.library.Sendrecv(out[:n], s.Peer, in[:n], s.Peer))
	}
}

// takeRolesAll works out this rank's part. Like chooseSizesAll, it gives the same error on every rank.
func (s *sweep) takeRolesAll() error {
	name, have := "mpi_"+s.name, number.Plural(s.Size, "rank")
	pairs := cmp.Or(int(numPairs.Get(s.Run)), s.Size/2)
	switch {
	case (s.class == twoSided || s.class == oneSided) && s.Size != 2:
		advice := "start it with mpirun -np 2"
		if s.class == twoSided && s.Size > 2 {
			advice += ", or use " + map[bool]string{true: "mpi_mbw_mr", false: "mpi_multi_lat"}[s.streams]
		}
		return fault.Usagef("%s needs 2 ranks, and the job has %s; %s", name, have, advice)
	case s.Size < 2:
		return fault.Usagef("%s needs 2 ranks or more, and the job has %s; start it with mpirun", name, have)
	case s.root.rank >= s.Size:
		return fault.Usagef("-k %s: the job has %s, numbered from 0", s.Run.Value(rootRank), have)
	case pairs > s.Size/2:
		return fault.Usagef("-p %d needs %d ranks, and the job has %s", pairs, 2*pairs, have)
	case s.class == fanned:
		return s.formFanAll()
	case s.onGraph():
		return s.findNeighborsAll()
	case s.class == collective:
		s.neighbors = everyRank(s.Rank, s.Size)
	default:
		s.FormPairs(pairs)
		s.links = pairs
	}
	// Where the target takes part, it is known to have the data only when it answers.
	if sync := syncOption.Get(s.Run); !s.streams && (sync == "fence" || sync == "pscw") {
		s.flow = mpi.PingPong
	}
	return nil
}

func (s *sweep) chooseSizesAll() (err error) {
	s.blocks, err = s.series(s.Run.Args)
	if err == nil && s.Run.Given(derivedType) {
		err = s.chooseShapeAll()
	}
	if err != nil || s.class != collective || !s.sweeps() {
		return err
	}
	var dropped int64
	s.blocks, dropped, err = s.withinLimits(s.blocks, memLimit.Get(s.Run), s.width)
	if dropped > 0 {
		s.Run.Notef("warning: sizes from %d up are left out, as their buffers for %d ranks would pass the limit of %s; raise -M",
			dropped, s.width, number.FormatSize(memLimit.Get(s.Run)))
	}
	return err
}

// explain says where a flag does not do what its user may think.
func (s *sweep) explain() {
	if !s.sweeps() && s.Run.Given(messageSize) {
		s.Run.Notef("-m has no effect, as %s has no message size", s.call)
	}
	if s.Run.Given(repeats) && !s.validates() {
		s.Run.Notef("-u has no effect unless -c checks data")
	}
	if s.class == twoSided && s.streams && s.Run.Given(idleTestCalls) {
		s.Run.Notef("-t has no effect on a bandwidth")
	}
	if s.swaps() && datatype.Get(s.Run) == "all" {
		s.Run.Notef("MPI_FLOAT is left out, as %s is not defined for it", s.call)
	}
	if syncOption.Get(s.Run) == "flush_local" && !s.gets() {
		s.Run.Warnf("-s flush_local stops the clock when the origin's buffers are free, which may be before the target has the data")
	}
}

// allocateAll makes the buffers and the window.
func (s *sweep) allocateAll(place *measure.Placement) (free func(), err error) {
	if s.threaded {
		if err := s.placeThreadsAll(); err != nil {
			return nil, err
		}
	}
	s.cache = int(offCache.Get(s.Run))
	if s.cache == autoCache {
		s.cache = int(place.CacheShare)
		if s.cache == 0 {
			return nil, errors.New("the system does not tell the size of its caches; give --off-cache a size")
		}
	}
	s.Run.Phase("allocating the buffers")
	var send, receive, window int
	for _, one := range s.blocks {
		s.messages = cmp.Or(one.window, s.messages)
		for _, size := range one.sizes {
			for _, r := range []*round{s.checkedRound(one.element, int(size)), s.timedRound(one.element, int(size))} {
				send, receive, window = max(send, r.sendSpan), max(receive, r.receiveSpan), max(window, r.windowSpan)
			}
		}
	}
	send, receive, window = commsweep.RoundUp(send, commsweep.Page), commsweep.RoundUp(receive, commsweep.Page), commsweep.RoundUp(window, commsweep.Page)
	bytes := int64(send + receive + window)
	if err := s.reserveAll(s.hostBytes(bytes)); err != nil {
		return nil, err
	}
	block, freeBlock, err := s.allocateBlockAll(bytes)
	if err != nil {
		return nil, err
	}
	s.send, s.receive = s.buffer(block[:send]), s.buffer(block[send:][:receive])
	if s.class != oneSided {
		return freeBlock, nil
	}
	s.Run.Phase("making the window")
	s.window, err = s.library.OpenWindow(winOptions.Get(s.Run), syncOption.Get(s.Run), block[send+receive:])
	if err != nil {
		s.Run.Must(fmt.Errorf("%w; the library may not offer -w %s on this transport", err, winOptions.Get(s.Run)))
	}
	return func() {
		s.Run.Phase("freeing the window")
		s.Run.Must(s.window.Close())
		freeBlock()
	}, nil
}

// reserveAll refuses buffers and samples that do not fit into memory.
func (s *sweep) reserveAll(bytes int64) error {
	flags := "-m"
	if s.streams {
		flags += " or -W"
	}
	if s.cache > 0 {
		flags += " or --off-cache"
	}
	if samples := commsweep.SampleBytes(s.sampling(0)); samples > 0 {
		bytes += samples
		flags += " or -i"
	}
	if s.validates() && s.streams && s.class != oneSided {
		flags += ", or leave out -c, which needs a buffer for each message of a window"
	}
	return s.Run.All.Reserve(bytes, "ask for less with "+flags)
}
