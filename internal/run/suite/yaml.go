package suite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/text"
)

// The limits of a suite file.
const (
	maxBytes  = 4 << 20
	maxLevels = 64
	// maxNodes counts what aliases repeat, which a small file could otherwise make endless.
	maxNodes = 4 << 20
)

// parser walks a YAML tree. It keeps its first error, and returns zero values after it.
// Decoding into structs would lose the line of each value, and keys in any letter case.
type parser struct {
	file string
	err  error
}

func (p *parser) fail(n *yaml.Node, format string, args ...any) {
	if p.err == nil {
		p.err = fault.Usagef("%s:%d: %w", p.file, n.Line, fmt.Errorf(format, args...))
	}
}

// check fails if there is an error.
func (p *parser) check(n *yaml.Node, err error) {
	if err != nil {
		p.fail(n, "%w", err)
	}
}

// document returns the top node of a file, which must hold one document.
func (p *parser) document(data []byte) (*yaml.Node, error) {
	if len(data) > maxBytes {
		return nil, fault.Usagef("%s is larger than the limit of %s for a suite", p.file, number.FormatSize(maxBytes))
	}
	data, err := text.Decode(data)
	if err != nil {
		return nil, p.syntaxError(data, err)
	}
	var root, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err = decoder.Decode(&root)
	if err == nil {
		err = decoder.Decode(&extra)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, p.syntaxError(data, err)
	case root.IsZero():
		return nil, fault.Usagef("%s is empty", p.file)
	case err == nil && !absent(extra.Content[0]):
		return nil, fault.Usagef("%s:%d: a second document begins; a file holds one suite", p.file, extra.Line)
	}
	budget := maxNodes
	p.checkSize(&root, 0, &budget)
	return root.Content[0], p.err
}

// syntaxError adds the likely cause to the library's message.
func (p *parser) syntaxError(data []byte, err error) error {
	hint := ""
	switch {
	case bytes.Contains(data, []byte("\n\t")):
		hint = " (YAML is indented with blanks, not tabs)"
	case bytes.Contains(data, []byte("\u00a0")):
		hint = " (the file has no-break spaces, as from a web page; YAML needs plain blanks)"
	case bytes.Contains(data, []byte("```")):
		hint = " (remove the ``` lines)"
	case strings.Contains(err.Error(), "cannot start any token"):
		hint = " (text that begins with @ needs quotes)"
	}
	return fault.Usagef("%s: %s%s", p.file, strings.TrimPrefix(err.Error(), "yaml: "), hint)
}

// checkSize applies the limits to the tree as it is when its aliases are expanded.
func (p *parser) checkSize(n *yaml.Node, level int, budget *int) {
	*budget -= 1 + len(n.Value)/16
	if level > maxLevels {
		p.fail(n, "the file is nested beyond the limit of %d levels", maxLevels)
	} else if *budget < 0 {
		p.fail(n, "aliases expand the file beyond the limit of %d values", maxNodes)
	}
	for _, child := range resolve(n).Content {
		if p.err == nil {
			p.checkSize(child, level+1, budget)
		}
	}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func absent(n *yaml.Node) bool { return n == nil || resolve(n).Tag == "!!null" }

func is(n *yaml.Node, kind yaml.Kind) bool { return !absent(n) && resolve(n).Kind == kind }

// entry is a key and its value.
type entry struct{ key, value *yaml.Node }

// entries returns those of a mapping in order, then those merged in with << that it does not override.
func (p *parser) entries(n *yaml.Node) (all []entry) {
	if absent(n) {
		return nil
	}
	if !is(n, yaml.MappingNode) {
		p.fail(n, "expected keys with values, such as `name: value`")
		return nil
	}
	var merged []entry
	seen := map[string]bool{}
	for pair := range slices.Chunk(resolve(n).Content, 2) {
		if pair[0].Tag == "!!merge" {
			for _, source := range p.items(pair[1]) {
				merged = append(merged, p.entries(source)...)
			}
			continue
		}
		if key := p.text(pair[0]); seen[key] {
			p.fail(pair[0], "%s is given twice", key)
		} else {
			seen[key], all = true, append(all, entry{pair[0], resolve(pair[1])})
		}
	}
	for _, e := range merged {
		if key := p.text(e.key); !seen[key] {
			seen[key], all = true, append(all, e)
		}
	}
	return all
}

// fields returns a mapping by key. Any key but the known ones is an error.
func (p *parser) fields(n *yaml.Node, known ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for _, e := range p.entries(n) {
		key := strings.ReplaceAll(strings.ToLower(p.text(e.key)), "-", "_")
		if !slices.Contains(known, key) {
			p.fail(e.key, "unknown key %q%s; here go %s", p.text(e.key), fault.Suggest(key, known), strings.Join(known, ", "))
		} else if fields[key] != nil {
			p.fail(e.key, "%s is given twice", key)
		}
		fields[key] = e.value
	}
	return fields
}

// refuseEmpty refuses keys that are there without a value, as a template leaves them when a variable is not
// set. Treating such a key as absent would silently change a verdict.
func (p *parser) refuseEmpty(fields map[string]*yaml.Node, keys ...string) {
	for _, key := range keys {
		n := resolve(fields[key])
		if n != nil && (absent(n) || len(n.Content) == 0 && strings.TrimSpace(n.Value) == "") {
			p.fail(n, "%s is empty; give it a value, or remove it", key)
		}
	}
}

// items returns the items of a list. Anything else is a list of one.
func (p *parser) items(n *yaml.Node) []*yaml.Node {
	switch {
	case absent(n):
		return nil
	case is(n, yaml.SequenceNode):
		return resolve(n).Content
	}
	return []*yaml.Node{n}
}

// text returns a single value as it was typed, so that numbers need no quotes.
func (p *parser) text(n *yaml.Node) string {
	if absent(n) {
		return ""
	}
	if !is(n, yaml.ScalarNode) {
		p.fail(n, "expected a single value")
	}
	return strings.TrimSpace(resolve(n).Value)
}

// number returns 0 for a value that is absent.
func (p *parser) number(n *yaml.Node) float64 {
	if absent(n) {
		return 0
	}
	f, err := number.Real(p.text(n))
	p.check(n, err)
	return f
}

// required returns the text of a field that must be there.
func (p *parser) required(parent *yaml.Node, fields map[string]*yaml.Node, key string) string {
	value := p.text(fields[key])
	if value == "" {
		p.fail(parent, "%s is missing", key)
	}
	return value
}
