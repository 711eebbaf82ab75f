package spatter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

const (
	largestFile = 8 << 30
	mostEntries = 100_000
	// mostUnknown bounds the warnings about keys, each of which travels with every result.
	mostUnknown = 10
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
	if info, err := f.Stat(); err == nil && info.Size() > largestFile {
		return fault.Usagef("%s: %w", path, errLarge)
	}
	return p.read(path, f, defaults)
}

// tally counts the bytes and lines that pass through it.
type tally struct {
	io.Reader
	bytes, lines int64
}

func (t *tally) Read(data []byte) (int, error) {
	n, err := t.Reader.Read(data)
	t.bytes, t.lines = t.bytes+int64(n), t.lines+int64(bytes.Count(data[:n], []byte("\n")))
	if t.bytes > largestFile {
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
	input    *tally
	defaults entry
	inEntry  bool
	unknown  map[string]bool
}

func (p *planner) read(path string, from io.Reader, defaults entry) error {
	p.inherited = map[*bench.Param]bool{}
	input := &tally{Reader: transform.NewReader(from, unicode.BOMOverride(transform.Nop))}
	r := &reader{
		planner: p, path: path, input: input, defaults: defaults, unknown: map[string]bool{},
		Decoder: jsontext.NewDecoder(input, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
	}
	switch first, err := r.ReadToken(); {
	case errors.Is(err, io.EOF):
		return fault.Usagef("%s is empty", path)
	case err != nil:
		return r.blame(err)
	case first.Kind() == '{':
		if err := r.entry(); err != nil {
			return err
		}
	case first.Kind() == '[':
		if err := r.entries(); err != nil {
			return err
		}
	default:
		return r.blame(errors.New("the file must hold a list of configurations, [{...}, ...], or one of them"))
	}
	if _, err := r.ReadToken(); err == nil {
		return r.blame(errors.New("more follows the end; put all configurations in one list, [{...}, ...]"))
	} else if !errors.Is(err, io.EOF) {
		return r.blame(err)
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

// blame names the place of a fault.
func (r *reader) blame(err error) error {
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
			return r.blame(err)
		case next.Kind() == ']':
			return nil
		case next.Kind() != '{':
			r.inEntry = true
			return r.blame(errors.New(`a configuration must be an object, such as {"pattern": [0, 4, 8]}`))
		case len(r.configs) == mostEntries:
			return r.blame(fmt.Errorf("the file has over %d configurations, which is the limit", mostEntries))
		}
		if err := r.entry(); err != nil {
			return err
		}
	}
}

// entry reads an object from after its opening brace.
func (r *reader) entry() error {
	r.inEntry = true
	e, seen := r.defaults.clone(), map[*bench.Param]bool{}
	e.origin = r.origin(0)
	for {
		token, err := r.ReadToken()
		if err != nil {
			return r.blame(err)
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		name := keyName(key)
		switch p := keys[name]; {
		case p == nil && !isCondition(name):
			r.warnOf(key)
			err = r.SkipValue()
		case r.PeekKind() == 'n':
			err = r.SkipValue()
		case p == nil:
			err = r.condition(name)
		case seen[p]:
			err = errors.New("it is given twice")
		default:
			seen[p], err = true, r.value(&e, p)
		}
		if err != nil {
			return r.blame(fmt.Errorf("%.40q: %w", key, err))
		}
	}
	// A pattern's delta beats the entry's, but only if the pattern is the entry's too.
	for slot := range slots {
		if seen[patternParams[slot]] {
			e.implied[slot] = e.patterns[slot].Delta
			seen[deltaParams[slot]] = seen[deltaParams[slot]] || e.implied[slot] != 0
		} else if seen[deltaParams[slot]] {
			e.implied[slot] = 0
		}
	}
	for _, p := range keys {
		r.inherited[p] = r.inherited[p] || !seen[p]
	}
	e.workSizeGiven = e.workSizeGiven || seen[workSize.Param]
	r.inEntry = false
	return r.add(e)
}

func (r *reader) warnOf(key string) {
	if r.unknown[key] || len(r.unknown) == mostUnknown {
		return
	}
	r.unknown[key] = true
	advice := fault.Suggest(key, slices.Sorted(maps.Keys(keys)))
	r.warn("%sthe unknown key %.40q is ignored%s", r.origin(0), key, advice)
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

func (r *reader) value(e *entry, p *bench.Param) error {
	token, err := r.ReadToken()
	if err != nil {
		return err
	}
	kind, slot := token.Kind(), slices.Index(patternParams[:], p)
	switch {
	case slot >= 0 && kind == '[':
		e.patterns[slot], err = r.indices()
	case slot >= 0 && kind == '"':
		e.patterns[slot], err = pattern.Parse(token.String())
	case slot >= 0:
		err = errors.New(`it must be a list such as [0, 4, 8], or a string such as "UNIFORM:8:1"`)
	case p == atomicWrites.Param && kind != '[' && kind != '{':
		e.atomic, err = switchedOn(token.String())
	case kind != '"' && kind != '0':
		err = errSingle
	case p == configName.Param:
		e.name = token.String()
	case p == kernelName.Param:
		if e.kernel = strings.ToLower(strings.TrimSpace(token.String())); !slices.Contains(p.Choices, e.kernel) {
			err = fmt.Errorf("%.40q is not one of %s", token.String(), strings.Join(p.Choices, ", "))
		}
	default:
		e.numbers[p], err = within(p, token.String())
	}
	return err
}

// within reads a number in the range of its flag.
func within(p *bench.Param, text string) (int64, error) {
	n, err := pattern.Number(text)
	switch {
	case err != nil:
	case float64(n) < p.Min:
		err = fmt.Errorf("%d is too small; the least is %.0f", n, p.Min)
	case p.Max > 0 && float64(n) > p.Max:
		err = fmt.Errorf("%d is too large; the limit is %.0f", n, p.Max)
	}
	return n, err
}

// indices reads a list from after its opening bracket.
func (r *reader) indices() (pattern.Pattern, error) {
	var indices []int64
	for r.PeekKind() != ']' {
		text, err := r.ReadValue()
		if err != nil {
			return pattern.Pattern{}, err
		}
		if text[0] == '"' {
			text = bytes.TrimSpace(text[1 : len(text)-1])
		}
		index, err := pattern.Number([]byte(text))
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
