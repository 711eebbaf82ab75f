// Package pattern reads Spatter's notation for lists of indices.
package pattern

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
)

// Longest is the limit on a pattern's entries.
const Longest = 1 << 28

// Pattern is a valid list of one or more indices, which may not have been written out yet.
type Pattern struct {
	// Text is what was typed, for a generator; it is empty for a plain list.
	Text string
	Len  int64
	// Delta is the distance between bases that the pattern asks for, or 0 if it leaves that open.
	Delta int64
	// Indices returns the first n entries, in a slice of the caller's own.
	Indices func(n int64) []int64
}

var (
	errEmpty    = errors.New("the pattern is empty")
	errOverflow = errors.New("its indices overflow")
	// ErrLong is the error for a pattern past Longest.
	ErrLong = fmt.Errorf("the pattern has over 2^28 (%d) entries, which is the limit", Longest)
)

type generator struct {
	name, form           string
	minFields, maxFields int
	parse                func(fields []string) (Pattern, error)
}

var generators = []generator{
	{"UNIFORM", "UNIFORM:length:stride[:delta|:NR]", 2, 3, uniform},
	{"MS1", "MS1:length:locations:gaps", 3, 3, mostlyStrideOne},
	{"LAPLACIAN", "LAPLACIAN:dimensions:order:size", 3, 3, laplacian},
}

// Parse reads a generator or a list of numbers. Letter case, blanks, double quotes and one colon at the
// end make no difference.
func Parse(text string) (Pattern, error) {
	text = strings.TrimSuffix(strings.TrimSpace(strings.ReplaceAll(text, `"`, "")), ":")
	name, rest, hasFields := strings.Cut(text, ":")
	name = strings.TrimSpace(name)
	var names []string
	for _, g := range generators {
		names = append(names, g.name)
		if !strings.EqualFold(name, g.name) {
			continue
		}
		fields := strings.SplitN(rest, ":", g.maxFields+1)
		if len(fields) < g.minFields || len(fields) > g.maxFields {
			return Pattern{}, fmt.Errorf("%.60q is not of the form %s", text, g.form)
		}
		p, err := g.parse(fields)
		if err == nil && p.Len > Longest {
			err = ErrLong
		}
		if err != nil {
			return Pattern{}, fmt.Errorf("%.60q: %w", text, err)
		}
		p.Text = strings.ToUpper(strings.Join(strings.Fields(text), ""))
		return p, nil
	}
	switch {
	case text == "":
		return Pattern{}, errEmpty
	case !strings.ContainsAny(text[:1], "0123456789+-.,"):
		return Pattern{}, fmt.Errorf("%.60q is not a list such as 0,4,8, nor does it begin with UNIFORM:, MS1: or LAPLACIAN:%s", text, fault.Suggest(name, names))
	case hasFields:
		return Pattern{}, fmt.Errorf("%.60q: a list of indices takes no colon; set the delta apart from it", text)
	}
	indices, err := list(text, "index")
	if err != nil {
		return Pattern{}, err
	}
	return Of(indices)
}

// Of returns the pattern of the given indices, none of which is negative.
func Of(indices []int64) (Pattern, error) {
	if len(indices) == 0 {
		return Pattern{}, errEmpty
	}
	return Pattern{Len: int64(len(indices)), Indices: func(n int64) []int64 { return append([]int64(nil), indices[:n]...) }}, nil
}

// Number reads a whole number that is not negative, in any notation of package number. Plain digits
// take a short cut, as there may be millions.
func Number[T string | []byte](text T) (int64, error) {
	const safeDigits = 18
	n, plain := int64(0), len(text) > 0 && len(text) <= safeDigits
	for i := 0; plain && i < len(text); i++ {
		digit := text[i] - '0'
		n, plain = 10*n+int64(digit), digit <= 9
	}
	if plain {
		return n, nil
	}
	n, err := number.Count(string(text))
	if err == nil && n < 0 {
		err = fmt.Errorf("%d is negative", n)
	}
	return n, err
}

func list(text, noun string) ([]int64, error) {
	n := strings.Count(text, ",") + 1
	if n > Longest {
		return nil, ErrLong
	}
	values := make([]int64, 0, n)
	for piece := range strings.SplitSeq(text, ",") {
		value, err := Number(strings.TrimSpace(piece))
		if err != nil {
			return nil, fmt.Errorf("%s %d of %d: %w", noun, len(values)+1, n, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// positives reads one field for each name.
func positives(fields []string, names ...string) ([]int64, error) {
	values := make([]int64, len(names))
	for i, name := range names {
		var err error
		values[i], err = Number(fields[i])
		if err != nil {
			return nil, fmt.Errorf("the %s: %w", name, err)
		}
		if values[i] == 0 {
			return nil, fmt.Errorf("the %s must be at least 1", name)
		}
	}
	return values, nil
}

func uniform(fields []string) (Pattern, error) {
	names := []string{"length", "stride", "delta"}[:len(fields)]
	noReuse := len(fields) == 3 && strings.EqualFold(strings.TrimSpace(fields[2]), "NR")
	if noReuse {
		names = names[:2]
	}
	v, err := positives(fields, names...)
	if err != nil {
		return Pattern{}, err
	}
	length, stride := v[0], v[1]
	if stride > math.MaxInt64/length {
		return Pattern{}, errOverflow
	}
	p := Pattern{Len: length, Indices: func(n int64) []int64 {
		indices := make([]int64, n)
		for k := range indices {
			indices[k] = int64(k) * stride
		}
		return indices
	}}
	if noReuse {
		p.Delta = length * stride
	} else if len(v) == 3 {
		p.Delta = v[2]
	}
	return p, nil
}

func mostlyStrideOne(fields []string) (Pattern, error) {
	v, err := positives(fields, "length")
	if err != nil {
		return Pattern{}, err
	}
	locations, err := list(fields[1], "location")
	if err != nil {
		return Pattern{}, err
	}
	gaps, err := list(fields[2], "gap")
	if err != nil {
		return Pattern{}, err
	}
	if len(gaps) != 1 && len(gaps) != len(locations) {
		return Pattern{}, fmt.Errorf("it has %s for %s; give one gap, or one for each", number.Plural(len(gaps), "gap"), number.Plural(len(locations), "location"))
	}
	if locations[0] == 0 && gaps[0] == 0 {
		return Pattern{}, errors.New("a gap of 0 at location 0 makes the first index negative")
	}
	gap, sum := func(q int) int64 { return gaps[q%len(gaps)] }, v[0]
	for q := range locations {
		sum += gap(q)
		if sum < 0 {
			return Pattern{}, errOverflow
		}
	}
	return Pattern{Len: v[0], Indices: func(n int64) []int64 {
		indices, index, q := make([]int64, n), int64(-1), 0
		for k := range indices {
			step := int64(1)
			if q < len(locations) && locations[q] == int64(k) {
				step, q = gap(q), q+1
			}
			index += step
			indices[k] = index
		}
		return indices
	}}, nil
}

func laplacian(fields []string) (Pattern, error) {
	v, err := positives(fields, "number of dimensions", "order", "size")
	if err != nil {
		return Pattern{}, err
	}
	dimensions, order, size := v[0], v[1], v[2]
	if dimensions > Longest/order {
		return Pattern{}, ErrLong
	}
	centre, arm, strides := order, dimensions*order, []int64{1}
	for d := int64(1); d < dimensions && size > 1; d++ {
		if centre > math.MaxInt64/2/size {
			return Pattern{}, errOverflow
		}
		centre, strides = centre*size, append(strides, strides[d-1]*size)
	}
	// With a size of 1, all dimensions have the first one's stride.
	offset := func(q int64) int64 { return (q%order + 1) * strides[min(q/order, int64(len(strides)-1))] }
	return Pattern{Len: 2*arm + 1, Delta: 1, Indices: func(n int64) []int64 {
		indices := make([]int64, n)
		for k := range n {
			if k < arm {
				indices[k] = centre - offset(arm-1-k)
			} else if k > arm {
				indices[k] = centre + offset(k-arm-1)
			} else {
				indices[k] = centre
			}
		}
		return indices
	}}, nil
}

// Fold replaces each index by its remainder, and returns how many that changes.
func Fold(indices []int64, boundary int64) (changed int64) {
	for k, index := range indices {
		if index >= boundary {
			indices[k] = index % boundary
			changed++
		}
	}
	return changed
}

// Compress numbers the 4 KiB pages that the indices touch from 0, in the order of first touch.
func Compress(indices []int64) {
	const page = 512 // elements
	numbers := map[int64]int64{}
	for k, index := range indices {
		n, seen := numbers[index/page]
		if !seen {
			n = int64(len(numbers))
			numbers[index/page] = n
		}
		indices[k] = n*page + index%page
	}
}
