package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
)

// sizeRanges takes the settings of sizes that are written FROM:TO out of the others, and makes an axis of each.
// As with any setting, the last for a parameter wins. One of the given axes outranks it.
func sizeRanges(b *bench.Declaration, settings []bench.Setting, axes []Dim) (plain []bench.Setting, ranges []Dim, err error) {
	for _, s := range settings {
		p := b.Param(s.Name)
		if p == nil || p.Kind() != bench.KindSize {
			plain = append(plain, s)
			continue
		}
		same := func(d Dim) bool { return d.Name == p.Name }
		ranges = slices.DeleteFunc(ranges, same)
		from, to, isRange := strings.Cut(s.Text, ":")
		if !isRange {
			plain = append(plain, s)
			continue
		}
		sizes, err := doublings(from, to)
		if err != nil {
			return nil, nil, fmt.Errorf("--%s %.80s: %w", bench.Flag(p.Name), s.Text, err)
		}
		if !slices.ContainsFunc(axes, same) {
			ranges = append(ranges, Dim{p.Name, sizes})
		}
	}
	return plain, ranges, nil
}

// doublings returns the first size, its doublings, and the last size.
func doublings(from, to string) (sizes []string, err error) {
	first, err := number.Size(from)
	if err != nil {
		return nil, err
	}
	last, err := number.Size(to)
	if err != nil {
		return nil, err
	}
	if first < 1 || last < first {
		return nil, errors.New("a range of sizes goes up from at least one byte, as in 16K:512M")
	}
	for size := first; size < last; size += min(size, last-size) {
		sizes = append(sizes, strconv.FormatInt(size, 10))
	}
	return append(sizes, strconv.FormatInt(last, 10)), nil
}
