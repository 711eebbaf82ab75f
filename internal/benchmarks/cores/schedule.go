package cores

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gobench/internal/platform/machine"
	"gobench/internal/results/stats"
)

// distance is the nearest thing that two CPUs share.
type distance int

const (
	sameCore distance = iota
	sameCache
	sameSocket
	otherSocket
)

// distanceNames are the cases of the results.
var distanceNames = [...]string{"same_core", "same_cache", "same_socket", "other_socket"}

func distanceOf(m *machine.Machine, a, b int) distance {
	switch x, y := m.CPU(a), m.CPU(b); {
	case x.Socket != y.Socket:
		return otherSocket
	case x.Core == y.Core:
		return sameCore
	case m.ShareCache(a, b):
		return sameCache
	}
	return sameSocket
}

// pair is two places in the list of CPUs, the lower first.
type pair [2]int

// timePairs times some pairs at once, which have no core in common. It returns the seconds of a move for each.
type timePairs func(pairs []pair) []float64

// group is the pairs at one distance.
type group struct {
	distance distance
	// rounds have each pair once. The pairs of a round have no core in common, and run at once.
	rounds [][]pair
	// times has each pair's figure in each sweep.
	times map[pair][]float64
}

// planGroups returns the distances that occur, each in nearly the fewest rounds.
func planGroups(m *machine.Machine, cpus []int, random *rand.Rand) (groups []*group) {
	var pairs [len(distanceNames)][]pair
	cores := make([]int, len(cpus))
	for i, a := range cpus {
		cores[i] = m.CPU(a).Core
		for j, b := range cpus[:i] {
			d := distanceOf(m, a, b)
			pairs[d] = append(pairs[d], pair{j, i})
		}
	}
	for d, all := range pairs {
		if all != nil {
			// In this order the first free round is a good one, and any part of a round is spread over the machine.
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			groups = append(groups, &group{distance: distance(d), rounds: packRounds(all, cores), times: map[pair][]float64{}})
		}
	}
	return groups
}

// packRounds puts each pair into the first round in which both of its cores are free.
func packRounds(pairs []pair, cores []int) (rounds [][]pair) {
	taken := map[int][]uint64{} // a bit for each round, by core
	for _, p := range pairs {
		a, b := cores[p[0]], cores[p[1]]
		for _, core := range []int{a, b} {
			for len(taken[core]) <= len(rounds)/64 {
				taken[core] = append(taken[core], 0)
			}
		}
		x, y, word := taken[a], taken[b], 0
		for x[word]|y[word] == math.MaxUint64 {
			word++
		}
		bit := bits.TrailingZeros64(^(x[word] | y[word]))
		x[word], y[word] = x[word]|1<<bit, y[word]|1<<bit
		if 64*word+bit == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[64*word+bit] = append(rounds[64*word+bit], p)
	}
	return rounds
}

// atOnce is the most pairs in a round.
func (g *group) atOnce() (most int) {
	for _, round := range g.rounds {
		most = max(most, len(round))
	}
	return most
}

// limit cuts the rounds so that none has more pairs than that.
func (g *group) limit(most int) {
	var rounds [][]pair
	for _, round := range g.rounds {
		rounds = slices.AppendSeq(rounds, slices.Chunk(round, most))
	}
	g.rounds = rounds
}

// narrow cuts the rounds until their pairs give the same figures as they do alone. Pairs share links between
// chiplets and sockets, and in a virtual machine even cores, of which the system tells nothing.
func (g *group) narrow(measure timePairs, random *rand.Rand) {
	for g.atOnce() > 1 && !g.undisturbed(measure, random) {
		g.limit(max(1, g.atOnce()/3))
	}
}

// undisturbed times some pairs both in their rounds and alone, in turns. The median pair must agree within 2%, and
// all but a tenth within 8%. Noise can only make it say no, which costs time and no accuracy.
func (g *group) undisturbed(measure timePairs, random *rand.Rand) bool {
	const probes, repeats, usual, outlying = 40, 3, 0.02, 0.08
	// The fuller half of the rounds has the most to show.
	most := g.atOnce()
	full := slices.DeleteFunc(slices.Clone(g.rounds), func(round []pair) bool { return len(round) <= most/2 })
	var changes []float64
	outliers := 0
	for range probes {
		round := full[random.IntN(len(full))]
		at := random.IntN(len(round))
		var ratios []float64
		for range repeats {
			ratios = append(ratios, measure(round)[at]/measure(round[at : at+1])[0])
		}
		change := stats.Sort(ratios).Median() - 1
		if changes = append(changes, change); math.Abs(change) > outlying {
			outliers++
		}
		if outliers >= probes/10 {
			return false
		}
	}
	return math.Abs(stats.Sort(changes).Median()) <= usual
}

// sweep times every pair once.
func (g *group) sweep(measure timePairs) {
	for _, round := range g.rounds {
		for i, seconds := range measure(round) {
			g.times[round[i]] = append(g.times[round[i]], seconds)
		}
	}
}
