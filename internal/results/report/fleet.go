package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// fleet is the hosts of one check.
type fleet struct {
	hosts   []*host
	metrics []*fleetMetric
	params  record.Values
	which   string // tells it from the run's other checks
}

type host struct{ *record.CheckedHost }

// fleetMetric is one metric on all hosts that have it.
type fleetMetric struct {
	name string
	record.Metric
	// readings has each host's worst part, such as its slowest NUMA node.
	readings []reading
	// blamed are the hosts at fault whose verdict names the metric.
	blamed map[*host]bool
	links  *linkMatrix // nil for a metric of nodes
}

// reading is a host's figure, or that of one of its links.
type reading struct {
	host  *host
	where string
	value float64
	limit record.Limit // zero if none is recorded
}

func fleetsOf(r *record.Record) (fleets []*fleet) {
	for _, checked := range ordered.GroupBy(r.CheckedHosts(), func(h *record.CheckedHost) int { return h.Point }) {
		f, point := &fleet{}, checked[0].Point
		for _, h := range checked {
			f.hosts = append(f.hosts, &host{h})
		}
		f.params = r.Results[slices.IndexFunc(r.Results, func(res record.Result) bool { return res.Point == point })].Params
		if r.Points > 1 {
			f.which = ", " + cmp.Or(describe(f.params, r.Swept), fmt.Sprint("point ", point))
		}
		f.readMetrics(r, point)
		fleets = append(fleets, f)
	}
	return fleets
}

func (f *fleet) readMetrics(r *record.Record, point int) {
	byName, contract := map[string]*fleetMetric{}, map[string]*record.Limit{}
	for _, h := range f.hosts {
		for _, key := range slices.Sorted(maps.Keys(h.Metrics)) {
			m := h.Metrics[key]
			name, part := record.SplitKey(key)
			if byName[name] == nil {
				byName[name], contract[name] = &fleetMetric{name: name, Metric: m, blamed: map[*host]bool{}}, contractLimit(r, point, name)
			}
			one := reading{host: h, where: h.Name, value: m.Value, limit: *cmp.Or(m.Limit, contract[name], &record.Limit{})}
			if part != "" {
				one.where += " (" + partName(name) + " " + part + ")"
			}
			byName[name].add(one)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		m, named := byName[name], regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`(_\d+)*\b`)
		for _, h := range f.hosts {
			if why, _ := h.whyAndCause(); h.Faulty() && named.MatchString(why) {
				m.blamed[h] = true
			}
		}
		m.links = linksOf(r, point, m)
		f.metrics = append(f.metrics, m)
	}
}

// partName says of what a host has several figures of a metric.
func partName(metric string) string {
	for _, word := range strings.Split(metric, "_") {
		if name, known := map[string]string{"link": "lane", "numa": "NUMA node", "cpuless": "NUMA node", "gpu": "GPU", "device": "GPU"}[word]; known {
			return name
		}
	}
	return "part"
}

// add takes the readings of one host after another.
func (m *fleetMetric) add(r reading) {
	last := len(m.readings) - 1
	if last < 0 || m.readings[last].host != r.host {
		m.readings = append(m.readings, r)
	} else if m.compare(r, m.readings[last]) < 0 {
		m.readings[last] = r
	}
}

// compare is negative if a is worse than b. Where both have a limit, it goes by their margins.
func (m *fleetMetric) compare(a, b reading) int {
	if a.limit.Worst > 0 && b.limit.Worst > 0 {
		return cmp.Compare(margin(a.value, a.limit.Worst, m.Better), margin(b.value, b.limit.Worst, m.Better))
	}
	return worseFirst(a.value, b.value, m.Better)
}

func worseFirst(a, b float64, better string) int {
	if better == bench.Lower {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

func (m *fleetMetric) beyond(r reading) bool {
	return r.limit.Worst > 0 && worseFirst(r.value, r.limit.Worst, m.Better) < 0
}

// showsFault reports whether a host is blamed for this very figure, and not for one cable among its links.
func (m *fleetMetric) showsFault(r reading) bool {
	return m.blamed[r.host] && (m.beyond(r) || r.host.Exclude && r.limit.Worst == 0)
}

// whyAndCause splits the reason where the check begins to look for a cause.
func (h *host) whyAndCause() (why, cause string) {
	if at := causeStart.FindStringIndex(h.Reason); at != nil {
		return h.Reason[:at[0]], h.Reason[at[0]+len("; "):]
	}
	return h.Reason, ""
}

var causeStart = regexp.MustCompile(`; (likely cause|no cause found)`)

func (h *host) verdictCell() cell {
	return cell{Text: h.Verdict, Class: map[state]string{met: good, notMet: bad, notJudged: open}[stateOf(h.Finding)]}
}

func worstFirst(hosts []*host) []*host {
	return slices.SortedStableFunc(slices.Values(hosts), func(a, b *host) int { return cmp.Compare(stateOf(a.Finding), stateOf(b.Finding)) })
}

// rule repeats the flags that set the limits.
func (f *fleet) rule() string {
	rule := "A clause shows the worst figure of all hosts. What fell short was measured again, and its best attempt counts."
	var flags []string
	for _, name := range []string{"tolerance", "baseline", "expect", "allow"} {
		if value := f.params[name].String(); value != "" {
			flags = append(flags, "--"+name+" "+value)
		}
	}
	if flags != nil {
		rule += " The check had " + strings.Join(flags, " ") + "."
	}
	return rule
}

// clauses begin with one for the verdicts themselves, since a host may be at fault with no figure falling short.
func (f *fleet) clauses() []clause {
	all := clause{state: met, name: cell{Text: "Every host" + f.which}, limit: cell{Text: "ok"}}
	counts := map[string]int{}
	for _, h := range f.hosts {
		all.state = min(all.state, stateOf(h.Finding))
		counts[h.Verdict]++
	}
	all.measured.Text = fmt.Sprintf("%d of %d ok", counts["ok"], len(f.hosts))
	delete(counts, "ok")
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		all.remark = join(", ", all.remark, fmt.Sprint(counts[verdict], " ", verdict))
	}
	clauses := []clause{all}
	for _, m := range f.metrics {
		clauses = append(clauses, f.clausesOf(m)...)
	}
	return clauses
}

// clausesOf keeps the contract apart from a stricter limit of peers or a baseline: a vendor answers only for the first.
func (f *fleet) clausesOf(m *fleetMetric) (clauses []clause) {
	var ofContract, others []reading
	for _, r := range slices.Concat(m.readings, m.links.worstOfEachHost()) {
		if r.limit.Worst != r.limit.Expected || r.limit.Worst == 0 {
			others = append(others, r)
		}
		if expected := r.limit.Expected; expected > 0 {
			r.limit = record.Limit{Worst: expected, Reference: expected, Expected: expected}
			ofContract = append(ofContract, r)
		}
	}
	if ofContract != nil {
		clauses = append(clauses, f.clause(m, ofContract, others != nil))
	}
	if others != nil {
		clauses = append(clauses, f.clause(m, others, false))
	}
	return clauses
}

// clause takes its state from the hosts' verdicts. If the check applied a stricter limit than these readings have,
// only those blamed hosts count that miss this one too.
func (f *fleet) clause(m *fleetMetric, readings []reading, stricterApplied bool) clause {
	limited := slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return r.limit.Worst == 0 })
	worst := slices.MinFunc(readings, m.compare)
	if len(limited) > 0 {
		worst = slices.MinFunc(limited, m.compare)
	}
	c := newClause(cell{Text: heading(m.name) + f.which}, worst.value, worst.limit.Worst, m.Metric)
	c.measured.Note, c.limit.Note = worst.where, sourceOf(worst.limit, m.Unit)

	has, beyond := map[*host]bool{}, map[*host]bool{}
	for _, r := range readings {
		has[r.host], beyond[r.host] = true, beyond[r.host] || m.beyond(r)
	}
	// A host's fault in something else hides from its verdict that this was not measured on it.
	measured, kinds := map[*host]bool{}, map[string]bool{}
	for _, r := range m.readings {
		measured[r.host], kinds[r.host.Kind] = true, true
	}
	var short, unsure []string
	for _, h := range f.hosts {
		switch {
		case m.blamed[h] && has[h] && (!stricterApplied || beyond[h]):
			short = append(short, h.Name)
		case h.OK():
		case !h.Faulty() || h.Verdict == "wrong data" || beyond[h] || !measured[h] && (kinds[h.Kind] || h.Kind == ""):
			unsure = append(unsure, h.Name)
		}
	}
	switch {
	case short != nil:
		c.state, c.remark = notMet, firstFew(short, 3)
	case len(limited) == 0:
		c.state = noLimit
	case unsure != nil:
		c.state, c.remark = notJudged, firstFew(unsure, 3)
	case m.beyond(worst) && worst.limit.Worst == worst.limit.Expected && m.links == nil:
		c.state, c.remark = notJudged, "its verdict does not name this figure"
	case m.beyond(worst): // a typical link is from the first attempts, and peers may have moved since
		c.state, c.remark = met, "cleared when measured again"
	default:
		c.state = met
	}
	if len(limited) == 0 {
		c.limit = cell{Text: "none recorded"}
	}
	return c
}

// sourceOf says where a limit comes from: "median 24 GB/s − 10%".
func sourceOf(l record.Limit, unit string) string {
	if l.Worst == l.Expected || l.Reference == 0 {
		return contractSource
	}
	change := signedPercent(l.Worst/l.Reference - 1)
	return fmt.Sprintf("%s %s %s", l.Source, number.Human(l.Reference, unit), strings.NewReplacer("+", "+ ", "−", "− ").Replace(change))
}

// section has every plot that a verdict rests on, those of the metrics at fault first.
func (f *fleet) section(title string) *section {
	s := &section{Title: title, Hosts: f.hostTable()}
	kinds := f.kinds()
	for i, kind := range kinds {
		if len(kinds) > 1 {
			s.Notes = append(s.Notes, fmt.Sprintf("Kind %d: %s.", i+1, kind))
		}
	}
	metrics := slices.SortedStableFunc(slices.Values(f.metrics), func(a, b *fleetMetric) int { return min(len(b.blamed), 1) - min(len(a.blamed), 1) })
	for len(metrics) > 0 && len(f.hosts) > 1 { // a lone host's clauses say all
		next := 0
		if len(s.drawings)%2 == 1 { // a matrix stays beside its distribution
			next = max(0, slices.IndexFunc(metrics, func(m *fleetMetric) bool { return m.links == nil }))
		}
		m := metrics[next]
		s.drawings, metrics = append(s.drawings, m.distribution(kinds)), slices.Delete(metrics, next, next+1)
		if m.links != nil {
			s.drawings = append(s.drawings, m.links.matrix())
		}
	}
	return s
}

func (f *fleet) kinds() (kinds []string) {
	for _, h := range f.hosts {
		kinds = append(kinds, h.Kind)
	}
	return ordered.Unique(kinds)
}

// hostTable has bare figures, so that the page can sort them.
func (f *fleet) hostTable() *table {
	t, kinds := &table{Head: cells("Host", "Verdict")}, f.kinds()
	hosts, places := worstFirst(f.hosts), map[*host]int{}
	if len(kinds) > 1 {
		t.Head = append(t.Head, numbers("Kind")...)
	}
	for i, h := range hosts {
		row := []cell{{Text: h.Name}, h.verdictCell()}
		row[1].Note = h.Reason
		if len(kinds) > 1 {
			row = append(row, numbers(fmt.Sprint(slices.Index(kinds, h.Kind)+1))...)
		}
		places[h], t.Rows = i, append(t.Rows, append(row, make([]cell, len(f.metrics))...))
	}
	for _, m := range f.metrics {
		column, unit := len(t.Head), number.UnitFor(m.median(), m.Unit)
		t.Head = append(t.Head, cell{Text: heading(m.name), Note: unit.Name, Class: numeric})
		decimals := max(0, 4-len(fmt.Sprintf("%.0f", m.median()/unit.Size)))
		for _, r := range m.readings {
			c := &t.Rows[places[r.host]][column]
			c.Text = fmt.Sprintf("%.*f", decimals, r.value/unit.Size)
			if m.showsFault(r) || m.blamed[r.host] && m.links == nil {
				c.Class = bad
			}
		}
	}
	return t
}
