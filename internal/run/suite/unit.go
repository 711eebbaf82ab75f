package suite

import (
	"math"
	"regexp"
	"strings"

	"gobench/internal/base/number"
)

// unit is a multiple of a base unit. The zero unit is one that is not known.
type unit struct {
	base string
	size float64
}

var baseUnits = []string{"B/s", "flop/s", "s"}

// unitOf returns the zero unit for any text but a base unit with one of the prefixes.
func unitOf(name string) unit {
	for _, base := range baseUnits {
		if prefix, ok := strings.CutSuffix(name, base); ok && number.Prefixes[prefix] > 0 {
			return unit{base, number.Prefixes[prefix]}
		}
	}
	return unit{}
}

// A label may have a unit at its start or in brackets, in any common spelling.
var (
	rateInLabel = regexp.MustCompile(`(?i)(?:^| [(\[])(?:([kmgtp])(i|ilo|ega|iga|era|eta)?[ -]?)?(b|byte|bit|f|flop)(p?s)?\b`)
	timeInLabel = regexp.MustCompile(`(?i)(?:^| [(\[])(n|u|µ|m|nano|micro|milli|) ?s(?:ecs?|econds?)?\b`)
	// perOtherTime finds a label such as "B/cycle" or "TB per hour", which begins like a unit but is not per second.
	perOtherTime = regexp.MustCompile(`(?i)(?:/| per ) ?(?:cyc?|cycle|clk|clock|tick|min|minute|hr?|hour|day)\b`)
)

// unitInLabel is unitOf for texts such as "GFLOPS", "Gbit/s", "usec" and "GB/s per socket".
func unitInLabel(label string) unit {
	if m := timeInLabel.FindStringSubmatch(label); m != nil {
		prefix := strings.NewReplacer("nano", "n", "micro", "u", "milli", "m").Replace(strings.ToLower(m[1]))
		return unit{"s", number.Prefixes[prefix]}
	}
	m := rateInLabel.FindStringSubmatch(label)
	if m == nil || perOtherTime.MatchString(label) {
		return unit{}
	}
	prefix, word := strings.ToUpper(m[1]), strings.ToLower(m[3])
	u := unit{"B/s", 1}
	if prefix != "" && strings.EqualFold(m[2], "i") {
		u.size = math.Pow(1024, float64(1+strings.Index("KMGTP", prefix)))
	} else if prefix != "" {
		u.size = math.Pow(1000, float64(1+strings.Index("KMGTP", prefix)))
	}
	switch {
	case word[0] == 'f':
		u.base = "flop/s"
	case word == "bit" || m[3] == "b" && (m[1] == prefix || m[4] == "ps"): // Gb/s and gbps, but not gb/s
		u.size /= 8
	}
	return u
}

// near allows for the rounding of a few multiplications.
func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*a }

// String returns "" if no prefix has the unit's size.
func (u unit) String() (name string) {
	for prefix, size := range number.Prefixes {
		if near(u.size, size) && (name == "" || prefix+u.base < name) { // of u and µ, the first
			name = prefix + u.base
		}
	}
	return name
}

// quantity is what a formula's arithmetic tells of the unit of its figure. A constant may be a conversion,
// or a count of ranks, so it leaves a range of units open. The zero quantity tells nothing.
type quantity struct {
	// unit is the figure's if every constant is a conversion. Its size is 0 if the terms disagree on that.
	unit
	// values is the unit before any constant.
	values unit
	// smallest and largest are the sizes that the multiplications alone, and the divisions alone, convert to.
	smallest, largest float64
}

func exactly(u unit) quantity { return quantity{u, u, u.size, u.size} }

// isExact reports whether the figure is in q.unit for certain.
func (q quantity) isExact() bool { return q.size > 0 && near(q.smallest, q.largest) }

// times accounts for a constant that the figure is multiplied by.
func (q quantity) times(factor float64) quantity {
	factor = math.Abs(factor)
	q.size /= factor
	q.smallest /= max(factor, 1)
	q.largest /= min(factor, 1)
	return q
}

// timesTerm accounts for a constant term to the power of 1 or -1, one factor at a time.
func (q quantity) timesTerm(t *term, power float64) quantity {
	if t.name != "mul" && t.name != "div" {
		return q.times(math.Pow(t.constant, power))
	}
	for i, arg := range t.args {
		q = q.timesTerm(arg, power*t.power(i))
	}
	return q
}

// power is -1 for an arg that divides, and otherwise 1.
func (t *term) power(arg int) float64 {
	if t.name == "div" && arg > 0 {
		return -1
	}
	return 1
}

// and returns the quantity of a sum or mean of two terms, whose unit must suit both.
func (q quantity) and(other quantity) quantity {
	if q.base != other.base {
		return quantity{}
	}
	if !near(q.size, other.size) {
		q.size = 0
	}
	if other.largest < q.largest || other.smallest > q.smallest {
		q.values = other.values // of the term that is converted least
	}
	q.smallest, q.largest = max(q.smallest, other.smallest), min(q.largest, other.largest)
	return q
}

// reaches reports whether the constants can convert the figure to a unit of this size. They may fall short
// by a factor of 2, 3 or 4, as in `* 5e5` for half of a time in us.
func (q quantity) reaches(size float64) bool {
	missing := max(1, size/q.largest, q.smallest/size)
	return near(missing, min(math.Round(missing), 4))
}

// quantity is zero for a constant, and for a term that mixes base units or multiplies or divides by a
// measured figure. The scores under the term must have been analysed.
func (t *term) quantity() (q quantity) {
	switch {
	case t.value != nil:
		return exactly(unitOf(t.value.Unit))
	case t.score != nil:
		return t.score.quantity
	case t.name == "raw":
		return t.args[0].quantity()
	}
	measured := 0
	for i, arg := range t.args {
		if arg.isConstant() {
			continue
		}
		own := arg.quantity()
		if t.name == "sum" && t.weights != nil && math.Abs(t.weights[i]) != 1 {
			own = own.times(t.weights[i])
			own.size = 0
		}
		if measured > 0 {
			own = q.and(own)
		}
		q, measured = own, measured+1
	}
	if means[t.name] != nil {
		return q
	}
	if measured != 1 || t.name != "mul" && (t.name != "div" || t.args[0].isConstant()) {
		return quantity{}
	}
	for i, arg := range t.args {
		if arg.isConstant() {
			q = q.timesTerm(arg, t.power(i))
		}
	}
	return q
}
