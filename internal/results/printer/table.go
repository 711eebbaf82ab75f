package printer

import (
	"errors"
	"io"

	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/levels"
	"gobench/internal/results/record"
)

// Table is the format for people, and the layout of a benchmark that has no other.
const Table = "table"

var errIncomplete = errors.New("a result lacks something that its table needs")

// tables prints each point with its benchmark's own table, and then the summary and the scores.
type tables struct {
	out     io.Writer
	record  *record.Record
	lookup  Lookup
	rows    []record.Result // of the table that is open
	unknown bool            // some result has no table, so even a single point ends with the summary
	err     error
}

// HasRow reports whether a table shows a result. It does not show one that was skipped or could not be measured.
func HasRow(res record.Result) bool { return len(res.Metrics) > 0 || res.Valid }

func (p *tables) Row(res *record.Result) {
	p.unknown = p.unknown || p.lookup(res.Bench) == nil
	if !HasRow(*res) {
		return
	}
	res = res.WithoutSecrets()
	p.draw(res, func(t bench.Table, s *bench.Sheet) {
		if !s.Require(plausibleRanks(s.Record, res)) {
			return
		}
		if len(p.rows) == 0 && p.record.Points > 1 {
			printPointTitle(s, res)
		}
		if len(p.rows) == 0 && t.Head != nil {
			t.Head(s, res)
		}
		if t.Row != nil {
			t.Row(s, res)
		}
	})
	p.rows = append(p.rows, *res)
}

// plausibleRanks checks the numbers that tables use as lengths and indices.
func plausibleRanks(setting *record.Record, res *record.Result) bool {
	const mostRanks = 1 << 25
	for _, m := range res.Metrics {
		if m.Ranks != nil && m.Ranks.Slowest < 0 {
			return false
		}
	}
	return setting.Launch.Ranks >= 0 && setting.Launch.Ranks <= mostRanks
}

// draw prints a part of a result's table. Once a table has refused the record, none is called again.
func (p *tables) draw(res *record.Result, part func(bench.Table, *bench.Sheet)) {
	b, s := p.lookup(res.Bench), &bench.Sheet{Record: p.record.Setting(res)}
	if b == nil || p.err != nil {
		return
	}
	part(b.Table, s)
	if s.Incomplete {
		p.err = errIncomplete
	}
	_, _ = io.WriteString(p.out, text.Lines(s.String()))
}

func (p *tables) EndPoint() {
	if len(p.rows) > 0 {
		p.draw(&p.rows[0], func(t bench.Table, s *bench.Sheet) {
			if t.Foot != nil {
				t.Foot(s, p.rows)
			}
		})
	}
	p.rows = nil
}

func (p *tables) End() error {
	p.EndPoint()
	r := p.record
	// A card stands in for the summary, unless that has a failure to show.
	if (r.Points > 1 || p.unknown) && len(r.Results) > 0 && (!hasCard(r) || r.Status != record.OK) {
		_, _ = io.WriteString(p.out, summary(r))
	}
	_, _ = io.WriteString(p.out, levels.Tables(r))
	_, _ = io.WriteString(p.out, speedups(r))
	if hasCard(r) {
		_, _ = io.WriteString(p.out, card(r))
	} else if r.Suite != nil {
		_, _ = io.WriteString(p.out, scores(r.Suite, r.Verdict))
	}
	return p.err
}
