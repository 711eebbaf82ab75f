package measure

import (
	"testing"

	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
)

// pretend makes the tree this node, until the test ends.
func pretend(t *testing.T, tree machinetest.Tree) *machine.Machine {
	t.Helper()
	here, m := machine.Here, machine.Read(tree.FS())
	machine.Here = func() *machine.Machine { return m }
	t.Cleanup(func() { machine.Here = here })
	return m
}

func TestBeyondTheCachesCountsL2WithL3(t *testing.T) {
	m := pretend(t, machinetest.Graviton4())
	if got := NodeBeyondCache(); got != 4*(96*2+36)<<20 {
		t.Errorf("the default array has %d bytes", got)
	}
	for _, c := range []struct {
		ranks, threads int
		all, lastLevel int64
	}{{1, 1, 38 << 20, 36 << 20}, {1, 96, 228 << 20, 36 << 20}, {96, 1, 2432 << 10, 384 << 10}, {4, 2, 13 << 20, 9 << 20}} {
		var byRank []rankCPUs
		var positions []job.Position
		for host := range 2 {
			for rank := range c.ranks {
				var cpus []int
				for thread := range c.threads {
					cpus = append(cpus, rank*c.threads+thread)
				}
				byRank = append(byRank, rankCPUs{Caches: m.OuterCaches(cpus)})
				positions = append(positions, job.Position{Host: host, LocalSize: c.ranks})
			}
		}
		if all, lastLevel := cacheShares(byRank, positions); all != c.all || lastLevel != c.lastLevel {
			t.Errorf("%+v: a rank has %d bytes, %d of them in L3", c, all, lastLevel)
		}
	}
}

func TestL3HasTheRoomOfL2Too(t *testing.T) {
	graviton4 := Caches{64 << 10, 2 << 20, 384 << 10} // for each of 96 threads
	for kibibytes, want := range map[int64]string{64: "L1", 65: "L2", 2048: "L2", 2049: "L3", 2432: "L3", 2433: "memory"} {
		if got := graviton4.Fit(kibibytes << 10); got != want {
			t.Errorf("%d KiB fit in %s, want %s", kibibytes, got, want)
		}
	}
}
