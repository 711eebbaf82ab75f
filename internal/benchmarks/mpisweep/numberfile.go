package mpisweep

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/platform/job"
)

// numberPair is a line of OSU's files for -N and -D.
type numberPair struct {
	A, B int32
	Line int
}

const mostLines = 1 << 20

// brokenCell matches what a spreadsheet saves for a formula that failed, which would pass for a comment.
var brokenCell = regexp.MustCompile(`^[\s"]*(#[\p{Lu}/0]+[!?]|#N/?[AV]\b)`)

// readPairsAll reads a file on rank 0, where check may refuse it. The form names the two numbers of a line.
func (s *sweep) readPairsAll(flag, path, form string, check func([]numberPair) error) ([]numberPair, error) {
	var pairs []numberPair
	read := func() error {
		file, err := os.Open(path)
		if err != nil {
			return fault.Usagef("%s: %v", flag, err)
		}
		defer func() { _ = file.Close() }() // it was only read
		if pairs, err = parsePairs(file, form); err == nil {
			err = check(pairs)
		}
		if err != nil {
			return fault.Usagef("%s: %s: %v", flag, path, err)
		}
		return nil
	}
	var err error
	if s.Rank == 0 {
		err = read()
	}
	if err := s.Run.All.Agree(err); err != nil {
		return nil, err
	}
	return job.FromRankZero(s.Run.All.Group, pairs), nil
}

func parsePairs(from io.Reader, form string) (pairs []numberPair, err error) {
	lines, number := bufio.NewScanner(text.NewReader(from)), 1
	for ; lines.Scan(); number++ {
		if number > mostLines {
			return nil, fmt.Errorf("the limit is %d lines", mostLines)
		}
		if cell := brokenCell.FindStringSubmatch(lines.Text()); cell != nil {
			return nil, fmt.Errorf("line %d begins with %s, a spreadsheet's error; mend the cell or, if it is a comment, put a space after #", number, cell[1])
		}
		line, _, _ := strings.Cut(lines.Text(), "#")
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(`,;"`, r) || unicode.IsSpace(r) })
		if len(words) == 0 {
			continue
		}
		a, badA := strconv.ParseUint(words[0], 10, 31)
		b, badB := strconv.ParseUint(words[len(words)-1], 10, 31)
		if len(words) != 2 || badA != nil || badB != nil {
			return nil, fmt.Errorf("line %d is %.40q, and should be %s: two whole numbers from 0 and under 2^31, or a comment after #", number, line, form)
		}
		pairs = append(pairs, numberPair{int32(a), int32(b), number})
	}
	switch {
	case lines.Err() != nil:
		return nil, fmt.Errorf("line %d: %w", number, lines.Err())
	case pairs == nil:
		return nil, fmt.Errorf("there is no line of the form %s", form)
	}
	return pairs, nil
}
