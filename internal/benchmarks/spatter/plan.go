package spatter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

// planner turns entries into configurations: add each, then finish.
type planner struct {
	ranks    int
	compress bool
	// room is the memory left for patterns, of which a few characters can ask for gigabytes.
	room    int64
	warn    func(format string, args ...any)
	configs []*config
	// inherited names the parameters that some entry of a file has left to the flags. It is nil without a file.
	inherited map[string]bool
}

var errRoom = errors.New("not enough memory for the patterns; shorten them, or run fewer at once")

// add writes an entry's patterns out.
func (p *planner) add(e entry) error {
	if err := e.check(); err != nil {
		return fault.Usagef("%s%w", e.Origin, err)
	}
	c := e.config
	c.ID, c.Kernel = len(p.configs), e.kernel()
	for slot, given := range e.patterns {
		c.Deltas[slot] = cmp.Or(e.patternDeltas[slot], c.Deltas[slot])
		if given.Len == 0 {
			continue
		}
		p.room -= 8 * e.keptLength(slot)
		if p.room < 0 {
			return fmt.Errorf("%s%w", e.Origin, errRoom)
		}
		c.Patterns[slot] = given.Indices(e.keptLength(slot))
		c.Labels[slot] = label(given.Text, c.Patterns[slot])
	}
	p.configs = append(p.configs, &c)
	return nil
}

// unusedFlags returns those that the user gave, although every entry of the file has a value of its own.
func (p *planner) unusedFlags(a bench.Args) (flags []string) {
	for _, param := range entryKeys.Params {
		if p.inherited != nil && a.Given(param) && !p.inherited[param.Name] {
			flags = append(flags, bench.Flag(param.Name))
		}
	}
	slices.Sort(flags)
	return flags
}

// automaticBoundary is Spatter's for a single configuration. The entries of a file divide it among them.
// An index that reaches it is taken to be a raw address.
const automaticBoundary = 4062499999

// isInner reports whether a pattern holds positions in the outer one. Those are not addresses, and are not folded.
func (c *config) isInner(slot int) bool {
	return c.Kernel == multiGather && slot == gatherSlot || c.Kernel == multiScatter && slot == scatterSlot
}

// reaches reports whether the configuration has no boundary of its own, and an index of at least `limit`.
func (c *config) reaches(limit int64) bool {
	for slot, indices := range c.Patterns {
		if c.Boundary == 0 && len(indices) > 0 && !c.isInner(slot) && slices.Max(indices) >= limit {
			return true
		}
	}
	return false
}

// finish folds and compresses the patterns, and checks the result. It must follow the last add,
// since Spatter's modulus depends on the number of entries.
func (p *planner) finish() error {
	if slices.ContainsFunc(p.configs, func(c *config) bool { return c.reaches(automaticBoundary) }) {
		p.setBoundaries()
	}
	for _, c := range p.configs {
		err := c.reshape(p.compress)
		if err == nil {
			err = c.checkSizes()
		}
		if err != nil {
			return fault.Usagef("%s%w", c.Origin, err)
		}
	}
	return nil
}

// setBoundaries gives Spatter's modulus to each configuration that it changes.
func (p *planner) setBoundaries() {
	modulus := automaticBoundary / int64(len(p.configs))
	var folded []*config
	for _, c := range p.configs {
		if c.reaches(modulus) {
			c.Boundary, folded = modulus, append(folded, c)
		}
	}
	first, where := folded[0], ""
	if len(folded) > 1 {
		where = " here and in " + number.Plural(len(folded)-1, "later configuration")
	}
	p.warn("%sindices are taken modulo %d%s, as in Spatter; to keep them, set a %s above them",
		first.Origin, modulus, where, first.spell(boundary.Name))
}

func (c *config) reshape(compress bool) error {
	for slot, indices := range c.Patterns {
		if len(indices) == 0 {
			continue
		}
		if c.Boundary > 0 && !c.isInner(slot) {
			c.Folded += pattern.Fold(indices, c.Boundary)
		}
		if compress {
			pattern.Compress(indices)
		}
		if greatest, n := slices.Max(indices), len(c.Patterns[outerSlot]); c.isInner(slot) && greatest >= int64(n) {
			return fmt.Errorf("%s holds %d, but the places in %s go from 0 to %d",
				c.spell(patternParams[slot].Name), greatest, c.spell(outerPattern.Name), n-1)
		}
	}
	return nil
}
