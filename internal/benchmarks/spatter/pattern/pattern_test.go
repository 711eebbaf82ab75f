package pattern

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var accepted = []struct {
	text, indices string
	delta         int64
}{
	{"UNIFORM:4:5", "[0 5 10 15]", 0},
	{"UNIFORM:3:2:NR", "[0 2 4]", 6},
	{"UNIFORM:2:7:3:", "[0 7]", 3},
	{` "uniform : 2 : 1e3 : nr" `, "[0 1000]", 2000},
	{"MS1:6:2:10", "[0 1 11 12 13 14]", 0},
	{"MS1:6:1,4:10", "[0 10 11 12 22 23]", 0},
	{"MS1:6:1, 4:10, 0", "[0 10 11 12 12 13]", 0},
	{"MS1:3:0:5", "[4 5 6]", 0},
	{"MS1:6:3,1,4:10", "[0 1 2 12 13 14]", 0},
	{"MS1:3:9:10", "[0 1 2]", 0},
	{"LAPLACIAN:1:2:50", "[0 1 2 3 4]", 1},
	{"LAPLACIAN:2:1:7", "[0 6 7 8 14]", 1},
	{"LAPLACIAN:2:2:2", "[0 2 2 3 4 5 6 6 8]", 1},
	{"LAPLACIAN:3:1:1", "[0 0 0 1 2 2 2]", 1},
	{"5", "[5]", 0},
	{"010, 2 ,\t2^4:", "[10 2 16]", 0},
	{"9223372036854775807", "[9223372036854775807]", 0},
}

var refused = map[string]string{
	"":                      "empty",
	":":                     "empty",
	"1,,2":                  "index 2 of 3",
	"1,2,":                  "index 3 of 3",
	"1,-2":                  "-2 is negative",
	"1,2.5":                 "not a whole number",
	"1 2":                   "not a number",
	"1,2:5":                 "takes no colon",
	"FILE=a":                "not a list",
	"9223372036854775808":   "out of range",
	"UNIFROM:8:1":           "did you mean UNIFORM?",
	"UNIFORM":               "not of the form",
	"UNIFORM:8":             "not of the form",
	"UNIFORM:8:1:2:3":       "not of the form",
	"UNIFORM:4x:2":          "the length",
	"UNIFORM:4:2.9":         "the stride",
	"UNIFORM:0:1":           "length must be at least 1",
	"UNIFORM:4:1:0":         "delta must be at least 1",
	"UNIFORM:4:2^62":        "overflow",
	"UNIFORM:268435457:1":   "2^28",
	"MS1:8:1,2,3:10,20":     "2 gaps for 3 locations",
	"MS1:8:1:10,20":         "2 gaps for 1 location",
	"MS1:4:0:0":             "negative",
	"MS1:4::1":              "location 1 of 1",
	"MS1:4:1,2:2^62":        "overflow",
	"LAPLACIAN:64:1:2":      "overflow",
	"LAPLACIAN:2^40:2^40:1": "2^28",
	"LAPLACIAN:2^27:1:1":    "2^28",
	"LAPLACIAN:2:1:2^62":    "overflow",
}

func TestParse(t *testing.T) {
	for _, c := range accepted {
		p, err := Parse(c.text)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := fmt.Sprint(p.Indices(p.Len)); got != c.indices || p.Delta != c.delta {
			t.Errorf("%q gives %s and delta %d, want %s and %d", c.text, got, p.Delta, c.indices, c.delta)
		}
	}
	for text, want := range refused {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives error %v, want %q", text, err, want)
		}
	}
}

// FuzzParse holds that whatever is accepted has indices that can be used, and a Text that means the same.
func FuzzParse(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.text)
	}
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text)
		if err != nil {
			return
		}
		if p.Len < 1 || p.Len > Longest || p.Delta < 0 {
			t.Fatalf("length %d, delta %d", p.Len, p.Delta)
		}
		n := min(p.Len, 4096)
		indices := p.Indices(n)
		if int64(len(indices)) != n || slices.Min(indices) < 0 || !slices.Equal(p.Indices(n/2), indices[:n/2]) {
			t.Fatalf("indices %v", indices)
		}
		if p.Text == "" {
			return
		}
		if again, err := Parse(p.Text); err != nil || again.Len != p.Len || again.Delta != p.Delta || !slices.Equal(again.Indices(n), indices) {
			t.Fatalf("%q reads differently: %v", p.Text, err)
		}
	})
}

func TestFoldThenCompress(t *testing.T) {
	indices := []int64{7000, 3, 12_000, 7001, 10_000}
	Fold(indices, 10_000)
	if Compress(indices); !slices.Equal(indices, []int64{344, 515, 1488, 345, 512}) {
		t.Errorf("got %v", indices)
	}
}

func TestCompressKeepsWhatSharesAPage(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOfN(rapid.Int64Range(0, 5000), 1, 30).Draw(t, "indices")
		after := slices.Clone(before)
		Compress(after)
		for a := range before {
			for b := range before {
				if after[a]%512 != before[a]%512 || after[a]/512 > int64(a) || (after[a]/512 == after[b]/512) != (before[a]/512 == before[b]/512) {
					t.Fatalf("%v becomes %v", before, after)
				}
			}
		}
	})
}
