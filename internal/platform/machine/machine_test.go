package machine

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/results/record"
)

func TestRead(t *testing.T) {
	m := Read(machinetest.TwoSockets().FS())
	caches := []record.Cache{{Level: 1, Bytes: 48 << 10, Count: 8}, {Level: 2, Bytes: 1 << 20, Count: 8}, {Level: 3, Bytes: 32 << 20, Count: 2}}
	if m.Sockets != 2 || m.Cores != 8 || m.CPUs != 16 || !slices.Equal(m.Caches, caches) || m.CacheBytes() != 72<<20 {
		t.Errorf("read %+v", m.Hardware)
	}
	if got, want := m.CPU(11), (CPU{Socket: 1, Core: 3, Domain: 1, Cache: 1}); got != want {
		t.Errorf("CPU 11 is %+v, want %+v", got, want)
	}
}

func TestCachesOfSomeCPUs(t *testing.T) {
	m := Read(machinetest.TwoSockets().FS())
	for list, mebibytes := range map[string]int64{"0": 33, "0,8": 33, "0,2": 34, "0-1": 66, "0-15": 72} {
		cpus, _ := ParseList(list)
		if got := m.CacheBytesOf(cpus); got != mebibytes<<20 {
			t.Errorf("CPUs %s have %d bytes, want %d MiB", list, got, mebibytes)
		}
	}
	clear(m.caches) // as when only the processor tells the sizes
	if got := m.CacheBytesOf([]int{0, 8, 2}); got != 66<<20 {
		t.Errorf("two cores have %d bytes, want their L2 and all of L3", got)
	}
}

func TestATrailingNULChangesNothing(t *testing.T) {
	want := Read(machinetest.TwoSockets().FS())
	for _, end := range []string{"\n\x00", "\x00", "\x00\n"} {
		tree := machinetest.TwoSockets()
		for _, file := range tree {
			file.Data = append(file.Data[:len(file.Data)-1], end...)
		}
		got := Read(tree.FS())
		if !reflect.DeepEqual(got.Node, want.Node) || !reflect.DeepEqual(got.cpus, want.cpus) || !slices.Equal(got.MemoryDomains(), []int{0, 1}) {
			t.Errorf("files that end in %q read as %+v", end, got.Node)
		}
	}
}

func TestSpread(t *testing.T) {
	m := Read(machinetest.TwoSockets().FS())
	all, _ := ParseList("0-15")
	for n, want := range map[int][]int{1: {0}, 2: {0, 1}, 4: {0, 4, 1, 5}, 8: {0, 2, 4, 6, 1, 3, 5, 7}, 10: {0, 8, 2, 4, 6, 1, 9, 3, 5, 7}} {
		if got := m.Spread(all, n); !slices.Equal(got, want) {
			t.Errorf("%d threads go to %v, want %v", n, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		mask := rapid.SliceOfNDistinct(rapid.IntRange(0, 15), 1, 16, rapid.ID).Draw(t, "mask")
		n := rapid.IntRange(1, 40).Draw(t, "n")
		picks := m.Spread(mask, n)
		distinct := slices.Compact(slices.Sorted(slices.Values(picks)))
		if len(picks) != n || len(distinct) != min(n, len(mask)) || m.CoresIn(picks) != min(n, m.CoresIn(mask)) ||
			slices.ContainsFunc(picks, func(cpu int) bool { return !slices.Contains(mask, cpu) }) {
			t.Fatalf("picked %v", picks)
		}
		if back, err := ParseList(FormatList(picks)); err != nil || !slices.Equal(back, distinct) {
			t.Fatalf("%v reads back as %v, %v", picks, back, err)
		}
	})
}

func TestBadLists(t *testing.T) {
	for _, text := range []string{"", "1,", "3-1", "-1", "a", "0-99999999999", "1-2-3"} {
		if list, err := ParseList(text); err == nil {
			t.Errorf("%q reads as %v", text, list)
		}
	}
}

func TestPools(t *testing.T) {
	f := machinetest.Tree{}
	f.Put("MemTotal:  4000 kB\nMemAvailable:    3000 kB", "proc/meminfo")
	f.Put("4:cpu,memory:/old\n0::/job/step/task", "proc/self/cgroup")
	f.Put("Max address space         9000000              unlimited            bytes", "proc/self/limits")
	f.Put("VmSize:\t    1000 kB", "proc/self/status")
	f.Put("9223372036854771712", "sys/fs/cgroup/memory/memory.limit_in_bytes")
	f.Put("700", "sys/fs/cgroup/memory/old/memory.limit_in_bytes")
	f.Put("100", "sys/fs/cgroup/memory/old/memory.usage_in_bytes")
	f.Put("max", "sys/fs/cgroup/job/step/task/memory.max")
	f.Put("5000", "sys/fs/cgroup/job/memory.max")
	f.Put("2000", "sys/fs/cgroup/job/memory.current")
	f.Put("anon 1\ninactive_file 300\nactive_file 40", "sys/fs/cgroup/job/memory.stat")
	want := []Pool{
		{"the node's memory", 3000 << 10, false, false}, {"cgroup /old", 600, false, false}, {"cgroup /job", 3340, false, false},
		{"the address space (ulimit -v)", 9000000 - 1000<<10, true, false},
	}
	if got := Read(f.FS()).Pools(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPoolOfTheNUMANodesThatMemoryIsBoundTo(t *testing.T) {
	for _, c := range []struct {
		policy, cpuset string
		named          []int
		want           []Pool
	}{
		{"default", "0-2", nil, nil},
		{"bind:0-2", "0-2", nil, nil},
		{"prefer:1", "0-2", nil, nil},
		{"interleave:0-1", "0-2", nil, nil},
		{"bind:1", "0-2", nil, []Pool{{"NUMA node 1", 211 << 10, false, true}}},
		{"bind=static:0,2", "0-2", nil, []Pool{{"NUMA nodes 0,2", 422 << 10, false, true}}},
		{"default", "1-2", nil, []Pool{{"NUMA nodes 1-2", 522 << 10, false, true}}},
		{"bind:1", "0-2", []int{2}, []Pool{{"NUMA node 2", 311 << 10, false, true}}},
		{"bind:1", "0-2", []int{0, 1, 2}, nil},
		{"default", "0", []int{0, 1, 2}, []Pool{{"NUMA node 0", 111 << 10, false, true}}},
	} {
		f := machinetest.Tree{}
		f.Put("0-2", nodeFolder+"/has_memory")
		for id := range 3 {
			f.Put(fmt.Sprintf("Node %d MemFree: %d00 kB\nNode %[1]d Active(file): 10 kB\nNode %[1]d Inactive(file): 1 kB", id, id+1), "%s/node%d/meminfo", nodeFolder, id)
		}
		f.Put("Mems_allowed:\t7\nMems_allowed_list:\t"+c.cpuset, "proc/self/status")
		f.Put("00400000 "+c.policy+" file=/bin/gobench mapped=2\n7f0000000000 bind:2 anon=1", "proc/self/numa_maps")
		if got := Read(f.FS()).Pools(c.named...); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestQuotas(t *testing.T) {
	f := machinetest.Tree{}
	f.Put("4:cpu,cpuacct:/old\n3:cpuset:/job\n0::/job/task", "proc/self/cgroup")
	for dir, quota := range map[string]string{"cpu": "-1", "cpu/old": "50000"} {
		f.Put(quota, "sys/fs/cgroup/%s/cpu.cfs_quota_us", dir)
		f.Put("100000", "sys/fs/cgroup/%s/cpu.cfs_period_us", dir)
	}
	f.Put("max 100000", "sys/fs/cgroup/job/task/cpu.max")
	f.Put("250000 100000", "sys/fs/cgroup/job/cpu.max")
	if got, want := Read(f.FS()).Quotas(), []Quota{{"cgroup /old", 0.5}, {"cgroup /job", 2.5}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
