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
// 2,000 nodes takes an eighth of it. Only tests change it.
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
	whole := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = whole.ReadFrom(input)
	if int64(whole.Len()) > mostBytes { // a pipe has no size to go by
		return nil, tooLarge(path)
	}
	return whole.Bytes(), err
}

// WriteJSON writes the document that --format json prints and the workspace stores, without secrets. To stay
// within the limit it gives up details, but no statistic. If that is not enough, it writes nothing and returns ErrTooLarge.
func (r *Record) WriteJSON(w io.Writer) error {
	err := r.writeIfItFits(w)
	if errors.Is(err, ErrTooLarge) {
		r = r.without("samples", dropSamples)
		err = r.writeIfItFits(w)
	}
	if errors.Is(err, ErrTooLarge) {
		err = r.without("link matrices", dropLinks).writeIfItFits(w)
	}
	return err
}

func (r *Record) writeIfItFits(w io.Writer) error {
	const rowStart = "\n       "
	rest, encoded := *r, bytes.Buffer{}
	var taken matrices
	rest.Results, taken = takeMatrices(r.Results)
	if err := text.WriteJSON(&encoded, &rest); err != nil {
		return err
	}
	document := HideSecrets(encoded.Bytes())
	if !taken.fit(document, rowStart, mostBytes) {
		return tooLarge("this run")
	}
	_, err := taken.write(w, document, rowStart)
	return err
}

// without returns a copy of the record that lacks a detail, with a warning on each result that had it.
func (r *Record) without(detail string, drop func(*Metric) (had bool)) *Record {
	warning := fmt.Sprintf("the %s are left out, to keep the record within %s", detail, number.FormatSize(mostBytes))
	less := *r
	less.Results = slices.Clone(r.Results)
	for i := range less.Results {
		res, lost := &less.Results[i], false
		res.Metrics = maps.Clone(res.Metrics)
		for name, m := range res.Metrics {
			lost = drop(&m) || lost
			res.Metrics[name] = m
		}
		if lost {
			res.Warnings = append(slices.Clip(res.Warnings), warning)
		}
	}
	return &less
}

func dropSamples(m *Metric) bool {
	had := m.Samples != nil
	m.Samples = nil
	if m.Ranks != nil && m.Ranks.Samples != nil {
		ranks := *m.Ranks
		ranks.Samples = nil
		m.Ranks, had = &ranks, true
	}
	return had
}

func dropLinks(m *Metric) bool {
	had := m.Links != nil || m.Matrix != nil
	m.Links, m.Matrix = nil, nil
	return had
}
