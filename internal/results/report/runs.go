package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// run is a record with its place on the page.
type run struct {
	*record.Record
	side side
	// detailed runs have their verdicts, hosts and setting shown. The others count in the answer and in the plots.
	detailed bool
}

// side is the zero value where nothing is compared.
type side struct {
	index int
	name  string
}

func letter(side int) string { return string(rune('A' + side)) }

// mostDetailed bounds the page of a long history.
const mostDetailed = 8

// newRuns returns the runs, oldest first. Of many, the newest of each side is detailed, and then the newest that went wrong.
func newRuns(sides []Side) (runs []*run) {
	room := mostDetailed
	for i, s := range sides {
		for n, r := range s.Runs {
			one := &run{Record: r, detailed: n == len(s.Runs)-1}
			if len(sides) > 1 {
				one.side = side{i, letter(i) + ": " + s.Name}
			}
			runs = append(runs, one)
		}
		room--
	}
	slices.SortStableFunc(runs, func(a, b *run) int { return a.Started.Compare(b.Started) })
	for _, r := range slices.Backward(runs) {
		if !r.detailed && room > 0 && (len(runs) <= mostDetailed || outcomeOf(r.Record) > passed) {
			r.detailed = true
			room--
		}
	}
	return runs
}

func recordsOf(runs []*run) (records []*record.Record) {
	for _, r := range runs {
		records = append(records, r.Record)
	}
	return records
}

// shortID is enough to name a run in a command.
func shortID(id string) string { return fmt.Sprintf("%.8s", id) }

func (r *run) shortName() string { return join(":", shortID(r.ID), r.Selection) }

func libraryOf(r *record.Record) string {
	name, _, _ := strings.Cut(r.Launch.Library, ",")
	return strings.Join(strings.Fields(name), " ")
}

// subject is the suite or the benchmarks that a run was to measure.
func (r *run) subject() []string {
	if r.Suite != nil || r.SuiteName != "" {
		return []string{"suite " + cmp.Or(r.SuiteName, cmp.Or(r.Suite, &record.Suite{}).Name)}
	}
	names := []string{r.Bench}
	for i := range r.Results {
		names = append(names, r.Results[i].Bench)
	}
	return slices.DeleteFunc(ordered.Unique(names), func(name string) bool { return name == "" })
}

func (r *run) hosts() (names []string) {
	for _, p := range r.Launches() {
		for _, h := range record.Hosts(p.Nodes) {
			names = append(names, h.Name)
		}
	}
	return ordered.Unique(names)
}

func defaultTitle(runs []*run) string {
	var subjects []string
	for _, r := range runs {
		subjects = append(subjects, r.subject()...)
	}
	return strings.TrimSpace("gobench " + firstFew(ordered.Unique(subjects), 3))
}

// subtitle says when and on what the runs were made.
func subtitle(runs []*run) string {
	var hosts, processors []string
	for _, r := range runs {
		hosts = append(hosts, r.hosts()...)
		for _, node := range r.Nodes {
			processors = append(processors, node.Processor)
		}
	}
	hosts = ordered.Unique(hosts)
	where := strings.Join(hosts, "")
	if len(hosts) > 1 {
		where = number.Plural(len(hosts), "host")
	}
	first, last := runs[0], runs[len(runs)-1]
	which := "run " + first.shortName()
	if len(runs) > 1 {
		which = number.Plural(len(runs), "run")
	}
	return join(" · ", where, firstFew(ordered.Unique(processors), 2), join(" to ", ordered.Unique([]string{when(first.Started), when(last.Started)})...), which)
}

func runTable(runs []*run) table {
	t := table{Title: number.Plural(len(runs), "run"), Folded: len(runs) > 2*mostDetailed}
	t.Head = slices.Concat(cells("Run", "Started", "Status", "Verdict"), numbers("Ranks"), cells("Library", "Labels"))
	for _, r := range slices.Backward(runs) {
		status := cell{Text: string(r.Status)}
		if r.Status != record.OK {
			status.Class = bad
		}
		o := outcomeOf(r.Record)
		verdict := cell{Text: map[outcome]string{passed: "pass", failed: "fail", wrongData: "wrong data"}[o], Class: o.class()}
		verdict.Text = cmp.Or(verdict.Text, "none")
		t.Rows = append(t.Rows, slices.Concat(
			[]cell{{Text: r.Name(), Note: r.side.name}, {Text: when(r.Started)}, status, verdict},
			numbers(fmt.Sprint(r.Launch.Ranks)), cells(libraryOf(r.Record), record.Pairs(r.Labels))))
	}
	return t
}

// setting is all that it takes to repeat a run, and the tables that it printed.
type setting struct {
	Title             string
	Facts             []record.Fact
	Variables, Tables string
}

func newSetting(r *run, lookup printer.Lookup) setting {
	const longestFact, longestTables = 600, 1 << 20
	s := setting{Title: join(", ", "Run "+r.Name(), r.side.name), Facts: []record.Fact{{Name: "command", Value: shellquote.Join(r.Command...)}}}
	rest := " … gobench db show " + shortID(r.ID) + " prints the rest."
	for _, f := range r.Facts() {
		s.Facts = append(s.Facts, record.Fact{Name: f.Name, Value: cutAt(f.Value, longestFact, rest)})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		s.Variables += name + "=" + r.Env[name] + "\n"
	}
	tables, err := printer.Reprint(r.Record, r.Layout, lookup)
	if err != nil {
		tables += "\n" + err.Error()
	}
	s.Tables = cutAt(tables, longestTables, rest)
	return s
}

func cutAt(text string, bytes int, sign string) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + sign
}
