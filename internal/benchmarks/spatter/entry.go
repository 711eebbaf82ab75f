package spatter

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

var (
	patternParams = [slots]bench.Typed[pattern.Pattern]{outerPattern, gatherPattern, scatterPattern}
	deltaParams   = [slots]bench.Typed[int64]{outerDelta, gatherDelta, scatterDelta}
)

// entry is a configuration as the flags, and perhaps an object in a file, have asked for it.
type entry struct {
	// config has no ID, Patterns or Labels yet, and its Kernel may be "sg".
	config
	patterns [slots]pattern.Pattern
	// patternDeltas come from patterns such as UNIFORM:8:1:NR. Unless 0, they replace the Deltas.
	patternDeltas [slots]int64
	// flags are those of the whole run.
	flags bench.Args
}

func fromFlags(a bench.Args) entry {
	e := entry{flags: a, config: config{
		Name: configName.Get(a), Kernel: kernelName.Get(a), Count: count.Get(a), Wrap: wrap.Get(a), Runs: runs.Get(a),
		PatternSize: patternSize.Get(a), Boundary: boundary.Get(a), Atomic: atomicWrites.Get(a), Seed: seed.Get(a),
		WorkSize: workSize.Get(a),
	}}
	if !a.Given(seed) {
		e.Seed = noSeed
	} else if e.Seed == clockSeed {
		e.Seed = time.Now().Unix()
	}
	for slot, p := range patternParams {
		e.patterns[slot], e.Deltas[slot] = p.Get(a), deltaParams[slot].Get(a)
		if a.After(p, deltaParams[slot]) {
			e.patternDeltas[slot] = e.patterns[slot].Delta
		}
	}
	return e
}

// spell names a parameter as the user would have written it: as a key of a file, or as a flag.
func (c *config) spell(name string) string {
	if c.Origin != "" {
		return strconv.Quote(bench.Flag(name))
	}
	return "--" + bench.Flag(name)
}

// kernel is the Kernel under its main name.
func (e entry) kernel() string {
	if e.Kernel == "sg" {
		return gatherScatter
	}
	return e.Kernel
}

// needs lists the patterns that each kernel reads.
var needs = map[string][]int{
	gather: {outerSlot}, scatter: {outerSlot}, gatherScatter: {gatherSlot, scatterSlot},
	multiGather: {outerSlot, gatherSlot}, multiScatter: {outerSlot, scatterSlot},
}

// keptLength is the length of a pattern after truncation.
func (e entry) keptLength(slot int) int64 {
	return min(e.patterns[slot].Len, cmp.Or(e.PatternSize, pattern.Longest))
}

// check refuses what can be seen to be wrong without writing the patterns out.
func (e entry) check() error {
	for _, slot := range needs[e.kernel()] {
		if e.patterns[slot].Len > 0 {
			continue
		}
		advice := ""
		if e.Origin == "" {
			advice = fmt.Sprintf(", such as -%s UNIFORM:8:1, or a --file", patternParams[slot].Short)
		}
		return fmt.Errorf("the %s kernel needs a %s%s", e.Kernel, e.spell(patternParams[slot].Name), advice)
	}
	for slot, p := range e.patterns {
		if p.Len > 0 && e.PatternSize > p.Len {
			return fmt.Errorf("%s is %d, but the length of %s is only %d", e.spell(patternSize.Name), e.PatternSize, e.spell(patternParams[slot].Name), p.Len)
		}
	}
	if g, u := e.keptLength(gatherSlot), e.keptLength(scatterSlot); e.kernel() == gatherScatter && g != u {
		return fmt.Errorf("the %s kernel needs patterns of one length, but that of %s is %d and that of %s is %d",
			e.Kernel, e.spell(gatherPattern.Name), g, e.spell(scatterPattern.Name), u)
	}
	return nil
}

// label stands for a pattern in the record: as it could be typed, or as a digest if that is long.
func label(generator string, indices []int64) string {
	const longest = 64 // indices
	if generator != "" {
		return generator
	}
	if len(indices) <= longest {
		return string(join(nil, indices, ","))
	}
	digest, text := fnv.New64a(), []byte(nil)
	for chunk := range slices.Chunk(indices, 4096) {
		text = append(join(text[:0], chunk, ","), ',')
		_, _ = digest.Write(text) // never fails
	}
	return fmt.Sprintf("%d indices, fnv %016x", len(indices), digest.Sum64())
}

func join(text []byte, indices []int64, separator string) []byte {
	for k, index := range indices {
		if k > 0 {
			text = append(text, separator...)
		}
		text = strconv.AppendInt(text, index, 10)
	}
	return text
}
