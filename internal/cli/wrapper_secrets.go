package cli

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/run/sweep"
)

// numberSecrets returns the values of a launch's placeholders as the record may hold them. One that fills the place of
// a secret, as in API_KEY={k}, gets a number instead, which still tells the launches apart.
func (q *runRequest) numberSecrets(s *stage, dims []sweep.Dim, filled []bench.Setting) []bench.Setting {
	shown := func(values []bench.Setting) []string {
		chain, _ := sweep.Fill(q.chain(s), values) // command has reported any error
		return record.HideCommand(slices.Concat(chain...))
	}
	stored := slices.Clone(filled)
	for i, v := range filled {
		other := slices.Clone(filled)
		other[i].Text += "x"
		if slices.Equal(shown(filled), shown(other)) {
			stored[i].Text = fmt.Sprint(record.Redacted, "-", slices.Index(dims[i].Values, v.Text)+1)
			q.secretDims = append(q.secretDims, v.Name)
		}
	}
	return stored
}

// withoutSecretDims hides the values of those axes in the command line.
func (q *runRequest) withoutSecretDims(argv []string) []string {
	argv = slices.Clone(argv)
	for i := 1; i < len(argv); i++ {
		text, attached := strings.CutPrefix(argv[i], "--wrapper-dim=")
		if !attached && argv[i-1] != "--wrapper-dim" {
			continue
		}
		if d, err := sweep.ParseWrapperDim(text); err == nil && slices.Contains(q.secretDims, d.Name) {
			argv[i] = strings.TrimSuffix(argv[i], text) + strings.Trim(d.Name, "{}") + "=" + record.Redacted
		}
	}
	return argv
}
