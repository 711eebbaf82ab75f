package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/printer"
)

// listing is a benchmark as `list --format json` prints it.
type listing struct {
	Name    string         `json:"name"`
	Summary string         `json:"summary"`
	Aliases []string       `json:"aliases,omitempty"`
	FormOf  string         `json:"form_of,omitempty"`
	Form    string         `json:"form,omitempty"`
	Params  []listedParam  `json:"params"`
	Metrics []bench.Metric `json:"metrics"`

	group bench.Group
}

type listedParam struct {
	Name    string     `json:"name"`
	Kind    bench.Kind `json:"kind"`
	Default string     `json:"default,omitempty"`
	Choices []string   `json:"choices,omitempty"`
	Help    string     `json:"help"`
}

func (in *invocation) listings() []listing {
	aliases := map[string][]string{}
	for _, b := range in.benchmarks {
		aliases[b.AliasOf] = append(aliases[b.AliasOf], b.Name)
	}
	var all []listing
	for _, b := range in.benchmarks {
		if b.Tool || b.AliasOf != "" {
			continue
		}
		l := listing{Name: b.Name, Summary: b.Summary, Aliases: aliases[b.Name], FormOf: b.FormOf, Form: b.Form, Metrics: b.Metrics}
		l.group = cmp.Or(b.Group, bench.Other)
		for _, p := range b.Params {
			l.Params = append(l.Params, listedParam{p.Name, p.Kind(), p.Default, p.Choices, p.Help})
		}
		all = append(all, l)
	}
	return all
}

// selectListings keeps the benchmarks that match every word.
func selectListings(all []listing, words []string) []listing {
	return slices.DeleteFunc(all, func(l listing) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !l.matches(word) })
	})
}

// matches reports whether a word begins one of the names, of the summary or of the group. The parts of a name are words too.
func (l listing) matches(word string) bool {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
	}
	group, _, _ := strings.Cut(string(l.group), "(") // a remark names other benchmarks
	wanted := spaced(word)
	return wanted != " " && slices.ContainsFunc(append([]string{l.Name, l.Summary, l.Form, group}, l.Aliases...), func(s string) bool {
		return strings.Contains(spaced(s), wanted)
	})
}

func list(w io.Writer, format string, all []listing) error {
	switch format {
	case printer.JSON:
		return text.WriteJSON(w, all)
	case printer.CSV:
		cells := [][]string{{"name", "summary", "aliases"}}
		for _, l := range all {
			cells = append(cells, []string{l.Name, l.Summary, strings.Join(l.Aliases, " ")})
		}
		return csv.NewWriter(w).WriteAll(cells)
	}
	var tables []string
	for _, group := range bench.Groups {
		var rows [][]string
		for _, l := range all {
			if l.Aliases != nil {
				l.Summary += " (also " + strings.Join(l.Aliases, ", ") + ")"
			}
			if l.group == group && !l.isFolded(all) {
				rows = append(rows, []string{l.Name, l.Summary + formMarks(l.Name, all)})
			}
		}
		if rows != nil {
			tables = append(tables, "# "+string(group)+"\n"+text.Columns(rows))
		}
	}
	_, err := io.WriteString(w, strings.Join(tables, "\n")+formLegend(all))
	return err
}

// isFolded reports whether the table shows the benchmark only as a mark in the row of another.
func (l listing) isFolded(all []listing) bool {
	return slices.ContainsFunc(all, func(other listing) bool { return other.Name == l.FormOf })
}

// formMarks stands for the benchmarks that the table folds into the row of this one.
func formMarks(name string, all []listing) (marks string) {
	for _, form := range bench.Forms {
		if slices.ContainsFunc(all, func(l listing) bool { return l.FormOf == name && l.Form == form.Name }) {
			marks += " [" + form.Mark + "]"
		}
	}
	return marks
}

func formLegend(all []listing) string {
	if !slices.ContainsFunc(all, func(l listing) bool { return l.isFolded(all) }) {
		return ""
	}
	var rows [][]string
	for _, form := range bench.Forms {
		rows = append(rows, []string{"[" + form.Mark + "]", form.Name, form.Pattern})
	}
	return "\nMarks show the other forms of mpi_NAME. Each has an osu_ name too, and --format csv lists them all.\n" + text.Columns(rows)
}

func (in *invocation) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list [WORD...]", Short: "List the benchmarks; as JSON, with their parameters and metrics", GroupID: tools,
		Long: `List the benchmarks by group; as JSON, with their parameters and metrics.
With words, list only those that have all of them in their name, summary or group.
The beginning of a word is enough.`,
		Example:           "  gobench list memory\n  gobench list mpi coll\n  gobench list shmem atomic --format csv",
		ValidArgsFunction: cobra.FixedCompletions(topics, cobra.ShellCompDirectiveNoFileComp),
	}
	var format string
	formatFlag(cmd, &format, plainFormats)
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		chosen := selectListings(in.listings(), words)
		if len(chosen) == 0 {
			return fmt.Errorf("no benchmark matches %q; try one of %s", strings.Join(words, " "), strings.Join(topics, ", "))
		}
		return list(cmd.OutOrStdout(), format, chosen)
	}
	return cmd
}

// topics are words worth giving to `gobench list`.
var topics = []string{"memory", "cores", "gpu", "cluster", "mpi", "shmem", "collectives", "latency", "bandwidth"}
