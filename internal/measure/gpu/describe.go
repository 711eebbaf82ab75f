package gpu

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

const infoBuses = "gpu_bus_ids"

// describe gives the facts of rank 0's GPU, but names every model and driver in the job, lists the
// bus addresses by rank, and sums the peak over all.
func describe(byRank []rankGPU) record.Values {
	if byRank == nil {
		return record.Values{}
	}
	var names, drivers, buses []string
	var peak float64
	for _, s := range byRank {
		names, drivers, buses = append(names, s.GPU.Name), append(drivers, s.Driver), append(buses, s.GPU.BusID)
		peak += s.GPU.Peak()
	}
	distinct := func(words []string) record.Value {
		slices.Sort(words)
		return record.Text(strings.Join(slices.Compact(words), ", "))
	}
	g := byRank[0].GPU
	return record.Values{
		record.InfoGPU: distinct(names), record.InfoGPUDriver: distinct(drivers), record.InfoGPUCount: record.Int(len(byRank)),
		infoBuses: record.Text(strings.Join(buses, ",")), "gpu_capability": record.Text(fmt.Sprint(g.Major, ".", g.Minor)),
		"gpu_multiprocessors": record.Int(g.Multiprocessors), "gpu_memory": record.Int(g.Memory), "gpu_l2": record.Int(g.L2),
		"gpu_memory_clock": record.Float(g.MemoryClock), "gpu_bus_bits": record.Int(g.BusBits), "peak_bandwidth": record.Float(peak),
	}
}

// Reached returns the Info of a result with this bandwidth, in B/s over all ranks.
func (d *Device) Reached(bandwidth float64) record.Values {
	info := maps.Clone(d.Info)
	if peak := info["peak_bandwidth"].Float(); peak > 0 {
		info["peak_share"] = record.Float(bandwidth / peak)
	}
	return info
}

// Ran reports whether a result with this Info was measured on GPUs.
func Ran(info record.Values) bool { return info[record.InfoGPU].String() != "" }

// Model names the kind of GPU that an Info describes.
func Model(info record.Values) string {
	return fmt.Sprintf("%s; compute capability %s, %d multiprocessors, %s, L2 %s", info[record.InfoGPU], info["gpu_capability"],
		info["gpu_multiprocessors"].Int(), number.FormatSize(info["gpu_memory"].Int()), number.FormatSize(info["gpu_l2"].Int()))
}

// Banner is the lines about the GPUs for the head of a table.
func Banner(info record.Values) string {
	where := "at " + info[infoBuses].String()
	if n := info[record.InfoGPUCount].Int(); n > 1 {
		where = fmt.Sprintf("for %d GPUs, one a rank", n)
	}
	return fmt.Sprintf("GPU: %s\nDriver: %s\nPeak memory bandwidth: %.1f MB/s %s\n",
		Model(info), info[record.InfoGPUDriver], info["peak_bandwidth"].Float()/1e6, where)
}

// Share formats the share of the peak that a result reached: "91.5%".
func Share(info record.Values) string {
	if share := info["peak_share"].Float(); share > 0 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return "-"
}

// NoteShare tells on stderr what share of the peak a result reached, for a table that has no place for
// it. It is silent where the peak is unknown, as it is off rank 0.
func (d *Device) NoteShare(what string, info record.Values) {
	switch share := info["peak_share"].Float(); {
	case share > 1:
		d.run.Notef("%s reached %s of the peak memory bandwidth, so caches served some of it", what, Share(info))
	case share > 0:
		d.run.Notef("%s reached %s of the peak memory bandwidth", what, Share(info))
	}
}

// Locate names a rank's host and, if it used one, its GPU.
func Locate(nodes []record.Node, info record.Values, rank int) string {
	host, _ := record.Locate(nodes, rank)
	if buses := strings.Split(info[infoBuses].String(), ","); rank < len(buses) && buses[rank] != "" {
		return host + ", GPU " + buses[rank]
	}
	return host
}
