package suite

import "gobench/internal/bench"

// trend is the way that a term moves when the figures under it get better. Figures are taken to be positive.
type trend uint8

const (
	rises trend = 1 << iota
	falls
	either = rises | falls // such as a ratio of two times
)

func (d trend) times(factor float64) trend {
	if factor < 0 && (d == rises || d == falls) {
		return d ^ either
	}
	return d
}

// trend is 0 for a constant. The scores under the term must have been analysed.
func (t *term) trend() (d trend) {
	if from := t.referent(); from != nil {
		return map[string]trend{bench.Higher: rises, bench.Lower: falls}[from.Better]
	}
	sign := 1.0
	for i, arg := range t.args {
		own := arg.trend()
		switch {
		case t.name == "reference" && own != 0:
			own = rises
		case t.name == "raw" && i > 0:
			own = 0
		case t.name == "div" && i > 0:
			own = own.times(-1)
		case t.name == "pow" && i > 0 && own != 0:
			own = either
		case t.weights != nil:
			own = own.times(t.weights[i])
		}
		if arg.constant < 0 && (t.name == "mul" || t.name == "div" || t.name == "pow") {
			sign = -sign
		}
		d |= own
	}
	return d.times(sign)
}

// relativeTo returns a term that is above 1 when arg is better than the reference. The direction may
// depend on a score further down the file, so it is looked up only when the figure is computed.
func relativeTo(arg *term, reference float64) *term {
	return &term{name: "reference", reference: reference, args: []*term{arg}, combine: func(x, _ []float64) (float64, error) {
		if arg.trend() == falls {
			return modifiers["div"]([]float64{reference, x[0]}, nil)
		}
		return x[0] / reference, nil
	}}
}
