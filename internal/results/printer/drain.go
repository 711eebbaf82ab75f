package printer

import (
	"regexp"
	"strings"

	"gobench/internal/results/record"
)

// notInNodeName matches what scontrol would read as a list of nodes, and a script as the end of the name.
var notInNodeName = regexp.MustCompile(`[^\w.-]|^-|^$`)

// drain prints a line for each host that is itself at fault: its name in Slurm, a blank and the reason.
func drain(r *record.Record) string {
	var out strings.Builder
	listed := map[string]bool{}
	for _, h := range r.CheckedHosts() {
		if reason := h.DrainReason(); reason != "" && !listed[h.SlurmName] {
			listed[h.SlurmName] = true
			out.WriteString(notInNodeName.ReplaceAllString(h.SlurmName, "_") + " " + reason + "\n")
		}
	}
	return out.String()
}
