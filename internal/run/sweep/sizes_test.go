package sweep

import (
	"fmt"
	"strings"
	"testing"

	"gobench/internal/bench"
)

func TestARangeOfSizesIsASweep(t *testing.T) {
	size, note := bench.Size(bench.Param{Name: "per_rank", Multiple: 8}), bench.Text(bench.Param{Name: "note"})
	b := &bench.Declaration{Name: "b", Params: bench.List(size, note)}
	for _, c := range []struct{ kargs, dim, want string }{
		{"per-rank=1K:4K", "", "[per_rank] [1024 2048 4096]"},
		{"per_rank=24:100kB,per_rank=24:104", "", "[per_rank] [24 48 96 104]"},
		{"per_rank=64:64", "", "[per_rank] [64]"},
		{"per_rank=8:64,per_rank=16", "", "[] [16]"},
		{"per_rank=8,note=1:2", "", "[] [8]"},
		{"per_rank=8:16", "note=[a,b]", "[note per_rank] [8 16 8 16]"},
		{"per_rank=8:16", "per_rank=[24]", "[per_rank] [24]"},
		{"per_rank=2^62:9223372036854775800", "", "[per_rank] [4611686018427387904 9223372036854775800]"},
		{"per_rank=4K:1K", "", "goes up"},
		{"per_rank=0:1K", "", "goes up"},
		{"per_rank=1K:", "", `--per-rank 1K:: "" is not a number`},
		{"per_rank=1K:2K:2", "", "is not a number"},
		{"per_rank=8:20", "", "not a multiple of 8"},
	} {
		settings, err := ParsePairs(c.kargs, KindIn(b))
		if err != nil {
			t.Fatal(err)
		}
		points, swept, err := Spec{Settings: settings, Dims: strings.Fields(c.dim)}.Points(b)
		var sizes []int64
		for _, p := range points {
			sizes = append(sizes, size.Get(p))
		}
		if got := fmt.Sprint(swept, sizes); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %s, %v; want %s", c.kargs, c.dim, got, err, c.want)
		}
	}
}
