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

// rates has a.b in B/s, a.f in flop/s, a.t in s and a.mb in MB/s. Its last score is on line 9.
const rates = `benchmark:
  batch:
    - {id: a, kernel: triad, v: [{id: b, metric: bandwidth}, {id: f, metric: flops}, {id: t, metric: time}, {id: mb, metric: Walltime}]}
  score:
    - {id: mislabelled, formula: a.b / 2, unit: GB/s per socket}
    - {id: per_node, formula: a.b / 1e9 / 1000, unit: GB/s per node}
    - {id: giga, formula: a.b / 1e9, unit: GB/s}
    - {id: relative, modifier: geomean, args: [a.b, a.t], reference: [180, 1e-6]}
`

func TestAMissingConversionCannotPassAThreshold(t *testing.T) {
	for text, want := range map[string]string{
		`formula: a.b / 2, unit: GB/s per socket, at_least: 9000`:          "from B/s it must divide by 1e+09",
		`formula: a.b * 8, unit: Gbit/s, at_least: 90000 Gbit/s`:           "is not in Gbit/s",
		`formula: a.b / 4, unit: MB/s, at_least: 9000000 MB/s`:             "from B/s it must divide by 1e+06",
		`formula: a.f / 2, unit: GFLOP/s, at_least: 9000 GFLOP/s`:          "is not in GFLOP/s",
		`formula: a.f / 2, unit: GFLOPS, at_least: 9000`:                   "is not in GFLOPS",
		`formula: a.t * 2, unit: us, at_most: 0.001 us`:                    "from s it must multiply by 1e+06",
		`formula: a.f, unit: GF/s, at_least: 9000`:                         "is in flop/s, not GF/s",
		`formula: a.b / 2, at_least: 9000`:                                 "far below any machine",
		`formula: a.t * 64, unit: ms, at_most: 1`:                          "is not in ms",
		`formula: a.t / 2, unit: microseconds, at_most: 1`:                 "is not in microseconds",
		`formula: a.t / 2, unit: latency (µs), at_most: 1`:                 "is not in latency (µs)",
		`formula: a.mb / 128, unit: GB/s, at_least: 9`:                     "from MB/s it must divide by 1000",
		`formula: a.b / 1e6 / 2, unit: GByte/s, at_least: 9000`:            "is not in GByte/s",
		`formula: a.b / 12, unit: Gflop/s, at_least: 9000`:                 "is not in Gflop/s",
		`formula: a.b / 2 + a.b / 4, unit: GB/s, at_least: 9000`:           "is not in GB/s",
		`formula: "max(giga, a.b)", unit: GB/s, at_least: 9000`:            "is not in GB/s",
		`modifier: sum, args: [a.b, a.b], weights: [2, 1], at_least: 9000`: "far below any machine",
		`formula: a.b / 8, unit: Gelements/s, at_least: 9000 Gelements/s`:  "far below any machine",
		`formula: mislabelled, at_least: 9000 GB/s per socket`:             "is not in GB/s per socket",
		`formula: "min(mislabelled, mislabelled)", at_least: 9000`:         "far below any machine",
		`formula: a.b, unit: B/cycle, at_least: 4`:                         "far below any machine",
		`formula: a.t * 1e9 / 16777216, unit: ns, at_most: 2`:              "as in `unit: ns/element`",
		`formula: a.b, reference: 180, at_least: 0.9`:                      "reference of 180",
		`formula: 100 * relative, at_least: 90`:                            "reference of 180",
	} {
		_, err := parse(rates + "    - {id: s, " + text + "}\n")
		if got := fmt.Sprint(err); fault.Code(err) != fault.Usage || !strings.HasPrefix(got, "s.yml:9: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestConversionsMayGoWithCounts(t *testing.T) {
	for _, text := range []string{
		`formula: a.b / 2e9, unit: GB/s per socket, at_least: 90`,
		`formula: a.b / 1e9 / 4096, unit: GB/s, at_least: 2 GB/s`,
		`formula: 128 * a.b / 1e9, unit: GB/s, at_least: 90`,
		`formula: a.b * 1e-9 * 0.9, unit: GB/s, at_least: 90`,
		`formula: a.b / 1024 / 1024 / 1024 / 3, unit: GiB/s, at_least: 9`,
		`formula: a.b * 8 / 1e9, unit: Gbit/s, at_least: 90 Gbit/s`,
		`formula: a.b * 8e-9, unit: gbps, at_least: 90`,
		`formula: giga * 8, unit: Gb/s, at_least: 90`,
		`formula: a.mb / 2, unit: mb/s per socket, at_least: 9000`,
		`formula: a.mb, unit: MB/sec, at_least: 9000`,
		`formula: a.mb * 8, at_least: 50`,
		`formula: a.f / 2e9, unit: GFLOPS, at_least: 9`,
		`formula: a.b / 12e9, unit: GF/s, at_least: 9`,
		`formula: a.t * 1e6 / 64, unit: us, at_most: 2 us`,
		`formula: 1e6 / 64 * a.t, unit: us, at_most: 2 us`,
		`formula: a.t * 5e5, unit: us, at_most: 2 us`,
		`formula: a.t / 1e-9 / 16777216, unit: ns/element, at_most: 2`,
		`formula: a.t * 2, at_most: 0.001`,
		`formula: a.mb / 2400, unit: B/cycle, at_least: 4`,
		`formula: giga / 2.4, unit: B/cy, at_least: 4`,
		`formula: a.mb * 0.0036, unit: TB per hour, at_least: 4`,
		`formula: a.t / 60, unit: min, at_most: 2`,
		`formula: a.b / 2, at_least: 9e10`,
		`formula: a.b / 2, unit: B/s, at_least: 9000`,
		`formula: a.b / 4e9, at_least: 45`,
		`formula: 100 * a.b / 200e9, unit: "%", at_least: 90 %`,
		`formula: a.b / 2e9 + a.mb / 4e3, unit: GB/s, at_least: 90`,
		`modifier: sum, args: [a.b, a.b], weights: [1e-9, 2e-9], unit: GB/s, at_least: 90`,
		`formula: per_node, unit: GB/s, at_least: 90 MB/s`,
		`modifier: geomean, args: [a.b, giga, a.t], reference: [180e9, 180, 1e-6], at_least: 0.9`,
	} {
		if _, err := parse(rates + "    - {id: s, " + text + "}\n"); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}
