package cli

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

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
		for _, p := range b.Params {
			l.Params = append(l.Params, listedParam{p.Name, p.Kind(), p.Default, p.Choices, p.Help})
		}
		all = append(all, l)
	}
	return all
}

func list(w io.Writer, format string, all []listing) error {
	table, cells := [][]string{}, [][]string{{"name", "summary", "aliases"}}
	for _, l := range all {
		cells = append(cells, []string{l.Name, l.Summary, strings.Join(l.Aliases, " ")})
		if l.Aliases != nil {
			l.Summary += " (also " + strings.Join(l.Aliases, ", ") + ")"
		}
		if l.FormOf == "" {
			table = append(table, []string{l.Name, l.Summary + formMarks(l.Name, all)})
		}
	}
	switch format {
	case printer.JSON:
		return text.WriteJSON(w, all)
	case printer.CSV:
		return csv.NewWriter(w).WriteAll(cells)
	}
	_, err := io.WriteString(w, text.Table(table)+formLegend(all))
	return err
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
	if !slices.ContainsFunc(all, func(l listing) bool { return l.FormOf != "" }) {
		return ""
	}
	var rows [][]string
	for _, form := range bench.Forms {
		rows = append(rows, []string{"[" + form.Mark + "]", form.Name, form.Pattern})
	}
	return "\nMarks show the other forms of mpi_NAME. Each has an osu_ name too, and --format csv lists them all.\n" + text.Table(rows)
}

func (in *invocation) listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the benchmarks; as JSON, with their parameters and metrics", GroupID: tools, Args: cobra.NoArgs}
	var format string
	formatFlag(cmd, &format, plainFormats)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return list(cmd.OutOrStdout(), format, in.listings()) }
	return cmd
}
