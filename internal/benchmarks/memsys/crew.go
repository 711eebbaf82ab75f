package memsys

import (
	"errors"
	"fmt"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
	"gobench/kernels/chase"
)

// crew is a rank's threads with their roles and their memory. All of its methods are collective. Free its block.
type crew struct {
	*setup
	block    *memory.Block
	workers  []*worker
	warnings []string
	// These are of the whole host.
	streamers              int
	ringBytes, streamBytes int64
}

type worker struct {
	role
	cpu           int
	offset, bytes int // in the block
	phase         float64

	ring   chase.Ring
	stream *stream
	// fullPace is the most elements a second that the stream moved when nothing held it back.
	fullPace float64
	last     tally

	_ [128]byte // keeps the next worker out of these cache lines
}

// newCrew places the memory of the threads that work, and builds the ring. If memory is short, it first tries the
// least size that is beyond the caches.
func (s *setup) newCrew(who cast) (c *crew, err error) {
	s.run.Phase("placing the memory")
	for _, multiple := range []int64{cacheMultiple, measure.CacheMultiple} {
		var bytes int64
		c, bytes = s.layOut(who, multiple)
		c.block, err = s.run.All.Alloc(bytes, "give a lower --per-thread")
		if _, short := errors.AsType[*measure.MemoryError](err); !short {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	s.run.All.PlacePages(s.team, c.block, func(i int) []int {
		if c.workers[i].role == rests {
			return nil
		}
		return []int{c.workers[i].offset}
	})
	m, inAll := machine.Here(), s.run.All.Combine(float64(len(c.block.Bytes)), job.Sum)
	if huge := s.run.All.CountHugePages(); who.chaser && float64(huge) < inAll/2 {
		c.warnings = append(c.warnings, "most of the memory is not in huge pages, so the latency includes misses of the TLB; enable transparent huge pages")
	}
	s.run.Phase("building a ring of " + number.FormatSize(c.ringBytes))
	s.team.Do(func(i int) {
		if w := c.workers[i]; w.role == chases {
			// The warm-up pushes out the lines that building has changed, which would be written back during the samples.
			warm := min(int64(w.bytes), 2*m.CacheBytesOf([]int{w.cpu}))
			w.ring = chase.New(c.block.Bytes[w.offset:][:w.bytes], m.LineBytes(), uint64(s.run.Host), warm)
		}
	})
	return c, nil
}

// layOut returns a crew without memory, and the bytes of its block. It is not collective.
func (s *setup) layOut(who cast, multiple int64) (c *crew, bytes int64) {
	m, cpus := machine.Here(), s.hosts[s.run.Host]
	c = &crew{setup: s}
	roles, sizes := who.roles(m, cpus), map[role]int64{}
	for _, work := range []role{chases, streams} {
		theirs := having(work, roles, cpus)
		sizes[work] = bytesForEach(m, theirs, multiple)
		if s.run.Given(perThread) && len(theirs) > 0 {
			sizes[work] = perThread.Get(s.run)
		}
		if sizes[work]*int64(len(theirs)) < measure.CacheMultiple*m.CacheBytesOf(theirs) {
			c.warnings = []string{s.run.CacheWarningf("%s a thread may lie partly in cache; raise --per-thread, or leave it out", number.FormatSize(sizes[work]))}
		}
	}
	c.streamers = len(having(streams, roles, cpus))
	c.ringBytes, c.streamBytes = sizes[chases], sizes[streams]*int64(c.streamers)
	for i := s.first; i < s.first+s.team.Size(); i++ {
		w := &worker{role: roles[i], cpu: cpus[i], offset: int(bytes), bytes: int(sizes[roles[i]]), phase: float64(i) / float64(len(cpus))}
		c.workers, bytes = append(c.workers, w), bytes+roundUp(int64(w.bytes))
	}
	return c, bytes
}

// eachStream runs work on the threads that stream.
func (c *crew) eachStream(work func(w *worker)) {
	c.team.Do(func(i int) {
		if w := c.workers[i]; w.role == streams {
			work(w)
		}
	})
}

// fill gives the streams new arrays for a mix, and one of the open variants: the fastest, if there are several.
func (c *crew) fill(m mix, open []kernels.Variant) kernels.Variant {
	c.run.Phase("filling the arrays")
	c.eachStream(func(w *worker) { w.stream, w.fullPace = newStream(m, c.block, w.offset, w.bytes), 0 })
	c.run.Phase("trying the kernel's variants")
	const trialElements = 1024 * burst
	v := c.run.All.Tune(c.team, open, int64(c.run.All.Combine(float64(c.streamBytes), job.Max)), func(v kernels.Variant) func(int) {
		return func(steps int) {
			c.eachStream(func(w *worker) {
				w.stream.use(v)
				w.stream.move(int64(steps) * min(trialElements, int64(len(w.stream.a))))
			})
		}
	})
	c.eachStream(func(w *worker) { w.stream.use(v) })
	return v
}

// checkStreams covers all that the streams have done since fill.
func (c *crew) checkStreams() error {
	c.run.Phase("checking the arrays")
	return c.run.All.Agree(c.team.Try(func(i int) error {
		if w := c.workers[i]; w.role == streams {
			return w.blame(w.stream.check())
		}
		return nil
	}))
}

func (w *worker) blame(err error) error {
	if err != nil {
		return fmt.Errorf("the thread on CPU %d %w", w.cpu, err)
	}
	return nil
}

// result returns one without figures, that says how the crew of rank 0's host was made up.
func (c *crew) result(name string) record.Result {
	res := record.Result{Case: name, Info: record.Values{"threads": record.Int(c.team.Size())}, Warnings: slices.Clone(c.warnings)}
	if c.ringBytes > 0 {
		res.Info["ring_bytes"] = record.Int(c.ringBytes)
	}
	if c.streamers > 0 {
		res.Info["streaming_threads"], res.Info["bytes"] = record.Int(c.streamers), record.Int(c.streamBytes)
	}
	return res
}
