package record

import (
	"cmp"
	"fmt"
	"strings"

	"gobench/internal/base/number"
)

// The functions of this file put an inventory into words. They leave out what is unknown.

// FormatRate writes a port's rate as data sheets do.
func FormatRate(bytesPerSecond float64) string { return fmt.Sprintf("%.4g Gb/s", bytesPerSecond*8/1e9) }

// FormatClock writes a frequency.
func FormatClock(hz float64) string { return fmt.Sprintf("%.2f GHz", hz/1e9) }

// FormatPCIe writes a link's lanes and speed, or "" if the lanes are unknown.
func FormatPCIe(width int, speed float64) string {
	switch {
	case width == 0:
		return ""
	case speed == 0:
		return fmt.Sprint("PCIe x", width)
	}
	return fmt.Sprintf("PCIe x%d at %g GT/s", width, speed)
}

// String gives the link, and what it could be if that is more.
func (p PCIe) String() string {
	text := FormatPCIe(p.Width, cmp.Or(p.Speed, p.MaxSpeed))
	if text != "" && (p.Width < p.MaxWidth || p.Speed > 0 && p.Speed < p.MaxSpeed) {
		text += " (can do " + strings.TrimPrefix(FormatPCIe(p.MaxWidth, p.MaxSpeed), "PCIe ") + ")"
	}
	return text
}

// phrases is a list that takes only what is known.
type phrases []string

func (w *phrases) add(known bool, text string) {
	if known {
		*w = append(*w, text)
	}
}

func (w *phrases) join() string { return strings.Join(*w, ", ") }

// Link describes a port: "InfiniBand, active, 200 Gb/s, MTU 4092".
func (a Adapter) Link() string {
	w := phrases{a.Layer}
	w.add(a.State != "", a.State)
	w.add(a.Rate > 0, FormatRate(a.Rate))
	w.add(a.MTU > 0, fmt.Sprint("MTU ", a.MTU))
	return w.join()
}

// Limits describes what NVML tells of a GPU.
func (g GPU) Limits() string {
	var w phrases
	w.add(g.Memory > 0, number.FormatSize(g.Memory))
	w.add(g.ECC != "", "ECC "+g.ECC)
	w.add(g.MaxClock > 0, "up to "+FormatClock(g.MaxClock))
	w.add(g.MaxMemoryClock > 0, "memory up to "+FormatClock(g.MaxMemoryClock))
	w.add(g.PowerLimit > 0, fmt.Sprintf("%.0f W", g.PowerLimit))
	return w.join()
}

// Limit describes the lowest limit on the CPUs' clocks: "1.20 GHz on CPUs 4-7".
func (inv *Inventory) Limit() string {
	return strings.TrimSuffix(FormatClock(inv.ClockLimit)+" on CPUs "+inv.LimitedCPUs, " on CPUs ")
}

// Clocks describes the CPUs' clocks.
func (inv *Inventory) Clocks() string {
	var w phrases
	w.add(inv.MaxClock > 0, "up to "+FormatClock(inv.MaxClock))
	w.add(inv.ClockLimit > 0 && inv.ClockLimit != inv.MaxClock, "limited to "+inv.Limit())
	w.add(inv.Boost != "", "boost "+inv.Boost)
	return w.join()
}

// Modules describes the DIMMs: "16 x 32 GiB Registered-DDR4".
func (inv *Inventory) Modules() string {
	var w phrases
	for _, d := range inv.DIMMs {
		w = append(w, strings.TrimSpace(fmt.Sprintf("%d x %s %s", d.Count, number.FormatSize(d.Bytes), d.Type)))
	}
	return w.join()
}
