package machine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// MaxCPUs is the most that a Linux kernel can be built for.
const MaxCPUs = 8192

// ParseList reads the kernel's list syntax, "0-3,8", and keeps the order.
func ParseList(text string) ([]int, error) {
	var list []int
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(strings.TrimSpace(from))
		last, err2 := strconv.Atoi(strings.TrimSpace(to))
		if err1 != nil || err2 != nil || last < first {
			return nil, fmt.Errorf("%q is not a list of CPUs such as 0-3,8", text)
		}
		if last >= MaxCPUs || len(list)+last-first >= MaxCPUs {
			return nil, fmt.Errorf("%.40q goes past the limit of %d CPUs", text, MaxCPUs)
		}
		for cpu := first; cpu <= last; cpu++ {
			list = append(list, cpu)
		}
	}
	return list, nil
}

// FormatList writes a set of numbers in the kernel's list syntax.
func FormatList(set []int) string {
	set = slices.Compact(slices.Sorted(slices.Values(set)))
	var parts []string
	for i := 0; i < len(set); {
		j := i
		for j+1 < len(set) && set[j+1] == set[j]+1 {
			j++
		}
		part := strconv.Itoa(set[i])
		if j > i {
			part += "-" + strconv.Itoa(set[j])
		}
		parts, i = append(parts, part), j+1
	}
	return strings.Join(parts, ",")
}

// Affinity returns the CPUs that the calling thread may run on.
func Affinity() ([]int, error) {
	set := unix.NewCPUSet(MaxCPUs)
	if err := unix.SchedGetaffinityDynamic(0, set); err != nil {
		return nil, fmt.Errorf("cannot read the CPU mask: %w", err)
	}
	var cpus []int
	for cpu := range MaxCPUs {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}

// SetAffinity confines the calling thread, to which the goroutine must be locked.
func SetAffinity(cpus []int) error {
	set := unix.NewCPUSet(MaxCPUs)
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	if err := unix.SchedSetaffinityDynamic(0, set); err != nil {
		return fmt.Errorf("cannot pin a thread to CPU %s: %w", FormatList(cpus), err)
	}
	return nil
}
