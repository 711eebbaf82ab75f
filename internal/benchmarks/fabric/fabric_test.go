package fabric

import (
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, Benchmarks(), besideBare()) }

func TestScripts(t *testing.T) {
	for _, library := range []string{"openmpi", "mpich"} {
		t.Run(library, func(t *testing.T) {
			scripttest.Need(t, "mpirun."+library, "mpicc."+library)
			dir, preload := t.TempDir(), "LD_PRELOAD="
			for _, source := range []string{"fabric/shared_link.c", "mpi/tracer.c", "mpi/yield.c"} {
				built := filepath.Join(dir, filepath.Base(source)+".so")
				if out, err := exec.Command("mpicc."+library, "-shared", "-fPIC", "-o", built, filepath.Join(scripttest.Root(), "testdata", source)).CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				preload += built + ":"
			}
			scripttest.Run(t, "fabric", "MPIRUN=mpirun."+library, "TRACED="+preload)
		})
	}
}

// drawNodes returns nodes of unequal sizes, whose ranks are in any order.
func drawNodes(t *rapid.T, least int) (nodes [][]int, ranks int, random *rand.Rand) {
	random = rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	sizes := rapid.SliceOfN(rapid.IntRange(1, 3), least, 90).Draw(t, "sizes")
	for _, n := range sizes {
		ranks += n
	}
	order := random.Perm(ranks)
	for _, n := range sizes {
		nodes, order = append(nodes, order[:n]), order[n:]
	}
	return nodes, ranks, random
}

// requireMatched follows MPI's rule that the messages from one rank to another arrive in order.
func requireMatched(t *rapid.T, nodes [][]int, parts []part) {
	nodeOf, sent := map[int]int{}, map[[2]int][]int{}
	for i, node := range nodes {
		for _, rank := range node {
			nodeOf[rank] = i
		}
	}
	for rank, p := range parts {
		for slot, to := range p.to {
			sent[[2]int{rank, int(to)}] = append(sent[[2]int{rank, int(to)}], slot)
			if nodeOf[rank] == nodeOf[int(to)] {
				t.Fatalf("the message from %d to %d stays on its node", rank, to)
			}
		}
	}
	for rank, p := range parts {
		for i, from := range p.from {
			way := [2]int{int(from), rank}
			if len(sent[way]) == 0 || sent[way][0] != p.slots[i] {
				t.Fatalf("%d expects message %d of %d, which sends %v", rank, p.slots[i], from, sent[way])
			}
			sent[way] = sent[way][1:]
		}
	}
	for way, left := range sent {
		if len(left) > 0 {
			t.Fatalf("%d messages of %v are never received", len(left), way)
		}
	}
}

func TestCongestionHasEveryNodeInOneTaskAndEveryMessageOnTheNetwork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes, ranks, random := drawNodes(t, 4)
		count := rapid.IntRange(2, len(nodes)-2).Draw(t, "measured")
		byTask := divide(nodes, count, random)
		if all := slices.Concat(slices.Concat(byTask[:]...)...); len(byTask[measured]) != count || len(all) != ranks || len(slices.Compact(slices.Sorted(slices.Values(all)))) != ranks {
			t.Fatalf("the tasks are %v", byTask)
		}
		parts := make([]part, ranks)
		for rank := range parts {
			g := groupOf(byTask, rank)
			if parts[rank] = g.load(rank, 1); g.task == measured {
				parts[rank] = inRing(shuffled(g.members, rand.New(rand.NewPCG(1, 1))), rank, 1, 3)
			}
		}
		for _, node := range nodes {
			if p := parts[node[0]]; len(p.to)+len(p.from) == 0 {
				t.Fatalf("the node of rank %d does nothing", node[0])
			}
		}
		requireMatched(t, nodes, parts)
	})
}

func TestEveryPairCrossesTheHalves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes, ranks, random := drawNodes(t, 2)
		h, parts, paired := halvesOf(nodes), make([]part, ranks), 0
		for rank, partner := range h.partners(rapid.IntRange(1, 2).Draw(t, "pairing"), random) {
			if parts[rank] = inPair(rank, partner, 1, 2); partner >= 0 && slices.Contains(h.lower, rank) != slices.Contains(h.lower, partner) {
				paired++
			}
		}
		if paired != 2*h.pairs() {
			t.Fatalf("%d ranks have a partner in the other half, of %d pairs", paired, h.pairs())
		}
		requireMatched(t, nodes, parts)
	})
}

func TestThePercentileIsWithinOnePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(rapid.Float64Range(1e-8, 100), 1, 500).Draw(t, "times")
		slices.Sort(times)
		if got, want := percentile(histogram(times), 99), times[(99*len(times)+99)/100-1]; !(math.Abs(got/want-1) < 0.01) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
