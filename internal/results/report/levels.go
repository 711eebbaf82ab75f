package report

import (
	"cmp"
	"slices"

	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// withLevels returns the newest of some rows that has levels, or else nil.
func withLevels(rows []row) *row {
	for _, r := range slices.Backward(rows) {
		if r.Levels != nil {
			return &r
		}
	}
	return nil
}

// addLevels shades the caches on a size sweep: those that the first curve found, or else those that its rows fit in.
func addLevels(c *plot.Chart, lines []line, at func(row) float64) {
	whose := ""
	if len(lines) > 1 {
		whose = " of " + lines[0].name
	}
	if r := withLevels(lines[0].rows); r != nil {
		for _, l := range r.Levels {
			if l.From > 0 {
				c.Zones = append(c.Zones, plot.Zone{From: float64(l.From), To: float64(l.To), Label: l.Name})
			}
			if l.Bytes > 0 {
				c.Guides = append(c.Guides, plot.Guide{Vertical: true, At: float64(l.Bytes), Colour: plot.Ink})
			}
			if l.SystemBytes > 0 {
				c.Guides = append(c.Guides, plot.Guide{Vertical: true, At: float64(l.SystemBytes), Dashed: true})
			}
		}
		c.Caption = join(" ", c.Caption, "Shaded: the levels"+whose+". Solid lines: their measured sizes. Dashed: the sizes that the system reports.")
		return
	}
	rows := slices.SortedStableFunc(slices.Values(lines[0].rows), func(a, b row) int { return cmp.Compare(at(a), at(b)) })
	from := at(rows[0])
	for _, same := range ordered.GroupBy(rows, func(r row) record.Value { return r.Info["level"] }) {
		if name, to := same[0].Info["level"].String(), at(same[len(same)-1]); name != "" {
			c.Zones, from = append(c.Zones, plot.Zone{From: from, To: to, Label: name}), to
		}
	}
	if c.Zones != nil {
		c.Caption = join(" ", c.Caption, "Shaded: the cache that each size"+whose+" fits in, as the system reports it.")
	}
}

// levelTables has the newest levels of each side and case.
func levelTables(rows []row) (tables []table) {
	for _, same := range ordered.GroupBy(rows, row.sideAndCase) {
		r := withLevels(same)
		if r == nil {
			continue
		}
		t := table{
			Title: join(", ", "Levels of "+cmp.Or(r.Case, r.Bench), r.side.name),
			Head:  append(cells("Level"), numbers("Measured size", "Reported size", "Latency", "Bandwidth")...),
		}
		for _, l := range r.Levels {
			t.Rows = append(t.Rows, append(cells(l.Name), numbers(orDash(float64(l.Bytes), "B"), orDash(float64(l.SystemBytes), "B"), orDash(l.Latency, "s"), orDash(l.Bandwidth, "B/s"))...))
		}
		tables = append(tables, t)
	}
	return tables
}
