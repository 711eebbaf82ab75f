package sweep

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gobench/internal/bench"
)

var nextVariable = regexp.MustCompile(`^\s\w+=`)

// split cuts text at the commas that are not in quotes, and with atBlanks also at such a blank before `NAME=`.
// A quote counts only at the start of a value, so that an apostrophe within one is plain text.
func split(text string, atBlanks bool) ([]string, error) {
	var pieces []string
	var quote rune
	from, fresh := 0, true
	for i, c := range text {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case fresh && (c == '"' || c == '\''):
			quote, fresh = c, false
		case c == ',' || atBlanks && nextVariable.MatchString(text[i:]):
			pieces, from, fresh = append(pieces, text[from:i]), i+1, true
		case c != ' ':
			fresh = c == '='
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	return append(pieces, text[from:]), nil
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : n-1]
	}
	return text
}

// ParsePairs reads `name=value,name=value`. Where a name's kind is Text, a piece without a name goes
// on with its value, so that pin=0,2 and UCX_TLS=sm,self need no quotes.
func ParsePairs(text string, kindOf func(name string) bench.Kind) ([]bench.Setting, error) {
	return parsePairs(text, false, kindOf)
}

// ParseVariables is ParsePairs for variables, which TPBench also lets a blank separate: `A=1 B=2`.
func ParseVariables(text string) ([]bench.Setting, error) { return parsePairs(text, true, AllText) }

func parsePairs(text string, atBlanks bool, kindOf func(name string) bench.Kind) ([]bench.Setting, error) {
	pieces, err := split(text, atBlanks)
	if err != nil {
		return nil, err
	}
	var settings []bench.Setting
	for _, piece := range pieces {
		name, value, named := strings.Cut(piece, "=")
		switch name, last := strings.TrimSpace(name), len(settings)-1; {
		case named && name != "":
			settings = append(settings, bench.Setting{Name: name, Text: value})
		case !named && name == "":
		case !named && last >= 0 && kindOf(settings[last].Name) == bench.KindText:
			settings[last].Text += "," + piece
		default:
			return nil, fmt.Errorf("%q is not name=value", piece)
		}
	}
	for i := range settings {
		settings[i].Text = unquote(settings[i].Text)
	}
	return settings, nil
}

// Spec is the parameters of a benchmark as they were typed.
type Spec struct {
	Settings []bench.Setting // in the order typed
	Dims     []string
}

// AllText gives the kinds of names that have no declaration, such as variables.
func AllText(string) bench.Kind { return bench.KindText }

// KindIn returns the kinds of a benchmark's parameters. An unknown one passes for Text, since Resolve
// explains it better.
func KindIn(b *bench.Declaration) func(name string) bench.Kind {
	return func(name string) bench.Kind {
		if p := b.Param(name); p != nil {
			return p.Kind()
		}
		return bench.KindText
	}
}

// Points validates every point of the sweep, and names the parameters that it varies. An axis beats a
// plain setting of the same parameter.
func (s Spec) Points(b *bench.Declaration) (points []bench.Args, swept []string, err error) {
	var dims []Dim
	for _, text := range s.Dims {
		d, err := ParseDim(text, KindIn(b))
		if err != nil {
			return nil, nil, fmt.Errorf("--kargs-dim %w", err)
		}
		if p := b.Param(d.Name); p != nil {
			d.Name = p.Name
		}
		dims, swept = append(dims, d), append(swept, d.Name)
	}
	n, err := Count(dims)
	if err != nil {
		return nil, nil, err
	}
	for point := range n {
		args, err := b.Resolve(append(s.Settings[:len(s.Settings):len(s.Settings)], At(dims, point)...))
		if err != nil {
			return nil, nil, err
		}
		points = append(points, args)
	}
	return points, swept, nil
}
