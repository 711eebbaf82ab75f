package cluster

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gobench/internal/measure"
	"gobench/internal/results/verdict"
	"gobench/mpi"
)

// With $SLOW_LINKS set, a soak visits each link for one burst, whose round trips take 0.1 ms. One of them takes 20 ms if
// an end is the rank $STALLS, or the rank $HELD, which then says that it was kept from its CPU for as long.
func init() {
	if _, set := os.LookupEnv("SLOW_LINKS"); !set {
		return
	}
	soakTime, leastVisit = 0, time.Nanosecond
	honest := soakBurst
	soakBurst = func(r *measure.Run, s *mpi.Soak, seconds, held []float64) error {
		skipped := len(seconds) - 2*largeInBurst // ranks that take turns on a core are slow to answer
		if os.Getenv("FLIP_EVERY") != "" {
			skipped = 0
		}
		err := honest(r, s, seconds[skipped:], held[skipped:])
		copy(seconds, slices.Repeat([]float64{1e-4}, len(seconds)))
		clear(held)
		for _, name := range []string{"STALLS", "HELD"} {
			if rank := os.Getenv(name); rank == fmt.Sprint(r.Rank) || rank == fmt.Sprint(s.Peer) {
				seconds[7] = 0.02
			}
		}
		if os.Getenv("HELD") == fmt.Sprint(r.Rank) {
			held[7] = 0.019
		}
		return err
	}
}

func TestEndsCoverTheAdapters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		domains := rapid.SampledFrom([]int{1, 2, 4, 8}).Draw(t, "domains")
		adapters := domains << rapid.IntRange(0, 3).Draw(t, "more")
		ranks := adapters * rapid.IntRange(1, 16).Draw(t, "ranks of each")
		if adapters > mostLanes {
			t.Skip()
		}
		seats := make([]seat, ranks)
		for i := range seats {
			seats[i].Domain = i * domains / ranks
		}
		ends := chooseEnds(seats, mostLanes)
		count := func(of func(rank int) int) int {
			var all []int
			for _, rank := range ends {
				all = append(all, of(rank))
			}
			return len(slices.Compact(slices.Sorted(slices.Values(all))))
		}
		each := adapters / domains
		inBlocks, inTurn := func(rank int) int { return rank * adapters / ranks }, func(rank int) int { return seats[rank].Domain*each + rank%each }
		if ends[0] != 0 || count(func(rank int) int { return rank }) != min(ranks, mostLanes) || count(inBlocks) != adapters || count(inTurn) != adapters {
			t.Fatalf("the ends are %v", ends)
		}
	})
	seats := make([]seat, 64)
	seats[41].Adapters = "mlx5_1:1"
	if ends := chooseEnds(seats, mostLanes); !slices.Contains(ends, 41) {
		t.Errorf("the only rank on an adapter is not among %v", ends)
	}
}

func TestSoakFillsTheBurnIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		survey := verdict.RoundRobin{Ends: rapid.IntRange(2, 2000).Draw(t, "hosts")}
		lanes, burnIn := rapid.IntRange(1, mostLanes).Draw(t, "lanes"), time.Duration(rapid.IntRange(0, 86400).Draw(t, "seconds"))*time.Second
		p := planSoak(survey, lanes, burnIn, false, false)
		whole := p.visit * time.Duration(lanes*p.sweeps*p.Rounds())
		if whole < burnIn*99/100 || whole > max(burnIn, 4*time.Second) || p.visit > mostVisit || p.sweeps%verdict.SoakPeriods != 0 {
			t.Fatalf("%+v takes %v", p, whole)
		}
	})
}

func TestStalls(t *testing.T) {
	const large = burstLength - 1
	for name, c := range map[string]struct {
		trip           int
		seconds        float64
		origin, target map[int]float64
		want           int
	}{
		"a stall":                        {9, 0.02, nil, nil, 1},
		"a hiccup":                       {9, 0.003, nil, nil, 0},
		"the target came late":           {0, 0.02, nil, nil, 0},
		"the origin waited for its CPU":  {9, 0.02, map[int]float64{9: 0.018}, nil, 0},
		"the target waited":              {9, 0.02, nil, map[int]float64{8: 0.009, 9: 0.009}, 0},
		"both waited, but not for long":  {9, 0.02, map[int]float64{9: 0.004}, map[int]float64{9: 0.004, 20: 1}, 1},
		"a large message on a slow link": {large, 0.03, nil, nil, 0},
		"a large message that stalls":    {large, 0.2, nil, nil, 1},
	} {
		seconds := append(slices.Repeat([]float64{1e-4}, burstLength-largeInBurst), slices.Repeat([]float64{0.016}, largeInBurst)...)
		seconds[c.trip] = c.seconds
		origin, target := make([]float64, burstLength), make([]float64, burstLength)
		for i := range origin {
			origin[i], target[i] = c.origin[i], c.target[i]
		}
		if got := stallsOf(seconds, origin, target); len(got) != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
