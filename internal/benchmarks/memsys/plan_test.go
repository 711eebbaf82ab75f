package memsys

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
)

const mib = 1 << 20

// chiplets has 2 sockets of 64 cores, and CPU n+128 is n's sibling. 8 cores share 32 MiB of L3, and 16 a NUMA node.
// Node 3 has no memory, and nodes 8 and 9 have only memory.
func chiplets() *machine.Machine {
	t := machinetest.Tree{}
	t.Put("0-255", machinetest.CPUFolder+"/online")
	t.Put("0-9", machinetest.NodeFolder+"/online")
	t.Put("0-2,4-9", machinetest.NodeFolder+"/has_memory")
	group := func(core, size int) string {
		first := core / size * size
		return fmt.Sprintf("%d-%d,%d-%d", first, first+size-1, first+128, first+size+127)
	}
	for cpu := range 256 {
		core, dir := cpu%128, fmt.Sprintf("%s/cpu%d", machinetest.CPUFolder, cpu)
		t.Put(fmt.Sprint(core/64), "%s/topology/physical_package_id", dir)
		t.Put(group(core, 1), "%s/topology/thread_siblings_list", dir)
		t.Put(group(core, 16), "%s/node%d/cpulist", machinetest.NodeFolder, core/16)
		for i, c := range [][3]string{{"2", "1024K", group(core, 1)}, {"3", "32768K", group(core, 8)}} {
			for j, file := range []string{"level", "size", "shared_cpu_list"} {
				t.Put(c[j], "%s/cache/index%d/%s", dir, i, file)
			}
		}
	}
	return machine.Read(t.FS())
}

func list(text string) []int {
	cpus, _ := machine.ParseList(text)
	return cpus
}

func TestRolesAndSizesOnLargeMachines(t *testing.T) {
	big, arm := chiplets(), machine.Read(machinetest.Graviton4().FS())
	bare, xeon := machine.Read(machinetest.Tree{}.FS()), machine.Read(machinetest.TwoSockets().FS())
	loaded := cast{node: anyNode, chaser: true, streams: true}
	for _, c := range []struct {
		name            string
		m               *machine.Machine
		who             cast
		cpus            []int
		chaser, streams string
		ring, each      int64 // MiB
	}{
		{"a thread a core", big, loaded, list("0-127"), "0", "1-127", 264, 42},
		{"the chaser's sibling rests", big, loaded, list("0-255"), "0", "1-127,129-255", 264, 22},
		{"a cpuset", big, loaded, list("70-73"), "70", "71-73", 264, 180},
		{"one core", big, loaded, list("5,133"), "5", "", 264, 0},
		{"two ranks on one CPU", big, loaded, []int{0, 0, 1}, "0", "1", 264, 264},
		{"latency from a node", big, cast{node: 5, chaser: true}, list("0-127"), "80", "", 264, 0},
		{"bandwidth from a node", big, cast{node: 5, streams: true}, list("0-127"), "", "80-95", 0, 40},
		{"a node without threads", big, cast{node: 5, chaser: true, streams: true}, list("0-15"), "", "", 0, 0},
		{"sockets that take turns", xeon, cast{node: 1, streams: true}, list("0-7"), "", "1,3,5,7", 0, 72},
		{"L2 that outweighs L3", arm, loaded, list("0-95"), "0", "1-95", 304, 20},
		{"unknown caches", bare, loaded, list("0-63"), "0", "1-63", 256, 16},
	} {
		roles := c.who.roles(c.m, c.cpus)
		chaser, streaming := having(chases, roles, c.cpus), having(streams, roles, c.cpus)
		got := fmt.Sprint(machine.FormatList(chaser), " and ", machine.FormatList(streaming), " with ",
			bytesForEach(c.m, chaser, cacheMultiple)/mib, bytesForEach(c.m, streaming, cacheMultiple)/mib)
		if want := fmt.Sprint(c.chaser, " and ", c.streams, " with ", c.ring, c.each); got != want {
			t.Errorf("%s: got %s, want %s", c.name, got, want)
		}
	}

	if got := cpuNodes(big, [][]int{list("120-127,48"), list("144")}); !slices.Equal(got, []int{1, 3, 7}) {
		t.Errorf("the rows of two hosts are %v", got)
	}
	if got := fmt.Sprint(memoryNodes(big), memoryNodes(bare), cpuNodes(bare, [][]int{{0, 1}}), cpusOfNode(big, 8), len(cpusOfNode(big, 7))); got != "[0 1 2 4 5 6 7 8 9] [0] [0] [] 32" {
		t.Errorf("got the nodes %s", got)
	}

	rapid.Check(t, func(t *rapid.T) {
		cpus := rapid.SliceOfN(rapid.IntRange(0, 255), 1, 300).Draw(t, "cpus")
		roles := loaded.roles(big, cpus)
		chaser, streaming := having(chases, roles, cpus), having(streams, roles, cpus)
		if len(chaser) != 1 || slices.ContainsFunc(streaming, func(cpu int) bool { return cpu%128 == chaser[0]%128 }) {
			t.Fatalf("%v chase and %v stream", chaser, streaming)
		}
		if all := bytesForEach(big, streaming, cacheMultiple) * int64(len(streaming)); all < cacheMultiple*big.CacheBytesOf(streaming) {
			t.Fatalf("%d bytes are too few", all)
		}
	})
}

func TestHostsAddTheirRanksAndTheSlowestCounts(t *testing.T) {
	// Ranks 0 and 2 share a host, as do 1 and 3. Rank 4 has a host on which nothing works.
	positions := []job.Position{{Host: 0}, {Host: 1}, {Host: 0, LocalRank: 1}, {Host: 1, LocalRank: 1}, {Host: 2}}
	thrice := func(latency, bytes float64, seconds int64) []rankSample {
		return slices.Repeat([]rankSample{{latency, bytes, 0, seconds * 1e9}}, 3)
	}
	byRank := [][]rankSample{thrice(9, 4, 1), thrice(0, 10, 2), thrice(0, 60, 2), thrice(7, 6, 1), thrice(0, 0, 0)}
	byRank[3][1].Latency = 100 // one disturbed sample does not make a host the slowest
	r := combine(byRank, positions)
	if l := r.Latency; l.Value != 9 || l.Ranks.Slowest != 0 || !slices.Equal(l.Ranks.Values, []float64{9, 7, 0, 0, 0}) {
		t.Errorf("latency %+v, %+v", l, l.Ranks)
	}
	if b := r.Bandwidth; b.Value != 8 || b.Better != bench.Higher || b.Ranks.Slowest != 1 || !slices.Equal(b.Ranks.Values, []float64{32, 8, 0, 0, 0}) {
		t.Errorf("bandwidth %+v, %+v", b, b.Ranks)
	}
}

func TestRanksThatWorkInTurnDoNotAddUp(t *testing.T) {
	const epoch = 1_800_000_000e9
	during := func(bytes float64, from, to int64) []rankSample {
		return []rankSample{{Bytes: bytes, Began: epoch + from*1e9, Ended: epoch + to*1e9}}
	}
	// Ranks 0 and 3 rest, so their times do not count.
	r := combine([][]rankSample{during(0, 0, 0), during(10, 5, 6), during(10, 4, 5), during(0, 9, 9)},
		[]job.Position{{}, {LocalRank: 1}, {LocalRank: 2}, {LocalRank: 3}})
	if r.Bandwidth.Value != 10 {
		t.Errorf("two ranks that moved 10 B/s in turn give %v B/s", r.Bandwidth.Value)
	}
}
