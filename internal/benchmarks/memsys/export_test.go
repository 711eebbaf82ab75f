package memsys

import (
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/platform/memory"
)

// SPOIL plants a fault. "ring" counts a load that was not made, "skip" counts a burst that was not moved, and "nudge"
// changes an element; each happens once, early in the run. "astray" finds a page on another node, and "hidden" finds none.
// SPOIL_RANK confines the fault to one rank of Open MPI.
//
// With EXTRA_NODE, the machine claims a node 63 that has that many kB of memory and no CPUs. The kernel refuses it.
// On the rank LOST_ON_RANK, that node has no memory.
func init() {
	if free := os.Getenv("EXTRA_NODE"); free != "" {
		addNode(free)
	}
	how := os.Getenv("SPOIL")
	if rank := os.Getenv("SPOIL_RANK"); how == "" || rank != os.Getenv("OMPI_COMM_WORLD_RANK") {
		return
	}
	locate = func(p memory.Part) map[int]int64 {
		switch how {
		case "astray":
			return map[int]int64{1000: 4096}
		case "hidden":
			return nil
		}
		return p.Locate()
	}
	var once sync.Once
	work = func(w *worker, start time.Duration, load float64) {
		w.work(start, load)
		switch {
		case w.role == chases && how == "ring":
			once.Do(func() { w.last.count++ })
		case w.role == streams && how == "skip":
			once.Do(func() { w.stream.moved += burst })
		case w.role == streams && how == "nudge":
			once.Do(func() {
				w.stream.a[1000] *= 1.5
				if w.stream.b != nil {
					w.stream.b[1000] *= 1.5
				}
			})
		}
	}
}

// overlay has the files of a tree in front of the system's.
type overlay struct{ tree fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	if info, err := fs.Stat(o.tree, name); err == nil && !info.IsDir() {
		return o.tree.Open(name)
	}
	return os.DirFS("/").Open(name)
}

func addNode(freeKiB string) {
	t := machinetest.Tree{}
	lists := []string{"/online", "/has_memory"}
	if rank, set := os.LookupEnv("LOST_ON_RANK"); set && rank == os.Getenv("OMPI_COMM_WORLD_RANK") {
		lists = lists[:1]
	}
	for _, list := range lists {
		old, _ := os.ReadFile("/" + machinetest.NodeFolder + list)
		t.Put(strings.TrimSpace(string(old))+",63", "%s", machinetest.NodeFolder+list)
	}
	t.Put("Node 63 MemFree: "+freeKiB+" kB", "%s/node63/meminfo", machinetest.NodeFolder)
	if os.Getenv("EXTRA_NODE_ALLOWED") != "" {
		t.Put("Mems_allowed_list:\t0-63", "proc/self/status")
	}
	m := machine.Read(overlay{t.FS()})
	m.Host = machine.Here().Host
	machine.Here = func() *machine.Machine { return m }
}
