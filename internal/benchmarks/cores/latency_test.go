package cores

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/results/record"
)

// epyc has 2 sockets of 4 chiplets: 64 cores and 128 CPUs.
var epyc = sync.OnceValue(func() *machine.Machine { return machine.Read(machinetest.Chiplets(2, 4).FS()) })

func upTo(n int) []int {
	cpus, _ := machine.ParseList(fmt.Sprint("0-", n-1))
	return cpus
}

// trueDistance goes by the numbers of epyc's CPUs.
func trueDistance(a, b int) distance {
	for d, cores := range []int{1, 8, 32} {
		if a%64/cores == b%64/cores {
			return distance(d)
		}
	}
	return otherSocket
}

var trueLatency = [...]float64{8e-9, 23e-9, 107e-9, 250e-9}

func TestEveryPairComesOnceAndNoCoreTwiceInARound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mask := rapid.SliceOfNDistinct(rapid.IntRange(0, 127), 2, 60, rapid.ID).Draw(t, "mask")
		cpus, seen := selection{}.within(epyc(), mask), map[pair]bool{}
		for _, g := range planGroups(epyc(), cpus, rand.New(rand.NewPCG(1, 1))) {
			g.limit(rapid.IntRange(1, 64).Draw(t, "at once"))
			for _, round := range g.rounds {
				owner := map[int]pair{}
				for _, p := range round {
					if seen[p] || p[0] >= p[1] || trueDistance(cpus[p[0]], cpus[p[1]]) != g.distance {
						t.Fatalf("CPUs %d and %d come twice, or not at distance %d", cpus[p[0]], cpus[p[1]], g.distance)
					}
					seen[p] = true
					for _, place := range p {
						if other, taken := owner[cpus[place]%64]; taken && other != p {
							t.Fatalf("the round %v has the core of CPU %d twice", round, cpus[place])
						}
						owner[cpus[place]%64] = p
					}
				}
			}
		}
		if len(seen) != len(mask)*(len(mask)-1)/2 {
			t.Fatalf("%d pairs of %d CPUs", len(seen), len(mask))
		}
	})
}

func TestLargeMachinesTakeFewRounds(t *testing.T) {
	for name, m := range map[string]*machine.Machine{"EPYC": epyc(), "Graviton": machine.Read(machinetest.Graviton4().FS())} {
		rounds := 0
		for _, g := range planGroups(m, upTo(m.CPUs), rand.New(rand.NewPCG(1, 1))) {
			rounds += len(g.rounds)
		}
		if least := m.CPUs * (m.CPUs - 1) / m.Cores; rounds > least*5/4 {
			t.Errorf("%s takes %d rounds, where %d might do", name, rounds, least)
		}
	}
}

func TestHiddenCachesAreNotGuessed(t *testing.T) {
	tree := machinetest.TwoSockets()
	for name := range tree {
		if strings.Contains(name, "/cache/") {
			delete(tree, name)
		}
	}
	m := machine.Read(tree.FS())
	if got := []distance{distanceOf(m, 0, 8), distanceOf(m, 0, 2), distanceOf(m, 0, 1)}; !slices.Equal(got, []distance{sameCore, sameSocket, otherSocket}) {
		t.Errorf("distances %v", got)
	}
}

// simulate measures epyc, on which a figure errs by 1% and is multiplied by what crowding returns.
func simulate(seed uint64, crowding func(a, b, atOnce int) float64) []record.Result {
	cpus, random := selection{}.within(epyc(), upTo(128)), rand.New(rand.NewPCG(seed, 1))
	measure := func(pairs []pair) (times []float64) {
		for _, p := range pairs {
			a, b := cpus[p[0]], cpus[p[1]]
			seconds := trueLatency[trueDistance(a, b)] * (1 + 0.01*random.NormFloat64()) * crowding(a, b, len(pairs))
			times = append(times, seconds)
		}
		return times
	}
	groups := planGroups(epyc(), cpus, random)
	for _, g := range groups {
		g.narrow(measure, random)
		for range leastSweeps {
			g.sweep(measure)
		}
	}
	return latencyResults(cpus, groups)
}

func TestPairsRunAtOnceOnlyWhereThatChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		crowding func(a, b, atOnce int) float64
		atOnce   []int64
	}{
		"no contention": {func(_, _, _ int) float64 { return 1 }, []int64{64, 32, 32, 32}},
		"the sockets' link takes 12 pairs": {func(a, b, atOnce int) float64 {
			if trueDistance(a, b) == otherSocket && atOnce > 12 {
				return 1.05
			}
			return 1
		}, []int64{64, 32, 32, 10}},
		"a third of the pairs suffer from any other": {func(a, b, atOnce int) float64 {
			if (a+b)%3 == 0 && atOnce > 1 {
				return 1.3
			}
			return 1
		}, []int64{1, 1, 1, 1}},
	} {
		results := simulate(1, c.crowding)
		for d, want := range c.atOnce {
			res := results[d]
			if got := res.Info["at_once"].Int(); got != want {
				t.Errorf("%s: %d pairs of %s at once, want %d", name, got, res.Case, want)
			}
			if median, slowest := res.Metrics[latency.Name].Value/trueLatency[d], res.Metrics[slowestPair.Name].Value/trueLatency[d]; math.Abs(median-1) > 0.01 || slowest > 1.04 {
				t.Errorf("%s: %s is %.3f times the truth, and its slowest pair %.3f", name, res.Case, median, slowest)
			}
		}
	}
}

func TestSummaryAndMatrix(t *testing.T) {
	results := simulate(2, func(a, b, _ int) float64 {
		if a == 3 && b == 17 {
			return 2
		}
		return 1
	})
	var got []string
	for _, res := range results {
		got = append(got, res.Case+" "+res.Info["pairs"].String())
	}
	if want := []string{"same_core 64", "same_cache 896", "same_socket 3072", "other_socket 4096", "all 8128"}; !slices.Equal(got, want) {
		t.Fatalf("%q, want %q", got, want)
	}
	if slowest := results[sameSocket].Info["slowest_cpus"].String(); slowest != "3,17" {
		t.Errorf("the slowest pair is %s", slowest)
	}
	m := results[4].Metrics[latency.Name].Matrix
	cpus, _ := machine.ParseList(strings.Join(m.Rows, ","))
	if !slices.Equal(cpus[:4], []int{0, 64, 1, 65}) {
		t.Errorf("the rows begin with %v", cpus[:4])
	}
	for i, a := range cpus {
		for j, b := range cpus {
			want := trueLatency[trueDistance(a, b)]
			if a == b {
				want = 0
			} else if min(a, b) == 3 && max(a, b) == 17 {
				want *= 2
			}
			if math.Abs(m.At(i, j)-want) > 0.04*want {
				t.Fatalf("from CPU %d to %d: %g, want %g", a, b, m.At(i, j), want)
			}
		}
	}
	s := &bench.Sheet{}
	if printLatency(s, results); !strings.Contains(s.String(), "The matrix of 128 CPUs is in the record") || strings.Count(s.String(), "\n") != 9 {
		t.Error(s.String())
	}
}
