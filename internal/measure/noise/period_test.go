package noise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/kernels/spin"
)

// These tests have a tick of 1 ns.
const us, ms, span = 1e3, 1e6, 2e9

// source makes the gaps of one cause.
type source func(random *rand.Rand) []spin.Gap

// repeating takes about length, and then rests for what rest returns.
func repeating(length float64, rest func(*rand.Rand) float64) source {
	return func(random *rand.Rand) (gaps []spin.Gap) {
		for at := random.Float64() * rest(random); at < span; at += length + rest(random) {
			gaps = append(gaps, spin.Gap{Start: int64(at), Length: int64(length * (0.8 + 0.4*random.Float64()))})
		}
		return gaps
	}
}

func timer(period float64) source {
	return repeating(5*us, func(*rand.Rand) float64 { return period - 5*us })
}

// daemon oversleeps by up to a millisecond, and so drifts.
func daemon(busy, rest float64) source {
	return repeating(busy, func(random *rand.Rand) float64 { return rest + ms*random.Float64() })
}

// sliced lets the scheduler give the CPU back for every second slice.
func sliced(s source, slice int64) source {
	return func(random *rand.Rand) (gaps []spin.Gap) {
		for _, g := range s(random) {
			for at := int64(0); at < g.Length; at += 2 * slice {
				gaps = append(gaps, spin.Gap{Start: g.Start + at, Length: min(slice, g.Length-at)})
			}
		}
		return gaps
	}
}

// stray comes at random times, with lengths that span two decades.
func stray(perSecond, length float64) source {
	return func(random *rand.Rand) (gaps []spin.Gap) {
		for at := 1e9 / perSecond * random.ExpFloat64(); at < span; at += 1e9 / perSecond * random.ExpFloat64() {
			gaps = append(gaps, spin.Gap{Start: int64(at), Length: int64(length * math.Exp(random.NormFloat64()))})
		}
		return gaps
	}
}

// seen joins gaps that overlap, as the loop sees them.
func seen(seed uint64, sources ...source) (gaps []spin.Gap) {
	random := rand.New(rand.NewPCG(seed, 0))
	var all []spin.Gap
	for _, s := range sources {
		all = append(all, s(random)...)
	}
	slices.SortFunc(all, func(a, b spin.Gap) int { return int(a.Start - b.Start) })
	for _, g := range all {
		if n := len(gaps) - 1; n >= 0 && g.Start <= gaps[n].Start+gaps[n].Length {
			gaps[n].Length = max(gaps[n].Length, g.Start+g.Length-gaps[n].Start)
		} else {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

func TestPeriodIsThatOfTheLargestRegularNoise(t *testing.T) {
	for name, c := range map[string]struct {
		want    float64
		sources []source
	}{
		"the timer":                 {4 * ms, []source{timer(4 * ms), stray(20, 5*us)}},
		"a daemon over the timer":   {20.5 * ms, []source{timer(ms), daemon(2*ms, 18*ms), stray(200, 10*us)}},
		"a daemon in slices":        {100.5 * ms, []source{timer(4 * ms), sliced(daemon(20*ms, 80*ms), 3*ms), stray(50, 10*us)}},
		"a daemon and a long stall": {50.5 * ms, []source{timer(4 * ms), daemon(ms, 49*ms), func(*rand.Rand) []spin.Gap { return []spin.Gap{{Start: 1e9, Length: 90 * ms}} }}},
		"the larger of two daemons": {70.5 * ms, []source{daemon(5*ms, 65*ms), daemon(100*us, 10*ms)}},
		"a timer that costs little": {0, []source{timer(4 * ms), stray(100, ms)}},
		"too few beats":             {0, []source{daemon(5*ms, 450*ms)}},
		"nothing":                   {0, nil},
	} {
		for seed := range uint64(10) {
			if got := findPeriod(seen(seed, c.sources...), span); math.Abs(got-c.want) > 0.02*c.want {
				t.Errorf("%s, seed %d: %.3f ms, want %.3f", name, seed, got/ms, c.want/ms)
			}
		}
	}
}

func TestRandomGapsHaveNoPeriod(t *testing.T) {
	found := 0
	for seed := range uint64(1000) {
		if findPeriod(seen(seed, stray(float64(int(4)<<(seed%6)), 20*us)), span) != 0 {
			found++
		}
	}
	if found > 2 {
		t.Errorf("a period in %d of 1000 watches", found)
	}
}

func TestBulk(t *testing.T) {
	for want, gaps := range [][]spin.Gap{nil, {{Length: 1}, {Length: 3}, {Length: 2}}, {{Length: 2}, {Length: 2}, {Length: 2}}} {
		if got := bulk(gaps); got != want {
			t.Errorf("%v: %d, want %d", gaps, got, want)
		}
	}
}
