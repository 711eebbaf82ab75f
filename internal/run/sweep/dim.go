// Package sweep reads TPBench's syntax for lists of settings and for the axes of a sweep.
package sweep

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
)

// MostPoints is the limit of a sweep.
const MostPoints = 100_000

// maxUnlimitedValues is how many values a recurrence with a limit of 0 may make.
const maxUnlimitedValues = 4096

// Dim is one axis of a sweep.
type Dim struct {
	Name   string
	Values []string
}

var recurrence = regexp.MustCompile(`^(\w+)\s*\(\s*@\s*,([^,()]*)\)\s*\(([^,()]*),([^,()]*),([^,()]*),([^,()]*)\)$`)

var operations = map[string]func(v, x float64) float64{
	"add": func(v, x float64) float64 { return v + x },
	"sub": func(v, x float64) float64 { return v - x },
	"mul": func(v, x float64) float64 { return v * x },
	"div": func(v, x float64) float64 { return v / x },
	"pow": math.Pow,
}

// ParseDim reads `name=[a,b,c]` or `name=OP(@,x)(start,min,max,limit)`. A recurrence is computed in
// float64, and its values are cut to whole numbers if kindOf says that they are counts or sizes.
func ParseDim(text string, kindOf func(name string) bench.Kind) (Dim, error) {
	name, spec, _ := strings.Cut(text, "=")
	d, spec := Dim{Name: strings.TrimSpace(name)}, strings.TrimSpace(spec)
	var err error
	switch m := recurrence.FindStringSubmatch(spec); {
	case d.Name != "" && m != nil:
		d.Values, err = expandRecurrence(strings.ToLower(m[1]), m[2:], kindOf(d.Name))
	case d.Name != "" && strings.HasPrefix(spec, "[") && strings.HasSuffix(spec, "]"):
		d.Values, err = parseList(spec[1 : len(spec)-1])
	default:
		err = errors.New("write name=[a,b,c], or name=OP(@,x)(start,min,max,limit) such as n=mul(@,2)(16,16,64,0)")
	}
	if err != nil {
		return d, fmt.Errorf("%.80q: %w", text, err)
	}
	return d, nil
}

func parseList(text string) ([]string, error) {
	pieces, err := split(text, false)
	if err != nil {
		return nil, err
	}
	var values []string
	for i, piece := range pieces {
		if strings.TrimSpace(piece) != "" {
			values = append(values, unquote(piece))
		} else if i == 0 || i < len(pieces)-1 { // a comma may end the list
			return nil, errors.New("the list is empty, or has a gap")
		}
	}
	return values, nil
}

func expandRecurrence(name string, texts []string, kind bench.Kind) ([]string, error) {
	next := operations[name]
	if next == nil {
		return nil, fmt.Errorf("%q is not one of add, sub, mul, div, pow", name)
	}
	var operands [4]float64
	for i := range operands {
		value, err := operand(texts[i], kind)
		if err != nil {
			return nil, err
		}
		operands[i] = value
	}
	x, start, least, most := operands[0], operands[1], operands[2], operands[3]
	limit, err := number.Count(texts[4])
	if err != nil || limit < 0 || limit > MostPoints {
		return nil, fmt.Errorf("the limit must be a count from 0 to %d", MostPoints)
	}
	var values []string
	for v := start; least <= v && v <= most && (limit == 0 || len(values) < int(limit)); v = roundFraction(next(v, x)) {
		if limit == 0 && len(values) == maxUnlimitedValues {
			return nil, fmt.Errorf("the recurrence does not leave its range within %d values; correct it, or give it a limit", maxUnlimitedValues)
		}
		value := v
		if kind == bench.KindCount || kind == bench.KindSize {
			value = math.Trunc(v)
		}
		values = append(values, strconv.FormatFloat(value, 'f', -1, 64))
	}
	if values == nil {
		return nil, errors.New("the recurrence is empty, because its start lies outside min and max")
	}
	return values, nil
}

// operand accepts a suffix such as K only for a count or a size.
func operand(text string, kind bench.Kind) (float64, error) {
	f, err := number.Real(text)
	if read := map[bench.Kind]func(string) (int64, error){bench.KindCount: number.Count, bench.KindSize: number.Size}[kind]; err != nil && read != nil {
		n, err := read(text)
		return float64(n), err
	}
	return f, err
}

// roundFraction removes the error of binary fractions, so that three steps of 0.1 reach 0.3.
func roundFraction(v float64) float64 {
	if v != math.Trunc(v) {
		return number.Round(v)
	}
	return v
}

// Count returns the number of points in the product of some axes, or an error past the limit.
func Count(dims []Dim) (int, error) {
	points, seen := 1, map[string]bool{}
	for _, d := range dims {
		if seen[d.Name] {
			return 0, fmt.Errorf("%s is swept twice", d.Name)
		}
		seen[d.Name] = true
		points *= len(d.Values)
		if points > MostPoints {
			return 0, ErrTooMany
		}
	}
	return points, nil
}

// ErrTooMany refuses a sweep past the limit.
var ErrTooMany = fmt.Errorf("the sweep has more points than the limit of %d", MostPoints)

// At returns the settings of one point of the product, in which the first axis varies slowest.
func At(dims []Dim, point int) []bench.Setting {
	settings := make([]bench.Setting, len(dims))
	for i := len(dims) - 1; i >= 0; i-- {
		n := len(dims[i].Values)
		settings[i], point = bench.Setting{Name: dims[i].Name, Text: dims[i].Values[point%n]}, point/n
	}
	return settings
}
