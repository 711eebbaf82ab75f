package machine

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"gobench/internal/record"
)

type tree fstest.MapFS

func (t tree) put(text, path string, args ...any) {
	t[fmt.Sprintf(path, args...)] = &fstest.MapFile{Data: []byte(text + "\n")}
}

// twoSockets has four cores on each, numbered alternately as on many Xeons, and CPU n+8 is n's sibling.
func twoSockets() tree {
	t := tree{}
	t.put("0-15", cpuFolder+"/online")
	t.put("0-1", nodeFolder+"/online")
	sockets := []string{"0,2,4,6,8,10,12,14", "1,3,5,7,9,11,13,15"}
	for cpu := range 16 {
		dir, siblings := fmt.Sprintf("%s/cpu%d", cpuFolder, cpu), fmt.Sprintf("%d,%d", cpu%8, cpu%8+8)
		t.put(fmt.Sprint(cpu%2), "%s/topology/physical_package_id", dir)
		t.put(siblings, "%s/topology/thread_siblings_list", dir)
		t.put(sockets[cpu%2], "%s/node%d/cpulist", nodeFolder, cpu%2)
		for i, c := range [][4]string{{"Data", "1", "48K", siblings}, {"Instruction", "1", "32K", siblings}, {"Unified", "3", "32768K", sockets[cpu%2]}} {
			for j, file := range []string{"type", "level", "size", "shared_cpu_list"} {
				t.put(c[j], "%s/cache/index%d/%s", dir, i, file)
			}
		}
	}
	return t
}

func TestRead(t *testing.T) {
	m := Read(fstest.MapFS(twoSockets()))
	caches := []record.Cache{{Level: 1, Bytes: 48 << 10, Count: 8}, {Level: 3, Bytes: 32 << 20, Count: 2}}
	if m.Sockets != 2 || m.Cores != 8 || m.CPUs != 16 || !slices.Equal(m.Caches, caches) || m.LastLevelBytes() != 64<<20 {
		t.Errorf("read %+v", m.Hardware)
	}
	if got, want := m.CPU(11), (CPU{Socket: 1, Core: 3, Domain: 1, Cache: 1, CacheBytes: 32 << 20}); got != want {
		t.Errorf("CPU 11 is %+v, want %+v", got, want)
	}
}

func TestSpread(t *testing.T) {
	m := Read(fstest.MapFS(twoSockets()))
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
	f := tree{}
	f.put("MemTotal:  4000 kB\nMemAvailable:    3000 kB", "proc/meminfo")
	f.put("4:cpu,memory:/old\n0::/job/step/task", "proc/self/cgroup")
	f.put("Max address space         9000000              unlimited            bytes", "proc/self/limits")
	f.put("VmSize:\t    1000 kB", "proc/self/status")
	f.put("9223372036854771712", "sys/fs/cgroup/memory/memory.limit_in_bytes")
	f.put("700", "sys/fs/cgroup/memory/old/memory.limit_in_bytes")
	f.put("100", "sys/fs/cgroup/memory/old/memory.usage_in_bytes")
	f.put("max", "sys/fs/cgroup/job/step/task/memory.max")
	f.put("5000", "sys/fs/cgroup/job/memory.max")
	f.put("2000", "sys/fs/cgroup/job/memory.current")
	f.put("anon 1\ninactive_file 300\nactive_file 40", "sys/fs/cgroup/job/memory.stat")
	want := []Pool{
		{"the node's memory", 3000 << 10, false, false}, {"cgroup /old", 600, false, false}, {"cgroup /job", 3340, false, false},
		{"the address space (ulimit -v)", 9000000 - 1000<<10, true, false},
	}
	if got := Read(fstest.MapFS(f)).Pools(); !reflect.DeepEqual(got, want) {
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
		f := tree{}
		f.put("0-2", nodeFolder+"/has_memory")
		for id := range 3 {
			f.put(fmt.Sprintf("Node %d MemFree: %d00 kB\nNode %[1]d Active(file): 10 kB\nNode %[1]d Inactive(file): 1 kB", id, id+1), "%s/node%d/meminfo", nodeFolder, id)
		}
		f.put("Mems_allowed:\t7\nMems_allowed_list:\t"+c.cpuset, "proc/self/status")
		f.put("00400000 "+c.policy+" file=/bin/gobench mapped=2\n7f0000000000 bind:2 anon=1", "proc/self/numa_maps")
		if got := Read(fstest.MapFS(f)).Pools(c.named...); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestQuotas(t *testing.T) {
	f := tree{}
	f.put("4:cpu,cpuacct:/old\n3:cpuset:/job\n0::/job/task", "proc/self/cgroup")
	for dir, quota := range map[string]string{"cpu": "-1", "cpu/old": "50000"} {
		f.put(quota, "sys/fs/cgroup/%s/cpu.cfs_quota_us", dir)
		f.put("100000", "sys/fs/cgroup/%s/cpu.cfs_period_us", dir)
	}
	f.put("max 100000", "sys/fs/cgroup/job/task/cpu.max")
	f.put("250000 100000", "sys/fs/cgroup/job/cpu.max")
	if got, want := Read(fstest.MapFS(f)).Quotas(), []Quota{{"cgroup /old", 0.5}, {"cgroup /job", 2.5}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
