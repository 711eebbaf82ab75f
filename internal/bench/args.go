package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/results/record"
)

// Setting is one value as the user typed it.
type Setting struct{ Name, Text string }

// Args are the validated parameters of one point.
type Args struct {
	of     *Declaration
	values record.Values
	parsed map[string]any // each holds the T of its Typed
	given  map[string]int // where each was last set, counted from 1
}

// Arguments are Args, or a struct that embeds them.
type Arguments interface{ args() Args }

func (a Args) args() Args { return a }

// Param returns the parameter with this name or flag spelling, or nil.
func (b *Declaration) Param(name string) *Param {
	name = strings.ReplaceAll(name, "-", "_")
	for _, p := range b.Params {
		if p.Name == name || slices.Contains(p.Also, name) {
			return p
		}
	}
	return nil
}

// Resolve validates settings, of which the last for a parameter wins, and adds the defaults.
func (b *Declaration) Resolve(settings []Setting) (Args, error) {
	a := Args{b, record.Values{}, map[string]any{}, map[string]int{}}
	var names []string
	for _, p := range b.Params {
		names = append(names, p.Name)
		if p.Default != "" {
			if err := a.set(p, p.Default); err != nil {
				return a, fmt.Errorf("the default of %s: %w", p.Name, err)
			}
		}
	}
	for i, s := range settings {
		p := b.Param(s.Name)
		if p == nil {
			return a, fault.Usagef("%s has no parameter %q%s; see gobench %[1]s --help", b.Name, s.Name, fault.Suggest(s.Name, names))
		}
		if p.Repeats && a.Given(p) {
			s.Text = a.Value(p).String() + "," + s.Text
		}
		if err := a.set(p, s.Text); err != nil {
			return a, fault.Usagef("--%s: %w", Flag(p.Name), err)
		}
		a.given[p.Name] = i + 1
	}
	if b.Check != nil {
		return a, fault.With(fault.Usage, b.Check(a))
	}
	return a, nil
}

func (a Args) set(p *Param, text string) (err error) {
	a.values[p.Name], a.parsed[p.Name], err = p.parse(p, text)
	return err
}

// With returns a copy in which a parameter has a valid text for its value or, if that is empty, none.
// It is for a benchmark that settles a parameter as it runs.
func (a Args) With(p Declared, text string) Args {
	a.values, a.parsed = maps.Clone(a.values), maps.Clone(a.parsed)
	if name := p.declared().Name; text == "" {
		delete(a.values, name)
		delete(a.parsed, name)
	} else if err := a.set(p.declared(), text); err != nil {
		panic(err)
	}
	return a
}

// WithGiven is With for a value that then counts as the user's.
func (a Args) WithGiven(p Declared, text string) Args {
	a = a.With(p, text)
	a.given = maps.Clone(a.given)
	a.given[p.declared().Name] = math.MaxInt
	return a
}

// Value returns a parameter's value as the record has it, for code that handles parameters of any type.
func (a Args) Value(p Declared) record.Value { return a.values[p.declared().Name] }

// Values returns the parameters that have a value. The caller must not change them.
func (a Args) Values() record.Values { return a.values }

// Given reports whether the user set the parameter.
func (a Args) Given(p Declared) bool { return a.given[p.declared().Name] > 0 }

// FirstGiven returns the first of the parameters that the user set, or nil.
func (a Args) FirstGiven(params []*Param) *Param {
	for _, p := range params {
		if a.Given(p) {
			return p
		}
	}
	return nil
}

// After reports whether the user set p, and did not set q later.
func (a Args) After(p, q Declared) bool {
	return a.given[p.declared().Name] > a.given[q.declared().Name]
}

// Describe completes a result with the point's parameters, under its own, and with what their benchmark declares.
func Describe(res *record.Result, a Args) {
	params := record.Values{}
	maps.Copy(params, a.values)
	maps.Copy(params, res.Params)
	res.Params = params
	b := cmp.Or(a.of, &Declaration{})
	var metrics []string
	for _, m := range b.Metrics {
		metrics = append(metrics, m.Name)
	}
	res.Describe(metrics, b.Axes, b.MainCase, b.Plot)
	res.RateOfOne = b.RateOfOne
}
