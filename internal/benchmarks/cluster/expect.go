package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// expect holds the figures that are given on the command line. readContractAll adds those of its files.
var expect = bench.Parsed(bench.Param{
	Name: "expect", Repeats: true,
	Help: "the worst figures allowed, as memory_bandwidth=200GB/s,link_latency=2us, or a file of such lines (repeatable)",
}, parseExpected)

// contract is the worst value allowed of some metrics, in base units.
type contract = map[bench.Metric]float64

const (
	contractCase     = "contract"
	mostContractSize = 1 << 20
)

// namesFile reports whether an item of --expect is a file and not metric=value.
func namesFile(item string) bool {
	name, _, isPair := strings.Cut(item, "=")
	return strings.Contains(name, "/") || !isPair && strings.TrimSpace(name) != "" && metricTyped(name).Name == ""
}

func metricTyped(name string) bench.Metric {
	return metricNamed(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "-", "_")))
}

// parseExpected reads the metric=value pairs of --expect, and passes over its files.
func parseExpected(items string) (contract, error) {
	expected := contract{}
	for _, item := range slices.DeleteFunc(strings.Split(items, ","), namesFile) {
		if err := addExpected(expected, item); err != nil {
			return nil, err
		}
	}
	return expected, nil
}

// addExpected reads one metric=value.
func addExpected(to contract, pair string) error {
	name, value, found := strings.Cut(pair, "=")
	m, name, value := metricTyped(name), strings.TrimSpace(name), strings.TrimSpace(value)
	if !found {
		return fmt.Errorf("%.80q is not metric=value", pair)
	}
	if m.Name == "" {
		var names []string
		for _, m := range metrics {
			names = append(names, m.Name)
		}
		return fmt.Errorf("there is no metric %.80q%s; they are %s", name, fault.Suggest(name, names), strings.Join(names, ", "))
	}
	if _, given := to[m]; given {
		return fmt.Errorf("%s is given twice; keep one of its values", m.Name)
	}
	digits, scale := value, 1.0
	if prefixed, hasUnit := strings.CutSuffix(value, m.Unit); hasUnit {
		digits = strings.TrimRight(prefixed, "nuµμmkKMGTPi")
		scale = number.Prefixes[prefixed[len(digits):]]
	}
	example := cmp.Or(map[string]string{"s": "120ns", "B/s": "200GB/s", "flop/s": "2.5Tflop/s"}[m.Unit], "1"+m.Unit)
	figure, err := number.Real(strings.TrimSpace(digits))
	if err != nil || figure*scale <= 0 {
		return fmt.Errorf("%s: %.80q is not a figure above 0, in %s or such as %s", m.Name, value, m.Unit, example)
	}
	// A number copied from the table would pass every node.
	if digits == value && (m.Better == bench.Higher && figure < 1e7 || m.Better == bench.Lower && figure > 0.01) {
		return fmt.Errorf("%s: a bare %s is in %s, which any node would pass; write its unit, such as %s", m.Name, value, m.Unit, example)
	}
	to[m] = figure * scale
	return nil
}

// addContract reads a file with a figure on each line, as metric = value or metric: value. A # begins a comment.
func addContract(to contract, from io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(text.NewReader(from), mostContractSize+1))
	if err != nil {
		return err
	}
	if len(data) > mostContractSize {
		return fmt.Errorf("it is larger than the limit of %s", number.FormatSize(mostContractSize))
	}
	before := len(to)
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if !strings.Contains(line, "=") {
			line = strings.Replace(line, ":", "=", 1)
		}
		if err := addExpected(to, line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(to) == before {
		return errors.New("it holds no line such as memory_bandwidth = 200 GB/s")
	}
	return nil
}

// readContract returns the figures of --expect with those of its files.
func readContract(a bench.Args, files []string) (contract, error) {
	expected := maps.Clone(expect.Get(a))
	for _, path := range files {
		f, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--expect takes metric=value or a file: %w", err)
		}
		err = errors.Join(addContract(expected, f), f.Close())
		if err != nil {
			return nil, fmt.Errorf("--expect: %s: %w", path, err)
		}
	}
	return expected, checkExpected(a, expected)
}

// ofNetwork reports whether the second half of the check measures a metric.
func ofNetwork(m bench.Metric) bool {
	return strings.HasPrefix(m.Name, "link_") || slices.ContainsFunc(collectives, func(c collective) bool { return c.Metric == m })
}

func needsNetwork(expected contract) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(expected)), ofNetwork)
}

// checkExpected refuses a figure that would not be measured, since the check would then pass without it.
func checkExpected(a bench.Args, expected contract) error {
	for _, m := range metrics {
		if expected[m] > 0 && a.Given(only) && ofNetwork(m) != (only.Get(a) == "links") {
			return fmt.Errorf("--expect names %s, which --only %s does not measure", m.Name, only.Get(a))
		}
	}
	return nil
}

// readContractAll gives every rank all that --expect asks for. Only rank 0 reads files. It keeps their figures
// in the record, since a file may change.
func readContractAll(r *measure.Run) (expected contract, err error) {
	files := slices.DeleteFunc(strings.Split(r.Value(expect).String(), ","), func(item string) bool { return !namesFile(item) })
	if len(files) == 0 {
		return expect.Get(r), nil
	}
	if r.Rank == 0 {
		r.Phase("reading --expect")
		expected, err = readContract(r.Args, files)
	}
	if err := r.All.Agree(fault.With(fault.Usage, err)); err != nil {
		return nil, err
	}
	figures := record.Values{}
	for m, value := range expected {
		figures[m.Name] = record.Float(value)
	}
	if r.Rank == 0 {
		r.Emit(record.Result{Case: contractCase, Valid: true, Info: figures})
	}
	expected = contract{}
	for name, value := range job.FromRankZero(r.All.Group, figures) {
		expected[metricNamed(name)] = value.Float()
	}
	return expected, nil
}
