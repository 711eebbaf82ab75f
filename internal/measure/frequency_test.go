package measure

import (
	"math"
	"testing"
	"time"
)

func TestFrequencyIgnoresRampAndInterrupts(t *testing.T) {
	const hertz = 3.2e9
	at := func(f float64) time.Duration { return time.Duration(chainRounds * cyclesPerRound / f * 1e9) }
	var clock time.Duration
	calls := 0
	got := frequencyOf(func() time.Duration {
		took := at(hertz)
		switch calls++; {
		case clock < 30*time.Millisecond:
			took = at(0.8e9)
		case calls%50 == 0:
			took = at(4e9)
		case calls%2 == 0:
			took *= 3
		}
		clock += took
		return took
	})
	if !(math.Abs(got/hertz-1) <= 1e-4) {
		t.Errorf("frequency = %g, want %g", got, hertz)
	}
}

func TestChainHasAsManyOperationsAsItCounts(t *testing.T) {
	const rounds, y = 3, 0x9e3779b97f4a7c15
	want := uint64(7)
	for range rounds * cyclesPerRound / 2 {
		want += y
		want ^= y
	}
	if got := chain(rounds, 7, y); got != want {
		t.Errorf("chain = %#x, want %#x", got, want)
	}
}
