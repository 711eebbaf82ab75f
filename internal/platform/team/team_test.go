package team

import (
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/platform/machine"
)

func TestWorkersArePinnedAndKeepStep(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mask, _ := machine.Affinity()
	cpus := []int{mask[len(mask)-1], mask[0], mask[0]}
	team, err := Start(len(cpus), cpus, false)
	if err != nil {
		t.Fatal(err)
	}
	seen, rounds := make([][]int, 3), make([]int, 3)
	team.Do(func(w int) { seen[w], _ = machine.Affinity() })
	count := func(w int) { rounds[w]++ }
	if allocations := testing.AllocsPerRun(299, func() { team.Do(count) }); allocations != 0 {
		t.Errorf("Do allocates %v times", allocations)
	}
	team.Stop()
	after, _ := machine.Affinity()
	if !slices.Equal(slices.Concat(seen...), cpus) || !slices.Equal(rounds, []int{300, 300, 300}) || !slices.Equal(after, mask) {
		t.Errorf("workers ran on %v, %v times, and left the mask %v", seen, rounds, after)
	}
}

func TestPartsTile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		team := &Team{size: rapid.IntRange(1, 70).Draw(t, "size")}
		n, grain, at := rapid.IntRange(0, 1<<40).Draw(t, "n"), rapid.IntRange(1, 512).Draw(t, "grain"), 0
		for w := range team.size {
			from, to := team.Part(w, n, grain)
			if from != at || to < from || to-from > n/team.size+2*grain || from%grain != 0 && from != n {
				t.Fatalf("worker %d gets %d to %d", w, from, to)
			}
			at = to
		}
		if at != n {
			t.Fatalf("the parts end at %d", at)
		}
	})
}
