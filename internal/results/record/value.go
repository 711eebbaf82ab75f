package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

type kind uint8

const (
	absent kind = iota
	integer
	floating
	words
	boolean
)

// Value is a parameter or a fact: a JSON number, string or boolean. The zero Value is null.
// Values can be compared with ==.
type Value struct {
	kind kind
	i    int64
	f    float64
	s    string
}

// Values are named parameters or facts.
type Values map[string]Value

// Int returns a whole number.
func Int[T int | int64](i T) Value { return Value{kind: integer, i: int64(i), f: float64(i)} }

// Float returns a number. One without a fraction is an Int, as it would be after a trip through JSON.
func Float(f float64) Value {
	if f > -1<<53 && f < 1<<53 && f == float64(int64(f)) {
		return Int(int64(f))
	}
	return Value{kind: floating, i: int64(f), f: f}
}

// Text returns a string.
func Text(s string) Value { return Value{kind: words, s: s} }

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: boolean, i: 1}
	}
	return Value{kind: boolean}
}

// Int returns a number without its fraction, and 0 for text or null.
func (v Value) Int() int64 { return v.i }

// Float returns a number, and 0 for anything else.
func (v Value) Float() float64 { return v.f }

// IsNumber reports whether the value is a number.
func (v Value) IsNumber() bool { return v.kind == integer || v.kind == floating }

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.kind == boolean && v.i != 0 }

// String returns the value as a user would type it, and "" for null.
func (v Value) String() string {
	switch v.kind {
	case integer:
		return strconv.FormatInt(v.i, 10)
	case floating:
		return strconv.FormatFloat(v.f, 'g', -1, 64)
	case boolean:
		return strconv.FormatBool(v.Bool())
	default:
		return v.s
	}
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.kind {
	case absent:
		return []byte("null"), nil
	case words:
		return json.Marshal(v.s)
	case floating:
		return json.Marshal(v.f)
	default:
		return []byte(v.String()), nil
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	word := string(data)
	if i, err := strconv.ParseInt(word, 10, 64); err == nil {
		*v = Int(i)
	} else if f, err := strconv.ParseFloat(word, 64); err == nil {
		*v = Float(f)
	} else if word == "true" || word == "false" {
		*v = Bool(word == "true")
	} else if word == "null" {
		*v = Value{}
	} else if bytes.HasPrefix(data, []byte(`"`)) {
		*v = Value{kind: words}
		return json.Unmarshal(data, &v.s)
	} else {
		return fmt.Errorf("%.40s is not a number, a string or a boolean", data)
	}
	return nil
}

// Varying names the values that are not the same in all of the sets.
func Varying(sets []Values) []string {
	names := map[string]bool{}
	for _, set := range sets {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(set)), maps.Keys(sets[0])) {
			if set[name] != sets[0][name] {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Only returns the named values that are there.
func (v Values) Only(names []string) Values {
	some := Values{}
	for _, name := range names {
		if value, ok := v[name]; ok {
			some[name] = value
		}
	}
	return some
}
