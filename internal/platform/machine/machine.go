// Package machine describes the node that the process runs on, from /sys and /proc.
package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// CPU is one hardware thread.
type CPU struct {
	Socket int
	Core   int // the lowest CPU of its core
	Domain int // its NUMA node
	Cache  int // the lowest CPU that shares its last-level cache
}

// Machine is a node. What the system does not tell is left zero.
type Machine struct {
	record.Node // without Inventory and Hosts
	Host        string
	Memory      int64
	// HugePageBytes is the size of a transparent huge page.
	HugePageBytes int64
	cpus          map[int]CPU
	caches        map[int][]Cache // by CPU
	files         files
}

// Here describes this node.
var Here = sync.OnceValue(func() *Machine {
	m := Read(os.DirFS("/"))
	m.Host, _ = os.Hostname()
	m.askProcessor()
	return m
})

// files reads the system's small text files. One that is missing reads as empty, because containers
// and emulators hide many.
type files struct{ fs.FS }

// text leaves out the NUL that some kernels write after a list.
func (f files) text(name string) string {
	data, _ := fs.ReadFile(f, name)
	return strings.Trim(string(data), " \t\r\n\x00")
}

func (f files) number(name string) int64 {
	n, _ := number.Size(f.text(name))
	return n
}

func (f files) list(name string) []int {
	list, _ := ParseList(f.text(name))
	return list
}

// field returns what follows key on the first line that has it as a word: "MemTotal:", "inactive_file".
func field(text, key string) string {
	for line := range strings.Lines(text) {
		if before, value, found := strings.Cut(line, key); found && (before == "" || strings.HasSuffix(before, " ")) {
			return strings.Trim(value, " \t:\n")
		}
	}
	return ""
}

// kibibytes reads a field of a meminfo file, whose "kB" is 1024 bytes.
func kibibytes(text, key string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSuffix(field(text, key), " kB"), 10, 64)
	return n << 10
}

const (
	cpuFolder  = "sys/devices/system/cpu"
	nodeFolder = "sys/devices/system/node"
)

// Read describes the node whose root directory is given.
func Read(root fs.FS) *Machine {
	f := files{root}
	m := &Machine{files: f, cpus: map[int]CPU{}, caches: map[int][]Cache{}, Memory: kibibytes(f.text("proc/meminfo"), "MemTotal:")}
	m.Arch = runtime.GOARCH
	m.Kernel = f.text("proc/sys/kernel/osrelease")
	m.Clock = f.text("sys/devices/system/clocksource/clocksource0/current_clocksource")
	_, chosen, _ := strings.Cut(f.text("sys/kernel/mm/transparent_hugepage/enabled"), "[")
	m.HugePages, _, _ = strings.Cut(chosen, "]")
	m.HugePageBytes = f.number("sys/kernel/mm/transparent_hugepage/hpage_pmd_size")

	online := f.list(cpuFolder + "/online")
	sockets, cores, governors := map[int]bool{}, map[int]bool{}, map[string]bool{}
	for _, id := range online {
		dir := fmt.Sprintf("%s/cpu%d/", cpuFolder, id)
		cpu := CPU{Core: id, Socket: max(0, int(f.number(dir+"topology/physical_package_id")))}
		if siblings := f.list(dir + "topology/thread_siblings_list"); len(siblings) > 0 {
			cpu.Core = siblings[0]
		}
		m.cpus[id], sockets[cpu.Socket], cores[cpu.Core] = cpu, true, true
		governors[f.text(dir+"cpufreq/scaling_governor")] = true
	}
	m.Sockets, m.Cores, m.CPUs = len(sockets), len(cores), len(online)
	m.Governor = strings.Trim(strings.Join(slices.Sorted(maps.Keys(governors)), ","), ",")
	m.readCaches(online)
	m.readDomains()
	return m
}

// BootID is the same for hosts that run on one kernel, as containers do. It is empty if the system hides it.
func (m *Machine) BootID() string { return m.files.text("proc/sys/kernel/random/boot_id") }

func (m *Machine) readDomains() {
	m.NUMA = []record.NUMA{}
	for _, id := range m.files.list(nodeFolder + "/online") {
		members := m.files.list(fmt.Sprintf("%s/node%d/cpulist", nodeFolder, id))
		m.NUMA = append(m.NUMA, record.NUMA{ID: id, CPUs: FormatList(members)})
		for _, member := range members {
			if cpu, ok := m.cpus[member]; ok {
				cpu.Domain = id
				m.cpus[member] = cpu
			}
		}
	}
}

// features are the instruction sets that matter to the kernels.
var features = []cpuid.FeatureID{
	cpuid.SSE2, cpuid.AVX, cpuid.AVX2, cpuid.FMA3, cpuid.AVX512F, cpuid.AVX512VL, cpuid.ASIMD, cpuid.SVE,
}

// askProcessor adds what the processor itself tells, and its caches where the system hides them.
func (m *Machine) askProcessor() {
	m.Processor = strings.TrimSpace(cpuid.CPU.BrandName)
	if m.Processor == "" {
		info := m.files.text("proc/cpuinfo")
		m.Processor = cmp.Or(field(info, "model name"),
			fmt.Sprintf("implementer %s part %s", field(info, "CPU implementer"), field(info, "CPU part")))
	}
	m.Features = []string{}
	for _, id := range features {
		if cpuid.CPU.Has(id) {
			m.Features = append(m.Features, strings.ToLower(id.String()))
		}
	}
	if len(m.Caches) > 0 {
		return
	}
	own := cpuid.CPU.Cache
	for i, c := range []struct{ bytes, count int }{{own.L1D, m.Cores}, {own.L2, m.Cores}, {own.L3, m.Sockets}} {
		if c.bytes > 0 {
			m.Caches = append(m.Caches, record.Cache{Level: i + 1, Bytes: int64(c.bytes), Line: cpuid.CPU.CacheLine, Count: max(1, c.count)})
		}
	}
}

// CPU describes a hardware thread. One that the system does not list counts as a core of its own.
func (m *Machine) CPU(id int) CPU {
	cpu, ok := m.cpus[id]
	if !ok {
		cpu.Core = id
	}
	return cpu
}
