package suite

import (
	"fmt"
	"strings"
	"testing"

	"gobench/internal/base/fault"
)

// In these, one.v[6] is 5e6 B/s, one.v[0] is 8 MB/s, one.t is 1 s and one.v[2] is 1e9 ns.
const scaledScore = "    - {id: giga, formula: 'one.v[6] / 1e9', unit: GB/s}\n"

func TestThresholdsCarryUnits(t *testing.T) {
	for text, want := range map[string]string{
		`formula: "one.v[6]", at_least: 180 GB/s`:                                 "in B/s; at least 1.8e+11; FALLS SHORT",
		`formula: "one.v[6]", at_least: 5MB/s`:                                    "in B/s; at least 5e+06",
		`formula: "one.v[6]", at_least: 5 MiB/s`:                                  "in B/s; at least 5.24288e+06; FALLS SHORT",
		`formula: "one.v[6]", at_least: 2e7`:                                      "in B/s; at least 2e+07; FALLS SHORT",
		`formula: "one.v[0]", at_least: "0.009\_GB/s"`:                            "in MB/s; at least 9; FALLS SHORT",
		`formula: "one.v[2]", at_most: 1 s`:                                       "in ns; at most 1e+09",
		`formula: one.t, at_most: 2.5 µs`:                                         "in s; at most 2.5e-06; FALLS SHORT",
		`formula: one.t * 1e6, unit: us, at_most: 1100 ms`:                        "in us; at most 1.1e+06",
		`formula: giga, at_least: 6 MB/s`:                                         "in GB/s; at least 0.006; FALLS SHORT",
		`formula: giga / 4, unit: GB/s, at_least: 1 MB/s`:                         "in GB/s; at least 0.001",
		`modifier: min, args: [giga, giga], at_least: 1 MB/s`:                     "in GB/s; at least 0.001",
		`formula: "8 * one.v[6] / 1e9", unit: Gbit/s, at_least: 1 Gbit/s`:         "in Gbit/s; at least 1; FALLS SHORT",
		`formula: giga / 1000, unit: GB/s per node, at_most: 1`:                   "in GB/s per node; at most 1",
		`formula: 8 / one.t, unit: GB/s, at_least: 8000 MB/s, at_most: 0.01 TB/s`: "in GB/s; at least 8; at most 10",
	} {
		got, err := scored(t, "    - {id: s, "+text+"}\n"+scaledScore)
		if remarks := got.Scores[0].Remarks(); remarks != want || (fault.Code(err) == fault.Short) != strings.HasSuffix(want, "SHORT") {
			t.Errorf("%s: %s, %v; want %s", text, remarks, err, want)
		}
	}
}

func TestThresholdsThatCouldNotFailAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`formula: one.t, at_least: `:                                 "at_least is empty",
		`formula: one.t, at_most: ~`:                                 "at_most is empty",
		`formula: one.t, at_most: " "`:                               "at_most is empty",
		`formula: one.t, reference: []`:                              "reference is empty",
		`modifier: mean, args: [one.t, 1], weights: `:                "weights is empty",
		`formula: one.t, better: `:                                   "better is empty",
		`formula: one.t, at_least: 2, at_most: 1500 ms`:              "at_least is above at_most",
		`formula: "one.v[6]", unit: GB/s, at_least: 180`:             "divide its formula by 1000000000",
		`formula: "one.v[0]", unit: GB/s`:                            "divide its formula by 1000",
		`formula: "one.v[6] / 1e6", unit: GB/s`:                      "divide its formula by 1000",
		`formula: "one.v[6] / 4", unit: GB/s`:                        "is not in GB/s",
		`formula: giga, unit: GiB/s`:                                 "divide its formula by 1.073741824",
		`modifier: mean, args: ["one.v[6]", "one.v[6]"], unit: GB/s`: "is not in GB/s",
		`formula: one.t, unit: us, at_most: 2`:                       "divide its formula by 1e-06",
		`formula: one.t, unit: usec, at_most: 2`:                     "is in s, not usec",
		`formula: "one.v[6]", unit: Gbit/s`:                          "is in B/s, not Gbit/s",
		`formula: "one.v[6]", at_least: 180`:                         "write its unit, as in 180 GB/s",
		`formula: "one.v[6]", at_least: 180 Gb/s`:                    `"Gb/s" is not a unit`,
		`formula: "one.v[6]", at_least: "1,5 GB/s"`:                  "is not a number",
		`formula: "one.v[6]", at_least: 1e300 PB/s`:                  "out of range",
		`formula: one.t, at_least: 1 GB/s`:                           "is in s, so its threshold cannot be in GB/s",
		`formula: "one.v[6] / 4e9", at_least: 1 GB/s`:                "give it as `unit`",
		`formula: "one.v[6] + one.v[0]", at_least: 1 GB/s`:           "give it as `unit`",
	} {
		_, err := parse(batches + "    - {id: s, " + text + "}\n" + scaledScore)
		if got := fmt.Sprint(err); fault.Code(err) != fault.Usage || !strings.HasPrefix(got, "s.yml:17: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	if _, err := parse(strings.Replace(batches, "id: t,", "id: t, where: ,", 1)); !strings.Contains(fmt.Sprint(err), "s.yml:12: where is empty") {
		t.Errorf("an empty where: %v", err)
	}
}
