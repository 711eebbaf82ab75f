// Package mdtrace supplies neighbour lists of molecular dynamics: those that MD-Bench's index tracer
// writes, and those of a lattice. A list is streamed, so that only its user holds it in memory.
package mdtrace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
)

// The limits. Atoms stay within a 32-bit index even where each takes four elements.
const (
	maxAtoms      = 1 << 29
	maxNeighbours = 1 << 20
	maxBytes      = 8 << 30
)

// Header is the size of a list.
type Header struct {
	Local    int // atoms that have neighbours
	Ghosts   int // further atoms, which only are neighbours
	Capacity int // the most neighbours that an atom may have
}

// Atoms counts local atoms and ghosts. Every index is below it.
func (h Header) Atoms() int { return h.Local + h.Ghosts }

// Visitor is given each local atom in turn. The neighbours are valid only during the call.
type Visitor func(atom int, neighbours []int32)

// List is one neighbour list.
type List struct {
	Header
	Path string // empty for a lattice
	// Walk visits the list. It never leaves the bounds of the Header.
	Walk func(Visitor) error
}

// Open checks the files of steps 0, every, 2*every and so on up to last, and returns their lists.
// It calls progress for each atom that it reads.
func Open(prefix string, last, every int, progress func()) ([]List, error) {
	var lists []List
	for step := 0; step <= last; step += every {
		path := fmt.Sprintf("%s_%d.out", prefix, step)
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fault.Usagef("%s is missing: it is the list of step %d; %s", path, step, missingFileAdvice(prefix, step, every))
		case err != nil:
			return nil, fault.With(fault.Usage, err)
		case !info.Mode().IsRegular():
			return nil, fault.Usagef("%s is not a regular file, which a trace must be, since it is read twice", path)
		case info.Size() > maxBytes:
			return nil, fault.Usagef("%s has %s; the limit is %s", path, number.FormatSize(info.Size()), number.FormatSize(maxBytes))
		}
		lists = append(lists, List{Path: path})
	}
	found := false
	for i := range lists {
		l := &lists[i]
		header, err := readFile(l.Path, nil, func(_ int, neighbours []int32) {
			found = found || len(neighbours) > 0
			progress()
		})
		if err != nil {
			return nil, err
		}
		l.Header, l.Walk = header, func(visit Visitor) error {
			_, err := readFile(l.Path, &header, visit)
			return err
		}
	}
	if !found {
		return nil, fault.Usagef("no atom in %s_*.out has a neighbour, so there is nothing to gather", prefix)
	}
	return lists, nil
}

func missingFileAdvice(prefix string, step, every int) string {
	if step > 0 {
		return fmt.Sprintf("give --timesteps %d to stop at the last one, or the --reneigh that the trace was written with", step-every)
	}
	if ending := regexp.MustCompile(`_(\d+(\.out)?)?$`).FindStringIndex(prefix); ending != nil {
		return "give the part that the files' names share: --trace " + prefix[:ending[0]]
	}
	return "--trace takes the files' path up to _0.out, such as run/index_tracer"
}

func readFile(path string, expected *Header, visit Visitor) (Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return Header{}, fault.With(fault.Usage, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	p := parser{expected: expected, visit: visit}
	if err := p.parse(file); err != nil {
		return Header{}, fault.Usagef("%s:%d: %w", path, max(1, p.line), err)
	}
	return p.Header, nil
}
