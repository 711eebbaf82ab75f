package suite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// combiner makes one figure of several. Weights may be nil.
type combiner func(figures, weights []float64) (float64, error)

var errZeroDivisor = errors.New("a divisor is zero")

func ofPositive(mean func(figures, weights []float64) float64) combiner {
	return func(figures, weights []float64) (float64, error) {
		if floats.Min(figures) <= 0 {
			return 0, errors.New("this mean needs figures above zero")
		}
		return mean(figures, weights), nil
	}
}

var means = map[string]combiner{
	"mean":     func(x, w []float64) (float64, error) { return stat.Mean(x, w), nil },
	"geomean":  ofPositive(stat.GeometricMean),
	"harmonic": ofPositive(stat.HarmonicMean),
	"min":      func(x, _ []float64) (float64, error) { return floats.Min(x), nil },
	"max":      func(x, _ []float64) (float64, error) { return floats.Max(x), nil },
	"sum": func(x, w []float64) (float64, error) {
		if w != nil {
			return floats.Dot(x, w), nil
		}
		return floats.Sum(x), nil
	},
}

// modifiers are TPBench's, and the means. Formulas have them as functions.
var modifiers = map[string]combiner{
	"mean": means["mean"], "geomean": means["geomean"], "harmonic": means["harmonic"], "min": means["min"], "max": means["max"], "sum": means["sum"],
	"raw": func(x, _ []float64) (float64, error) { return x[0], nil },
	"mul": func(x, _ []float64) (float64, error) { return floats.Prod(x), nil },
	"div": func(x, _ []float64) (float64, error) {
		if slices.Contains(x[1:], 0) {
			return 0, errZeroDivisor
		}
		return x[0] / floats.Prod(x[1:]), nil
	},
}

// term is a constant, a reference, or a combination of other terms.
type term struct {
	constant  float64
	value     *value
	score     *score
	name      string // of the combination
	combine   combiner
	args      []*term
	weights   []float64
	reference float64 // that the only arg is compared with
}

func (t *term) isConstant() bool { return t.value == nil && t.score == nil && t.combine == nil }

// combination computes what it can at once, so that a zero divisor shows before anything runs.
func combination(name string, weights []float64, args ...*term) (*term, error) {
	t := &term{name: name, combine: modifiers[name], args: args, weights: weights}
	if name == "pow" {
		t.combine = func(x, _ []float64) (float64, error) { return math.Pow(x[0], x[1]), nil }
	}
	if name == "div" && slices.ContainsFunc(args[1:], func(a *term) bool { return a.isConstant() && a.constant == 0 }) {
		return nil, errZeroDivisor
	}
	if slices.ContainsFunc(args, func(a *term) bool { return !a.isConstant() }) {
		return t, nil
	}
	constant, err := t.evaluate()
	return &term{constant: constant, name: name, args: args}, err // the check of units reads the args
}

// evaluate needs the values and scores that the term refers to.
func (t *term) evaluate() (float64, error) {
	if from := t.referent(); from != nil {
		if from.Value == nil {
			return 0, errors.New(from.ID + " is unavailable")
		}
		return *from.Value, nil
	}
	if t.combine == nil {
		return t.constant, nil
	}
	figures := make([]float64, len(t.args))
	for i, arg := range t.args {
		figure, err := arg.evaluate()
		if err != nil {
			return 0, err
		}
		figures[i] = figure
	}
	result, err := t.combine(figures, t.weights)
	if err == nil && (math.IsNaN(result) || math.IsInf(result, 0)) {
		err = errors.New("the result is not a finite number")
	}
	return result, err
}

// leaves calls visit for every reference in the term.
func (t *term) leaves(visit func(*term)) {
	if t.referent() != nil {
		visit(t)
	}
	for _, arg := range t.args {
		arg.leaves(visit)
	}
}

// scope is what formulas can name.
type scope struct {
	batches map[string]*Batch
	scores  map[string]*score
	quoted  []string // the ids in TPBench's references, which need not be identifiers
}

var tpbenchReference = regexp.MustCompile(`@(batch|score)\[\s*id\s*==\s*(?:'([^']*)'|"([^"]*)"|([^\]]*?))\s*\]`)

const maxFormulaBytes = 1 << 16

// compile reads arithmetic on numbers, scores (`id`) and values (`batch.v[0]`, `batch.id`).
func (s *scope) compile(formula string) (*term, error) {
	if len(formula) > maxFormulaBytes {
		return nil, fmt.Errorf("a formula is longer than the limit of %d bytes", maxFormulaBytes)
	}
	s.quoted = nil // each becomes an identifier such as ǁ0, which Go's parser accepts
	plain := tpbenchReference.ReplaceAllStringFunc(formula, func(reference string) string {
		m := tpbenchReference.FindStringSubmatch(reference)
		s.quoted = append(s.quoted, m[2]+m[3]+m[4])
		return fmt.Sprint("ǁ", len(s.quoted)-1)
	})
	tree, err := goparser.ParseExpr(strings.Join(strings.Fields(plain), " "))
	if err != nil {
		return nil, fmt.Errorf("%.100q is no formula; refer to a value as batch.v[0] or @batch[id=='batch'].v[0], and to a score by its id or as @score[id=='id']", formula)
	}
	return s.term(tree)
}

func (s *scope) name(e ast.Expr) string {
	id, ok := e.(*ast.Ident)
	if !ok {
		return ""
	}
	if digits, ok := strings.CutPrefix(id.Name, "ǁ"); ok {
		if i, err := strconv.Atoi(digits); err == nil && i < len(s.quoted) {
			return s.quoted[i]
		}
	}
	return id.Name
}

var operators = map[token.Token]struct {
	name    string
	weights []float64
}{token.ADD: {"sum", nil}, token.SUB: {"sum", []float64{1, -1}}, token.MUL: {"mul", nil}, token.QUO: {"div", nil}}

func (s *scope) term(e ast.Expr) (*term, error) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return s.term(e.X)
	case *ast.BasicLit:
		constant, err := number.Real(e.Value)
		return &term{constant: constant}, err
	case *ast.Ident:
		if found := s.scores[s.name(e)]; found != nil {
			return &term{score: found}, nil
		}
		return nil, fmt.Errorf("there is no score %q%s", s.name(e), fault.Suggest(s.name(e), slices.Sorted(maps.Keys(s.scores))))
	case *ast.SelectorExpr:
		return s.value(e, "")
	case *ast.IndexExpr:
		list, _ := e.X.(*ast.SelectorExpr)
		if index, ok := e.Index.(*ast.BasicLit); ok && list != nil && list.Sel.Name == "v" {
			return s.value(list, index.Value)
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return s.call("sum", []float64{-1}, e.X)
		}
	case *ast.BinaryExpr:
		if op, ok := operators[e.Op]; ok {
			return s.call(op.name, op.weights, e.X, e.Y)
		}
	case *ast.CallExpr:
		if name := s.name(e.Fun); name == "pow" && len(e.Args) == 2 || modifiers[name] != nil && len(e.Args) > 0 {
			return s.call(name, nil, e.Args...)
		}
	}
	return nil, errors.New("a formula has only + - * /, pow(x, y), and mean, geomean, harmonic, min, max and sum of one or more terms")
}

func (s *scope) call(name string, weights []float64, exprs ...ast.Expr) (*term, error) {
	args := make([]*term, len(exprs))
	for i, e := range exprs {
		arg, err := s.term(e)
		if err != nil {
			return nil, err
		}
		args[i] = arg
	}
	return combination(name, weights, args...)
}

// value finds a batch's value by its index or, without one, by its id.
func (s *scope) value(e *ast.SelectorExpr, index string) (*term, error) {
	b := s.batches[s.name(e.X)]
	if b == nil {
		return nil, fmt.Errorf("there is no batch %q%s", s.name(e.X), fault.Suggest(s.name(e.X), slices.Sorted(maps.Keys(s.batches))))
	}
	i, err := strconv.Atoi(index)
	if index == "" {
		i, err = slices.IndexFunc(b.values, func(v *value) bool { return v.alias == e.Sel.Name }), nil
	}
	if err != nil || i < 0 || i >= len(b.values) {
		return nil, fmt.Errorf("batch %s has no value %s; it has %d, counted from 0", b.ID, cmp.Or(index, e.Sel.Name), len(b.values))
	}
	return &term{value: b.values[i]}, nil
}

// referent returns the value or score that the term names, or nil.
func (t *term) referent() *record.Score {
	switch {
	case t.value != nil:
		return &t.value.Score
	case t.score != nil:
		return &t.score.Score
	}
	return nil
}
