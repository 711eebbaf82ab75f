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

	"gobench/internal/bench"
	"gobench/internal/fault"
	"gobench/internal/number"
	"gobench/internal/pattern"
)

// automaticBoundary is Spatter's for a single configuration.
const automaticBoundary = 4062499999

var (
	patternParams = [slots]*bench.Param{outerPattern, gatherPattern, scatterPattern}
	deltaParams   = [slots]*bench.Param{outerDelta, gatherDelta, scatterDelta}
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
}

// fromFlags reads arguments that Resolve has validated.
func fromFlags(a bench.Args) entry {
	e := entry{name: a.Text(configName), kernel: a.Text(kernelName), numbers: map[*bench.Param]int64{seed: noSeed}}
	e.workSizeGiven = a.Given(workSize)
	for _, p := range keys {
		if p.Kind == bench.Count {
			e.numbers[p] = a.Int(p)
		}
	}
	if a.Text(seed) == fromClock {
		e.numbers[seed] = time.Now().Unix()
	} else if a.Given(seed) {
		e.numbers[seed], _ = pattern.Number(a.Text(seed))
	}
	for slot, p := range patternParams {
		if e.patterns[slot], _ = pattern.Parse(a.Text(p)); a.After(p, deltaParams[slot]) {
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
func (e entry) spell(p *bench.Param) string {
	if e.origin != "" {
		return strconv.Quote(bench.Flag(p.Name))
	}
	return "--" + bench.Flag(p.Name)
}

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
	return min(e.patterns[slot].Len, cmp.Or(e.numbers[patternSize], pattern.Longest))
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
		if size := e.numbers[patternSize]; p.Len > 0 && size > p.Len {
			return fmt.Errorf("%s is %d, but the length of %s is only %d", e.spell(patternSize), size, e.spell(patternParams[slot]), p.Len)
		}
	}
	if g, u := e.kept(gatherSlot), e.kept(scatterSlot); e.canonical() == gatherScatter && g != u {
		return fmt.Errorf("the %s kernel needs patterns of one length, but that of %s is %d and that of %s is %d",
			e.kernel, e.spell(gatherPattern), g, e.spell(scatterPattern), u)
	}
	return nil
}

// planner turns entries into configurations.
type planner struct {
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
		Count: e.numbers[count], Wrap: e.numbers[wrap], Runs: e.numbers[runs], Seed: e.numbers[seed],
		PatternSize: e.numbers[patternSize], Boundary: e.numbers[boundary],
		WorkSize: e.numbers[workSize], WorkSizeGiven: e.workSizeGiven,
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
		if err := p.reshape(e, c, slot); err != nil {
			return nil, fault.With(fault.Usage, err)
		}
	}
	return c, fault.With(fault.Usage, c.checkSizes())
}

// reshape folds and compresses one pattern. An inner pattern holds places in the outer one, and no
// addresses, so it is not folded.
func (p *planner) reshape(e entry, c *config, slot int) error {
	indices, name := c.Patterns[slot], e.spell(patternParams[slot])
	inner := c.Kernel == multiGather && slot == gatherSlot || c.Kernel == multiScatter && slot == scatterSlot
	switch greatest := slices.Max(indices); {
	case inner:
	case e.numbers[boundary] > 0:
		pattern.Fold(indices, e.numbers[boundary])
	case greatest < automaticBoundary:
	case e.origin != "" && !p.compress:
		return fmt.Errorf("%s holds the index %d, which lies %s into the array; if that is meant, set a %s above it, or a lower one to fold it",
			name, greatest, number.FormatSize(8*min(greatest, 1<<60-1)), e.spell(boundary))
	default:
		pattern.Fold(indices, automaticBoundary)
		p.warn("indices of %s are taken modulo %d; to keep them, set a %s above them", name, automaticBoundary, e.spell(boundary))
	}
	if p.compress {
		pattern.Compress(indices)
	}
	if greatest, n := slices.Max(indices), len(c.Patterns[outerSlot]); inner && greatest >= int64(n) {
		return fmt.Errorf("%s holds %d, but the places in %s go from 0 to %d", name, greatest, e.spell(outerPattern), n-1)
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
