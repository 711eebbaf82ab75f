package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/results/record"
)

// histories follow rows through three or more runs: every score, and of a table its first and last.
func histories(rows []row) (charts []chart) {
	const leastRuns = 3
	params := append(withinRuns(rows), record.SizeParam)
	tracks := slices.DeleteFunc(groupBy(rows, func(r row) string { return r.name(params) + r.axis().label }),
		func(track []row) bool { return len(groupBy(track, byRun)) < leastRuns })
	if len(tracks) > 2 && rows[0].Bench != record.SuiteBench {
		tracks = [][]row{tracks[0], tracks[len(tracks)-1]}
	}
	for _, track := range tracks {
		charts = append(charts, history(strings.TrimSuffix("history: "+track[0].name(params), ": "), track))
	}
	return charts
}

// history draws a line for each setting, so that a change of setting cannot pass for one of the machine.
func history(title string, track []row) chart {
	c := chart{title: title, caption: caption(track[0]), x: axis{label: "started (UTC)", scale: dates}, y: track[0].axis()}
	lines := groupBy(track, func(r row) string { return r.setting().String() })
	if len(lines) > len(palette) {
		slices.SortStableFunc(lines, func(a, b []row) int { return a[len(a)-1].run.Started.Compare(b[len(b)-1].run.Started) })
		c.caption += fmt.Sprintf(" Of %d settings, these are the latest.", len(lines))
		lines = lines[len(lines)-len(palette):]
	}
	var settings []record.Values
	for _, line := range lines {
		settings = append(settings, line[0].setting())
	}
	differing := record.Varying(settings)
	for i, line := range lines {
		s := series{joined: true, colour: len(palette) - 1}
		if len(lines) > 1 {
			s.name, s.colour = fmt.Sprint("setting ", i+1), i
			c.caption += fmt.Sprintf(" Setting %d: %s.", i+1, cmp.Or(settings[i].Only(differing).String(), "the defaults"))
		}
		for _, r := range line {
			s.points = append(s.points, r.at(float64(r.run.Started.UnixMilli())/1e3))
		}
		c.series = append(c.series, s)
	}
	c.caption = strings.TrimSpace(c.caption)
	return c
}

func (r row) setting() record.Values { return r.run.Conditions(r.Result) }
