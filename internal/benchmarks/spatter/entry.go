package spatter

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

var (
	patternParams = [slots]*bench.Param{outerPattern.Param, gatherPattern.Param, scatterPattern.Param}
	deltaParams   = [slots]*bench.Param{outerDelta.Param, gatherDelta.Param, scatterDelta.Param}
)

// entry is a configuration as the flags, and perhaps an object in a file, have asked for it.
type entry struct {
	origin       string // empty for the flags
	name, kernel string
	patterns     [slots]pattern.Pattern
	// implied are the deltas that come from the patterns, and override those in numbers unless 0.
	implied       [slots]int64
	numbers       map[*bench.Param]int64
	workSizeGiven bool
	atomic        bool
	// flags are those of the whole run.
	flags bench.Args
}

// fromFlags reads arguments that Resolve has validated.
func fromFlags(a bench.Args) entry {
	e := entry{name: configName.Get(a), kernel: kernelName.Get(a), numbers: map[*bench.Param]int64{seed.Param: noSeed}}
	e.workSizeGiven, e.atomic, e.flags = a.Given(workSize), atomicWrites.Get(a), a
	for _, p := range keys {
		if p.Kind() == bench.KindCount {
			e.numbers[p] = a.Value(p).Int()
		}
	}
	if seed.Get(a) == fromClock {
		e.numbers[seed.Param] = time.Now().Unix()
	} else if a.Given(seed) {
		e.numbers[seed.Param], _ = pattern.Number(seed.Get(a))
	}
	for slot, p := range patternParams {
		if e.patterns[slot], _ = pattern.Parse(a.Value(p).String()); a.After(p, deltaParams[slot]) {
			e.implied[slot] = e.patterns[slot].Delta
		}
	}
	return e
}

func (e entry) clone() entry {
	e.numbers = maps.Clone(e.numbers)
	return e
}

// spell names a parameter as the user would have written it.
func spell(origin string, p *bench.Param) string {
	if origin != "" {
		return strconv.Quote(bench.Flag(p.Name))
	}
	return "--" + bench.Flag(p.Name)
}

func (e entry) spell(p *bench.Param) string { return spell(e.origin, p) }

// canonical is the kernel under its one name.
func (e entry) canonical() string {
	if e.kernel == "sg" {
		return gatherScatter
	}
	return e.kernel
}

// needs lists the patterns that each kernel reads.
var needs = map[string][]int{
	gather: {outerSlot}, scatter: {outerSlot}, gatherScatter: {gatherSlot, scatterSlot},
	multiGather: {outerSlot, gatherSlot}, multiScatter: {outerSlot, scatterSlot},
}

// kept is the length of a pattern after truncation.
func (e entry) kept(slot int) int64 {
	return min(e.patterns[slot].Len, cmp.Or(e.numbers[patternSize.Param], pattern.Longest))
}

// complete refuses what can be seen to be wrong without writing the patterns out.
func (e entry) complete() error {
	for _, slot := range needs[e.canonical()] {
		if e.patterns[slot].Len > 0 {
			continue
		}
		advice := ""
		if e.origin == "" {
			advice = fmt.Sprintf(", such as -%s UNIFORM:8:1, or a --file", patternParams[slot].Short)
		}
		return fmt.Errorf("the %s kernel needs a %s%s", e.kernel, e.spell(patternParams[slot]), advice)
	}
	for slot, p := range e.patterns {
		if size := e.numbers[patternSize.Param]; p.Len > 0 && size > p.Len {
			return fmt.Errorf("%s is %d, but the length of %s is only %d", e.spell(patternSize.Param), size, e.spell(patternParams[slot]), p.Len)
		}
	}
	if g, u := e.kept(gatherSlot), e.kept(scatterSlot); e.canonical() == gatherScatter && g != u {
		return fmt.Errorf("the %s kernel needs patterns of one length, but that of %s is %d and that of %s is %d",
			e.kernel, e.spell(gatherPattern.Param), g, e.spell(scatterPattern.Param), u)
	}
	return nil
}

// planner turns entries into configurations: add each, then finish.
type planner struct {
	ranks    int
	compress bool
	// room is the memory left for patterns, of which a few characters can ask for gigabytes.
	room    int64
	warn    func(format string, args ...any)
	configs []*config
	// inherited holds the parameters that some entry of a file has left to the flags.
	inherited map[*bench.Param]bool
}

var errRoom = errors.New("not enough memory for the patterns; shorten them, or run fewer at once")

func (p *planner) add(e entry) error {
	c, err := p.build(e)
	if err != nil {
		return fmt.Errorf("%s%w", e.origin, err)
	}
	p.configs = append(p.configs, c)
	return nil
}

func (p *planner) build(e entry) (*config, error) {
	if err := e.complete(); err != nil {
		return nil, fault.With(fault.Usage, err)
	}
	c := &config{
		ID: len(p.configs), Origin: e.origin, Name: e.name, Kernel: e.canonical(),
		Count: e.numbers[count.Param], Wrap: e.numbers[wrap.Param], Runs: e.numbers[runs.Param], Seed: e.numbers[seed.Param],
		PatternSize: e.numbers[patternSize.Param], Boundary: e.numbers[boundary.Param],
		WorkSize: e.numbers[workSize.Param], WorkSizeGiven: e.workSizeGiven, Atomic: e.atomic,
	}
	for slot, given := range e.patterns {
		c.Deltas[slot] = cmp.Or(e.implied[slot], e.numbers[deltaParams[slot]])
		if given.Len == 0 {
			continue
		}
		if p.room -= 8 * e.kept(slot); p.room < 0 {
			return nil, errRoom
		}
		c.Patterns[slot] = given.Indices(e.kept(slot))
		c.Labels[slot] = label(given.Text, c.Patterns[slot])
	}
	return c, nil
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
