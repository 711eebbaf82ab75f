package sweep

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"

	"gobench/internal/bench"
)

// placeholder also matches ${name}, so that a wrapper's own shell can keep that.
var placeholder = regexp.MustCompile(`\$?\{[\w-]+\}`)

// ParseWrapperDim reads an axis whose values go into wrappers. Its Name is its placeholder, such as {np}.
func ParseWrapperDim(text string) (Dim, error) {
	d, err := ParseDim(text, AllText)
	d.Name = "{" + d.Name + "}"
	if err == nil && placeholder.FindString(d.Name) != d.Name {
		err = fmt.Errorf("%.80q: the name may hold only letters, digits, - and _", text)
	}
	return d, err
}

// Mentions reports whether a chain of wrappers has an axis's placeholder.
func Mentions(chain [][]string, d Dim) bool {
	return slices.ContainsFunc(slices.Concat(chain...), func(word string) bool {
		return slices.Contains(placeholder.FindAllString(word, -1), d.Name)
	})
}

// Fill puts values in the place of their placeholders, and leaves other braces alone. The value of a placeholder
// that is a whole word is split as a shell would, so it may be several words or none. A wrapper left without words is dropped.
func Fill(chain [][]string, settings []bench.Setting) (filled [][]string, err error) {
	values := map[string]string{}
	for _, s := range settings {
		values[s.Name] = s.Text
	}
	for _, wrapper := range chain {
		var words []string
		for _, word := range wrapper {
			if value, whole := values[word]; whole {
				more, err := shellquote.Split(value)
				if err != nil {
					return nil, fmt.Errorf("the value %q of %s: %w", value, word, err)
				}
				words = append(words, more...)
				continue
			}
			words = append(words, placeholder.ReplaceAllStringFunc(word, func(name string) string {
				if value, ok := values[name]; ok {
					return value
				}
				return name
			}))
		}
		if words != nil {
			filled = append(filled, words)
		}
	}
	return filled, nil
}
