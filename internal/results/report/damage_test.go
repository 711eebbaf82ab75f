package report

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"gobench/internal/results/record"
)

// A record may come from anywhere, so any of its numbers, texts and lists may be odd.
func TestOddRecordsAreDrawn(t *testing.T) {
	value := regexp.MustCompile(`[:\[,]-?\d[\d.e+-]*|:"[^"\\]*"|:\[[^\[\]{}"]*\]|:true`)
	odd := map[byte][]string{'"': {`""`, `"link"`, `"s"`}, '[': {"[]", "null"}, 't': {"false"}}
	numbers, random := []string{"0", "-1", "1", "7", "1e300", "1e-300", "-1e300"}, rand.New(rand.NewPCG(1, 1))
	tried := 0
	for range 50 {
		var runs []*record.Record
		for _, r := range []*record.Record{checked(4, true), everything(1), everything(2), everything(3)} {
			data, _ := json.Marshal(r)
			data = value.ReplaceAllFunc(data, func(old []byte) []byte {
				if random.IntN(40) > 0 {
					return old
				}
				choices := odd[old[1]]
				if choices == nil {
					choices = numbers
				}
				return append(bytes.Clone(old[:1]), choices[random.IntN(len(choices))]...)
			})
			if spoilt := new(record.Record); json.Unmarshal(data, spoilt) == nil {
				runs = append(runs, spoilt)
			}
		}
		if len(runs) < 2 {
			continue
		}
		tried++
		in := one(runs...)
		if tried%2 == 0 {
			in = inputOf(runs[:len(runs)-1], runs[len(runs)-1:])
		}
		if page := written(t, in); !strings.HasSuffix(strings.TrimSpace(page), "</html>") || strings.Contains(page, "9223372036854") {
			t.Fatal("the page is cut short, or has a place that overflowed")
		}
	}
	if tried < 20 {
		t.Errorf("only %d sets of records could be read", tried)
	}
}
