package cores

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"gobench/internal/measure"
	"gobench/internal/measure/noise"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
	"gobench/internal/platform/team"
	"gobench/kernels/spin"
)

// bounce is the timed loop. Tests replace it.
var bounce = spin.Bounce

const (
	// lineStride puts each line in a page of its own, out of the prefetchers' reach, and in another cache set.
	lineStride = 4096 + 256
	mostLines  = 256
	// threadBytes keeps the lines of two threads out of one huge page, which has a single NUMA node.
	threadBytes = memory.Alignment
	// A line gets some round trips to warm up, and then three samples. Their median leaves out an interrupt.
	warmTrips, lineSamples = 10, 3
)

// bouncer has a pinned thread on each CPU, and times pairs of them.
type bouncer struct {
	threads      *team.Team
	block        *memory.Block
	cpus, cores  []int
	lines, trips int
	progress     func()

	// The state of a round.
	partner []int // by thread, or -1
	awake   []bool
	seconds []float64 // by the lower thread of a pair
	running atomic.Int32
	work    func(thread int)

	// wrong is the first finding of the check.
	wrong error
}

func newBouncer(r *measure.Run, cpus []int, lines, trips int) (*bouncer, error) {
	n := len(cpus)
	b := &bouncer{cpus: cpus, lines: lines, trips: trips, progress: r.Progress, partner: make([]int, n), awake: make([]bool, n), seconds: make([]float64, n)}
	b.work = b.play
	for _, cpu := range cpus {
		b.cores = append(b.cores, machine.Here().CPU(cpu).Core)
	}
	err := r.All.Reserve(int64(n)*threadBytes, "give fewer --cpus")
	if err != nil {
		return nil, err
	}
	if b.block, err = memory.Alloc(int64(n)*threadBytes, memory.Policy{SmallPages: true}); err != nil {
		return nil, err
	}
	// Threads without a part in a round must sleep, or they would slow the other thread of their core.
	if b.threads, err = team.Start(n, cpus, false); err != nil {
		b.block.Free()
		return nil, err
	}
	b.threads.Do(func(thread int) { clear(b.block.Bytes[thread*threadBytes:][:lines*lineStride]) })
	return b, nil
}

func (b *bouncer) close() {
	b.threads.Stop()
	b.block.Free()
}

// line returns one of a pair's lines. They lie in the memory of its two threads in turn, so neither is favoured.
func (b *bouncer) line(p pair, i int) *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Pointer(&b.block.Bytes[p[i%2]*threadBytes+i*lineStride]))
}

// timePairs also checks that every line has had every move.
func (b *bouncer) timePairs(pairs []pair) []float64 {
	// A core without a pair spins too. So every round has the same clock, and no socket is asleep when it is snooped.
	busy := map[int]bool{}
	for i := range b.partner {
		b.partner[i] = -1
	}
	for _, p := range pairs {
		b.partner[p[0]], b.partner[p[1]] = p[1], p[0]
		busy[b.cores[p[0]]], busy[b.cores[p[1]]] = true, true
	}
	for thread, core := range b.cores {
		b.awake[thread], busy[core] = !busy[core], true
	}
	b.running.Store(int32(len(pairs)))
	b.threads.Do(b.work)
	b.progress()

	times := make([]float64, len(pairs))
	for i, p := range pairs {
		times[i] = b.seconds[p[0]]
		for l := range b.lines {
			if got, want := b.line(p, l).Swap(0), uint64(2*(warmTrips+lineSamples*b.trips)); got != want {
				b.wrong = cmp.Or(b.wrong, fmt.Errorf("line %d of CPUs %d and %d had %d moves, not %d", l, b.cpus[p[0]], b.cpus[p[1]], got, want))
			}
		}
	}
	return times
}

func (b *bouncer) play(thread int) {
	switch other := b.partner[thread]; {
	case other > thread:
		b.seconds[thread] = b.lead(pair{thread, other})
		b.running.Add(-1)
	case other >= 0:
		for l := range b.lines {
			bounce(b.line(pair{other, thread}, l), 0, warmTrips+lineSamples*b.trips)
		}
	case b.awake[thread]:
		for b.running.Load() > 0 {
			spin.Pause()
		}
	}
}

// lead returns the mean of the lines' times for a move. It moves second, so each of its moves ends a round trip.
func (b *bouncer) lead(p pair) float64 {
	var sum time.Duration
	for l := range b.lines {
		line := b.line(p, l)
		var samples [lineSamples]time.Duration
		next := bounce(line, 1, warmTrips)
		last := measure.Now()
		for i := range samples {
			next = bounce(line, next, b.trips)
			now := measure.Now()
			samples[i], last = now-last, now
		}
		slices.Sort(samples[:])
		sum += samples[lineSamples/2]
	}
	return sum.Seconds() / float64(2*b.trips*b.lines)
}

// waits returns how long each thread has waited for its CPU so far.
func (b *bouncer) waits() []float64 {
	seconds := make([]float64, len(b.cpus))
	b.threads.Do(func(thread int) { seconds[thread] = noise.Waited() })
	return seconds
}

// checkPinning fails if a thread is no longer where it was put, as after a change of the cpuset.
func (b *bouncer) checkPinning() error {
	return b.threads.Try(func(thread int) error {
		mask, err := machine.Affinity()
		if err == nil && !slices.Equal(mask, b.cpus[thread:thread+1]) {
			err = fmt.Errorf("something moved a pinned thread off CPU %d", b.cpus[thread])
		}
		return err
	})
}
