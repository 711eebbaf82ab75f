package machinetest

import "fmt"

// Chiplets is like an EPYC: each socket is a NUMA node, and each of its chiplets has 8 cores under an L3. Every core
// has two threads, and the second threads are numbered after all first ones.
func Chiplets(sockets, chipletsEach int) Tree {
	t, each := Tree{}, 8*chipletsEach
	cores := sockets * each
	// around lists the CPUs of the run of n cores that has the given one.
	around := func(core, n int) string {
		first := core / n * n
		return fmt.Sprintf("%d-%d,%d-%d", first, first+n-1, cores+first, cores+first+n-1)
	}
	t.Put(fmt.Sprint("0-", 2*cores-1), CPUFolder+"/online")
	t.Put(fmt.Sprint("0-", sockets-1), NodeFolder+"/online")
	t.Put(fmt.Sprint("0-", sockets-1), NodeFolder+"/has_memory")
	for cpu := range 2 * cores {
		core := cpu % cores
		t.Put(around(core, each), "%s/node%d/cpulist", NodeFolder, core/each)
		t.putCPU(cpu, core/each, around(core, 1), cache{"Unified", "2", "512K", around(core, 1)}, cache{"Unified", "3", "32768K", around(core, 8)})
	}
	return t
}
