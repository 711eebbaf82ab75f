package mdtrace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"gobench/internal/base/text"
)

// maxLineBytes has room for 100,000 neighbours, where MD-Bench writes a vector of them.
const maxLineBytes = 1 << 20

// parser reads lines of four kinds:
//
//	N: local ghosts capacity    once, first
//	A: i                        opens each local atom, in order
//	I: k k k                    adds neighbours to it
//	D: ...                      differences of those, which follow the atom's I lines
type parser struct {
	Header
	expected *Header // that of an earlier reading
	visit    Visitor

	line    int
	opened  int     // atoms so far
	row     []int32 // of the current atom
	numbers []int32

	// The current atom should have D lines once it has an I line with two or more indices.
	needsD, hasD    bool
	withD, withoutD int // count the earlier atoms that should have had them
}

func (p *parser) parse(from io.Reader) error {
	const chunk = 256 << 10
	lines := bufio.NewScanner(text.NewReader(bufio.NewReaderSize(from, chunk)))
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		p.line++
		if err := p.parseLine(lines.Bytes()); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		p.line++
		return fmt.Errorf("the line is longer than the limit of %d MiB", maxLineBytes>>20)
	} else if err != nil {
		return err
	}
	return p.finish()
}

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func skipBlanks(fields []byte) []byte {
	for len(fields) > 0 && blank(fields[0]) {
		fields = fields[1:]
	}
	return fields
}

func (p *parser) parseLine(line []byte) error {
	line = skipBlanks(line)
	if len(line) == 0 {
		return nil
	}
	var kind byte
	rest := skipBlanks(line[1:])
	if len(rest) > 0 && rest[0] == ':' {
		kind, rest = line[0]&^('a'-'A'), rest[1:]
	}
	switch {
	case kind == 'N':
		return p.header(rest)
	case p.Local == 0:
		return fmt.Errorf("a trace begins with \"N: local ghosts capacity\", not %.40q", line)
	case kind == 'A':
		return p.beginAtom(rest)
	case kind != 'I' && kind != 'D':
		return fmt.Errorf("%.40q is not a line of a trace, which has N, A, I or D and a colon in front", line)
	case p.opened == 0:
		return errors.New("this line comes before the first atom's \"A: 0\"")
	case kind == 'I':
		return p.neighbours(rest)
	}
	p.hasD = true
	return nil
}

// appendNumbers reads blank-separated numbers below the limit, which is at most 2^30. It returns the
// first word that is not one.
func appendNumbers(list []int32, fields []byte, limit int) (_ []int32, bad []byte) {
	for i := 0; i < len(fields); i++ {
		start, n := i, 0
		for ; i < len(fields) && fields[i]-'0' <= 9 && n < limit; i++ {
			n = 10*n + int(fields[i]-'0')
		}
		if n >= limit || i < len(fields) && !blank(fields[i]) {
			for i < len(fields) && !blank(fields[i]) {
				i++
			}
			return list, fields[start:i]
		}
		if i > start {
			list = append(list, int32(n))
		}
	}
	return list, nil
}

// badNumber explains a word that appendNumbers returned. `above` describes the limit, for one that is too large.
func badNumber(what string, word []byte, above string) error {
	digits, negative := bytes.CutPrefix(word, []byte("-"))
	switch {
	case len(digits) == 0 || len(bytes.Trim(digits, "0123456789")) > 0:
		return fmt.Errorf("%s %.40q is not a whole number", what, word)
	case negative:
		return fmt.Errorf("%s %.40s is negative", what, word)
	}
	return fmt.Errorf("%s %.40s is %s", what, word, above)
}

func (p *parser) header(fields []byte) error {
	numbers, bad := appendNumbers(nil, fields, maxAtoms+1)
	switch {
	case p.Local > 0:
		return errors.New("a second N line; each step has a file of its own")
	case bad != nil && bytes.IndexByte(bytes.TrimSpace(fields), '\r') >= 0:
		return errors.New("the lines end in a bare carriage return; save the file with LF or CRLF")
	case bad != nil:
		return badNumber("the count", bad, fmt.Sprint("above the limit of ", maxAtoms))
	case len(numbers) != 3:
		return fmt.Errorf("the N line needs 3 numbers (local atoms, ghosts and the capacity of a row), not %d", len(numbers))
	}
	switch h := (Header{int(numbers[0]), int(numbers[1]), int(numbers[2])}); {
	case h.Local == 0 || h.Capacity == 0:
		return errors.New("the N line must give at least 1 local atom and a capacity of at least 1")
	case h.Atoms() > maxAtoms:
		return fmt.Errorf("%d atoms are above the limit of %d", h.Atoms(), maxAtoms)
	case h.Capacity > maxNeighbours:
		return fmt.Errorf("a capacity of %d is above the limit of %d", h.Capacity, maxNeighbours)
	case p.expected != nil && h != *p.expected:
		return errors.New("the file has changed since the run began")
	default:
		p.Header = h
		return nil
	}
}

func (p *parser) beginAtom(fields []byte) error {
	var bad []byte
	p.numbers, bad = appendNumbers(p.numbers[:0], fields, p.Local)
	switch {
	case bad != nil:
		return badNumber("atom", bad, fmt.Sprintf("beyond the %d local atoms of the N line", p.Local))
	case len(p.numbers) != 1:
		return fmt.Errorf("an A line needs 1 number, not %d; is the file cut off?", len(p.numbers))
	case int(p.numbers[0]) != p.opened:
		return fmt.Errorf("atom %d is out of order, after %d atoms; is the file cut off?", p.numbers[0], p.opened)
	}
	if p.opened > 0 {
		p.visit(p.opened-1, p.row)
	}
	if p.needsD && p.hasD {
		p.withD++
	} else if p.needsD {
		p.withoutD++
	}
	p.opened, p.row, p.needsD, p.hasD = p.opened+1, p.row[:0], false, false
	return nil
}

func (p *parser) neighbours(fields []byte) error {
	var bad []byte
	before := len(p.row)
	p.row, bad = appendNumbers(p.row, fields, p.Atoms())
	switch {
	case bad != nil:
		return badNumber("index", bad, fmt.Sprintf("beyond the %d local and ghost atoms of the N line", p.Atoms()))
	case len(p.row) > p.Capacity:
		return fmt.Errorf("atom %d has more neighbours than the capacity of %d in the N line", p.opened-1, p.Capacity)
	}
	p.needsD = p.needsD || len(p.row)-before > 1
	return nil
}

func (p *parser) finish() error {
	// Nothing counts an atom's neighbours, so only its missing D lines show a cut within the last one.
	// It takes this many atoms to tell that a file's writer always adds them.
	const enoughAtoms = 8
	switch {
	case p.Local == 0:
		return errors.New("the file is empty")
	case p.opened < p.Local:
		return fmt.Errorf("the file is cut off: it has %d of the %d local atoms of its N line", p.opened, p.Local)
	case p.needsD && !p.hasD && p.withoutD == 0 && p.withD >= enoughAtoms:
		return errors.New("the file is cut off: its last atom lacks the D lines that end all others")
	}
	p.visit(p.opened-1, p.row)
	return nil
}
