package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
	"gobench/internal/results/stats"
)

// row is a checked result of one launch.
type row struct {
	*record.Result
	launch *record.LaunchFigures
	side   side
	// setting is its parameters, and all else that must be the same for two rows to count as repeats.
	setting record.Values
	// ofFleet says that the sections on hosts show it.
	ofFleet bool
}

// The keys that a setting has beside the parameters. Variables begin with $.
const (
	libraryKey  = "library"
	labelPrefix = "label."
)

func rowsOf(runs []*run) (rows []row) {
	labels := tellingLabels(runs)
	for _, r := range runs {
		fleets := map[int]bool{}
		for _, h := range r.CheckedHosts() {
			fleets[h.Point] = true
		}
		sides := experimentSides(r)
		for _, l := range r.ByLaunch() {
			s, inRound := sides[l.Figures[0].Part]
			if sides == nil {
				s = r.side
			} else if !inRound {
				continue
			}
			shared := launchSetting(l.Run, labels)
			for i := range l.Figures {
				res := &l.Figures[i]
				if _, has := res.Metrics[res.Headline]; has {
					rows = append(rows, row{res, &l, s, rowSetting(res, shared), fleets[res.Point]})
				}
			}
		}
	}
	return rows
}

// experimentSides gives the side of each launch that counts in an experiment, or nil for another run.
func experimentSides(r *run) map[int]side {
	if r.Experiment == nil {
		return nil
	}
	sides := map[int]side{}
	for _, parts := range r.Experiment.Rounds {
		for i, part := range parts[:min(len(parts), len(r.Experiment.Sides))] {
			sides[part] = side{i, join(", ", r.side.name, r.Experiment.Sides[i].Name)}
		}
	}
	return sides
}

// tellingLabels are those that sort the runs into a few groups. One that numbers them says nothing of their setting, and
// sides have been chosen already.
func tellingLabels(runs []*run) (names []string) {
	values := map[string]map[string]bool{}
	for _, r := range runs {
		for name, value := range r.Labels {
			if values[name] == nil {
				values[name] = map[string]bool{}
			}
			values[name][value] = true
		}
	}
	for name, seen := range values {
		if runs[0].side.name == "" && len(seen) <= plot.MostSeries {
			names = append(names, name)
		}
	}
	return names
}

func launchSetting(r *record.Record, labels []string) record.Values {
	setting := record.Values{libraryKey: record.Text(libraryOf(r)), "nodes": record.Int(len(record.Hosts(r.Nodes)))}
	if len(r.Nodes) > 0 {
		setting["processor"] = record.Text(r.Nodes[0].Processor)
	}
	for name, value := range compare.Variables(r) {
		setting["$"+name] = record.Text(value)
	}
	for _, name := range labels {
		setting[labelPrefix+name] = record.Text(r.Labels[name])
	}
	return setting
}

func rowSetting(res *record.Result, ofLaunch record.Values) record.Values {
	setting := make(record.Values, len(ofLaunch)+len(res.Params)+1)
	maps.Copy(setting, ofLaunch)
	maps.Copy(setting, res.Params)
	delete(setting, record.SideParam)
	if threads, ok := res.Info["threads"]; ok { // which may come from OMP_NUM_THREADS or the mask
		setting["threads"] = threads
	}
	if res.GPUs != nil {
		setting["gpu"] = record.Text(res.GPUs.Model)
	}
	return setting
}

func (r row) metric() record.Metric { return r.Metrics[r.Headline] }
func (r row) sideKey() string       { return r.side.name }
func (r row) runKey() string        { return r.side.name + "\x00" + r.launch.Run.ID }
func (r row) sideAndCase() string   { return r.side.name + "\x00" + r.Case + "\x00" }

// key is the same for rows that agree in the named values.
func (r row) key(names []string) string {
	var key strings.Builder
	for _, name := range names {
		key.WriteString(r.setting[name].String())
		key.WriteByte(0)
	}
	return key.String()
}

// varyingWithin names the values that differ between rows of one group.
func varyingWithin(rows []row, group func(row) string) []string {
	names := map[string]bool{}
	for _, same := range ordered.GroupBy(rows, group) {
		first := same[0].setting
		for _, r := range same[1:] {
			for name, value := range r.setting {
				if first[name] != value {
					names[name] = true
				}
			}
			for name := range first {
				if _, has := r.setting[name]; !has {
					names[name] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// telling orders names by how much they say to a reader, and leaves out each that follows from the others and the group.
func telling(rows []row, names []string, group func(row) string) []string {
	if len(names) == 0 {
		return nil
	}
	first := rows[0]
	rank := func(name string) int {
		return slices.Index([]bool{
			strings.HasPrefix(name, labelPrefix), slices.Contains(first.Axes, name), name == "ranks", slices.Contains(first.launch.Run.Swept, name),
			name == libraryKey, name == "gpu" || name == "threads", !strings.HasPrefix(name, "$"), true,
		}, true)
	}
	names = slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return rank(a) - rank(b) })
	var distinct []row
	for _, same := range ordered.GroupBy(rows, func(r row) string { return group(r) + r.key(names) }) {
		distinct = append(distinct, same[0])
	}
	for i := len(names) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(names), i, i+1)
		if len(ordered.GroupBy(distinct, func(r row) string { return group(r) + r.key(fewer) })) == len(distinct) {
			names = fewer
		}
	}
	return names
}

// sideNames adds to each side's name what sets it apart, such as its library.
func sideNames(rows []row) map[side]string {
	var firsts []row
	for _, same := range ordered.GroupBy(rows, row.sideKey) {
		firsts = append(firsts, same[0])
	}
	within, everything := varyingWithin(rows, row.sideKey), func(row) string { return "" }
	between := slices.DeleteFunc(varyingWithin(firsts, everything), func(name string) bool { return slices.Contains(within, name) })
	between = telling(firsts, between, everything)
	names := map[side]string{}
	for _, r := range firsts {
		names[r.side] = r.side.name
		if differs := describe(r.setting, between); differs != "" && r.side.name != "" && !strings.Contains(r.side.name, differs) {
			names[r.side] += " (" + differs + ")"
		}
	}
	return names
}

// summarise makes one point of the repeats of a row. Its interval always belongs to its figure: it is the spread of
// the launches, or for a lone median that median's interval.
func summarise(repeats []row, compared bool) (p plot.Point, launches int) {
	m := repeats[0].metric()
	write := func(v float64) string { return number.Human(v, m.Unit) }
	if len(repeats) == 1 && !compared {
		p.Y, p.Tip = m.Value, write(m.Value)
		if m.N > 1 {
			p.Tip += fmt.Sprintf(" (%s of %d samples)", cmp.Or(m.Stat, "figure"), m.N)
		}
		if len(m.CI95) == 2 && m.Value == m.Median {
			p.Low, p.High = m.CI95[0], m.CI95[1]
			p.Tip += "\n95% interval in this launch: " + write(p.Low) + " to " + write(p.High)
		}
		p.Tip = join("\n", p.Tip, repeats[0].Info["cause"].String())
		return p, 1
	}
	var figures []float64
	for _, ofLaunch := range ordered.GroupBy(repeats, func(r row) string { return r.launch.ID }) {
		var own []float64 // a point that one launch measures twice counts once
		for _, r := range ofLaunch {
			own = append(own, compare.Figure(r.metric()))
		}
		figures = append(figures, stats.Sort(own).Median())
	}
	sorted := stats.Sort(figures)
	p.Y, p.Tip = sorted.Median(), write(sorted.Median())
	if p.Low, p.High = middle(sorted); len(sorted) > 1 {
		p.Tip += fmt.Sprintf(" (median of %d launches)\nall launches: %s to %s", len(sorted), write(sorted.Min()), write(sorted.Max()))
	}
	return p, len(sorted)
}

// middle leaves out a tenth at each end, so that one stalled launch among many does not set a band.
func middle(s stats.Sorted) (low, high float64) { return s[len(s)/10], s[len(s)-1-len(s)/10] }

// spreadCaption explains the marks and bands of summarise.
func spreadCaption(first row, launches int, compared, spans bool) string {
	switch m := first.metric(); {
	case launches >= 10:
		return fmt.Sprintf("The median of up to %d launches, and the range of the middle 80%% of them.", launches)
	case launches > 1:
		return fmt.Sprintf("The median of up to %d launches, and their range.", launches)
	case compared:
		return "One launch of each side."
	case spans:
		return "The median, with its 95% interval within this launch. Another launch may lie outside it."
	case m.N > 1 && m.Stat != "":
		return "The " + m.Stat + " of the samples, as in the table."
	}
	return ""
}
