package cli

import (
	"encoding/csv"
	"io"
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
		l := listing{Name: b.Name, Summary: b.Summary, Aliases: aliases[b.Name], Metrics: b.Metrics}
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
		table = append(table, []string{l.Name, l.Summary})
	}
	switch format {
	case printer.JSON:
		return text.WriteJSON(w, all)
	case printer.CSV:
		return csv.NewWriter(w).WriteAll(cells)
	}
	_, err := io.WriteString(w, text.Table(table))
	return err
}

func (in *invocation) listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the benchmarks; as JSON, with their parameters and metrics", GroupID: tools, Args: cobra.NoArgs}
	var format string
	formatFlag(cmd, &format, plainFormats)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return list(cmd.OutOrStdout(), format, in.listings()) }
	return cmd
}
