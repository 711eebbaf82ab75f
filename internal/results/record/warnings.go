package record

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/ordered"
)

// hostsMark begins the end of a warning that names hosts.
const hostsMark = "; seen on "

// mostNamed bounds each list in a warning.
const mostNamed = 12

// OnHosts adds to a warning the hosts on which its cause was seen, if any.
func OnHosts(warning string, hosts []string) string {
	if len(hosts) == 0 {
		return warning
	}
	if hosts = ordered.Unique(hosts); len(hosts) > mostNamed {
		hosts = append(hosts[:mostNamed], "others")
	}
	return warning + hostsMark + strings.Join(hosts, ", ")
}

// Warning is one that some results of a run carry.
type Warning struct {
	Text string // with the hosts that any of them names
	Rows string // such as "size 8, 64 to 512", and empty if all carry it
}

func (w Warning) String() string {
	if w.Rows == "" {
		return w.Text
	}
	return w.Text + " (" + w.Rows + ")"
}

// Warnings returns each warning of the results once.
func (r *Record) Warnings() (all []Warning) {
	var texts []string
	carriers, hosts := map[string]map[*Result]bool{}, map[string][]string{}
	var points [][]*Result
	for i := range r.Results {
		res := &r.Results[i]
		if len(res.Metrics) == 0 && len(res.Warnings) == 0 {
			continue
		}
		if n := len(points); n == 0 || points[n-1][0].Point != res.Point {
			points = append(points, nil)
		}
		points[len(points)-1] = append(points[len(points)-1], res)
		for _, warning := range res.Warnings {
			text, names, named := strings.Cut(warning, hostsMark)
			if carriers[text] == nil {
				texts, carriers[text] = append(texts, text), map[*Result]bool{}
			}
			carriers[text][res] = true
			if named {
				hosts[text] = append(hosts[text], strings.Split(names, ", ")...)
			}
		}
	}
	for _, text := range texts {
		all = append(all, Warning{OnHosts(text, hosts[text]), namePoints(points, carriers[text])})
	}
	return all
}

// WarningsOf returns each warning of some launches once, with its rows and how many launches had it. The most frequent comes first.
func WarningsOf(launches []LaunchFigures) []string {
	var merged Record
	places, counts := map[string]int{}, map[string]int{}
	for _, l := range launches {
		seen := map[string]bool{}
		for _, res := range l.Figures {
			key := fmt.Sprint(res.Bench, " ", res.Case, " ", res.Params)
			if _, ok := places[key]; !ok {
				row := res
				row.Warnings = nil
				if l.Run.Experiment != nil { // which numbers the points of all its rounds
					row.Point -= l.Figures[0].Point
				}
				places[key], merged.Results = len(merged.Results), append(merged.Results, row)
			}
			row := &merged.Results[places[key]]
			row.Warnings = append(row.Warnings, res.Warnings...)
			for _, warning := range res.Warnings {
				seen[WithoutHosts(warning)] = true
			}
		}
		for text := range seen {
			counts[text]++
		}
	}
	found, all := merged.Warnings(), []string{}
	count := func(w Warning) int { return counts[WithoutHosts(w.Text)] }
	slices.SortStableFunc(found, func(a, b Warning) int { return count(b) - count(a) })
	for _, w := range found {
		if len(launches) > 1 {
			w.Rows = strings.TrimSuffix(fmt.Sprintf("in %d of %d launches; %s", count(w), len(launches), w.Rows), "; ")
		}
		all = append(all, w.String())
	}
	return all
}

// WithoutHosts undoes OnHosts.
func WithoutHosts(warning string) string {
	text, _, _ := strings.Cut(warning, hostsMark)
	return text
}

func namePoints(points [][]*Result, chosen map[*Result]bool) string {
	var parts []string
	whole := 0
	for _, rows := range points {
		if !slices.ContainsFunc(rows, func(res *Result) bool { return chosen[res] }) {
			continue
		}
		names := nameRows(rows, chosen)
		if names == "" {
			whole++
		}
		if len(points) > 1 {
			names = strings.TrimSuffix(fmt.Sprintf("point %d: %s", rows[0].Point, names), ": ")
		}
		parts = append(parts, names)
	}
	if whole == len(points) {
		return ""
	}
	return joinFirst(parts, "; ")
}

// nameRows names the chosen rows of a table by what tells its rows apart. It returns nothing if all are chosen,
// and for a check, whose warnings name their hosts themselves.
func nameRows(rows []*Result, chosen map[*Result]bool) string {
	if slices.ContainsFunc(rows, (*Result).isOfCheckedHost) || !slices.ContainsFunc(rows, func(res *Result) bool { return !chosen[res] }) {
		return ""
	}
	var keys, parts []string
	for _, res := range rows {
		keys = append(keys, res.Axes...)
	}
	keys = slices.DeleteFunc(ordered.Unique(keys), func(key string) bool {
		return !slices.ContainsFunc(rows, func(res *Result) bool { return res.Params[key].String() != rows[0].Params[key].String() })
	})
	cases := slices.ContainsFunc(rows, func(res *Result) bool { return res.Case != rows[0].Case })
	name := func(res *Result) string {
		var words []string
		if cases {
			words = append(words, res.Case)
		}
		for _, key := range keys {
			if value, has := res.Params[key]; has {
				words = append(words, key+" "+value.String())
			}
		}
		return strings.Join(words, " ")
	}
	if cases || len(keys) != 1 {
		for _, res := range rows {
			if chosen[res] {
				parts = append(parts, name(res))
			}
		}
		return joinFirst(ordered.Unique(parts), ", ")
	}
	return keys[0] + " " + joinFirst(valuesInRanges(rows, chosen, keys[0]), ", ")
}

// valuesInRanges lists a parameter of the chosen rows. Three or more numbers in a row make a range.
func valuesInRanges(rows []*Result, chosen map[*Result]bool, key string) (parts []string) {
	for i := 0; i < len(rows); i++ {
		first, end := rows[i].Params[key], i
		for end < len(rows) && chosen[rows[end]] {
			end++
		}
		if end-i >= 3 && first.IsNumber() {
			parts, i = append(parts, first.String()+" to "+rows[end-1].Params[key].String()), end
		} else if end > i {
			parts = append(parts, first.String())
		}
	}
	return parts
}

func joinFirst(parts []string, between string) string {
	if len(parts) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(parts[:mostNamed], between), len(parts)-mostNamed)
	}
	return strings.Join(parts, between)
}
