package verdict

import (
	"fmt"
	"slices"

	"gobench/internal/results/record"
)

// PCIeRate is the B/s that a link carries in each direction, before the packets' headers.
func PCIeRate(lanes int, gigatransfers float64) float64 {
	coding := 128. / 130
	if gigatransfers <= 5 {
		coding = 0.8
	}
	return float64(lanes) * gigatransfers * 1e9 * coding / 8
}

// Adapters describes the ports of a host that has no peers, and compares them with each other. Boards are wired
// in many ways, so a PCIe link is at fault only if it holds its port back, while a like adapter has a better one.
func Adapters(all []record.Adapter) (lines []string, f Finding) {
	gigabits := func(rate float64) string { return fmt.Sprintf("%.4g Gb/s", rate*8/1e9) }
	carries := func(a record.Adapter) float64 { return PCIeRate(a.PCIe.Width, a.PCIe.Speed) }
	for _, a := range all {
		switch {
		case !a.Active() && a.Port > 0 && a.State != "": // spare Ethernet ports are the rule
			lines = append(lines, fmt.Sprintf("%s: its %s port is not active (%s)", a.Label(), a.Layer, a.State))
			continue
		case a.Rate <= 0:
			continue
		}
		line := fmt.Sprintf("%s: %s at %s", a.Label(), a.Layer, gigabits(a.Rate))
		link := fmt.Sprintf("PCIe x%d at %g GT/s", a.PCIe.Width, a.PCIe.Speed)
		twin := func(better func(record.Adapter) bool) int {
			return slices.IndexFunc(all, func(b record.Adapter) bool {
				return b.Active() && b.Layer == a.Layer && b.Firmware == a.Firmware && b.PCIe.MaxWidth == a.PCIe.MaxWidth && b.PCIe.MaxSpeed == a.PCIe.MaxSpeed && better(b)
			})
		}
		if i := twin(func(b record.Adapter) bool { return b.Rate > a.Rate }); i >= 0 {
			line += fmt.Sprintf(", where %s has %s", all[i].Label(), gigabits(all[i].Rate))
		}
		switch {
		case carries(a) == 0:
		case carries(a) >= a.Rate:
			line += "; its " + link + " can carry that"
		default:
			line += fmt.Sprintf("; its %s carries only %s", link, gigabits(carries(a)))
			if i := twin(func(b record.Adapter) bool { return carries(b) > carries(a) }); i >= 0 {
				f.Add(Differs, fmt.Sprintf("%s has %s, where %s has x%d at %g GT/s", a.Label(), link, all[i].Label(), all[i].PCIe.Width, all[i].PCIe.Speed))
			}
		}
		lines = append(lines, line)
	}
	return lines, f
}
