package job

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/platform/launch"
	"gobench/internal/platform/machine"
)

// The variables that size OpenSHMEM's symmetric heap. Open MPI 4 reads the second and ignores the first,
// and Open MPI 5 does the reverse. Both read the third, and stop if it contradicts another.
const (
	heapStandard = "SHMEM_SYMMETRIC_SIZE"
	heapOpenMPI4 = "SHMEM_SYMMETRIC_HEAP_SIZE"
	heapOld      = "SMA_SYMMETRIC_SIZE"
)

// heapFor is the heap that holds so many bytes beside the job's own buffers, in whole MiB.
func heapFor(bytes int64) int64 { return (bytes + 3<<19) >> 20 << 20 }

// HeapAdvice says how to make room for so many bytes of symmetric memory on each PE.
func HeapAdvice(bytes int64) string {
	return fmt.Sprintf("set %s=%dM", heapStandard, heapFor(bytes)>>20)
}

// sizeHeap tells every version of the library the same size, the user's if there is one.
func sizeHeap(l launch.Launcher, bytes int64, advice string) error {
	if err := heapFits(bytes, l.LocalSize(os.Getenv), advice); err != nil {
		return err
	}
	settings, err := heapSettings(os.Getenv, bytes, l.Size > 0, advice)
	for name, size := range settings {
		if err := os.Setenv(name, strconv.FormatInt(size, 10)); err != nil {
			return err
		}
	}
	return err
}

// heapSettings returns the variables to set. They are in plain bytes, as Open MPI aborts on "1.5G".
// The bytes are not exact where the launcher hides the number of PEs, with which they may grow.
func heapSettings(getenv func(string) string, bytes int64, exact bool, advice string) (map[string]int64, error) {
	size := heapFor(bytes)
	if !exact {
		size = max(size, 512<<20)
	}
	for _, name := range []string{heapStandard, heapOpenMPI4, heapOld} {
		text := getenv(name)
		if text == "" {
			continue
		}
		var ok bool
		size, ok = parseHeapSize(text)
		if !ok {
			return nil, fault.Usagef("%s=%q is not a size such as 512M or 1.5G", name, text)
		}
		if size < heapFor(bytes) {
			remedies := HeapAdvice(bytes) + ", or unset it"
			if advice != "" {
				remedies += ", or " + advice
			}
			return nil, fmt.Errorf("%s=%s is too small a symmetric heap; %s", name, text, remedies)
		}
		break
	}
	settings := map[string]int64{}
	for _, name := range []string{heapStandard, heapOpenMPI4, heapOld} {
		if getenv(name) != "" || name != heapOld && getenv(heapOld) == "" {
			settings[name] = size
		}
	}
	return settings, nil
}

// parseHeapSize reads a size as OpenSHMEM defines it, in which every multiplier is a power of two, and
// what follows one is ignored.
func parseHeapSize(text string) (bytes int64, ok bool) {
	parts := regexp.MustCompile(`^\s*([0-9.]+(?:e\+?[0-9]+)?)\s*(?:([kmgt]).*|b?\s*)$`).FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(parts[1], 64)
	value = math.Ceil(math.Ldexp(value, map[string]int{"k": 10, "m": 20, "g": 30, "t": 40}[parts[2]]))
	return int64(value), err == nil && value < 1<<62
}

// heapFits must come before the library starts, since that maps the heap and may pin all of it.
func heapFits(bytes int64, localPEs int, advice string) error {
	m := machine.Here()
	for _, pool := range m.Pools() {
		pes := localPEs
		if pool.Private || pool.Partial { // who shares it is not known before the library is up
			pes = 1
		}
		if bytes > pool.Free/int64(pes) {
			return fmt.Errorf("not enough memory: a symmetric heap of %s for %s on %s, where %s are free in %s; %s",
				number.FormatSize(bytes), number.Plural(pes, "PE"), m.Host, number.FormatSize(pool.Free), pool.Name, advice)
		}
	}
	return nil
}
