package sweep

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
)

func kindOf(name string) bench.Kind {
	return map[string]bench.Kind{"n": bench.KindCount, "size": bench.KindSize, "x": bench.KindReal, "text": bench.KindText}[name]
}

func TestDims(t *testing.T) {
	for text, want := range map[string]string{
		"n=[1, 2e3 ,3,]":              "1|2e3|3",
		`text=["1,2", it's,'a b',""]`: "1,2|it's|a b|",
		"n=mul(@,2)(16,16,64,0)":      "16|32|64",
		"n = MUL(@, 1.5) (2,1,99,4)":  "2|3|4|6",
		"n=sub(@,4)(9,0,9,0)":         "9|5|1",
		"n=div(@,2)(8,1,8,0)":         "8|4|2|1",
		"n=pow(@,2)(2,2,1e3,0)":       "2|4|16|256",
		"x=add(@,0.1)(0.1,0,0.3,0)":   "0.1|0.2|0.3",
		"size=mul(@,1K)(1,1,1MiB,0)":  "1|1024|1048576",
		"n=add(@,0)(5,0,9,2)":         "5|5",
	} {
		if d, err := ParseDim(text, kindOf); strings.Join(d.Values, "|") != want || err != nil {
			t.Errorf("%s gives %q, %v; want %s", text, d.Values, err, want)
		}
	}
	for text, want := range map[string]string{
		"n=[]": "empty", "n=[1,,2]": "gap", `text=["a]`: "quote", "n=(1,9,2)": "write name=", "=[1]": "write name=", "n={1,2}": "write name=",
		"n=mul(@,2)(1,2,9,0)": "empty", "n=mul(@,1)(1,1,9,0)": "does not leave", "x=div(@,2)(1,0,9,0)": "does not leave",
		"n=mod(@,2)(1,1,9,0)": "not one of", "n=add(@,1)(1,1,9,-1)": "limit", "text=mul(@,2)(1MiB,1,1GiB,0)": "not a number",
	} {
		if d, err := ParseDim(text, kindOf); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %q, %v; want %q", text, d.Values, err, want)
		}
	}
}

func TestPairs(t *testing.T) {
	got, err := ParsePairs(`n=1, text=sm,self,x="a,b=c",`, kindOf)
	if fmt.Sprint(got) != "[{n 1} {text sm,self} {x a,b=c}]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"n=1,2", "n", "=1", `text="a`} {
		if got, err := ParsePairs(text, kindOf); err == nil {
			t.Errorf("%s reads as %v", text, got)
		}
	}
}

func TestVariables(t *testing.T) {
	for text, want := range map[string]string{
		"A=1 B=2":              "[{A 1} {B 2}]",
		"A= B=x,y, C=p q":      "[{A } {B x,y} {C p q}]",
		`A="1 B=2" C='3, D=4'`: "[{A 1 B=2} {C 3, D=4}]",
		`A=--x="p q=r" B=2`:    `[{A --x="p q=r"} {B 2}]`,
		`A = "1 B=2"`:          "[{A 1 B=2}]",
		"A=1,\n\tB=2\n":        "[{A 1} {B 2}]",
		"A=-x --y=2":           "[{A -x --y=2}]",
	} {
		if got, err := ParseVariables(text); fmt.Sprint(got) != want || err != nil {
			t.Errorf("%s gives %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestProductHasEachPointOnceInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var dims []Dim
		want := 1
		for i, n := range rapid.SliceOfN(rapid.IntRange(1, 4), 0, 5).Draw(t, "lengths") {
			dims, want = append(dims, Dim{fmt.Sprint(i), []string{"a", "b", "c", "d"}[:n]}), want*n
		}
		if n, err := Count(dims); n != want || err != nil {
			t.Fatalf("%d points, %v", n, err)
		}
		for point := 1; point < want; point++ {
			if before, now := fmt.Sprint(At(dims, point-1)), fmt.Sprint(At(dims, point)); before >= now {
				t.Fatalf("%s comes before %s", before, now)
			}
		}
	})
}
