// Package team runs work on pinned threads, with as little as possible between the order and the work.
package team

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"gobench/internal/platform/machine"
)

// spinTime is how long a thread with a CPU of its own spins before it sleeps. Waking costs some 50 µs,
// which so stays under 0.1% of any pass that incurs it.
const spinTime = 100 * time.Millisecond

// counter is a number that threads wait on, outside Go's scheduler.
type counter struct {
	value, sleepers atomic.Uint32
	_               [120]byte // keeps the next counter out of this pair of cache lines
}

func (c *counter) futex(op, value uintptr) {
	const private = 128
	// Waiters look at the value again, whatever the call returned.
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&c.value)), op|private, value, 0, 0, 0)
}

func (c *counter) wake() {
	if c.sleepers.Load() > 0 {
		c.futex(1, math.MaxInt32)
	}
}

func (c *counter) await(want uint32, spin time.Duration) {
	for start := time.Now(); c.value.Load() != want; {
		if time.Since(start) < spin {
			continue
		}
		c.sleepers.Add(1)
		if seen := c.value.Load(); seen != want {
			c.futex(0, uintptr(seen))
		}
		c.sleepers.Add(math.MaxUint32)
	}
}

// Team is the calling thread, as worker 0, and its helpers.
type Team struct {
	round, busy counter
	work        func(worker int) // nil tells the helpers to leave
	size        int
	spin        time.Duration
	restore     []int // the caller's mask
	procs       int
}

// Start returns a team of the given size. If cpus is not nil, worker i is pinned to cpus[i]. Workers
// that have CPUs to themselves wait by spinning. The caller must be locked to its thread.
func Start(size int, cpus []int, dedicated bool) (*Team, error) {
	mask, err := machine.Affinity()
	if err != nil {
		return nil, err
	}
	// Assembly cannot be preempted, so each worker needs a processor of Go's, and the watchdog one more.
	t := &Team{size: size, restore: mask, procs: runtime.GOMAXPROCS(size + 1)}
	if dedicated {
		t.spin = spinTime
	}
	errs := make([]error, size)
	pin := func(worker int) {
		if cpus != nil {
			errs[worker] = machine.SetAffinity(cpus[worker : worker+1])
		}
	}
	var ready sync.WaitGroup
	for worker := 1; worker < size; worker++ {
		ready.Add(1)
		go func() {
			runtime.LockOSThread() // never unlocked, so the thread and its mask end with the goroutine
			pin(worker)
			ready.Done()
			t.serve(worker)
		}()
	}
	ready.Wait()
	pin(0)
	if err := errors.Join(errs...); err != nil {
		t.Stop()
		return nil, err
	}
	return t, nil
}

func (t *Team) serve(worker int) {
	for round, more := uint32(1), true; more; round++ {
		t.round.await(round, t.spin)
		more = t.work != nil
		if more {
			t.work(worker)
		}
		if t.busy.value.Add(math.MaxUint32) == 0 {
			t.busy.wake()
		}
	}
}

// Size is the number of workers.
func (t *Team) Size() int { return t.size }

// Do runs work on every worker and returns when all have finished. It allocates nothing, but a closure
// that is passed to it does where it is made: make it before the clock starts.
func (t *Team) Do(work func(worker int)) {
	t.work = work
	t.busy.value.Store(uint32(t.size - 1))
	t.round.value.Add(1)
	t.round.wake()
	if work != nil {
		work(0)
	}
	t.busy.await(0, t.spin)
}

// Try is Do for work that may fail, such as a check. It returns the error of the first worker that has one.
func (t *Team) Try(work func(worker int) error) error {
	errs := make([]error, t.size)
	t.Do(func(worker int) { errs[worker] = work(worker) })
	return cmp.Or(errs...)
}

// Stop ends the helpers and gives the caller its mask back.
func (t *Team) Stop() {
	t.Do(nil)
	runtime.GOMAXPROCS(t.procs)
	_ = machine.SetAffinity(t.restore) // it was in force a moment ago
}

// Part returns a worker's share [from, to) of n items. Shares begin at multiples of grain.
func (t *Team) Part(worker, n, grain int) (from, to int) {
	grains := (n + grain - 1) / grain
	edge := func(w int) int { return min(n, (grains/t.size*w+min(w, grains%t.size))*grain) }
	return edge(worker), edge(worker + 1)
}
