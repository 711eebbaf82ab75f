// Package cores measures what lies between and beneath a node's cores: the latency from each to each other, and the
// time that the system takes from them.
package cores

import (
	"fmt"
	"slices"
	"strconv"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
)

// Benchmarks returns core_latency and os_noise.
func Benchmarks() []*measure.Benchmark {
	return []*measure.Benchmark{latencyBenchmark(), noiseBenchmark()}
}

// selection is a value of --cpus. The zero value is all CPUs.
type selection struct {
	onePerCore bool
	listed     []int
}

func cpusParam(otherwise string) bench.Typed[selection] {
	return bench.Parsed(bench.Param{
		Name: "cpus", Short: "c", Default: otherwise, Help: "all for every hardware thread, cores for one of each core, or a list such as 0-3,8",
	}, func(text string) (selection, error) {
		if text == "all" || text == "cores" {
			return selection{onePerCore: text == "cores"}, nil
		}
		listed, err := machine.ParseList(text)
		if err != nil {
			return selection{}, fmt.Errorf("%w, all or cores", err)
		}
		return selection{listed: slices.Compact(slices.Sorted(slices.Values(listed)))}, nil
	})
}

// within returns the selected CPUs of a mask, with neighbours in the machine next to each other.
func (s selection) within(m *machine.Machine, mask []int) []int {
	if s.onePerCore {
		return m.Spread(mask, m.CoresIn(mask))
	}
	if s.listed != nil {
		mask = slices.DeleteFunc(slices.Clone(mask), func(cpu int) bool { return !slices.Contains(s.listed, cpu) })
	}
	return m.Spread(mask, len(mask))
}

// refuseOutside refuses a list that has a CPU which is not among the allowed ones.
func (s selection) refuseOutside(allowed []int, who string) error {
	for _, cpu := range s.listed {
		if !slices.Contains(allowed, cpu) {
			return fault.Usagef("--cpus names CPU %d, but %s may use only %s; change the list, or the binding", cpu, who, machine.FormatList(allowed))
		}
	}
	return nil
}

// printCheck ends a table.
func printCheck(s *bench.Sheet, wrong string) {
	if wrong != "" {
		s.Printf("Check FAILED: %s\n", wrong)
	} else {
		s.Printf("Check passed\n")
	}
}

// fourDigits keeps a matrix small in the record.
func fourDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 4, 64), 64)
	return rounded
}
