package suite

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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

func (u unit) equals(other unit) bool {
	return u.base == other.base && math.Abs(u.size-other.size) <= 1e-9*u.size
}

// String returns "" if no prefix has the unit's size.
func (u unit) String() (name string) {
	for prefix, size := range number.Prefixes {
		if u.equals(unit{u.base, size}) && (name == "" || prefix+u.base < name) { // of u and µ, the first
			name = prefix + u.base
		}
	}
	return name
}

// quantity is the unit that a term's arithmetic leaves its figure in.
type quantity struct {
	unit
	// scaled says that a constant went into it. That may be a conversion, or a count of nodes.
	scaled bool
}

// quantity is zero for a constant, and for terms that mix units. The scores under the term must have been traced.
func (t *term) quantity() quantity {
	switch {
	case t.value != nil:
		return quantity{unit: unitOf(t.value.Unit)}
	case t.score != nil:
		return t.score.quantity
	case t.name == "raw":
		return t.args[0].quantity()
	}
	measured := slices.DeleteFunc(slices.Clone(t.args), (*term).isConstant)
	if len(measured) == 0 {
		return quantity{}
	}
	q := measured[0].quantity()
	if means[t.name] != nil {
		for _, arg := range measured[1:] {
			if other := arg.quantity(); other.equals(q.unit) {
				q.scaled = q.scaled || other.scaled
			} else {
				return quantity{}
			}
		}
		if t.name == "sum" && slices.ContainsFunc(t.weights, func(w float64) bool { return math.Abs(w) != 1 }) {
			return quantity{} // the weights may convert
		}
		return q
	}
	if len(measured) > 1 || t.name != "mul" && (t.name != "div" || t.args[0].isConstant()) {
		return quantity{}
	}
	for _, arg := range t.args {
		if arg.isConstant() && t.name == "div" {
			q.size *= math.Abs(arg.constant)
		} else if arg.isConstant() {
			q.size /= math.Abs(arg.constant)
		}
	}
	q.scaled = true
	return q
}

// prefixed matches the labels that claim a multiple of a unit, in other spellings: Gbit/s, GBps, GFLOPS, usec.
var prefixed = regexp.MustCompile(`(?i)^([kmgt]i?(b|flop)|[nuµμm](s\b|sec)|kilo|mega|giga|tera|milli|micro|nano)`)

// checkUnit refuses a score's `unit` where its formula gives another. It changes no figure, since other
// scores and stored runs rest on it.
func (p *parser) checkUnit(sc *score) {
	n, q := sc.fields["unit"], sc.term.quantity()
	if p.text(n) == "" {
		sc.quantity = q
		return
	}
	claimed := unitOf(sc.Unit)
	sc.quantity = quantity{unit: claimed}
	switch {
	case q.base == "" || claimed.equals(q.unit):
	case claimed.base == q.base:
		// Other constants may count nodes or ranks. Even they do not make up for a missing conversion.
		const mostRanks = 1e6
		if off := claimed.size / q.size; q.String() != "" || off > mostRanks || off < 1/mostRanks {
			p.fail(n, "score %s is not in %s, and unit converts nothing; divide its formula by %.10g", sc.ID, sc.Unit, off)
		}
	case !q.scaled && (claimed.base != "" || prefixed.MatchString(sc.Unit)):
		p.fail(n, "score %s is in %s, not %s, and unit converts nothing; convert it in the formula", sc.ID, q.unit, sc.Unit)
	}
}

var numberAndUnit = regexp.MustCompile(`^([-+]?[0-9_.^]+(?:[eE][-+]?[0-9]+)?)[\s\pZ]*([\pL%].*|1/s)$`)

// leastBareRate is under any rate in B/s or flop/s that a threshold could mean, and over any in GB/s or MB/s.
const leastBareRate = 1e7

// threshold returns a limit in the score's unit, or nil if there is none.
func (p *parser) threshold(sc *score, n *yaml.Node) *float64 {
	if absent(n) {
		return nil
	}
	own := sc.quantity
	parts := numberAndUnit.FindStringSubmatch(p.text(n))
	if _, err := number.Real(p.text(n)); err == nil || parts == nil {
		limit := p.number(n)
		isBareRate := !own.scaled && own.size == 1 && own.base != "s" && p.text(sc.fields["unit"]) == ""
		if isBareRate && *limit > 0 && *limit < leastBareRate {
			p.fail(n, "score %s is in %s, so a bare %[3]s is far below any machine; write its unit, as in %[3]s G%[2]s", sc.ID, own.base, p.text(n))
		}
		return limit
	}
	limit, err := number.Real(parts[1])
	switch given := unitOf(parts[2]); {
	case err != nil:
		p.fail(n, "%w", err)
	case parts[2] == sc.Unit:
	case given.base == "":
		p.fail(n, "%.40q is not a unit; write the score's own, or one such as GB/s, GiB/s, Gflop/s or us", parts[2])
	case own.base == "" || own.scaled:
		p.fail(n, "the unit of score %s does not follow from its formula; give it as `unit`, such as %s", sc.ID, parts[2])
	case own.base != given.base:
		p.fail(n, "score %s is in %s, so its threshold cannot be in %s", sc.ID, own.unit, parts[2])
	default:
		limit, sc.Unit = number.Round(limit*given.size/own.size), own.String()
	}
	if math.IsInf(limit, 0) {
		p.fail(n, "%q is out of range", p.text(n))
	}
	return &limit
}
