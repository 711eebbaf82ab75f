package spatter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

const (
	maxFileBytes = 8 << 30
	maxEntries   = 100_000
	// maxUnknown bounds the warnings about keys, each of which travels with every result.
	maxUnknown = 10
)

var (
	errLarge  = errors.New("the file is over 8 GiB, which is the limit")
	errSingle = errors.New("it must be a single number or word")
)

// readFile adds the entries of a JSON file, which take what they lack from the defaults.
func (p *planner) readFile(path string, defaults entry) error {
	f, err := os.Open(path)
	if err != nil {
		return fault.Usagef("--file: %w", err)
	}
	defer func() { _ = f.Close() }() // it was only read
	if info, err := f.Stat(); err == nil && info.Size() > maxFileBytes {
		return fault.Usagef("%s: %w", path, errLarge)
	}
	return p.read(path, f, defaults)
}

// countingReader counts the bytes and lines that pass through it.
type countingReader struct {
	io.Reader
	bytes, lines int64
}

func (t *countingReader) Read(data []byte) (int, error) {
	n, err := t.Reader.Read(data)
	t.bytes, t.lines = t.bytes+int64(n), t.lines+int64(bytes.Count(data[:n], []byte("\n")))
	if t.bytes > maxFileBytes {
		return n, errLarge
	}
	return n, err
}

// reader takes a file as a stream, so that only its indices are ever held. The tokens of encoding/json
// would take 5 s for ten million indices, not 1. jsontext is what the standard library offers under
// GOEXPERIMENT=jsonv2; import it from there once it needs no such setting.
type reader struct {
	*planner
	*jsontext.Decoder
	path     string
	input    *countingReader
	defaults entry
	inEntry  bool
	unknown  map[string]bool
}

func (p *planner) read(path string, from io.Reader, defaults entry) error {
	p.inherited = map[string]bool{}
	input := &countingReader{Reader: text.NewReader(from)}
	r := &reader{
		planner: p, path: path, input: input, defaults: defaults, unknown: map[string]bool{},
		Decoder: jsontext.NewDecoder(input, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
	}
	switch first, err := r.ReadToken(); {
	case errors.Is(err, io.EOF):
		return fault.Usagef("%s is empty", path)
	case err != nil:
		return r.locate(err)
	case first.Kind() == '{':
		if err := r.entry(); err != nil {
			return err
		}
	case first.Kind() == '[':
		if err := r.entries(); err != nil {
			return err
		}
	default:
		return r.locate(errors.New("the file must hold a list of configurations, [{...}, ...], or one of them"))
	}
	if _, err := r.ReadToken(); err == nil {
		return r.locate(errors.New("more follows the end; put all configurations in one list, [{...}, ...]"))
	} else if !errors.Is(err, io.EOF) {
		return r.locate(err)
	}
	if len(p.configs) == 0 {
		return fault.Usagef("%s holds no configurations", path)
	}
	return p.finish()
}

// origin says where the reader is, or `ahead` bytes further on.
func (r *reader) origin(ahead int64) string {
	unread := r.UnreadBuffer()
	line := 1 + r.input.lines - int64(bytes.Count(unread[min(max(ahead, 0), int64(len(unread))):], []byte("\n")))
	if r.inEntry {
		return fmt.Sprintf("%s, entry %d (line %d): ", r.path, len(r.configs), line)
	}
	return fmt.Sprintf("%s, line %d: ", r.path, line)
}

// locate puts the place in the file before an error.
func (r *reader) locate(err error) error {
	ahead := int64(0)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		ahead, err = syntax.ByteOffset-r.InputOffset(), fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	switch cause, unreadable := errors.AsType[*os.PathError](err); {
	case unreadable:
		return fault.Usagef("--file: %w", cause)
	case errors.Is(err, errRoom):
		return fmt.Errorf("%s%w", r.origin(ahead), err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file is cut off")
	}
	return fault.Usagef("%s%w", r.origin(ahead), err)
}

func (r *reader) entries() error {
	for {
		switch next, err := r.ReadToken(); {
		case err != nil:
			return r.locate(err)
		case next.Kind() == ']':
			return nil
		case next.Kind() != '{':
			r.inEntry = true
			return r.locate(errors.New(`a configuration must be an object, such as {"pattern": [0, 4, 8]}`))
		case len(r.configs) == maxEntries:
			return r.locate(fmt.Errorf("the file has over %d configurations, which is the limit", maxEntries))
		}
		if err := r.entry(); err != nil {
			return err
		}
	}
}

// entry reads an object from after its opening brace.
func (r *reader) entry() error {
	r.inEntry = true
	e, seen := r.defaults, map[string]bool{}
	e.Origin = r.origin(0)
	for {
		token, err := r.ReadToken()
		if err != nil {
			return r.locate(err)
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		name := keyName(key)
		switch p := entryKeys.Param(name); {
		case p == nil && !isCondition(name):
			r.warnUnknown(key)
			err = r.SkipValue()
		case r.PeekKind() == 'n':
			err = r.SkipValue()
		case p == nil:
			err = r.condition(name)
		case seen[p.Name]:
			err = errors.New("it is given twice")
		default:
			seen[p.Name], err = true, r.value(&e, p)
		}
		if err != nil {
			return r.locate(fmt.Errorf("%.40q: %w", key, err))
		}
	}
	// A pattern's delta replaces the entry's, but only if the pattern is the entry's too.
	for slot, p := range patternParams {
		delta := deltaParams[slot].Name
		if seen[p.Name] {
			e.patternDeltas[slot] = e.patterns[slot].Delta
			seen[delta] = seen[delta] || e.patternDeltas[slot] != 0
		} else if seen[delta] {
			e.patternDeltas[slot] = 0
		}
	}
	for _, p := range entryKeys.Params {
		r.inherited[p.Name] = r.inherited[p.Name] || !seen[p.Name]
	}
	r.inEntry = false
	return r.add(e)
}

func (r *reader) warnUnknown(key string) {
	if r.unknown[key] || len(r.unknown) == maxUnknown {
		return
	}
	r.unknown[key] = true
	r.warn("%sthe unknown key %.40q is ignored%s", r.origin(0), key, suggestKey(key))
}

// condition reads the value of a key that must agree with the run.
func (r *reader) condition(name string) error {
	token, err := r.ReadToken()
	if err != nil {
		return err
	}
	if kind := token.Kind(); kind == '[' || kind == '{' {
		return errSingle
	}
	return checkCondition(name, token.String(), r.defaults.flags, r.ranks)
}

// value reads the value of one of the entryKeys.
func (r *reader) value(e *entry, key *bench.Param) error {
	token, err := r.ReadToken()
	if err != nil {
		return err
	}
	for slot, p := range patternParams {
		if key == p.Param {
			e.patterns[slot], err = r.pattern(token)
			return err
		}
	}
	switch kind := token.Kind(); {
	case key == atomicWrites.Param && kind != '[' && kind != '{':
		e.Atomic, err = switchedOn(token.String())
		return err
	case kind != '"' && kind != '0':
		return errSingle
	}
	return e.set(key, token.String())
}

// pattern reads one from its first token on.
func (r *reader) pattern(first jsontext.Token) (pattern.Pattern, error) {
	switch first.Kind() {
	case '[':
		return r.indices()
	case '"':
		return pattern.Parse(first.String())
	}
	return pattern.Pattern{}, errors.New(`it must be a list such as [0, 4, 8], or a string such as "UNIFORM:8:1"`)
}

// indices reads a list from after its opening bracket.
func (r *reader) indices() (pattern.Pattern, error) {
	var indices []int64
	for r.PeekKind() != ']' {
		digits, err := r.ReadValue()
		if err != nil {
			return pattern.Pattern{}, err
		}
		if digits[0] == '"' {
			digits = bytes.TrimSpace(digits[1 : len(digits)-1])
		}
		index, err := pattern.Number([]byte(digits))
		switch {
		case err != nil:
			return pattern.Pattern{}, fmt.Errorf("index %d: %w", len(indices)+1, err)
		case len(indices) == pattern.Longest:
			return pattern.Pattern{}, pattern.ErrLong
		case int64(len(indices)) > r.room/16: // the list and its copy
			return pattern.Pattern{}, errRoom
		}
		indices = append(indices, index)
	}
	if _, err := r.ReadToken(); err != nil {
		return pattern.Pattern{}, err
	}
	return pattern.Of(indices)
}
