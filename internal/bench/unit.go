package bench

import (
	"cmp"
	"strconv"
)

// TableUnit returns the unit in which tables show a base unit, and its size in that base unit.
func TableUnit(base string) (name string, size float64) {
	unit := map[string]struct {
		name string
		size float64
	}{"B/s": {"MB/s", 1e6}, "flop/s": {"Gflop/s", 1e9}, "s": {"us", 1e-6}}[base]
	return cmp.Or(unit.name, base), cmp.Or(unit.size, 1)
}

// Shown writes a figure to six digits in its table unit, without an exponent.
func Shown(value float64, base string) (figure, unit string) {
	unit, size := TableUnit(base)
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value/size, 'g', 6, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64), unit
}
