package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// score is a term with a name.
type score struct {
	record.Score
	node   *yaml.Node
	fields map[string]*yaml.Node
	term   *term
	state  int // in the search for cycles
	done   bool

	// These are known after analyse.
	quantity       quantity
	statesUnit     bool // its own `unit` names a rate or a time
	smallReference float64
}

const (
	unvisited = iota
	visiting
	visited
)

// maxInputs limits the inputs that a score lists. A long chain of scores would otherwise fill the record.
const maxInputs = 64

func (p *parser) scores(list *yaml.Node, batches map[string]*Batch) (all []*score) {
	s := &scope{batches: batches, scores: map[string]*score{}}
	for _, n := range p.items(list) { // all ids come first, since a score may refer to a later one
		f := p.fields(n, "id", "name", "note", "display", "modifier", "args", "formula", "weights", "reference", "unit", "better", "at_least", "at_most")
		p.refuseEmpty(f, "at_least", "at_most", "weights", "reference", "better")
		sc := &score{node: n, fields: f, Score: record.Score{
			ID: p.required(n, f, "id"), Name: p.text(f["name"]), Unit: p.text(f["unit"]), Better: strings.ToLower(p.text(f["better"])),
			Hidden: !p.isOn(f["display"], true),
		}}
		if s.scores[sc.ID] != nil {
			p.fail(n, "two scores have the id %q", sc.ID)
		}
		if sc.Better != "" && sc.Better != bench.Higher && sc.Better != bench.Lower {
			p.fail(f["better"], "better is higher or lower")
		}
		s.scores[sc.ID], all = sc, append(all, sc)
	}
	for _, sc := range all {
		if p.err == nil {
			sc.term = p.term(sc.node, sc.fields, s)
		}
	}
	for _, sc := range all {
		if p.err == nil {
			p.analyse(sc, nil)
		}
	}
	return all
}

// isOn reads a switch, which TPBench writes as a number.
func (p *parser) isOn(n *yaml.Node, byDefault bool) bool {
	switch strings.ToLower(p.text(n)) {
	case "":
		return byDefault
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	value, err := number.Real(p.text(n))
	if err != nil {
		p.fail(n, "%q is neither true nor false", p.text(n))
	}
	return value != 0
}

// numbers returns one number above zero for each of n args, or nil if there are none.
func (p *parser) numbers(list *yaml.Node, what string, n int) (all []float64) {
	for _, item := range p.items(list) {
		x := p.number(item)
		if x <= 0 {
			p.fail(item, "%s must be above zero; it divides", what)
		}
		all = append(all, x)
	}
	if all != nil && len(all) != n {
		p.fail(list, "%s has %d numbers for %d args", what, len(all), n)
	}
	return all
}

func (p *parser) term(n *yaml.Node, f map[string]*yaml.Node, s *scope) *term {
	name, items := strings.ToLower(p.text(f["modifier"])), slices.Concat(p.items(f["args"]), p.items(f["formula"]))
	switch {
	case len(items) == 0 || !absent(f["formula"]) && (len(items) > 1 || name != ""):
		p.fail(n, "a score needs either a formula, or a modifier and its args")
	case name == "" && len(items) > 1:
		p.fail(n, "several args need a modifier")
	case modifiers[cmp.Or(name, "raw")] == nil:
		known := slices.Sorted(maps.Keys(modifiers))
		p.fail(f["modifier"], "unknown modifier %q%s; there are %s", name, fault.Suggest(name, known), strings.Join(known, ", "))
	case !absent(f["weights"]) && !slices.Contains([]string{"mean", "geomean", "harmonic", "sum"}, name):
		p.fail(f["weights"], "weights go with mean, geomean, harmonic and sum")
	}
	weights, references := p.numbers(f["weights"], "weights", len(items)), p.numbers(f["reference"], "reference", len(items))
	args := make([]*term, len(items))
	for i, item := range items {
		if p.err != nil {
			return nil
		}
		arg, err := s.compile(p.text(item))
		p.check(item, err)
		if references != nil {
			arg = relativeTo(arg, references[i])
		}
		args[i] = arg
	}
	if p.err != nil {
		return nil
	}
	if len(args) == 1 && weights == nil {
		return args[0]
	}
	t, err := combination(name, weights, args...)
	p.check(n, err)
	return t
}

// analyse finds the inputs, unit, thresholds and direction of a score and of those that it uses. It refuses a cycle.
func (p *parser) analyse(sc *score, path []string) {
	path = append(path, sc.ID)
	if sc.state == visiting {
		p.fail(sc.node, "scores depend on each other in a cycle: %s", strings.Join(path[slices.Index(path, sc.ID):], " -> "))
	}
	if sc.state != unvisited {
		return
	}
	sc.state = visiting
	sc.term.leaves(func(t *term) {
		ids := []string{t.referent().ID}
		if t.score != nil {
			p.analyse(t.score, path)
			ids = t.score.Inputs
		}
		for _, id := range ids {
			if len(sc.Inputs) < maxInputs && !slices.Contains(sc.Inputs, id) {
				sc.Inputs = append(sc.Inputs, id)
			}
		}
	})
	sc.state = visited
	if from := sc.term.referent(); from != nil {
		sc.Unit = cmp.Or(sc.Unit, from.Unit)
	}
	p.checkUnit(sc)
	sc.smallReference = sc.term.smallReference()
	sc.AtLeast, sc.AtMost = p.threshold(sc, sc.fields["at_least"]), p.threshold(sc, sc.fields["at_most"])
	if sc.AtLeast != nil && sc.AtMost != nil && *sc.AtLeast > *sc.AtMost {
		p.fail(sc.node, "at_least is above at_most, so no figure could pass")
	}
	if sc.Better == "" && sc.term.trend() == falls {
		sc.Better = bench.Lower
	}
	sc.Better = cmp.Or(sc.Better, bench.Higher)
}

// setFigure stores a figure, or the reason why there is none.
func setFigure(s *record.Score, figure float64, err error) {
	if err != nil {
		s.Unavailable = err.Error()
	} else {
		s.Value = &figure
	}
}

func (sc *score) compute() {
	if sc.done {
		return
	}
	sc.done = true
	sc.term.leaves(func(t *term) {
		if t.score != nil {
			t.score.compute()
		}
	})
	figure, err := sc.term.evaluate()
	setFigure(&sc.Score, figure, err)
}

// Score adds the suite's values and scores to the record of its batches. It returns an error if one is
// unavailable or falls short. It is called once.
func (s *Suite) Score(r *record.Record) error {
	r.Suite = &record.Suite{Name: s.Name, Note: s.Note, SHA256: s.digest, Card: s.card, Values: []record.Score{}, Scores: []record.Score{}}
	var unavailable, short []string
	rest, end := r.Results, 0
	for _, b := range s.Batches {
		end += b.Points
		n := sort.Search(len(rest), func(i int) bool { return rest[i].Point >= end })
		for _, v := range b.values {
			figure, err := v.take(r, rest[:n])
			setFigure(&v.Score, figure, err)
			r.Suite.Values = append(r.Suite.Values, v.Score)
			if err != nil && len(s.scores) == 0 {
				unavailable = append(unavailable, v.ID)
			}
		}
		rest = rest[n:]
	}
	for _, sc := range s.scores {
		sc.compute()
		r.Suite.Scores = append(r.Suite.Scores, sc.Score)
		if sc.Value == nil {
			unavailable = append(unavailable, sc.ID)
		} else if sc.Short() {
			short = append(short, fmt.Sprintf("%s is %.6g", sc.ID, *sc.Value))
		}
	}
	if unavailable != nil {
		return fmt.Errorf("unavailable: %s", strings.Join(unavailable, ", "))
	}
	if short != nil {
		return fault.With(fault.Short, fmt.Errorf("outside its threshold: %s", strings.Join(short, ", ")))
	}
	return nil
}
