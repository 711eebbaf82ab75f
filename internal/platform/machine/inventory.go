package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/results/record"
)

const edacFolder = "sys/devices/system/edac/mc"

// ReadInventory reads what the system tells any user about the node's firmware, clocks, memory and devices.
// That takes some hundred files, so one rank of a host should do it.
func (m *Machine) ReadInventory() *record.Inventory {
	f := m.files
	inv := &record.Inventory{
		Board:     f.text("sys/class/dmi/id/board_name"),
		BIOS:      f.text("sys/class/dmi/id/bios_version"),
		Microcode: f.text(cpuFolder + "/cpu0/microcode/version"),
		Boost: cmp.Or(map[string]string{"0": "on", "1": "off"}[f.text(cpuFolder+"/intel_pstate/no_turbo")],
			map[string]string{"1": "on", "0": "off"}[f.text(cpuFolder+"/cpufreq/boost")]),
		ReservedHugeBytes: kibibytes(f.text("proc/meminfo"), "Hugetlb:"),
		DIMMs:             f.dimms(),
		Adapters:          f.adapters(),
		GPUs:              f.gpus(),
		GPUDriver:         cmp.Or(f.text("sys/module/nvidia/version"), f.text("sys/module/amdgpu/version")),
	}
	if inv.Microcode == "" { // as in a virtual machine
		inv.Microcode = field(f.text("proc/cpuinfo"), "microcode")
	}
	m.readClocks(inv)
	return inv
}

// readClocks takes a CPU as limited if it has under four fifths of another's clock. The cores of one chip differ by less.
func (m *Machine) readClocks(inv *record.Inventory) {
	limits, highest := map[float64][]int{}, 0.0
	for id := range m.cpus {
		dir := fmt.Sprintf("%s/cpu%d/cpufreq/", cpuFolder, id)
		inv.MaxClock = max(inv.MaxClock, 1e3*float64(m.files.number(dir+"cpuinfo_max_freq")))
		if limit := 1e3 * float64(m.files.number(dir+"scaling_max_freq")); limit > 0 {
			limits[limit] = append(limits[limit], id)
			inv.ClockLimit, highest = min(cmp.Or(inv.ClockLimit, limit), limit), max(highest, limit)
		}
	}
	if inv.ClockLimit < 0.8*highest {
		inv.LimitedCPUs = FormatList(limits[inv.ClockLimit])
	}
}

func (f files) dimms() (all []record.DIMMs) {
	counts := map[record.DIMMs]int{}
	for _, dir := range slices.Concat(f.glob(edacFolder+"/mc*/dimm*"), f.glob(edacFolder+"/mc*/rank*")) {
		if mebibytes := f.number(dir + "/size"); mebibytes > 0 {
			counts[record.DIMMs{Bytes: mebibytes << 20, Type: f.text(dir + "/dimm_mem_type")}]++
		}
	}
	for d, n := range counts {
		d.Count = n
		all = append(all, d)
	}
	slices.SortFunc(all, func(a, b record.DIMMs) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Type, b.Type))
	})
	return all
}

// DomainMemory returns the bytes of each NUMA node, in the order of m.NUMA, or nil if there is only one.
func (m *Machine) DomainMemory() (bytes []int64) {
	if len(m.NUMA) < 2 {
		return nil
	}
	for _, node := range m.NUMA {
		bytes = append(bytes, kibibytes(m.files.text(fmt.Sprintf("%s/node%d/meminfo", nodeFolder, node.ID)), "MemTotal:"))
	}
	return bytes
}
