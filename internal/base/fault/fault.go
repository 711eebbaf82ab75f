// Package fault gives errors their exit codes.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// The exit codes. A signal n gives Signal+n.
const (
	Failed  = 1 // could not measure
	Usage   = 2 // bad usage or input
	Invalid = 3 // a data check failed
	Short   = 4 // measured, and fell short
	Signal  = 128
)

type coded struct {
	error
	code int
}

func (c coded) Unwrap() error { return c.error }

// With gives err an exit code. It returns nil for nil.
func With(code int, err error) error {
	if err == nil {
		return nil
	}
	return coded{err, code}
}

// Or gives err an exit code unless it has one.
func Or(code int, err error) error {
	if _, ok := errors.AsType[coded](err); ok {
		return err
	}
	return With(code, err)
}

// Usagef reports bad usage or input.
func Usagef(format string, args ...any) error { return With(Usage, fmt.Errorf(format, args...)) }

// Code returns the exit code for err: 0 for nil, and Failed unless it was given another.
func Code(err error) int {
	if err == nil {
		return 0
	}
	if c, ok := errors.AsType[coded](err); ok {
		return c.code
	}
	return Failed
}

// Suggest returns " (did you mean X?)" for the known name nearest to word, or "" if none is near.
func Suggest(word string, known []string) string {
	const longest = 200 // the distance takes quadratic time
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", max(2, len(word)/3)+1
	for _, name := range known {
		d := levenshtein.ComputeDistance(word, strings.ToLower(name))
		if len(word) >= 4 && strings.Contains(name, word) {
			d = min(d, 2)
		}
		if d < least && d < max(len(name), len(word)) {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + best + "?)"
}
