package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/base/text"
)

// mostBytes limits a record or a journal, for reading and writing alike. A check of all links between
// 2,000 nodes takes under a fifth of it. Only tests change it.
var mostBytes int64 = 1 << 30

// ErrTooLarge is the error for a record past the limit.
var ErrTooLarge = errors.New("larger than the limit")

func tooLarge(what string) error {
	return fmt.Errorf("%s is %w of %s for a record", what, ErrTooLarge, number.FormatSize(mostBytes))
}

// readLimited returns the bytes of a file or a pipe, and reads no further once they cannot be a record.
func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > mostBytes {
		return nil, tooLarge(path)
	}
	input := bufio.NewReader(io.LimitReader(f, mostBytes+1))
	start, _ := input.Peek(64) // a failure comes again below
	start, _ = text.Decode(start)
	start = bytes.TrimSpace(start)
	if len(start) > 0 && start[0] != '{' {
		return nil, fmt.Errorf("%s is not a gobench record: it begins with %.20q, not with {", path, start)
	}
	if info.Mode().IsRegular() {
		whole := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		_, err := whole.ReadFrom(input)
		return whole.Bytes(), err
	}
	data, err := io.ReadAll(input)
	if int64(len(data)) > mostBytes {
		return nil, tooLarge(path)
	}
	return data, err
}

// limited refuses the first write that would pass the limit, whole, and all that follow it.
type limited struct {
	io.Writer
	written int64
}

func (l *limited) Write(data []byte) (int, error) {
	l.written += int64(len(data))
	if l.written > mostBytes {
		return 0, tooLarge("this run")
	}
	return l.Writer.Write(data)
}

// journalFile stops growing at the limit. That is no error, since the record may still fit without
// its samples; until that is stored, the run reads as incomplete.
type journalFile struct {
	*os.File
	limit limited
}

func (f *journalFile) Write(line []byte) (int, error) {
	f.limit.Writer = f.File
	n, err := f.limit.Write(line)
	if errors.Is(err, ErrTooLarge) {
		return len(line), nil
	}
	return n, err
}

// details are what a record gives up to stay within the limit, in this order. No statistic is lost.
var details = []struct {
	name string
	drop func(*Metric) (had bool)
}{
	{"samples", func(m *Metric) bool {
		had := m.Samples != nil
		m.Samples = nil
		if m.Ranks != nil && m.Ranks.Samples != nil {
			ranks := *m.Ranks
			ranks.Samples = nil
			m.Ranks, had = &ranks, true
		}
		return had
	}},
	{"link matrices", func(m *Metric) bool {
		had := m.Links != nil
		m.Links = nil
		return had
	}},
}

// writeLimited calls write, which must hand over its document in one piece, with less detail until it fits.
func (r *Record) writeLimited(w io.Writer, write func(io.Writer, *Record) error) error {
	err := write(&limited{Writer: w}, r)
	less := *r
	for _, detail := range details {
		if !errors.Is(err, ErrTooLarge) {
			break
		}
		warning := fmt.Sprintf("the %s are left out, to keep the record within %s", detail.name, number.FormatSize(mostBytes))
		less.Results = slices.Clone(less.Results)
		for i := range less.Results {
			res, lost := &less.Results[i], false
			res.Metrics = maps.Clone(res.Metrics)
			for name, m := range res.Metrics {
				lost = detail.drop(&m) || lost
				res.Metrics[name] = m
			}
			if lost {
				res.Warnings = append(slices.Clip(res.Warnings), warning)
			}
		}
		err = write(&limited{Writer: w}, &less)
	}
	return err
}
