package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
)

// Lane is the links among one end of each host. The first lane has the hosts' first ranks. A host with fewer
// ends than there are lanes takes part with the same ones again.
type Lane struct {
	Ends []End // by host
	*Survey
	Soak []Soaked
}

// inLane returns a figure of links as a host's results name it: link_bandwidth in the first lane, then link_bandwidth_1.
func inLane(f Figure, lane int) Figure {
	if lane > 0 {
		f.Part = strconv.Itoa(lane)
	}
	return f
}

// Lanes judges each lane by itself, since an end that is far from its adapter is slower on every host. It calls again as
// Links does. The findings are by host.
func (r Rule) Lanes(lanes []Lane, again func(lane int, p Pair) Reading) (all Fabric) {
	hosts := len(lanes[0].Ends)
	judged, unshown := make([][]judgedEnd, hosts), make([]int, hosts)
	for n, lane := range lanes {
		soak := judgeSoak(lane.Ends, lane.Soak) // before other attempts change OtherWork
		f := r.forLane(n, lane.Ends).Links(lane.Ends, lane.Survey, func(p Pair) Reading { return again(n, p) })
		for _, t := range f.Retests {
			t.Lane = n
		}
		all.Retests, all.Unconfirmed = append(all.Retests, f.Retests...), append(all.Unconfirmed, f.Unconfirmed...)
		if n == 0 {
			all.Typical, all.Limits = f.Typical, f.Limits
		}
		usual := usualRoute(lane.Ends)
		for host, end := range lane.Ends {
			finding := f.Findings[host]
			known := slices.IndexFunc(judged[host], func(e judgedEnd) bool { return e.Rank == end.Rank })
			if known < 0 && n > 0 && all.Typical[host] != nil {
				for figure, value := range f.Typical[host] {
					all.Typical[host][inLane(figure, n)], all.Limits[host][inLane(figure, n)] = value, f.Limits[host][figure]
				}
			}
			// A rank that only makes up the lane has its own verdict on speed.
			if n > 0 && (f.unshown[host] || known >= 0 && finding.State != BadLink && finding.State != Wrong) {
				finding = Finding{State: OK}
				if known < 0 {
					unshown[host]++
				}
			}
			finding.Merge(soak[host])
			if known < 0 {
				judged[host] = append(judged[host], judgedEnd{end, finding, end.Route != usual})
			} else if finding.State > judged[host][known].State {
				judged[host][known].Merge(finding)
			}
			if finding.State >= Slow {
				for _, later := range lanes[n+1:] {
					later.Ends[host].knownSlow = true
				}
			}
		}
	}
	for host, ends := range judged {
		f := joinEnds(ends)
		if unshown[host] > 0 {
			f.Add(OK, fmt.Sprintf("nothing to compare the speed of %d of its %d ends with", unshown[host], len(ends)))
		}
		all.Findings = append(all.Findings, f)
	}
	return all
}

// forLane returns the rule for a lane. After the first, hosts may have their ends on other NUMA nodes than their peers, as when
// they run fewer ranks. So it makes that a part of the ends' kinds.
func (r Rule) forLane(lane int, ends []End) Rule {
	if lane == 0 {
		return r
	}
	earlier := r.Baseline
	r.Baseline = Peers{}
	for i, end := range ends {
		ends[i].Kind = fmt.Sprint(end.Kind, ", NUMA node ", end.Domain)
		for _, figure := range []Figure{LinkLatency, LinkBandwidth} {
			r.Baseline[Key{ends[i].Kind, figure}] = earlier[Key{end.Kind, inLane(figure, lane)}]
		}
	}
	return r
}

// usualRoute returns the route that most ends have.
func usualRoute(ends []End) string {
	count := map[string]int{}
	for _, end := range ends {
		count[end.Route]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(count)), func(a, b string) int { return cmp.Compare(count[a], count[b]) })
}

type judgedEnd struct {
	End
	Finding
	oddRoute bool // most of its lane have another
}

// joinEnds makes one finding of those on a host's ends. Ends with the same fault on the same route are told once, and are
// named unless they are all that the host has.
func joinEnds(ends []judgedEnd) (host Finding) {
	type fault struct {
		state          State
		route, subject string
	}
	var faults []fault
	sharers := map[fault][]judgedEnd{}
	alike := !slices.ContainsFunc(ends, func(e judgedEnd) bool { return e.State != ends[0].State })
	for _, e := range ends {
		key := fault{state: e.State}
		if e.State >= BadLink && !alike {
			key.route = e.Route
		}
		if e.State == BadLink {
			key.subject, _, _ = strings.Cut(e.Reasons[0], ": ")
		}
		if sharers[key] == nil {
			faults = append(faults, key)
		}
		sharers[key] = append(sharers[key], e)
	}
	for _, key := range faults {
		group := sharers[key]
		first := group[0]
		f := Finding{State: first.State, Reasons: slices.Clone(first.Reasons)}
		if f.State >= BadLink {
			switch {
			case len(group) < len(ends):
				f.Reasons[0] = nameEnds(group, len(ends)) + ": " + f.Reasons[0]
			case first.oddRoute && first.Route != "":
				f.Reasons = append(f.Reasons, "unlike most hosts, it sent "+first.Route)
			}
		}
		for _, e := range group {
			for _, figure := range e.Short {
				if len(group) < len(ends) || len(ends) == 1 {
					figure.Part = e.Port
				}
				if !slices.Contains(f.Short, figure) {
					f.Short = append(f.Short, figure)
				}
			}
		}
		host.Merge(f)
	}
	return host
}

// nameEnds says which of a host's ends are meant: "1 of its 2 ends (rank 3 on NUMA node 1, over mlx5_1 by RDMA)".
func nameEnds(group []judgedEnd, of int) string {
	var ranks []string
	for _, e := range group {
		ranks = append(ranks, strconv.Itoa(e.Rank))
	}
	_, noun, _ := strings.Cut(number.Plural(len(ranks), "rank"), " ")
	text := noun + " " + strings.Join(ranks, ",")
	if !slices.ContainsFunc(group, func(e judgedEnd) bool { return e.Domain != group[0].Domain }) {
		text += fmt.Sprint(" on NUMA node ", group[0].Domain)
	}
	if route := group[0].Route; route != "" && !slices.ContainsFunc(group, func(e judgedEnd) bool { return e.Route != route }) {
		text += ", " + route
	}
	return fmt.Sprintf("%d of its %d ends (%s)", len(group), of, text)
}
