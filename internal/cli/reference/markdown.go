package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/bench"
	"gobench/internal/benchmarks"
	"gobench/internal/benchmarks/barrier"
	"gobench/internal/benchmarks/cluster"
	"gobench/internal/benchmarks/cores"
	"gobench/internal/benchmarks/cudacopy"
	"gobench/internal/benchmarks/fabric"
	"gobench/internal/benchmarks/gather"
	"gobench/internal/benchmarks/memsys"
	"gobench/internal/benchmarks/mpisweep"
	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/openshmem"
	"gobench/internal/benchmarks/spatter"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/cli"
	"gobench/internal/measure"
)

const preface = "# Benchmark reference\n\n" +
	"<!-- Written by make generate, from the benchmarks' declarations. Do not edit. -->\n\n" +
	"Each parameter is a flag (`--per-rank 1GiB`) and a karg (`--kargs per_rank=1GiB`). Records hold metrics in the units given\n" +
	"here, whatever a table prints. `gobench NAME --help` and `man gobench-NAME` say more about one benchmark.\n" +
	"[Your own kernels](user-kernels.md) declare their own parameters. The [commands](#commands) come last.\n\n" +
	"## Flags of every benchmark\n"

// section is a family of benchmarks on the page.
type section struct {
	title      string
	benchmarks func() []*measure.Benchmark
	aliases    bool // it has only those that cannot be folded into their benchmarks
}

// sections are in the order of the page. A benchmark is in the first that has it.
var sections = []section{
	{"[STREAM](stream.md)", stream.Benchmarks, false},
	{"[Node kernels](node.md)", node.Benchmarks, false},
	{"[The memory system](memory.md)", memsys.Benchmarks, false},
	{"[Between and beneath the cores](cores.md)", cores.Benchmarks, false},
	{"[Spatter](spatter.md)", spatter.Benchmarks, false},
	{"[Gather](gather.md)", gather.Benchmarks, false},
	{"[GPU copies](cuda.md)", cudacopy.Benchmarks, false},
	{"[MPI](mpi.md)", mpisweep.Benchmarks, false},
	{"[The fabric under load](fabric.md)", fabric.Benchmarks, false},
	{"[OpenSHMEM](shmem.md)", openshmem.Benchmarks, false},
	{"[OpenSHMEM with OSU's flags](shmem.md)", openshmem.Benchmarks, true},
	{"[Barriers](barrier.md)", barrier.Benchmarks, false},
	{"[Cluster](cluster.md)", cluster.Benchmarks, false},
	{"Other benchmarks", benchmarks.All, false},
	{"Other aliases", benchmarks.All, true},
}

// folds reports whether a benchmark is an alias with the parameters of the one that it stands for.
func folds(b *measure.Benchmark, list measure.List) bool {
	return b.AliasOf != "" && slices.Equal(b.Params, list.Find(b.AliasOf).Params)
}

// entry is a benchmark with the flags of its command.
type entry struct {
	*measure.Benchmark
	options []option
	aliases []string
	// aliasOptions are the flags in which its aliases differ from it.
	aliasOptions []option
}

func markdown(list measure.List) string {
	var entries []entry
	var commands []*cobra.Command
	for _, cmd := range cli.Commands(list).Commands() {
		if b := list.Find(cmd.Name()); b != nil && !b.Tool {
			entries = append(entries, entry{Benchmark: b, options: optionsOf(cmd)})
		} else {
			commands = append(commands, withDescendants(cmd)...)
		}
	}
	common := slices.DeleteFunc(slices.Clone(entries[0].options), func(o option) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return !slices.Contains(e.options, o) })
	})
	for i := range entries {
		e := &entries[i]
		for _, alias := range entries {
			if alias.AliasOf == e.Name {
				e.aliases = append(e.aliases, alias.Name)
			}
			if alias.AliasOf == e.Name && folds(alias.Benchmark, list) {
				e.aliasOptions = append(e.aliasOptions, without(alias.options, slices.Concat(e.options, common))...)
			}
		}
		e.options = without(e.options, common)
	}

	var out strings.Builder
	out.WriteString(preface)
	table(&out, optionTitles, optionRows(entry{options: common}))
	shown := map[string]bool{}
	for _, s := range sections {
		members := measure.List(s.benchmarks())
		family := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
			return shown[e.Name] || members.Find(e.Name) == nil || folds(e.Benchmark, list) || s.aliases != (e.AliasOf != "")
		})
		for _, e := range family {
			shown[e.Name] = true
		}
		if len(family) > 0 {
			out.WriteString("\n## " + s.title + "\n")
			describe(&out, family)
		}
	}
	describeCommands(&out, commands)
	return out.String()
}

func without(options, others []option) []option {
	return slices.DeleteFunc(slices.Clone(options), func(o option) bool { return slices.Contains(others, o) })
}

func describeCommands(out *strings.Builder, commands []*cobra.Command) {
	out.WriteString("\n## Commands\n")
	var rows [][]string
	var entries []entry
	for _, cmd := range commands {
		name := strings.TrimPrefix(cmd.CommandPath(), "gobench ")
		rows = append(rows, []string{code(name + strings.TrimPrefix(cmd.Use, cmd.Name())), code(cmd.Aliases...), prose.Replace(cmd.Short)})
		entries = append(entries, entry{Benchmark: &measure.Benchmark{Declaration: bench.Declaration{Name: name}}, options: optionsOf(cmd)})
	}
	table(out, []string{"Command", "Also", "Does"}, rows)
	table(out, append(optionTitles, "For"), fold(entries, optionRows))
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
		if e.FormOf != "" {
			continue
		}
		rows = append(rows, []string{
			code(strings.TrimSpace(e.Name + " " + e.Usage)), code(e.aliases...), code(e.AliasOf),
			prose.Replace(e.Summary), strings.TrimPrefix(e.Needs, shared),
		})
	}
	table(out, []string{"Benchmark", "Also", "Recorded as", "Measures", "Needs"}, rows)
	describeForms(out, family)
	table(out, append(optionTitles, "For"), fold(family, optionRows))
	if rows := fold(family, func(e entry) [][]string { return optionRows(entry{options: e.aliasOptions}) }); rows != nil {
		out.WriteString("\nUnder its other name, a benchmark has these instead:\n")
		table(out, append(optionTitles, "For"), rows)
	}
	table(out, []string{"Metric", "Unit", "Better", "For"}, fold(family, metricRows))
}

func describeForms(out *strings.Builder, family []entry) {
	var rows [][]string
	for _, form := range bench.Forms {
		for _, e := range family {
			alike := names(family, func(other entry) bool { return other.Form == form.Name && other.Needs == e.Needs })
			if alike != nil && alike[0] == e.Name {
				rows = append(rows, []string{form.Name, code(alike...), e.Needs})
			}
		}
	}
	if rows != nil {
		out.WriteString("\nSome have other forms, each with an `osu_` name too. In the tables after this one, a benchmark stands for all its forms,\n" +
			"unless the cell says otherwise.\n")
		table(out, []string{"Form", "Benchmarks", "Needs"}, rows)
	}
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
			if !hasRow(rows, row) {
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
		rows[i] = append(row, whom(family, func(e entry) bool { return hasRow(rowsOf(e), row) }))
	}
	return rows
}

func names(family []entry, keep func(entry) bool) (kept []string) {
	for _, e := range family {
		if keep(e) {
			kept = append(kept, e.Name)
		}
	}
	return kept
}

// whom names the benchmarks that have something, and then the forms that differ from their benchmarks in it.
func whom(family []entry, has func(entry) bool) string {
	with := names(family, func(e entry) bool { return e.FormOf == "" && has(e) })
	lacking := names(family, func(e entry) bool { return e.FormOf == "" && !has(e) })
	cell := code(abridge(with, lacking)...)
	if but := "all but " + code(abridge(lacking, with)...); len(but) < len(cell) {
		cell = but
	}
	if len(lacking) == 0 {
		cell = all
	}
	parts := []string{cell}
	for _, form := range bench.Forms {
		members := slices.DeleteFunc(slices.Clone(family), func(e entry) bool { return e.Form != form.Name })
		differing := names(members, func(e entry) bool { return has(e) != slices.Contains(with, e.FormOf) })
		switch having := names(members, has); {
		case differing == nil:
		case len(having) == len(members):
			parts = append(parts, "all "+form.Name+" forms")
		case having == nil:
			parts = append(parts, "no "+form.Name+" form")
		default:
			parts = append(parts, "of the "+form.Name+" forms, "+code(having...))
		}
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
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

func hasRow(rows [][]string, row []string) bool {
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
