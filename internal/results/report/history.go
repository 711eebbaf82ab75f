package report

import (
	"cmp"
	"fmt"
	"maps"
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

// setting is what a row was asked to measure, and on what. Hosts and the versions of software are left
// out: a history is there to show what they change.
func (r row) setting() record.Values {
	values, launches, sources := maps.Clone(r.Params), r.run.Launches(), []record.Result{*r.Result}
	if r.Bench == record.SuiteBench && r.run.Suite != nil {
		values["file"] = record.Text(fmt.Sprintf("%.8s", r.run.Suite.SHA256))
		sources = r.run.Results
	} else if r.Part >= 0 && r.Part < len(launches) {
		launches = launches[r.Part:][:1]
	}
	found := map[string][]string{}
	for _, res := range sources {
		if res.GPUs != nil {
			found["gpu"] = append(found["gpu"], res.GPUs.Model)
		}
	}
	for _, p := range launches {
		found["ranks"] = append(found["ranks"], fmt.Sprint(p.Launch.Ranks))
		found["abi"] = append(found["abi"], p.Launch.ABI)
		for _, node := range p.Nodes {
			found["processor"] = append(found["processor"], node.Processor)
		}
		found["nodes"] = append(found["nodes"], fmt.Sprint(len(record.Hosts(p.Nodes))))
	}
	for name, all := range found {
		values[name] = record.Text(strings.Trim(strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ","), ","))
	}
	if threads, ok := r.Info["threads"]; ok { // which may come from OMP_NUM_THREADS or the mask
		values["threads"] = threads
	}
	return values
}
