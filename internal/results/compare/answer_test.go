package compare

import (
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func TestAnswersInWords(t *testing.T) {
	outcomes := map[rune]Outcome{
		'=': {Verdict: Same, Ratio: 1, CI95: []float64{0.98, 1.02}},
		'-': {Verdict: Worse, Ratio: 0.8, CI95: []float64{1 / 1.3, 1 / 1.2}},
		'+': {Verdict: Better, Ratio: 1.25, CI95: []float64{1.2, 1.3}},
		'!': {Verdict: Worse, Ratio: 0.1},
		'?': {Verdict: Undecided, Ratio: 1, CI95: []float64{1 / 1.1, 1 / 0.9}},
	}
	for _, c := range []struct{ curve, better, want string }{
		{"==--", bench.Lower, "B is 25% slower from 4 KiB on (20 to 30%); the same within 5% up to 2 KiB."},
		{"--", bench.Higher, "B is 20% slower at every size (17 to 23%)."},
		{"+", bench.Lower, "B is 20% faster (17 to 23%)."},
		{"+", "", "B is 25% higher (20 to 30%)."},
		{"!??-", bench.Lower, "B is 1.2 to 10.0 times slower at 1 KiB and at 8 KiB; undecided from 2 KiB to 4 KiB (between 10% slower and 10% faster)."},
	} {
		comparison := Comparison{NameB: "B", Margin: DefaultMargin}
		for i, letter := range c.curve {
			comparison.Points = append(comparison.Points, Point{Params: record.Values{"size": record.Int(1024 << i)}, Outcome: outcomes[letter], better: c.better})
		}
		if got := comparison.answer(); len(got) != 1 || got[0] != c.want {
			t.Errorf("%s: %q", c.curve, got)
		}
	}
}
