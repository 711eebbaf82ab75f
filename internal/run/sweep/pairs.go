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
	from, atStart := 0, true
	for i, c := range text {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case atStart && (c == '"' || c == '\''):
			quote, atStart = c, false
		case c == ',' || atBlanks && nextVariable.MatchString(text[i:]):
			pieces, from, atStart = append(pieces, text[from:i]), i+1, true
		case c != ' ':
			atStart = c == '='
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	return append(pieces, text[from:]), nil
}

// Quote writes a value so that ParsePairs and ParseDim read it back as one.
func Quote(value string) string {
	switch {
	case value != "" && !strings.ContainsAny(value, `,"'`):
		return value
	case strings.Contains(value, `"`):
		return "'" + value + "'"
	}
	return `"` + value + `"`
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : n-1]
	}
	return text
}

// ParsePairs reads `name=value,name=value`. Where a name's kind is Text, a piece without a name is
// part of its value, so that pin=0,2 and UCX_TLS=sm,self need no quotes.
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
