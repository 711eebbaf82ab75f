package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Virtual reports whether the processor admits to a hypervisor, which may lend a core's other thread to another guest.
func Virtual() bool { return cpuid.CPU.VM() }

// CoreTypes gives each of the CPUs a text that is the same for cores that are built to run equally fast. The cores of
// hybrid processors differ in their caches, their part number, their base clock or, by over a tenth, their highest clock.
func (m *Machine) CoreTypes(cpus []int) map[int]string {
	highest := map[int]int64{}
	for _, id := range cpus {
		highest[id] = m.files.number(fmt.Sprintf("%s/cpu%d/cpufreq/cpuinfo_max_freq", cpuFolder, id))
	}
	types, tier, top := map[int]string{}, 0, int64(0)
	for _, id := range slices.SortedFunc(slices.Values(cpus), func(a, b int) int { return cmp.Compare(highest[b], highest[a]) }) {
		if top = max(top, highest[id]); highest[id] < top/10*9 {
			tier, top = tier+1, highest[id]
		}
		dir := fmt.Sprintf("%s/cpu%d/", cpuFolder, id)
		words := []string{fmt.Sprint("tier ", tier), m.files.text(dir + "regs/identification/midr_el1"), m.files.text(dir + "cpufreq/base_frequency")}
		for _, c := range m.caches[id] {
			words = append(words, fmt.Sprintf("L%d=%d", c.Level, c.Bytes))
		}
		types[id] = strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
	}
	return types
}

// BaseClock returns the Hz that a CPU should hold under load: its base clock, or a lower limit that is set. It is 0
// if that is not known, or if the governor may keep the clock low.
func (m *Machine) BaseClock(id int) float64 {
	dir := fmt.Sprintf("%s/cpu%d/", cpuFolder, id)
	governor, driver := m.files.text(dir+"cpufreq/scaling_governor"), m.files.text(dir+"cpufreq/scaling_driver")
	// Under these two drivers, powersave follows the load.
	if !slices.Contains([]string{"performance", "schedutil", "ondemand"}, governor) && driver != "intel_pstate" && driver != "amd-pstate-epp" {
		return 0
	}
	kilohertz := cmp.Or(m.files.number(dir+"cpufreq/base_frequency"), 1000*m.files.number(dir+"acpi_cppc/nominal_freq"))
	return 1e3 * float64(min(kilohertz, m.files.number(dir+"cpufreq/scaling_max_freq")))
}

// Distance is the firmware's distance between two NUMA nodes, where 10 is local. It is 0 if that is not known.
func (m *Machine) Distance(from, to int) (distance int) {
	row := strings.Fields(m.files.text(fmt.Sprintf("%s/node%d/distance", nodeFolder, from)))
	for i, node := range m.NUMA {
		if node.ID == to && i < len(row) {
			distance, _ = strconv.Atoi(row[i])
		}
	}
	return distance
}

// MayAllocateOn reports whether the process's cpuset has a NUMA node's memory.
func (m *Machine) MayAllocateOn(domain int) bool {
	allowed, err := ParseList(field(m.files.text("proc/self/status"), "Mems_allowed_list:"))
	return err != nil || slices.Contains(allowed, domain)
}
