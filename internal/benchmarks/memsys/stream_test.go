package memsys

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/kernels/chase"
)

func TestEveryVariantPassesAndAnySkippedBurstFails(t *testing.T) {
	const most = 300 << 10
	block, err := memory.Alloc(most, memory.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	defer block.Free()
	for _, m := range mixes {
		if len(m.variants()) == 0 {
			t.Logf("this processor has no variant of %s", m.name)
			continue
		}
		rapid.Check(t, func(t *rapid.T) {
			bytes := rapid.IntRange(64<<10, most).Draw(t, "bytes")
			s := newStream(m, &memory.Block{Bytes: block.Bytes[:bytes:bytes]}, 0, bytes)
			if used := 8 * len(s.a) * m.arrays; used < bytes-12<<10 {
				t.Fatalf("%s uses %d bytes of %d", m.name, used, bytes)
			}
			moves := func() {
				for _, bursts := range rapid.SliceOfN(rapid.Int64Range(0, 100), 0, 4).Draw(t, "moves") {
					s.use(rapid.SampledFrom(m.variants()).Draw(t, "variant"))
					s.move(bursts * burst)
				}
			}
			moves()
			if err := s.check(); err != nil {
				t.Fatalf("%s %v", m.name, err)
			}
			s.moved += burst
			moves()
			if s.check() == nil {
				t.Fatalf("%s passes with a burst left out", m.name)
			}
		})
	}
}

// A made-up thread moves elements at a top speed, and needs some time for each look at the clock.
func TestStreamsKeepTheirPaceAndEndTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top := rapid.Float64Range(4e7, 5e9).Draw(t, "elements a second")
		pace := top * rapid.SampledFrom([]float64{0.05, 0.3, 0.9, 0.99, 1.05, math.Inf(1)}).Draw(t, "load")
		phase := rapid.Float64Range(0, 1).Draw(t, "phase")
		var done, longest int64
		elapsed := time.Duration(0)
		for ; elapsed < window; elapsed += 200 * time.Nanosecond {
			step := nextStep(done, elapsed, window, pace, phase)
			done, longest, elapsed = done+step, max(longest, step), elapsed+time.Duration(float64(step)/top*1e9)
		}
		want := min(pace, top) * elapsed.Seconds()
		if math.Abs(float64(done)-want) > 0.01*want+burst || elapsed > window+window/40 {
			t.Fatalf("moved %d of %.0f elements in %v", done, want, elapsed)
		}
		if pace < top/2 && longest > 2*burst {
			t.Fatalf("a light load came in a burst of %d elements", longest)
		}
	})
}

func TestASampleDoesNotMakeWholeLapsOfTheSmallestRing(t *testing.T) {
	block, err := memory.Alloc(64<<10, memory.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	defer block.Free()
	w := worker{role: chases, ring: chase.New(block.Bytes[:64<<10], 64, 1, 0)}
	idle := w.ring
	w.work(measure.Now()-window, 0) // the window is over, so this is one step
	if err := w.ring.Check(w.last.count); err != nil {
		t.Error(err)
	}
	if idle.Check(w.last.count) == nil {
		t.Errorf("a thread that made none of %d loads passes the check", w.last.count)
	}
}
