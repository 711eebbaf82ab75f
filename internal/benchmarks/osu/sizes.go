// Package osu holds the conventions of the OSU micro-benchmarks that several families keep: their
// ranges of sizes, their percentiles and their tables.
package osu

import (
	"fmt"
	"strings"

	"gobench/internal/base/number"
)

// Range bounds the message sizes of a sweep, in bytes.
type Range struct{ Min, Max int64 }

// ParseRange reads the argument of -m: MAX, MIN:MAX, MIN: or :MAX. A bound that is left out is that of
// the defaults, moved if need be to meet the one that is given.
func ParseRange(text string, defaults Range) (Range, error) {
	low, high, both := strings.Cut(text, ":")
	if !both {
		low, high = "", text
	}
	low, high = strings.TrimSpace(low), strings.TrimSpace(high)
	if low == "" && high == "" || strings.Contains(high, ":") {
		return Range{}, fmt.Errorf("%q is not MAX, MIN:MAX or MIN:, such as 1K:4M", text)
	}
	r := defaults
	var err error
	if low != "" {
		if r.Min, err = bound(low); err != nil {
			return Range{}, err
		}
	}
	if high != "" {
		if r.Max, err = bound(high); err != nil {
			return Range{}, err
		}
	}
	switch {
	case low == "":
		r.Min = min(r.Min, r.Max)
	case high == "":
		r.Max = max(r.Min, r.Max)
	case r.Min > r.Max:
		return Range{}, fmt.Errorf("the least size, %d, is above the greatest, %d", r.Min, r.Max)
	}
	return r, nil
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
