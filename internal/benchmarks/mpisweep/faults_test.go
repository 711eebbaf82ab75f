package mpisweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gobench/internal/benchmarks/commsweep"
)

// outage is a stretch of iterations in which the tracer delivers nothing. Iteration 0 is the check before timing.
type outage struct {
	settings string
	from     int
	until    string // "timed" ends it with the timing, "once" after one message, and "" never
}

// line returns a test's settings with the outage, and words that the error must have.
func (o outage) line(t *test) (line, want string) {
	line, messages := t.name+" message_size=40:40 "+o.settings+" SPOIL=drop", 1
	if t.streams {
		line, messages = line+" window_size=3", 3
	}
	from := o.from * messages
	switch o.until {
	case "timed":
		return fmt.Sprintf("%s SPOIL_FROM=%d SPOIL_UNTIL=timed", line, from), "in the last timed iteration"
	case "once":
		from += messages / 2
		return fmt.Sprintf("%s SPOIL_FROM=%d SPOIL_UNTIL=%d", line, from, from+1), "in a warm-up or timed iteration"
	}
	return fmt.Sprintf("%s SPOIL_FROM=%d", line, from), "iteration"
}

// outages returns those for all tests, and further ones for a test of each kind.
func outages(t *test) (all []outage) {
	const exact, adaptive, every = "iterations=4 warmup=1", "budget=0.001", " validation=true"
	add := func(when bool, more ...outage) {
		if when {
			all = append(all, more...)
		}
	}
	add(true, outage{exact, 2, "timed"}, outage{exact + every, 3, "once"})
	add(t.form == "" || t.class != collective, outage{adaptive, 2, "timed"}, outage{exact, 4, ""})
	add(t.hasInPlace(), outage{exact + " in_place=true", 2, "timed"})
	add(t.overlaps(), outage{exact, 6, "timed"}, outage{exact + every, 7, "once"}) // in the second pass
	add(t.class == oneSided, outage{exact + " sync_option=fence", 2, "timed"})
	add(t.class == oneSided && t.sums, outage{"iterations=4 warmup=300", 301, "timed"}) // past where chars overflow
	if slices.Contains([]string{"latency", "bw", "put_bw", "acc_latency", "bcast", "get_acc_latency"}, t.name) {
		add(true, outage{adaptive, 11, ""}, outage{exact + every, 1, "once"}, outage{adaptive + every, 7, "once"})
		add(true, outage{"iterations=300 warmup=0" + every, 280, "once"})
		add(true, outage{exact + " off_cache=100", 2, "timed"}, outage{exact + every + " off_cache=100", 3, "once"})
	}
	return all
}

func TestLostDataFailsEveryTest(t *testing.T) {
	healthy := []string{
		"acc_latency message_size=100:100 type=all iterations=700 warmup=300", "fop_latency type=all iterations=700 warmup=300",
		"acc_latency message_size=100:100 type=all off_cache=300 iterations=50 warmup=3",
		"latency message_size=8:8 iterations=600 warmup=0 validation=true", "acc_latency message_size=8:8 iterations=600 warmup=0 validation=true",
		"put_bw message_size=8:8 window_size=3 off_cache=300 iterations=9 warmup=1 validation=true", "bibw message_size=8:8 budget=0.001 validation=true",
	}
	underEach(t, false, func(t *testing.T, l library) {
		lines, want := slices.Clone(healthy), map[string]string{}
		for _, one := range l.share() {
			for _, o := range outages(one) {
				if line, words := o.line(one); !one.isBarrier() {
					lines, want[line] = append(lines, line), words
				}
			}
		}
		for line, results := range l.launch(t, 2, true, lines).results {
			words, faulty := want[line]
			for _, res := range results {
				if res.Valid == faulty || !strings.Contains(res.Error, words) {
					t.Errorf("%s: valid is %v, with the error %q; want %q", line, res.Valid, res.Error, words)
				}
			}
		}
	})
}

// A sum of chars wraps, so at some counts the right result is what the buffer held before the timing.
func TestLostSumsFailAtAnyCount(t *testing.T) {
	const lost = " warmup=3 SPOIL_FROM=4 SPOIL_UNTIL=timed SPOIL="
	sums := commsweep.NewSums(commsweep.SignedChar, 2)
	fetchesZero := 1 // the count at which the last call fetches what a cleared buffer holds
	for byte(sums.Term(1, 0)+(fetchesZero-1)*(sums.Term(0, 0)|1)) != 0 {
		fetchesZero++
	}
	faults := map[string]string{
		"acc_latency message_size=4096:4096 iterations=1024":                    "drop",
		"acc_latency message_size=1:1 iterations=256 tail_lat=50":               "drop",
		"acc_latency message_size=40:40 iterations=512 sync_option=fence":       "drop",
		"acc_latency message_size=40:40 iterations=512 off_cache=64":            "drop",
		"get_acc_latency message_size=40:40 iterations=256":                     "drop",
		fmt.Sprint("get_acc_latency message_size=1:1 iterations=", fetchesZero): "fetch",
		"fop_latency iterations=256":                                            "drop",
		fmt.Sprint("fop_latency iterations=", fetchesZero):                      "fetch",
	}
	var lines []string
	for line, fault := range faults {
		lines = append(lines, line+" warmup=3", line+lost+fault)
	}
	underEach(t, false, func(t *testing.T, l library) {
		o := l.launch(t, 2, true, lines)
		for i, line := range lines {
			res, healthy := o.results[line][0], i%2 == 0
			if res.Valid != healthy || !healthy && !strings.Contains(res.Error, "timed iteration") {
				t.Errorf("%s: valid is %v, with the error %q", line, res.Valid, res.Error)
			}
			if strings.HasPrefix(line, "acc_latency message_size=4096") {
				if calls := len(o.trace(t, i, 0, "Accumulate")); calls != 1+3+1024+1 {
					t.Errorf("%s made %d calls", line, calls)
				}
				account{line: line, call: "Accumulate", steps: 2}.requireFigures(t, res)
			}
		}
	})
}
