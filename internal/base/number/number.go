// Package number reads numbers and sizes as people type them, exactly or not at all, and writes them for people.
package number

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const digits = `[0-9]+(?:_[0-9]+)*`

// syntax captures a sign, then a power (base, exponent) or a decimal (mantissa, exponent), then a suffix.
var syntax = regexp.MustCompile(`^([-+]?)(?:(` + digits + `)\^([0-9]+)|(` + digits + `(?:\.[0-9]*)?|\.[0-9]+)(?:[eE]([-+]?[0-9]+))?) ?([A-Za-z]*)$`)

var multiples = map[string]int64{
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
}

const (
	maxLength   = 100
	maxExponent = 400 // beyond float64, and small enough to compute at once
)

var errRange = errors.New("out of range")

// split returns the exact value of text and its suffix in lower case.
func split(text string) (*big.Rat, string, error) {
	if len(text) > maxLength {
		return nil, "", fmt.Errorf("%.20q… is too long for a number", text)
	}
	m := syntax.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return nil, "", notANumber(text)
	}
	sign, base, mantissa, suffix := m[1], m[2], m[4], strings.ToLower(m[6])
	if suffix != "" && multiples[suffix] == 0 {
		return nil, "", notANumber(text)
	}
	exponent, err := strconv.Atoi(cmp.Or(m[3], m[5], "0"))
	if err != nil || exponent > maxExponent || exponent < -maxExponent {
		return nil, "", fmt.Errorf("%q is %w", text, errRange)
	}
	value := new(big.Rat)
	if base != "" {
		n, _ := new(big.Int).SetString(strings.ReplaceAll(base, "_", ""), 10)
		value.SetInt(n.Exp(n, big.NewInt(int64(exponent)), nil))
	} else if _, ok := value.SetString(strings.ReplaceAll(mantissa, "_", "") + "e" + strconv.Itoa(exponent)); !ok {
		return nil, "", notANumber(text)
	}
	if sign == "-" {
		value.Neg(value)
	}
	return value, suffix, nil
}

func notANumber(text string) error {
	return fmt.Errorf("%q is not a number; write it like 1000000, 1e6, 1_000_000 or 2^20", text)
}

func whole(text string, value *big.Rat, multiple int64, of string) (int64, error) {
	value.Mul(value, big.NewRat(multiple, 1))
	if !value.IsInt() {
		return 0, fmt.Errorf("%q is not a whole number%s", text, of)
	}
	if !value.Num().IsInt64() {
		return 0, fmt.Errorf("%q is %w", text, errRange)
	}
	return value.Num().Int64(), nil
}

// Count reads a whole number. A bare K, M, G or T is a power of two; a byte suffix is an error.
func Count(text string) (int64, error) {
	value, suffix, err := split(text)
	if err != nil {
		return 0, err
	}
	if strings.HasSuffix(suffix, "b") {
		return 0, fmt.Errorf("%q is a size in bytes, but a count is wanted", text)
	}
	return whole(text, value, max(1, multiples[suffix]), "")
}

// Size reads a number of bytes. KiB and a bare K are powers of two and kB is a power of ten, in any
// letter case.
func Size(text string) (int64, error) {
	value, suffix, err := split(text)
	if err != nil {
		return 0, fmt.Errorf("%w (a size may end in KiB, MiB, GiB, kB, MB, GB, K, M or G)", err)
	}
	return whole(text, value, max(1, multiples[suffix]), " of bytes")
}

// Real reads a finite number that has no suffix.
func Real(text string) (float64, error) {
	value, suffix, err := split(text)
	if err != nil {
		return 0, err
	}
	if suffix != "" {
		return 0, notANumber(text)
	}
	f, _ := value.Float64()
	if math.IsInf(f, 0) {
		return 0, fmt.Errorf("%q is %w", text, errRange)
	}
	return f, nil
}

// FormatSize writes bytes for a message, to four digits: "512 MiB", "1.25 GiB".
func FormatSize(bytes int64) string {
	value, unit := float64(bytes), "B"
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"} {
		if value < 1024 {
			break
		}
		value, unit = value/1024, next
	}
	return fmt.Sprintf("%.4g %s", value, unit)
}

// Plural writes a count with its noun: "1 rank", "2 ranks".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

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
