package doctor

import (
	"cmp"
	"fmt"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func line(s *bench.Sheet, label, text string) { s.Printf("%-12s%s\n", label, text) }

func printNodes(s *bench.Sheet, _ *record.Result) {
	for _, node := range s.Record.Nodes {
		var hosts, caches, domains []string
		for _, h := range node.Hosts {
			var parts []string
			for _, bytes := range h.NUMAMemory {
				parts = append(parts, number.FormatSize(bytes))
			}
			hosts = append(hosts, fmt.Sprintf("%s (%s%s)", h.Name, number.FormatSize(h.Memory), with(": ", strings.Join(parts, " + "))))
		}
		for _, c := range node.Caches {
			caches = append(caches, fmt.Sprintf("L%d %d x %s", c.Level, c.Count, number.FormatSize(c.Bytes)))
		}
		for _, d := range node.NUMA {
			domains = append(domains, fmt.Sprintf("node %d: CPUs %s", d.ID, cmp.Or(d.CPUs, "none")))
		}
		line(s, "Hosts", strings.Join(hosts, ", "))
		line(s, "Processor", fmt.Sprintf("%s; %s, %s, %s", node.Processor,
			number.Plural(node.Sockets, "socket"), number.Plural(node.Cores, "core"), number.Plural(node.CPUs, "CPU")))
		line(s, "Features", node.Arch+" "+strings.Join(node.Features, " "))
		line(s, "Caches", cmp.Or(strings.Join(caches, ", "), "unknown"))
		line(s, "NUMA", cmp.Or(strings.Join(domains, "; "), "unknown"))
		line(s, "System", fmt.Sprintf("Linux %s; governor %s; transparent huge pages %s; clock source %s", node.Kernel,
			cmp.Or(node.Governor, "unknown"), cmp.Or(node.HugePages, "unknown"), cmp.Or(node.Clock, "unknown")))
		if node.Inventory != nil {
			printInventory(s, node.Inventory)
		}
		s.Printf("\n")
	}
}

func printFinding(s *bench.Sheet, row *record.Result) {
	info := row.Info
	switch row.Case {
	case kernelsCase:
		line(s, "Kernels", info["isa"].String())
	case clockCase:
		line(s, "Clock", fmt.Sprintf("monotonic, %.0f ns from one reading to the next", 1e9*info["tick"].Float()))
	case memoryCase:
		line(s, "Memory", fmt.Sprintf("%s free in %s", number.FormatSize(info["free"].Int()), info["pool"]))
	case gpuCase:
		printGPU(s, info)
	case libraryCase:
		if problem := info["problem"].String(); problem != "" {
			line(s, info["name"].String(), problem)
			return
		}
		line(s, info["name"].String(), cmp.Or(info["version"], info["path"]).String())
		line(s, "", fmt.Sprintf("%s (%s ABI), because %s", info["path"], info["abi"], info["found_by"]))
	}
}

func printRanks(s *bench.Sheet, _ []record.Result) {
	launch := s.Record.Launch
	line(s, "Launcher", cmp.Or(launch.Launcher, "none")+", "+number.Plural(launch.Ranks, "rank"))
	const format = "%6v  %-20s %-16s %-16s %s\n"
	rows := make([]string, launch.Ranks)
	for _, node := range s.Record.Nodes {
		for _, h := range node.Hosts {
			for _, place := range h.Ranks {
				if !s.Require(place.Rank >= 0 && place.Rank < len(rows)) {
					return
				}
				rows[place.Rank] = fmt.Sprintf(format, place.Rank, h.Name, place.Mask, cmp.Or(place.Pinned, "-"), cmp.Or(place.Sockets, "-"))
			}
		}
	}
	s.Printf("\n"+format, "Rank", "Host", "Mask", "Pinned to", "Socket")
	s.Printf("%s", strings.Join(rows, ""))
}
