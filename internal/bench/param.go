package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// Kind is the type of a parameter, as help names it.
type Kind string

// The kinds of parameter.
const (
	KindCount  Kind = "count"
	KindSize   Kind = "size" // in bytes
	KindReal   Kind = "number"
	KindChoice Kind = "choice"
	KindText   Kind = "text"
	KindSwitch Kind = "switch"
)

// Param describes a parameter: the karg `some_name` and the flag `--some-name`. Count, Size, Real,
// Choice, Switch, Text and Parsed give it a type.
type Param struct {
	Name  string
	Short string   // one letter, from the tool that the benchmark replaces
	Also  []string // other names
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
	// Repeats joins the settings of a Text with commas, where the last would win.
	Repeats bool

	kind Kind
	// parse returns the value for the record, and the T of the Typed that holds this Param.
	parse func(p *Param, text string) (record.Value, any, error)
}

// Kind is the parameter's type, as help names it.
func (p *Param) Kind() Kind { return p.kind }

// Declared is a parameter of any type.
type Declared interface{ declared() *Param }

func (p *Param) declared() *Param { return p }

// List joins parameters of different types.
func List(params ...Declared) []*Param {
	list := make([]*Param, len(params))
	for i, p := range params {
		list[i] = p.declared()
	}
	return list
}

// Typed is a parameter whose value is a T.
type Typed[T any] struct{ *Param }

// Get returns the parameter's value, or the zero T if it is absent.
func (p Typed[T]) Get(a Arguments) T {
	value, _ := a.args().parsed[p.Name].(T)
	return value
}

// Parse reads a value that comes from elsewhere than the arguments, such as a file.
func (p Typed[T]) Parse(text string) (T, error) {
	_, value, err := p.parse(p.Param, text)
	return value.(T), err
}

// With returns a changed copy, for a benchmark that needs another default or help.
func (p Typed[T]) With(change func(*Param)) Typed[T] {
	changed := *p.Param
	change(&changed)
	return Typed[T]{&changed}
}

func declare[T any](p Param, kind Kind, parse func(p *Param, text string) (record.Value, T, error)) Typed[T] {
	p.kind = kind
	p.parse = func(p *Param, text string) (record.Value, any, error) { return parse(p, text) }
	return Typed[T]{&p}
}

func numeric[T int64 | float64](p Param, kind Kind, read func(string) (T, error), recorded func(T) record.Value) Typed[T] {
	return declare(p, kind, func(p *Param, text string) (record.Value, T, error) {
		n, err := read(text)
		return recorded(n), n, cmp.Or(err, p.checkRange(recorded(n)))
	})
}

// Count declares a whole number.
func Count(p Param) Typed[int64] { return numeric(p, KindCount, number.Count, record.Int) }

// Size declares a number of bytes.
func Size(p Param) Typed[int64] { return numeric(p, KindSize, number.Size, record.Int) }

// Real declares a number that may have a fraction.
func Real(p Param) Typed[float64] { return numeric(p, KindReal, number.Real, record.Float) }

// Choice declares one of the words in p.Choices.
func Choice(p Param) Typed[string] {
	return declare(p, KindChoice, func(p *Param, text string) (_ record.Value, word string, err error) {
		word = strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(p.Choices, word) {
			err = fmt.Errorf("%q is not one of %s", text, strings.Join(p.Choices, ", "))
		}
		return record.Text(word), word, err
	})
}

// Switch declares a flag that is on or off.
func Switch(p Param) Typed[bool] {
	return declare(p, KindSwitch, func(_ *Param, text string) (record.Value, bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			err = fmt.Errorf("%q is neither true nor false", text)
		}
		return record.Bool(on), on, err
	})
}

// Text declares a free text, such as the name of a file.
func Text(p Param) Typed[string] {
	return Parsed(p, func(text string) (string, error) { return text, nil })
}

// Parsed declares a text with a syntax of its own. The record keeps the text, and Get returns what parse made of it.
func Parsed[T any](p Param, parse func(text string) (T, error)) Typed[T] {
	return declare(p, KindText, func(_ *Param, text string) (record.Value, T, error) {
		value, err := parse(text)
		return record.Text(text), value, err
	})
}

// Flag spells a parameter's name as a long flag, without the dashes in front.
func Flag(name string) string { return strings.ReplaceAll(name, "_", "-") }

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
