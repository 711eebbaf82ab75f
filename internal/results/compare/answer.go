package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// answer has a sentence for each metric of each benchmark, and then one for what is still open.
func (c Comparison) answer() []string {
	sentences := c.sentences(Worse, Better, Lower, Higher, Same, Undecided)
	var needed []int
	for _, p := range c.Points {
		if p.Verdict == Undecided && p.Basis != "" {
			needed = append(needed, p.Needed)
		}
	}
	if needed == nil {
		return sentences
	}
	slices.Sort(needed)
	more := func(n int) string {
		count := fmt.Sprint("about ", n)
		if n >= MostRounds {
			count = fmt.Sprint("over ", n)
		}
		if c.Points[0].Over == ByRounds {
			return count + " more rounds"
		}
		return count + " more launches a side"
	}
	half, all := needed[(len(needed)-1)/2], needed[len(needed)-1]
	open := "To decide what is open takes " + more(all)
	if half < all/2 {
		open += "; for half of it, " + more(half)
	}
	return append(sentences, open+".")
}

func (c Comparison) changesInWords() []string { return c.sentences(Worse, Better, Lower, Higher) }

func (c Comparison) sentences(verdicts ...string) []string {
	sentences := []string{}
	subject := func(p Point) string { return words(p.Bench, p.Metric) }
	groups := ordered.GroupBy(c.Points, subject)
	for _, group := range groups {
		var clauses []string
		for _, verdict := range verdicts {
			chosen := slices.DeleteFunc(slices.Clone(group), func(p Point) bool { return p.Verdict != verdict })
			if len(chosen) > 0 {
				what, detail := c.finding(chosen)
				clauses = append(clauses, words(what, where(group, verdict), detail))
			}
		}
		if clauses == nil {
			continue
		}
		sentence := c.NameB + " is " + strings.Join(clauses, "; ") + "."
		if len(groups) > 1 {
			sentence = subject(group[0]) + ": " + sentence
		} else if c.Points[0].Over != ByRounds { // whose sides have the user's names
			sentence = strings.ToUpper(sentence[:1]) + sentence[1:]
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// finding says what some points with one verdict show, and in brackets how surely.
func (c Comparison) finding(points []Point) (what, detail string) {
	var ratios, lows, highs []float64
	for _, p := range points {
		ratios = append(ratios, p.Ratio)
		if p.CI95 != nil {
			lows, highs = append(lows, p.CI95[0]), append(highs, p.CI95[1])
		}
	}
	first, measured := points[0], len(lows) == len(points)
	switch {
	case first.Verdict == Same:
		return fmt.Sprintf("the same within %.3g%%", 100*c.Margin), ""
	case first.Verdict == Undecided && measured && slices.Max(highs)/slices.Min(lows) > GrossFactor:
		return "undecided", "(the launches differ too much)"
	case first.Verdict == Undecided && measured:
		return "undecided", fmt.Sprintf("(between %s and %s)", first.change(slices.Min(lows)), first.change(slices.Max(highs)))
	case first.Verdict == Undecided:
		return "undecided", fmt.Sprintf("(too few %s to tell)", first.Over)
	case !measured || slices.Max(lows) > slices.Min(highs): // no one figure fits all of them
		return first.span(slices.Min(ratios), slices.Max(ratios)) + " " + first.way(first.Ratio), ""
	}
	// The points' intervals hold together, so their mean holds the mean change.
	return first.change(geometricMean(ratios)), "(" + first.span(geometricMean(lows), geometricMean(highs)) + ")"
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

func (p Point) change(ratio float64) string { return p.span(ratio, ratio) + " " + p.way(ratio) }

func (p Point) way(ratio float64) string {
	return map[string]string{Worse: "slower", Better: "faster", Lower: "lower", Higher: "higher"}[p.direction(ratio > 1)]
}

// span gives two ratios on the same side of 1 as the change of the figure itself: "15 to 21%", or from twice on as "2.5 times".
func (p Point) span(x, y float64) string {
	factors := []float64{max(x, 1/x), max(y, 1/y)}
	amounts, format, unit := factors, "%.1f", " times"
	if slices.Max(factors) < 2 {
		if p.better == bench.Lower {
			x, y = 1/x, 1/y
		}
		amounts, format, unit = []float64{100 * math.Abs(x-1), 100 * math.Abs(y-1)}, "%.0f", "%"
	}
	both := []string{fmt.Sprintf(format, slices.Min(amounts)), fmt.Sprintf(format, slices.Max(amounts))}
	return strings.Join(slices.Compact(both), " to ") + unit
}

// where names the points that have a verdict, by ranges of sizes along each curve.
func where(points []Point, verdict string) string {
	if !slices.ContainsFunc(points, func(p Point) bool { return p.Verdict != verdict }) {
		switch {
		case len(points) == 1:
			return ""
		case len(ordered.GroupBy(points, curveOf)) == 1:
			return "at every size"
		}
		return "at every point"
	}
	curves := ordered.GroupBy(points, curveOf)
	var places []string
	for _, curve := range curves {
		ranges := sizeRanges(curve, verdict)
		if len(curves) == 1 {
			places = ranges
		} else if ranges != nil {
			places = append(places, words("in", curveOf(curve[0]), list(ranges)))
		}
	}
	return list(places)
}

func curveOf(p Point) string {
	others := maps.Clone(p.Params)
	delete(others, record.SizeParam)
	return words(p.Case, others.String())
}

// sizeRanges returns one empty range if the whole curve has the verdict.
func sizeRanges(curve []Point, verdict string) (ranges []string) {
	slices.SortStableFunc(curve, func(a, b Point) int {
		return cmp.Compare(a.Params[record.SizeParam].Int(), b.Params[record.SizeParam].Int())
	})
	size := func(i int) string { return number.FormatSize(curve[i].Params[record.SizeParam].Int()) }
	for from := 0; from < len(curve); from++ {
		if curve[from].Verdict != verdict {
			continue
		}
		to := from
		for to+1 < len(curve) && curve[to+1].Verdict == verdict {
			to++
		}
		switch {
		case from == 0 && to == len(curve)-1:
			ranges = append(ranges, "")
		case from == to:
			ranges = append(ranges, "at "+size(from))
		case from == 0:
			ranges = append(ranges, "up to "+size(to))
		case to == len(curve)-1:
			ranges = append(ranges, "from "+size(from)+" on")
		default:
			ranges = append(ranges, "from "+size(from)+" to "+size(to))
		}
		from = to
	}
	return ordered.Unique(ranges)
}

func list(items []string) string {
	const most = 5
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("in %d more places", len(items)-most+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
