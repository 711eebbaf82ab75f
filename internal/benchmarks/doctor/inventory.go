package doctor

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// printInventory leaves out what the system does not tell.
func printInventory(s *bench.Sheet, inv *record.Inventory) {
	lines := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				line(s, label, text)
				label = ""
			}
		}
	}
	lines("Firmware", known("; ", with("board ", inv.Board), with("BIOS ", inv.BIOS), with("microcode ", inv.Microcode)))
	lines("CPU clock", inv.Clocks())
	lines("DIMMs", inv.Modules())
	if inv.ReservedHugeBytes > 0 {
		lines("Huge pages", number.FormatSize(inv.ReservedHugeBytes)+" reserved")
	}
	var adapters, cards []string
	for _, a := range inv.Adapters {
		name := a.Label()
		if a.Interface != "" && a.Interface != a.Name {
			name += " (" + a.Interface + ")"
		}
		adapters = append(adapters, name+": "+known("; ", a.Link(), place(a.PCIe), with("firmware ", a.Firmware)))
	}
	for i, g := range inv.GPUs {
		cards = append(cards, record.GPUName(i)+": "+known("; ", with("it ", g.Fault), g.Model, g.Limits(), place(g.PCIe), with("firmware ", g.Firmware)))
	}
	lines("Adapters", adapters...)
	lines("Cards", append(cards, with("driver ", inv.GPUDriver))...)
}

func place(p record.PCIe) string {
	node := ""
	if p.NUMA >= 0 {
		node = fmt.Sprint("NUMA node ", p.NUMA)
	}
	return known(", ", p.String(), p.Address, node)
}

// with puts a label before a value that is known.
func with(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

func known(between string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), between)
}
