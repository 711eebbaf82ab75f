package suite

import (
	"fmt"
	"math"
	"regexp"

	"go.yaml.in/yaml/v3"

	"gobench/internal/base/number"
)

// checkUnit refuses a score's unit where its formula gives another. It changes no figure, since other
// scores and stored runs rest on it.
func (p *parser) checkUnit(sc *score) {
	const maxRanks = 1e6
	n, q := sc.fields["unit"], sc.term.quantity()
	if p.text(n) == "" {
		n = sc.node // it may have the unit of the score that it repeats
	}
	plain, claimed := unitOf(sc.Unit), unitInLabel(sc.Unit)
	if plain.base != "" {
		claimed = plain
	}
	hasThreshold := !absent(sc.fields["at_least"]) || !absent(sc.fields["at_most"])
	switch off := claimed.size / q.size; {
	case q.base == "" || claimed.base == "" || claimed.base == q.base && near(claimed.size, q.size):
	case plain.base == q.base && q.size > 0 && q.String() != "":
		p.fail(n, "score %s is not in %s, and unit converts nothing; divide its formula by %.10g", sc.ID, sc.Unit, off)
	case q.isExact():
		p.fail(n, "score %s is in %s, not %s, and unit converts nothing; convert it in the formula", sc.ID, q.unit, sc.Unit)
	case plain.base == "" && !hasThreshold: // no verdict rests on this label
	case !q.reaches(claimed.size):
		conversion := fmt.Sprintf("divide by %.6g", claimed.size/q.values.size)
		if claimed.size < q.values.size {
			conversion = fmt.Sprintf("multiply by %.6g", q.values.size/claimed.size)
		}
		p.fail(n, "score %s is not in %s, and unit converts nothing; from %s it must %s, apart from any count", sc.ID, sc.Unit, q.values, conversion)
	case plain.base == q.base && q.size > 0 && max(off, 1/off) > maxRanks:
		p.fail(n, "score %s is not in %s, and unit converts nothing; its formula is off by a factor of %.6g, "+
			"and if that is a count, name it, as in `unit: %[2]s/element`", sc.ID, sc.Unit, max(off, 1/off))
	}
	if plain.base != "" {
		q = exactly(plain)
	} else if sc.Unit != "" {
		q.size = 0 // a label may hide a count, so no threshold is converted to it
	}
	sc.quantity, sc.statesUnit = q, n != sc.node && claimed.base != ""
}

// minBareRate is under any rate in B/s or flop/s that a threshold could mean, and over any in GB/s or MB/s.
const minBareRate = 1e7

// looksPrefixed reports whether a number seems to be in GB/s or the like, while the figure that it is
// compared with is a rate that nothing has converted, not even to MB/s.
func (q quantity) looksPrefixed(x float64) bool {
	return q.base != "" && q.base != "s" && q.largest < 1e6 && x > 0 && x*q.largest < minBareRate
}

// smallReference returns a reference under the term that looksPrefixed, or 0.
func (t *term) smallReference() (found float64) {
	if t.score != nil {
		return t.score.smallReference
	}
	if t.name == "reference" && t.args[0].quantity().looksPrefixed(t.reference) {
		return t.reference
	}
	for _, arg := range t.args {
		found = max(found, arg.smallReference())
	}
	return found
}

var numberAndUnit = regexp.MustCompile(`^([-+]?[0-9_.^]+(?:[eE][-+]?[0-9]+)?)[\s\pZ]*([\pL%].*|1/s)$`)

// threshold returns a limit in the score's unit, or nil if there is none.
func (p *parser) threshold(sc *score, n *yaml.Node) *float64 {
	if absent(n) {
		return nil
	}
	digits, suffix := p.text(n), ""
	limit, err := number.Real(digits)
	if m := numberAndUnit.FindStringSubmatch(digits); err != nil && m != nil {
		digits, suffix = m[1], m[2]
		limit, err = number.Real(digits)
	}
	switch own, given := sc.quantity, unitOf(suffix); {
	case err != nil:
		p.fail(n, "%w", err)
	case sc.smallReference > 0:
		p.fail(n, "score %s rests on a reference of %g for a rate in B/s or flop/s, which is far below any machine; "+
			"write it in that unit, as in %[2]ge9, or convert the rate", sc.ID, sc.smallReference)
	case given.base == "" && (suffix == "" || suffix == sc.Unit):
		if sc.statesUnit || !own.looksPrefixed(limit) {
			break
		}
		advice := fmt.Sprintf("write its unit, as in %s G%s", digits, own.base)
		if !own.isExact() {
			advice = fmt.Sprintf("give the score `unit: %s`, and the threshold its unit, as in %s G%[1]s", own.base, digits)
		}
		p.fail(n, "score %s is in %s, so a bare %s is far below any machine; %s", sc.ID, own.base, digits, advice)
	case suffix == sc.Unit:
	case given.base == "":
		p.fail(n, "%.40q is not a unit; write the score's own, or one such as GB/s, GiB/s, Gflop/s or us", suffix)
	case !own.isExact():
		p.fail(n, "the unit of score %s does not follow from its formula; give it as `unit`, such as %s", sc.ID, suffix)
	case own.base != given.base:
		p.fail(n, "score %s is in %s, so its threshold cannot be in %s", sc.ID, own.unit, suffix)
	default:
		limit, sc.Unit = number.Round(limit*given.size/own.size), own.String()
	}
	if math.IsInf(limit, 0) {
		p.fail(n, "%q is out of range", p.text(n))
	}
	return &limit
}
