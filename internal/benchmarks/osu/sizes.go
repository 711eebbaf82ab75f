// Package osu holds the conventions of the OSU micro-benchmarks that several families keep: their
// ranges of sizes, their percentiles and their tables.
package osu

import (
	"cmp"
	"fmt"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
)

// Range bounds the message sizes of a sweep, in bytes.
type Range struct{ Min, Max int64 }

// MessageSize is -m.
var MessageSize = bench.Parsed(bench.Param{Name: "message_size", Short: "m", Help: "sizes in bytes, as MAX, MIN:MAX or MIN: (default 1:1M; for message rates 1:4M; for collectives 4:1M)"}, parseBounds)

// Bounds is a range of which either end, or both, may be left out.
type Bounds struct {
	min, max       int64
	hasMin, hasMax bool
}

// parseBounds reads MAX, MIN:MAX, MIN: or :MAX.
func parseBounds(text string) (Bounds, error) {
	low, high, both := strings.Cut(text, ":")
	if !both {
		low, high = "", text
	}
	low, high = strings.TrimSpace(low), strings.TrimSpace(high)
	if low == "" && high == "" || strings.Contains(high, ":") {
		return Bounds{}, fmt.Errorf("%q is not MAX, MIN:MAX or MIN:, such as 1K:4M", text)
	}
	least, badLow := bound(cmp.Or(low, "0"))
	greatest, badHigh := bound(cmp.Or(high, "0"))
	if err := cmp.Or(badLow, badHigh); err != nil {
		return Bounds{}, err
	}
	if high != "" && least > greatest {
		return Bounds{}, fmt.Errorf("the least size, %d, is above the greatest, %d", least, greatest)
	}
	return Bounds{least, greatest, low != "", high != ""}, nil
}

// Or takes an end that is left out from the defaults, and moves it if need be to meet the other.
func (b Bounds) Or(defaults Range) Range {
	r := defaults
	if b.hasMin {
		r = Range{b.min, max(b.min, r.Max)}
	}
	if b.hasMax {
		r = Range{min(r.Min, b.max), b.max}
	}
	return r
}

func bound(text string) (int64, error) {
	size, err := number.Size(text)
	if err == nil && size < 0 {
		err = fmt.Errorf("the size %s is negative", text)
	}
	return size, err
}

// Sizes doubles from Min for as long as Max allows. After 0 comes 1.
func (r Range) Sizes() []int64 {
	var sizes []int64
	for size := r.Min; size <= r.Max; size = max(1, 2*size) {
		sizes = append(sizes, size)
		if size > r.Max/2 {
			break
		}
	}
	return sizes
}
