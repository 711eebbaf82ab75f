package cluster

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
	"gobench/internal/results/verdict"
)

// endReport is what an end has seen beside its links' figures.
type endReport struct {
	Lanes []*laneReport // nil for those that the rank is not in
	// OtherWork held its core during a soak with stalls.
	OtherWork string `json:",omitempty"`
}

type laneReport struct {
	Path measure.Path `json:",omitzero"`
	// Bandwidth is the median of what the end sent.
	Bandwidth float64          `json:",omitempty"`
	Soaked    []verdict.Soaked `json:",omitempty"` // the links of which it is the lower end
}

func (l *laneReport) addSoaked(found verdict.Soaked) {
	if i := slices.IndexFunc(l.Soaked, func(s verdict.Soaked) bool { return s.Pair == found.Pair }); i >= 0 {
		l.Soaked[i].Add(found)
	} else {
		l.Soaked = append(l.Soaked, found)
	}
}

// gatherReportsAll returns the reports on rank 0, by rank. They are nil for a rank that is no end.
func (t *linkTimer) gatherReportsAll() []*endReport {
	t.r.Phase("collecting the links' paths")
	if !t.lanes.has(t.r.Rank) {
		return job.Gather[*endReport](t.r.All.Group, nil)
	}
	return job.Gather(t.r.All.Group, &t.report)
}

// groups collects hosts under some texts, in the order in which those came.
type groups struct {
	texts []string
	hosts map[string][]string
}

func (g *groups) add(text, host string) {
	if g.hosts == nil {
		g.hosts = map[string][]string{}
	}
	if g.hosts[text] == nil {
		g.texts = append(g.texts, text)
	}
	g.hosts[text] = append(g.hosts[text], host)
}

// pathsShown bounds the routes that a result describes. The commonest come first.
const pathsShown = 16

func pathKey(place int, fact string) string { return fmt.Sprintf("path_%d_%s", place, fact) }

// describePaths adds to a result each route that ends took, with their hosts, and warns of adapters that no end used.
func (t *linkTimer) describePaths(res *record.Result, reports []*endReport) {
	var routes groups
	rates, bandwidths := map[string][]float64{}, map[string][]float64{}
	idle := make([][]string, t.r.Hosts) // throughout
	seen := make([]bool, t.r.Hosts)
	for rank, report := range reports {
		if report == nil {
			continue
		}
		host := t.r.Positions[rank].Host
		for _, l := range report.Lanes {
			if l == nil || !l.Path.Known {
				continue
			}
			route := l.Path.Route()
			routes.add(route, t.r.HostNames[host])
			rates[route], bandwidths[route] = append(rates[route], l.Path.Rate), append(bandwidths[route], l.Bandwidth)
			if !seen[host] {
				seen[host], idle[host] = true, slices.Clone(l.Path.Idle)
			}
			idle[host] = slices.DeleteFunc(idle[host], func(name string) bool { return !slices.Contains(l.Path.Idle, name) })
		}
	}
	slices.SortStableFunc(routes.texts, func(a, b string) int { return len(routes.hosts[b]) - len(routes.hosts[a]) })
	for i, route := range routes.texts[:min(len(routes.texts), pathsShown)] {
		res.Info[pathKey(i+1, "route")], res.Info[pathKey(i+1, "hosts")] = record.Text(route), record.Text(hostList(routes.hosts[route]))
		bandwidth := stats.Sort(bandwidths[route]).Median()
		res.Info[pathKey(i+1, "bandwidth")] = record.Float(fourDigits(bandwidth))
		if rate := stats.Sort(rates[route]).Quantile(0.5); rate > 0 {
			res.Info[pathKey(i+1, "port_rate")], res.Info[pathKey(i+1, "port_share")] = record.Float(rate), record.Float(fourDigits(bandwidth/rate))
		}
	}
	var unused groups
	for host, names := range idle {
		if len(names) > 0 {
			unused.add(strings.Join(names, ", "), t.r.HostNames[host])
		}
	}
	var parts []string
	for _, names := range unused.texts {
		parts = append(parts, names+" on "+hostList(unused.hosts[names]))
	}
	if parts != nil {
		res.Info["idle_adapters"] = record.Text(strings.Join(parts, "; "))
		res.Warnings = append(res.Warnings, fmt.Sprintf("active adapters carried nothing, and so were not measured: %s; %s", res.Info["idle_adapters"], t.idleAdvice))
	}
}

// describeSoak adds the sum of all soaked links to a result.
func describeSoak(res *record.Result, lanes []verdict.Lane) {
	var sum verdict.Soaked
	var wrong []string
	for _, lane := range lanes {
		for _, link := range lane.Soak {
			sum.Add(link)
			if link.Wrong > 0 {
				wrong = append(wrong, lane.Ends[link.Pair[0]].Name, lane.Ends[link.Pair[1]].Name)
			}
		}
	}
	res.Info["soak_messages"], res.Info["soak_bytes"] = record.Int(sum.Messages), record.Float(sum.Bytes)
	res.Info["soak_wrong"], res.Info["soak_stalls"] = record.Int(sum.Wrong), record.Int(sum.AllStalls())
	res.Info["soak_longest_stall"] = record.Float(fourDigits(sum.Longest))
	if wrong != nil && res.Valid {
		res.Valid, res.Error = false, fmt.Sprintf("%d of the soak's %d messages arrived changed, among %s", sum.Wrong, sum.Messages, hostList(wrong))
	}
}

// printPaths follows the spread of the links. Older records have nothing for it.
func printPaths(s *bench.Sheet, row *record.Result) {
	info := row.Info
	for place := 1; info[pathKey(place, "bandwidth")].IsNumber(); place++ {
		if place == 1 {
			s.Printf("\nPaths of the data, with the median of their ends (MB/s)\n")
		}
		bandwidth, route := info[pathKey(place, "bandwidth")].Float(), info[pathKey(place, "route")].String()
		if rate := info[pathKey(place, "port_rate")]; rate.IsNumber() {
			route += ", at " + measure.Path{Rate: rate.Float()}.Share(bandwidth)
		}
		s.Printf("%12.1f  %s: %s\n", bandwidth/1e6, info[pathKey(place, "hosts")], route)
	}
	if idle := info["idle_adapters"].String(); idle != "" {
		s.Printf("%12s  %s\n", "idle", idle)
	}
	if !info["soak_messages"].IsNumber() {
		return
	}
	stalls := number.Plural(int(info["soak_stalls"].Int()), "stall")
	if longest := info["soak_longest_stall"].Float(); longest > 0 {
		stalls += fmt.Sprintf(" of up to %.0f ms", 1e3*longest)
	}
	s.Printf("\nSoak among up to %s of each host: %d messages, %.1f GB, all checked; %d changed, %s\n", number.Plural(int(info["lanes"].Int()), "rank"),
		info["soak_messages"].Int(), info["soak_bytes"].Float()/1e9, info["soak_wrong"].Int(), stalls)
}
