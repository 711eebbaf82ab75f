package number

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAccepted(t *testing.T) {
	for text, want := range map[string]int64{
		"1000000": 1e6, "1e6": 1e6, "1_000_000": 1e6, "2^20": 1 << 20, "1.5E3": 1500, "007": 7, "010": 10, " 12 ": 12, "+3": 3,
		"-4": -4, "2K": 2048, "1.5m": 3 << 19, "9223372036854775807": math.MaxInt64, "9007199254740993": 1<<53 + 1,
	} {
		if got, err := Count(text); got != want || err != nil {
			t.Errorf("Count(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]int64{
		"512MiB": 512 << 20, "512mib": 512 << 20, "1kB": 1000, "1KB": 1000, "1k": 1024, "1.5 GiB": 3 << 29, "2gb": 2e9, "8B": 8, "2^3K": 8192,
	} {
		if got, err := Size(text); got != want || err != nil {
			t.Errorf("Size(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	if got, err := Real("2.5e-1"); got != 0.25 || err != nil {
		t.Errorf("Real = %v, %v", got, err)
	}
}

func TestRefused(t *testing.T) {
	for _, text := range []string{
		"", "12x", "0x10", "1,000", "1 000", "1__0", "_1", "1.5", "1e-1", "2^63", "2^99999999999999999999", "1e999999999", "1e",
		"9223372036854775808", "8388608T", "1MiB", "NaN", "inf", "1/2", "--1", "１", strings.Repeat("9", 1000),
	} {
		if got, err := Count(text); err == nil {
			t.Errorf("Count(%q) = %d", text, got)
		}
	}
	if got, err := Size("0.1KiB"); err == nil {
		t.Errorf("a fraction of a byte reads as %d", got)
	}
	for _, text := range []string{"1K", "1e400", "nan"} {
		if got, err := Real(text); err == nil {
			t.Errorf("Real(%q) = %v", text, got)
		}
	}
}

func TestEveryNumberReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, f := rapid.Int64().Draw(t, "n"), rapid.Float64().Draw(t, "f")
		if got, err := Count(fmt.Sprint(n)); got != n || err != nil {
			t.Fatalf("Count = %d, %v", got, err)
		}
		got, err := Size(fmt.Sprint(n, "KiB"))
		if fits := n<<10>>10 == n; fits != (err == nil) || fits && got != n<<10 {
			t.Fatalf("Size = %d, %v", got, err)
		}
		if got, err := Real(strconv.FormatFloat(f, 'e', -1, 64)); got != f || err != nil {
			t.Fatalf("Real = %v, %v", got, err)
		}
	})
}
