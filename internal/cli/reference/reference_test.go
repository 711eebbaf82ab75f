package main

import (
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/benchmarks"
	"gobench/internal/cli"
	"gobench/internal/measure"
)

// Folding must lose nothing: each benchmark's name, flags and metrics are on the page.
func TestReferenceNamesEverything(t *testing.T) {
	list := measure.NewList(benchmarks.All())
	text := markdown(list)
	for _, b := range list {
		if b.Tool || b.Name == bench.UserKernel || b.FormOf != "" && folds(b, list) {
			continue
		}
		wanted := []string{"`" + b.Name + "`", b.Needs}
		if b.Usage != "" && b.FormOf == "" && !folds(b, list) {
			wanted[0] = "`" + b.Name + " "
		}
		for _, p := range b.Params {
			wanted = append(wanted, "--"+bench.Flag(p.Name))
		}
		for _, m := range b.Metrics {
			wanted = append(wanted, "`"+m.Name+"` | "+m.Unit)
		}
		for _, want := range wanted {
			if !strings.Contains(text, want) {
				t.Errorf("%s: %q is missing", b.Name, want)
			}
		}
	}
}

// The page is compared with the one that is checked in, so a changed default shows only if it is on the page.
func TestReferenceShowsEveryFlagWithItsDefault(t *testing.T) {
	list := measure.NewList(benchmarks.All())
	text := markdown(list)
	for _, cmd := range withDescendants(cli.Commands(list))[1:] {
		for _, row := range optionRows(entry{options: optionsOf(cmd)}) {
			for i := range row {
				row[i] = strings.ReplaceAll(row[i], "|", `\|`)
			}
			if !strings.Contains(text, strings.Join(row, " | ")) {
				t.Errorf("%s: %q is missing", cmd.CommandPath(), row)
			}
		}
	}
}

func TestFoldSaysWhomEachRowIsFor(t *testing.T) {
	var family []entry
	for _, name := range []string{"x_get", "x_get_nb", "x_getmem", "x_put", "x_put_nb", "x_putmem", "x_sum"} {
		e := entry{Benchmark: &measure.Benchmark{Declaration: bench.Declaration{Name: name}}, options: []option{{spelling: "--all"}}}
		if name != "x_put" {
			e.options = append(e.options, option{spelling: "--most"})
		}
		if strings.HasPrefix(name, "x_get") {
			e.options = append(e.options, option{spelling: "--n", preset: "1"})
		} else if name == "x_put" || name == "x_sum" {
			e.options = append(e.options, option{spelling: "--n", preset: "2"})
		}
		family = append(family, e)
	}
	want := [][]string{
		{"`--all`", "", "", "all"},
		{"`--most`", "", "", "all but `x_put`"},
		{"`--n`", "`1`", "", "`x_get*`"},
		{"`--n`", "`2`", "", "`x_put`, `x_sum`"},
	}
	if got := fold(family, optionRows); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFormsAreNamedOnlyWhereTheyDiffer(t *testing.T) {
	var family []entry
	for _, d := range []bench.Declaration{
		{Name: "a"}, {Name: "ia", FormOf: "a", Form: bench.NonBlocking}, {Name: "b"}, {Name: "ib", FormOf: "b", Form: bench.NonBlocking},
	} {
		family = append(family, entry{Benchmark: &measure.Benchmark{Declaration: d}})
	}
	for having, want := range map[string]string{
		"a ia": "`a`", "a ia b ib": "all", "ia ib": "all non-blocking forms", "a b": "all; no non-blocking form", "a ib": "`a`; of the non-blocking forms, `ib`",
	} {
		if got := whom(family, func(e entry) bool { return slices.Contains(strings.Fields(having), e.Name) }); got != want {
			t.Errorf("%s: got %q, want %q", having, got, want)
		}
	}
}

func TestHelpIsNotReadAsRoff(t *testing.T) {
	var p page
	p.section("X", ".so a\\b\n'c' --d\n\nas in\n  a = s*b")
	want := ".SH X\n\\&.so a\\eb\n\\(aqc\\(aq \\-\\-d\n.PP\n.nf\nas in\n  a = s*b\n.fi\n"
	if p.String() != want {
		t.Errorf("got %q, want %q", p.String(), want)
	}
}
