package measure

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/kernels"
)

// ISA is the parameter that ISAs reads.
var ISA = bench.Choice(bench.Param{
	Name: "isa", Default: "auto", Help: "instruction set",
	Choices: []string{"auto", string(kernels.Go), string(kernels.AVX2), string(kernels.AVX512), string(kernels.NEON)},
})

// ISAs returns the instruction sets that --isa allows on this processor, widest first.
func (ranks AllRanks) ISAs() ([]kernels.ISA, error) {
	r := ranks.run
	have, want := kernels.Supported(), kernels.ISA(ISA.Get(r))
	if want == "auto" {
		return have, nil
	}
	var err error
	if !slices.Contains(have, want) {
		err = fmt.Errorf("this processor cannot run --isa %s; it has %v", want, have)
	}
	return []kernels.ISA{want}, ranks.Agree(err)
}

// Fastest gives each candidate two passes, and up to twenty while they are short.
const (
	leastRounds = 2
	mostRounds  = 20
	trialTime   = 20 * time.Millisecond // for each candidate
)

// Fastest returns which of n candidates runs a pass in the least time. All ranks try them at once, as
// they will run them, and those of one hardware type make one choice, by their slowest rank. Types may
// differ in n, which is at least 1.
func (ranks AllRanks) Fastest(n int, pass func(candidate int)) int {
	r := ranks.run
	slots := int(ranks.Combine(float64(n), job.Max))
	if slots == 1 {
		return 0
	}
	best := slices.Repeat([]float64{math.Inf(1)}, n)
	times := make([]float64, r.Types*slots)
	for round, start := 0, Now(); round < mostRounds; round++ {
		if round >= leastRounds && ranks.Any(Now()-start > time.Duration(slots)*trialTime) {
			break
		}
		clear(times)
		mine := times[r.Type*slots:][:slots]
		for slot := range mine {
			ranks.Barrier()
			before := Now()
			pass(slot % n)
			mine[slot] = (Now() - before).Seconds()
			r.Progress()
		}
		ranks.Reduce(times, job.Max)
		for slot, t := range mine {
			best[slot%n] = min(best[slot%n], t)
		}
	}
	return slices.Index(best, slices.Min(best))
}
