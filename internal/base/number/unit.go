package number

import "strconv"

// Prefixes are those that may stand before a unit such as s, B/s or flop/s, with their sizes.
var Prefixes = map[string]float64{
	"": 1, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15,
	"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
}

// Round removes the error that converting between units leaves in the last digits.
func Round(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64) // infinite if out of range
	return rounded
}
