// Package machine describes the node that the process runs on, from /sys and /proc.
package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"gobench/internal/number"
	"gobench/internal/record"
)

// CPU is one hardware thread.
type CPU struct {
	Socket int
	Core   int // the lowest CPU of its core
	Domain int // its NUMA node
	// Cache is the lowest CPU that shares its last-level cache, which holds CacheBytes.
	Cache      int
	CacheBytes int64
}

// Machine is a node. What the system does not tell is left zero.
type Machine struct {
	record.Node // without Hosts
	Host        string
	Memory      int64
	cpus        map[int]CPU
	files       files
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

func (f files) text(name string) string {
	data, _ := fs.ReadFile(f, name)
	return strings.TrimSpace(string(data))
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
	m := &Machine{files: f, cpus: map[int]CPU{}, Memory: kibibytes(f.text("proc/meminfo"), "MemTotal:")}
	m.Arch = runtime.GOARCH
	m.Kernel = f.text("proc/sys/kernel/osrelease")
	m.Clock = f.text("sys/devices/system/clocksource/clocksource0/current_clocksource")
	_, chosen, _ := strings.Cut(f.text("sys/kernel/mm/transparent_hugepage/enabled"), "[")
	m.HugePages, _, _ = strings.Cut(chosen, "]")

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

func (m *Machine) readCaches(online []int) {
	type seenKey struct {
		index string
		cpu   int
	}
	seen, counts, levels := map[seenKey]bool{}, map[record.Cache]int{}, map[int]int{}
	for _, id := range online {
		dirs, _ := fs.Glob(m.files, fmt.Sprintf("%s/cpu%d/cache/index*", cpuFolder, id))
		for _, dir := range dirs {
			if seen[seenKey{path.Base(dir), id}] || m.files.text(dir+"/type") == "Instruction" {
				continue
			}
			c := record.Cache{
				Level: int(m.files.number(dir + "/level")), Bytes: m.files.number(dir + "/size"),
				Line: int(m.files.number(dir + "/coherency_line_size")),
			}
			if c.Bytes == 0 {
				continue
			}
			counts[c]++
			for _, sharer := range m.files.list(dir + "/shared_cpu_list") {
				seen[seenKey{path.Base(dir), sharer}] = true
				if cpu, ok := m.cpus[sharer]; ok && c.Level > levels[sharer] {
					cpu.Cache, cpu.CacheBytes = id, c.Bytes
					m.cpus[sharer], levels[sharer] = cpu, c.Level
				}
			}
		}
	}
	m.Caches = []record.Cache{}
	for c, n := range counts {
		c.Count = n
		m.Caches = append(m.Caches, c)
	}
	slices.SortFunc(m.Caches, func(a, b record.Cache) int {
		return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.Bytes, b.Bytes))
	})
}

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

// CPU describes a hardware thread. One that the system does not list counts as a core of its own,
// under all of the node's last-level cache.
func (m *Machine) CPU(id int) CPU {
	cpu, ok := m.cpus[id]
	if !ok {
		cpu.Core = id
	}
	if cpu.CacheBytes == 0 {
		cpu.CacheBytes = m.LastLevelBytes()
	}
	return cpu
}
