package main

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"gobench/internal/cli"
	"gobench/internal/measure"
)

const preface = "# Benchmark reference\n\n" +
	"<!-- Written by make generate, from the benchmarks' declarations. Do not edit. -->\n\n" +
	"Each parameter is a flag (`--per-rank 1GiB`) and a karg (`--kargs per_rank=1GiB`). Records hold metrics in the units given\n" +
	"here, whatever a table prints. `gobench NAME --help` and `man gobench-NAME` say more about one benchmark.\n" +
	"[Your own kernels](user-kernels.md) declare their own parameters.\n\n" +
	"## Flags of every benchmark\n"

type heading struct{ family, title, page string }

// headings are in the order of the page. A family without one comes first, under its package's name.
var headings = []heading{
	{"stream", "STREAM", "stream.md"},
	{"node", "Node kernels", "node.md"},
	{"spatter", "Spatter", "spatter.md"},
	{"gather", "Gather", "gather.md"},
	{"cudacopy", "GPU copies", "cuda.md"},
	{"mpisweep", "MPI", "mpi.md"},
	{"openshmem", "OpenSHMEM", "shmem.md"},
	{"openshmem" + ownFlags, "OpenSHMEM with OSU's flags", "shmem.md"},
	{"barrier", "Barriers", "barrier.md"},
	{"cluster", "Cluster", "cluster.md"},
}

// ownFlags marks the aliases that cannot be folded into their benchmarks.
const ownFlags = " aliases"

var packageOf = regexp.MustCompile(`(\w+)\.`)

// familyOf names the package that declares a benchmark, or is "" for an alias with its benchmark's parameters.
func familyOf(b *measure.Benchmark, list measure.List) string {
	family := packageOf.FindStringSubmatch(runtime.FuncForPC(reflect.ValueOf(b.Run).Pointer()).Name())[1]
	switch {
	case b.AliasOf == "":
		return family
	case slices.Equal(b.Params, list.Find(b.AliasOf).Params):
		return ""
	}
	return family + ownFlags
}

// entry is a benchmark with the flags of its command.
type entry struct {
	*measure.Benchmark
	options []option
	aliases []string
}

func markdown(list measure.List) string {
	families, aliases := map[string][]entry{}, map[string][]string{}
	var entries []entry
	for _, cmd := range cli.Commands(list).Commands() {
		if b := list.Find(cmd.Name()); b != nil && !b.Tool {
			entries = append(entries, entry{Benchmark: b, options: optionsOf(cmd)})
			aliases[b.AliasOf] = append(aliases[b.AliasOf], b.Name)
		}
	}
	common := slices.DeleteFunc(slices.Clone(entries[0].options), func(o option) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return !slices.Contains(e.options, o) })
	})
	for _, e := range entries {
		if family := familyOf(e.Benchmark, list); family != "" {
			e.options = slices.DeleteFunc(e.options, func(o option) bool { return slices.Contains(common, o) })
			e.aliases = aliases[e.Name]
			families[family] = append(families[family], e)
		}
	}

	var out strings.Builder
	out.WriteString(preface)
	table(&out, optionTitles, optionRows(entry{options: common}))
	place := func(family string) int {
		return slices.IndexFunc(headings, func(h heading) bool { return h.family == family })
	}
	for _, family := range slices.SortedFunc(maps.Keys(families), func(a, b string) int { return cmp.Or(place(a)-place(b), strings.Compare(a, b)) }) {
		if at := place(family); at >= 0 {
			fmt.Fprintf(&out, "\n## [%s](%s)\n", headings[at].title, headings[at].page)
		} else {
			fmt.Fprintf(&out, "\n## %s\n", family)
		}
		describe(&out, families[family])
	}
	return out.String()
}

func describe(out *strings.Builder, family []entry) {
	shared := family[0].Needs
	if slices.ContainsFunc(family, func(e entry) bool { return e.Needs != shared }) {
		shared = ""
	}
	if shared != "" {
		out.WriteString("\nNeeds: " + shared + ".\n")
	}
	var rows [][]string
	for _, e := range family {
		rows = append(rows, []string{
			code(strings.TrimSpace(e.Name + " " + e.Usage)), code(e.aliases...), code(e.AliasOf),
			prose.Replace(e.Summary), strings.TrimPrefix(e.Needs, shared),
		})
	}
	table(out, []string{"Benchmark", "Also", "Recorded as", "Measures", "Needs"}, rows)
	table(out, append(optionTitles, "For"), fold(family, optionRows))
	table(out, []string{"Metric", "Unit", "Better", "For"}, fold(family, metricRows))
}

var optionTitles = []string{"Flag", "Default", "Meaning"}

func optionRows(e entry) (rows [][]string) {
	for _, o := range e.options {
		rows = append(rows, []string{code(o.spelling), code(o.preset), prose.Replace(o.help)})
	}
	return rows
}

func metricRows(e entry) (rows [][]string) {
	for _, m := range e.Metrics {
		rows = append(rows, []string{code(m.Name), m.Unit, m.Better})
	}
	return rows
}

// fold gives each row of a family once, beside those with the same first cell, and adds a cell that names
// whom it is for.
func fold(family []entry, rowsOf func(entry) [][]string) (rows [][]string) {
	for _, e := range family {
		for _, row := range rowsOf(e) {
			if !holds(rows, row) {
				at := len(rows)
				for i := range rows {
					if rows[i][0] == row[0] {
						at = i + 1
					}
				}
				rows = slices.Insert(rows, at, row)
			}
		}
	}
	for i, row := range rows {
		var with, without []string
		for _, e := range family {
			if holds(rowsOf(e), row) {
				with = append(with, e.Name)
			} else {
				without = append(without, e.Name)
			}
		}
		whom := code(abridge(with, without)...)
		if but := "all but " + code(abridge(without, with)...); len(but) < len(whom) {
			whom = but
		}
		if len(without) == 0 {
			whom = all
		}
		rows[i] = append(row, whom)
	}
	return rows
}

const all = "all"

// abridge writes three or more names that begin with the same words as WORDS*, if none of the others does.
func abridge(names, others []string) (short []string) {
	count := func(names []string, start string) int {
		return len(slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !strings.HasPrefix(n, start) }))
	}
	for _, name := range names {
		words := strings.Split(name, "_")
		for n := range words {
			start := strings.Join(words[:n+1], "_")
			if count(names, start) >= 3 && count(others, start) == 0 {
				name = start + "*"
				break
			}
		}
		if !slices.ContainsFunc(short, func(s string) bool {
			start, starred := strings.CutSuffix(s, "*")
			return starred && strings.HasPrefix(name, start)
		}) {
			short = append(short, name)
		}
	}
	return short
}

func holds(rows [][]string, row []string) bool {
	return slices.ContainsFunc(rows, func(r []string) bool { return slices.Equal(r, row) })
}

// prose keeps help from being read as Markdown.
var prose = strings.NewReplacer("*", `\*`, "<", `\<`, "$", `\$`, "~", `\~`, "](", `]\(`, "\n", " ")

func code(words ...string) string {
	if strings.Join(words, "") == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

// table leaves out the columns that say nothing.
func table(out *strings.Builder, titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	out.WriteString("\n")
	for _, row := range append([][]string{titles, slices.Repeat([]string{"---"}, len(titles))}, rows...) {
		for i, cell := range row {
			if slices.ContainsFunc(rows, func(r []string) bool { return r[i] != "" && (r[i] != all || titles[i] != "For") }) {
				out.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
			}
		}
		out.WriteString("|\n")
	}
}
