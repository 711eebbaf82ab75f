package number

import (
	"math"
	"strconv"
	"strings"
)

// Unit is a unit in which to write figures, such as GB/s.
type Unit struct {
	Name string
	Size float64 // in the base unit
}

func multiplesOf(base string, prefixes ...string) (units []Unit) {
	for _, prefix := range prefixes {
		units = append(units, Unit{prefix + base, Prefixes[prefix]})
	}
	return units
}

// humanUnits holds the units for each base unit, smallest first. Sizes are binary and rates decimal.
var humanUnits = map[string][]Unit{
	"s":      multiplesOf("s", "n", "µ", "m", ""),
	"B":      multiplesOf("B", "", "Ki", "Mi", "Gi", "Ti"),
	"B/s":    multiplesOf("B/s", "", "k", "M", "G", "T", "P"),
	"flop/s": multiplesOf("flop/s", "", "k", "M", "G", "T", "P"),
	"Hz":     multiplesOf("Hz", "", "k", "M", "G"),
	"1/s":    multiplesOf("/s", "", "k", "M", "G", "T"),
	"count":  {{"", 1}},
	"cycle":  {{"cycles", 1}},
}

// UnitFor returns the unit in which Human writes a value. An unknown base unit is kept as it is.
func UnitFor(value float64, base string) Unit {
	units := humanUnits[base]
	if len(units) == 0 {
		return Unit{base, 1}
	}
	if value == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		for _, unit := range units {
			if unit.Size == 1 {
				return unit
			}
		}
	}
	for i, unit := range units[:len(units)-1] {
		// The rounded figure decides, so that 999.7 MB/s becomes 1 GB/s.
		if math.Round(math.Abs(value)/unit.Size) < math.Round(units[i+1].Size/unit.Size) {
			return unit
		}
	}
	return units[len(units)-1]
}

// Human writes a value in base units as people do, to three digits: "187 GB/s", "1.9 ns", "32 KiB", "12%".
func Human(value float64, base string) string { return UnitFor(value, base).Format(value) }

// Format writes a value in base units in this unit.
func (u Unit) Format(value float64) string {
	figure := Digits(value/u.Size, 3)
	if u.Name == "" || u.Name == "%" || u.Name == "x" || strings.HasPrefix(u.Name, "/") {
		return figure + u.Name
	}
	return figure + " " + u.Name
}

// Digits rounds to n significant digits, but keeps all digits before the point and drops zeros after it.
// Only a value below 1e-6 or from 1e15 gets an exponent.
func Digits(value float64, n int) string {
	switch size := math.Abs(value); {
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e15:
		return strconv.FormatFloat(value, 'g', n, 64)
	case size >= math.Pow10(n-1):
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', n, 64), 64) // what was just written parses
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
