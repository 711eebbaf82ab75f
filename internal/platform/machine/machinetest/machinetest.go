// Package machinetest builds the /sys and /proc of nodes that tests cannot run on.
package machinetest

import (
	"fmt"
	"io/fs"
	"testing/fstest"
)

// The folders that describe the CPUs and the NUMA nodes.
const (
	CPUFolder  = "sys/devices/system/cpu"
	NodeFolder = "sys/devices/system/node"
)

// Tree is a root directory.
type Tree fstest.MapFS

// FS returns the tree for machine.Read.
func (t Tree) FS() fs.FS { return fstest.MapFS(t) }

// Put writes a line to the file whose path is formatted from the arguments.
func (t Tree) Put(text, path string, args ...any) {
	t[fmt.Sprintf(path, args...)] = &fstest.MapFile{Data: []byte(text + "\n")}
}

// cache is a type, a level, a size and the CPUs that share it.
type cache [4]string

func (t Tree) putCPU(cpu, socket int, siblings string, caches ...cache) {
	dir := fmt.Sprintf("%s/cpu%d", CPUFolder, cpu)
	t.Put(fmt.Sprint(socket), "%s/topology/physical_package_id", dir)
	t.Put(siblings, "%s/topology/thread_siblings_list", dir)
	for i, c := range caches {
		for j, file := range []string{"type", "level", "size", "shared_cpu_list"} {
			t.Put(c[j], "%s/cache/index%d/%s", dir, i, file)
		}
	}
}

// TwoSockets has four cores on each, numbered alternately as on many Xeons, and CPU n+8 is n's sibling.
// A core has 1 MiB of L2, and a socket has 32 MiB of L3 and a NUMA node.
func TwoSockets() Tree {
	t := Tree{}
	t.Put("0-15", CPUFolder+"/online")
	t.Put("0-1", NodeFolder+"/online")
	t.Put("0-1", NodeFolder+"/has_memory")
	sockets := []string{"0,2,4,6,8,10,12,14", "1,3,5,7,9,11,13,15"}
	for cpu := range 16 {
		siblings := fmt.Sprintf("%d,%d", cpu%8, cpu%8+8)
		t.Put(sockets[cpu%2], "%s/node%d/cpulist", NodeFolder, cpu%2)
		t.putCPU(cpu, cpu%2, siblings, cache{"Data", "1", "48K", siblings}, cache{"Instruction", "1", "32K", siblings},
			cache{"Unified", "2", "1024K", siblings}, cache{"Unified", "3", "32768K", sockets[cpu%2]})
	}
	return t
}

// Graviton4 has 96 cores with 2 MiB of L2 each, under an L3 of only 36 MiB.
func Graviton4() Tree {
	t := Tree{}
	t.Put("0-95", CPUFolder+"/online")
	t.Put("0", NodeFolder+"/online")
	t.Put("0", NodeFolder+"/has_memory")
	t.Put("0-95", NodeFolder+"/node0/cpulist")
	for cpu := range 96 {
		own := fmt.Sprint(cpu)
		t.putCPU(cpu, 0, own, cache{"Data", "1", "64K", own}, cache{"Instruction", "1", "64K", own},
			cache{"Unified", "2", "2048K", own}, cache{"Unified", "3", "36864K", "0-95"})
	}
	return t
}
