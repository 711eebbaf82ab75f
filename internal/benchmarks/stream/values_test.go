package stream

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestEveryElementOfEachArrayIsChecked(t *testing.T) {
	const n, first = 9, 1 << 40
	for _, want := range []factors{start, after(100)} {
		p := part{first: first, data: [3][]float64{make([]float64, n), make([]float64, n), make([]float64, n)}}
		for array := range p.data {
			for i := range n {
				for _, factor := range []float64{1, 1 + 0.9*tolerance, 1 - 0.9*tolerance, 1 + 1.1*tolerance, 1 - 1.1*tolerance, -1, math.NaN(), math.Inf(1)} {
					p.fill(want)
					p.data[array][i] *= factor
					got := fmt.Sprint(p.verify(want))
					if right := near(factor, 1); right != (got == "<nil>") || !right && !strings.HasPrefix(got, fmt.Sprintf("%c[%d] is", "abc"[array], first+i)) {
						t.Fatalf("element %d of array %d times %v gives %s", i, array, factor, got)
					}
				}
			}
		}
	}
}
