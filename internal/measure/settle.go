package measure

// Settle picks the variant whose pass is quickest. To try every combination of traits would take longer
// than the benchmark, so it begins with the first variant, and each stage holds the best so far against
// those that it admits. It is collective.
func Settle[V comparable](r *Run, open []V, pass func(V) func(), stages ...func(v, best V) bool) V {
	best := open[0]
	for _, admits := range stages {
		var field []V
		var passes []func()
		for _, v := range open {
			if v == best || admits(v, best) {
				field, passes = append(field, v), append(passes, pass(v))
			}
		}
		best = field[r.All.Fastest(len(field), func(candidate int) { passes[candidate]() })]
	}
	return best
}
