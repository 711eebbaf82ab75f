package mdtrace

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func keep(rows *[][]int32) Visitor {
	return func(_ int, neighbours []int32) { *rows = append(*rows, append([]int32{}, neighbours...)) }
}

func read(text string) (h Header, rows [][]int32, err error) {
	p := parser{visit: keep(&rows)}
	err = p.parse(strings.NewReader(text))
	if err != nil {
		err = fmt.Errorf("%d: %w", p.line, err)
	}
	return p.Header, rows, err
}

// write lays a list out as MD-Bench does, with `width` neighbours on a line.
func write(h Header, rows [][]int32, width int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "N: %d %d %d\n", h.Local, h.Ghosts, h.Capacity)
	for atom, row := range rows {
		fmt.Fprintf(&text, "A: %d\n", atom)
		var differences strings.Builder
		for part := range slices.Chunk(row, width) {
			fmt.Fprintf(&text, "I: %s \n", strings.Trim(fmt.Sprint(part), "[]"))
			var gaps []int32
			for i, k := range part[1:] {
				gaps = append(gaps, k-part[i])
			}
			if gaps != nil {
				fmt.Fprintf(&differences, "D: %s \n", strings.Trim(fmt.Sprint(gaps), "[]"))
			}
		}
		text.WriteString(differences.String())
	}
	return text.String()
}

func lattice(atoms int) (Header, [][]int32) {
	var rows [][]int32
	l := Lattice(atoms)
	_ = l.Walk(keep(&rows))
	return l.Header, rows
}

func TestListsReadBackAsPeopleSaveThem(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, old, with) }
	}
	habits := []func(string) string{
		replace(" \n", "\n"), replace("\n", "\n\n  "), replace(": ", ":"), replace(":", " :"), replace(" ", "\t"), replace("\n", "\r\n"),
		strings.ToLower, strings.TrimSpace,
	}
	rapid.Check(t, func(t *rapid.T) {
		h := Header{rapid.IntRange(1, 12).Draw(t, "local"), rapid.IntRange(0, 1e6).Draw(t, "ghosts"), rapid.IntRange(1, 20).Draw(t, "capacity")}
		rows := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, int32(h.Atoms()-1)), 0, h.Capacity), h.Local, h.Local).Draw(t, "rows")
		text := write(h, rows, rapid.IntRange(1, 16).Draw(t, "width"))
		for _, enoughAtoms := range habits {
			if rapid.Bool().Draw(t, "enoughAtoms") {
				text = enoughAtoms(text)
			}
		}
		switch rapid.IntRange(0, 2).Draw(t, "encoding") {
		case 1:
			text = "\ufeff" + text
		case 2:
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		if gotHeader, got, err := read(text); err != nil || gotHeader != h || !slices.EqualFunc(got, rows, slices.Equal) {
			t.Fatalf("%q reads as %v %v, %v", text, gotHeader, got, err)
		}
	})
}

var faulty = map[string]string{
	"":                                     "the file is empty",
	"A: 0\n":                               "1: a trace begins with",
	"\x1f\x8b\x08":                         "1: a trace begins with",
	"N: 1 1 4\rA: 0\r":                     "1: the lines end in a bare carriage return",
	"N: 2 1\n":                             "1: the N line needs 3 numbers",
	"N: 0 1 4\n":                           "at least 1 local atom",
	"N: 1 1 0\n":                           "a capacity of at least 1",
	"N: 1 -1 4\n":                          "1: the count -1 is negative",
	"N: 18446744073709551617 1 4\n":        "above the limit of 536870912",
	"N: 536870912 1 4\n":                   "536870913 atoms are above the limit",
	"N: 1 1 1048577\n":                     "above the limit of 1048576",
	"N: 1 1 4\nN: 1 1 4\n":                 "2: a second N line",
	"N: 1 1 4\nI: 1\n":                     "2: this line comes before",
	"N: 1 1 4\nA: 0\nX: 1\n":               `3: "X: 1" is not a line of a trace`,
	"N: 1 1 4\nA: 0\n1 1\n":                "3: \"1 1\" is not a line of a trace",
	"N: 2 1 4\nA: 1\n":                     "2: atom 1 is out of order",
	"N: 2 1 4\nA: 0\nA: 0\n":               "3: atom 0 is out of order",
	"N: 1 1 4\nA: 0\nA: 1\n":               "3: atom 1 is beyond the 1 local",
	"N: 1 1 4\nA:":                         "2: an A line needs 1 number",
	"N: 1 1 4\nA: 0\n\nI: 1 2\n":           "4: index 2 is beyond the 2 local and ghost",
	"N: 1 1 4\nA: 0\nI: 4294967297\n":      "3: index 4294967297 is beyond",
	"N: 1 1 4\nA: 0\nI: -1\n":              "3: index -1 is negative",
	"N: 1 1 4\nA: 0\nI: 1.0\n":             `3: index "1.0" is not a whole number`,
	"N: 1 1 4\nA: 0\nI: 1 -\n":             `3: index "-" is not a whole number`,
	"N: 1 1 2\nA: 0\nI: 1 1\nI: 1\n":       "4: atom 0 has more neighbours than the capacity of 2",
	"N: 3 1 4\nA: 0\nI: 1\nA: 1\nI: 0 3 2": "5: the file is cut off: it has 2 of the 3",
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range faulty {
		if _, _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	if _, _, err := read("N: 1 1 4\n" + strings.Repeat(" ", maxLineBytes+1)); err == nil || !strings.HasPrefix(err.Error(), "2: the line is longer") {
		t.Errorf("an endless line gives %v", err)
	}
}

// A cut is refused, or else has cost no neighbour. The exception is the last atom's first neighbour:
// up to there, the file is one whose last atom has none or one.
func TestEveryCut(t *testing.T) {
	h, rows := lattice(10)
	for i := range rows {
		rows[i] = rows[i][:9]
	}
	text := write(h, rows, 4)
	for length := range text {
		_, got, err := read(text[:length])
		if err == nil && !reflect.DeepEqual(got, rows) && (len(got) != len(rows) || len(got[9]) > 1) {
			t.Errorf("a file that ends in %q reads as %v", text[length-20:length], got)
		}
	}
}

func TestFileThatChangesIsRefused(t *testing.T) {
	prefix := filepath.Join(t.TempDir(), "t")
	put := func(text string) {
		if err := os.WriteFile(prefix+"_0.out", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	put("N: 1 1 4\nA: 0\nI: 1\n")
	lists, err := Open(prefix, 0, 20, func() {})
	if err != nil {
		t.Fatal(err)
	}
	put("N: 1 9 4\nA: 0\nI: 9\n")
	if err := lists[0].Walk(func(int, []int32) { t.Error("it was visited") }); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("Walk = %v", err)
	}
}

func TestLatticeNumbersEverySiteOnce(t *testing.T) {
	for _, b := range []box{{2, 1}, {2, 4}, {4, 5}, {6, 77}, {8, 256}} {
		var numbers []int
		for i, outer := 0, b.side+2*halo; i < outer*outer*outer; i++ {
			if x, y, z := i%outer-halo, i/outer%outer-halo, i/outer/outer-halo; (x+y+z)%2 == 0 {
				numbers = append(numbers, b.number(x, y, z))
			}
		}
		slices.Sort(numbers)
		if all := Lattice(b.local).Atoms(); len(slices.Compact(numbers)) != all || numbers[0] != 0 || numbers[all-1] != all-1 {
			t.Errorf("%v does not number its sites from 0 to %d", b, all-1)
		}
	}
	if all := Lattice(MostLatticeAtoms).Atoms(); all > maxAtoms {
		t.Errorf("the largest lattice has %d atoms", all)
	}
}

func TestLatticeNeighboursAreMutual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		atoms := rapid.IntRange(1, 600).Draw(t, "atoms")
		h, rows := lattice(atoms)
		if h.Local != atoms || len(rows) != atoms {
			t.Fatalf("%d rows under %v", len(rows), h)
		}
		for atom, row := range rows {
			if len(slices.Compact(slices.Sorted(slices.Values(row)))) != 78 {
				t.Fatalf("atom %d has the neighbours %v", atom, row)
			}
			for _, k := range row {
				if k < 0 || int(k) >= h.Atoms() || int(k) == atom || int(k) < atoms && !slices.Contains(rows[k], int32(atom)) {
					t.Fatalf("atom %d has the neighbour %d", atom, k)
				}
			}
		}
	})
}

// Whatever is accepted is safe for loops that check no index, and reads back the same.
func FuzzParse(f *testing.F) {
	for text := range faulty {
		f.Add(text)
	}
	f.Add("\ufeffN: 2 1 4\r\nA: 0\r\nI: 1 2 \r\nD: 1 \r\n\r\nA: 1\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		h, rows, err := read(text)
		for _, row := range rows {
			if len(row) > h.Capacity || slices.ContainsFunc(row, func(k int32) bool { return k < 0 || int(k) >= h.Atoms() }) {
				t.Fatalf("the row %v under %v", row, h)
			}
		}
		if len(rows) > h.Local || err == nil && len(rows) != h.Local {
			t.Fatalf("%d rows under %v", len(rows), h)
		}
		if err == nil {
			if h2, rows2, err := read(write(h, rows, 4)); err != nil || h2 != h || !reflect.DeepEqual(rows2, rows) {
				t.Fatalf("%v %v reads back as %v %v, %v", h, rows, h2, rows2, err)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	h, rows := lattice(32000)
	text := []byte(write(h, rows, 4))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		p := parser{visit: func(int, []int32) {}}
		if err := p.parse(bytes.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
