package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

var usagef = fault.Usagef

// Kind is the type of a parameter, as help names it.
type Kind string

// The kinds of parameter.
const (
	Count  Kind = "count"
	Size   Kind = "size" // in bytes
	Real   Kind = "number"
	Choice Kind = "choice"
	Text   Kind = "text"
	Switch Kind = "switch"
)

// Param declares a parameter: the karg `some_name` and the flag `--some-name`.
type Param struct {
	Name  string
	Short string   // one letter, from the tool that the benchmark replaces
	Also  []string // other names
	Kind  Kind
	Help  string
	// Default is the value as a user would type it. Without one the parameter may be absent.
	Default string
	// Bare makes the value optional: it must then be attached (-s7, --random=7), and is this if not.
	Bare string
	// Min and Max bound a Count, Size or Real. A Max of 0 sets no bound.
	Min, Max float64
	// Multiple, if set, is the bytes of an element, of which a Size must hold a whole number.
	Multiple int64
	Choices  []string // in lower case; any case is accepted
	// Check, if set, refuses a Text.
	Check func(string) error
	// Repeats joins the settings of a Text with commas, where the last would win.
	Repeats bool
}

// Flag spells a parameter's name as a long flag, without the dashes in front.
func Flag(name string) string { return strings.ReplaceAll(name, "_", "-") }

func (p *Param) parse(text string) (record.Value, error) {
	var value record.Value
	var err error
	switch p.Kind {
	case Count, Size:
		read := number.Count
		if p.Kind == Size {
			read = number.Size
		}
		var n int64
		n, err = read(text)
		value = record.Int(n)
	case Real:
		var f float64
		f, err = number.Real(text)
		value = record.Float(f)
	case Choice:
		word := strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(p.Choices, word) {
			err = fmt.Errorf("%q is not one of %s", text, strings.Join(p.Choices, ", "))
		}
		return record.Text(word), err
	case Switch:
		on, err := strconv.ParseBool(text)
		if err != nil {
			err = fmt.Errorf("%q is neither true nor false", text)
		}
		return record.Bool(on), err
	case Text:
		if p.Check != nil {
			err = p.Check(text)
		}
		return record.Text(text), err
	}
	return value, cmp.Or(err, p.checkRange(value))
}

func (p *Param) checkRange(v record.Value) error {
	show := func(bound float64) string { return strconv.FormatFloat(bound, 'f', -1, 64) }
	if v.Float() < p.Min {
		return errors.New(v.String() + " is too small; the least is " + show(p.Min))
	}
	if v.Float() > cmp.Or(p.Max, math.Inf(1)) {
		return errors.New(v.String() + " is too large; the limit is " + show(p.Max))
	}
	if p.Multiple > 0 && v.Int()%p.Multiple != 0 {
		return fmt.Errorf("%s is not a multiple of %d bytes, the size of an element", v, p.Multiple)
	}
	return nil
}

// Setting is one value as the user typed it.
type Setting struct{ Name, Text string }

// Args are the validated parameters of one point.
type Args struct {
	values record.Values
	given  map[string]int // where each was last set, counted from 1
}

// Param returns the parameter with this name or flag spelling, or nil.
func (b *Benchmark) Param(name string) *Param {
	name = strings.ReplaceAll(name, "-", "_")
	for _, p := range b.Params {
		if p.Name == name || slices.Contains(p.Also, name) {
			return p
		}
	}
	return nil
}

// Resolve validates settings, of which the last for a parameter wins, and adds the defaults.
func (b *Benchmark) Resolve(settings []Setting) (Args, error) {
	a := Args{record.Values{}, map[string]int{}}
	var names []string
	for _, p := range b.Params {
		names = append(names, p.Name)
		if p.Default != "" {
			value, err := p.parse(p.Default)
			if err != nil {
				return a, fmt.Errorf("the default of %s: %w", p.Name, err)
			}
			a.values[p.Name] = value
		}
	}
	for i, s := range settings {
		p := b.Param(s.Name)
		if p == nil {
			return a, usagef("%s has no parameter %q%s; see gobench %[1]s --help", b.Name, s.Name, fault.Suggest(s.Name, names))
		}
		if p.Repeats && a.Given(p) {
			s.Text = a.Text(p) + "," + s.Text
		}
		value, err := p.parse(s.Text)
		if err != nil {
			return a, usagef("--%s: %w", Flag(p.Name), err)
		}
		a.values[p.Name], a.given[p.Name] = value, i+1
	}
	if b.Check != nil {
		return a, fault.With(fault.Usage, b.Check(a))
	}
	return a, nil
}

// Values returns the parameters that have a value. The caller must not change them.
func (a Args) Values() record.Values { return a.values }

// Int returns a Count or a Size, or 0 if it is absent.
func (a Args) Int(p *Param) int64 { return a.values[p.Name].Int() }

// Float returns a Real, or 0 if it is absent.
func (a Args) Float(p *Param) float64 { return a.values[p.Name].Float() }

// Text returns a Choice or a Text, or "" if it is absent.
func (a Args) Text(p *Param) string { return a.values[p.Name].String() }

// On reports whether a Switch is set.
func (a Args) On(p *Param) bool { return a.values[p.Name].Bool() }

// Given reports whether the user set the parameter.
func (a Args) Given(p *Param) bool { return a.given[p.Name] > 0 }

// After reports whether the user set p, and did not set q later.
func (a Args) After(p, q *Param) bool { return a.given[p.Name] > a.given[q.Name] }
