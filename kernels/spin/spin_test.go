package spin

import (
	"math"
	"runtime"
	"sync/atomic"
	"testing"
)

// With a threshold of one tick every step is a gap, so the gaps must tile the stretch.
func TestGapsTileAStretch(t *testing.T) {
	for _, room := range []int{0, 3, 1 << 16} {
		guard := Gap{-1, -1}
		gaps := append(make([]Gap, room), guard)
		s := Stretch{First: Counter(), Threshold: 1, Gaps: gaps[:room]}
		s.Until = s.First + 1<<16
		watch(&s)
		if s.Last < s.Until || s.Lost != s.Last-s.First || s.Count == 0 || s.Backwards != 0 || gaps[room] != guard {
			t.Fatalf("room for %d: from %d to %d, %d gaps of %d ticks, and %v after them", room, s.First, s.Last, s.Count, s.Lost, gaps[room])
		}
		at, longest := s.First, int64(0)
		for _, g := range gaps[:min(room, int(s.Count))] {
			if g.Start != at || g.Length < 1 {
				t.Fatalf("the gap %v follows the reading %d", g, at)
			}
			at, longest = at+g.Length, max(longest, g.Length)
		}
		if longest > s.Longest || int(s.Count) <= room && (at != s.Last || longest != s.Longest) {
			t.Errorf("the gaps end at %d and the longest is %d, not %d and %d", at, longest, s.Last, s.Longest)
		}
	}
}

func TestStretchesFollowEachOther(t *testing.T) {
	now := Counter()
	s := []Stretch{{Until: now + 1000, Threshold: math.MaxInt64}, {Until: now + 50_000, Threshold: math.MaxInt64}}
	Watch(s)
	if s[0].First < now || s[1].First != s[0].Last || s[1].Last < s[1].Until || s[0].Count+s[1].Count+s[1].Lost != 0 {
		t.Errorf("from %d: %+v", now, s)
	}
}

func TestAStepBackEndsAStretch(t *testing.T) {
	s := Stretch{First: Counter() + 1<<50, Until: math.MaxInt64, Threshold: 1000}
	watch(&s)
	if s.Backwards != 1 || s.Count != 0 {
		t.Errorf("%+v", s)
	}
}

func TestBounceTakesTurns(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var line atomic.Uint64
	other := make(chan uint64)
	go func() { other <- Bounce(&line, 1, 5) }()
	if even, odd := Bounce(&line, 0, 5), <-other; even != 10 || odd != 11 || line.Load() != 10 {
		t.Errorf("the sides wait for %d and %d, and the line holds %d", even, odd, line.Load())
	}
}
