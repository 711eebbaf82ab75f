package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gobench/internal/platform/job"
	"gobench/internal/platform/team"
	"gobench/kernels"
)

// restless is a machine whose speed drifts and jumps between two levels, with noise in each turn and rare stalls.
type restless struct {
	random *rand.Rand
	noise  float64
	slow   bool
	clock  time.Duration
	turns  []int // taken by each candidate
}

// race gives each candidate a turn of its cost times 0.4 ms.
func (m *restless) race(ranks AllRanks, costs []float64) int {
	m.turns = make([]int, len(costs))
	var turns []func()
	for c, cost := range costs {
		turns = append(turns, func() {
			m.turns[c]++
			m.slow = m.slow != (m.random.IntN(50) == 0)
			factor := (1 + 0.2*math.Sin(40*m.clock.Seconds())) * math.Exp(m.noise*m.random.NormFloat64())
			if m.slow {
				factor *= 1.5
			}
			if m.random.IntN(100) == 0 {
				factor *= 4
			}
			m.clock += time.Duration(cost * factor * 400e3)
		})
	}
	return ranks.fastest(turns, 0, 10*time.Millisecond, func() time.Duration { return m.clock })
}

func oneRank() AllRanks {
	r := runOn(job.Lone{})
	r.Types = 1
	return r.All
}

func newRestless(seed int, noise float64) *restless {
	return &restless{random: rand.New(rand.NewPCG(uint64(seed), 1)), noise: noise}
}

func TestRacesOnARestlessMachine(t *testing.T) {
	const launches = 100
	for name, c := range map[string]struct {
		costs []float64
		right []int
		least int // of the launches
	}{
		"a clear gain is found":           {[]float64{1.3, 1}, []int{1}, 97},
		"the first is not lost":           {[]float64{1, 1.1}, []int{0}, 97},
		"4% is found among many":          {[]float64{1.04, 1.2, 1.05, 1.04, 1.1, 1, 1.3, 1.04}, []int{5}, 90},
		"equals give the same answer":     {[]float64{1, 1, 1, 1, 1, 1}, []int{0}, 90},
		"the first of the best is chosen": {[]float64{1.2, 1.1, 1, 1, 1.15, 0.998}, []int{2}, 90},
		"a slope ends within 2%":          {[]float64{1.06, 1.05, 1.04, 1.03, 1.02, 1.01, 1}, []int{4, 5, 6}, 85},
	} {
		right := 0
		for seed := range launches {
			if slices.Contains(c.right, newRestless(seed, 0.02).race(oneRank(), c.costs)) {
				right++
			}
		}
		if t.Log(name, right); right < c.least {
			t.Errorf("%s in only %d of %d launches", name, right, launches)
		}
	}
}

func TestLosersAreDroppedEarly(t *testing.T) {
	var loser, winner int
	for seed := range 20 {
		m := newRestless(seed, 0.02)
		m.race(oneRank(), []float64{1.01, 1.4, 1, 1.4})
		loser, winner = loser+m.turns[1], winner+m.turns[2]
	}
	if loser > 5*20 || winner < 4*loser {
		t.Errorf("20 races gave a loser %d turns, and the quickest %d", loser, winner)
	}
}

// Ranks 0 and 1 are of one type and disagree. Rank 2 has other candidates.
func TestRanksOfATypeFollowTheirSlowest(t *testing.T) {
	costs := [][]float64{{1, 9, 3}, {9, 1, 3}, {9, 1}}
	first, chosen, turns, done := newMeeting(3), make([]int, 3), make([]int, 3), make(chan bool)
	for rank := range 3 {
		go func() {
			m := first
			m.rank = rank
			r, machine := runOn(m), newRestless(rank, 0.02)
			r.Types, r.Type = 2, rank/2
			chosen[rank] = machine.race(r.All, costs[rank])
			for _, n := range machine.turns {
				turns[rank] += n
			}
			done <- true
		}()
	}
	_, _, _ = <-done, <-done, <-done
	if !slices.Equal(chosen, []int{2, 2, 1}) || slices.Min(turns) != slices.Max(turns) {
		t.Errorf("the ranks chose %v in %v turns", chosen, turns)
	}
}

func TestPiecesMakeUpAPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, count, at := rapid.IntRange(0, 1<<20).Draw(t, "items"), rapid.IntRange(1, 300).Draw(t, "pieces"), 0
		for i := range count {
			from, to := Piece{i, count}.Of(n)
			if from != at || math.Abs(float64(to-from-n/count)) > max(1, 0.02*float64(n/count)) {
				t.Fatalf("piece %d is [%d, %d), after %d", i, from, to, at)
			}
			at = to
		}
		if at != n {
			t.Fatalf("the pieces end at %d", at)
		}
	})
}

// A turn that went back to a recent piece would find it in cache.
func TestTurnsTakeThePiecesInOrder(t *testing.T) {
	threads, err := team.Start(1, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	defer threads.Stop()
	const count = 7
	taken, tried := 0, map[kernels.Variant]bool{}
	open := []kernels.Variant{{Streams: 1}, {Streams: 4}, {Streams: 4, NonTemporal: true}}
	oneRank().TuneInPieces(&Placement{Team: threads}, open, count*pieceBytes, nil, func(v kernels.Variant) func(int, Piece) {
		return func(_ int, p Piece) {
			if p != (Piece{taken % count, count}) {
				t.Fatalf("call %d has %+v", taken, p)
			}
			taken, tried[v] = taken+1, true
		}
	})
	if taken%count != 0 || len(tried) < 2 {
		t.Errorf("%d pieces were taken, by %v", taken, tried)
	}
}
