package spatter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/testkit/scripttest"
)

// flags takes name=value pairs.
func flags(t testing.TB, pairs ...string) entry {
	settings := []bench.Setting{{Name: "file", Text: "f"}}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		settings = append(settings, bench.Setting{Name: name, Text: text})
	}
	args, err := benchmark.Resolve(settings)
	if err != nil {
		t.Fatal(err)
	}
	return fromFlags(args)
}

// readText hands the reader a byte at a time, so that nothing depends on where its buffer ends.
func readText(text string, defaults entry) (configs []*config, warnings []string, err error) {
	p := planner{ranks: 2, room: 1 << 20, warn: func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }}
	if err := p.read("f", iotest.OneByteReader(strings.NewReader(text)), defaults); err != nil {
		return nil, warnings, err
	}
	return p.configs, warnings, nil
}

func dump(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	configs, warnings, err := readText(text, flags(t, pairs...))
	if err != nil || warnings != nil {
		t.Fatalf("%q: %v %v", text, err, warnings)
	}
	var all []string
	for _, c := range configs {
		all = append(all, c.literal(true, 1))
	}
	return strings.Join(all, "\n")
}

const clean = `[{"name": "é", "kernel": "scatter", "pattern": [0, 4, 1000], "count": 1000, "nruns": 3}]`

func TestAFileAsPeopleSaveItReadsLikeTheCleanOne(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := "{'id': 0, 'name': 'é', 'kernel': 'scatter', 'pattern': [0, 4, 1000], 'pattern-gather': [], 'pattern-scatter': [], " +
		"'delta': 8, 'delta-gather': 8, 'delta-scatter': 8, 'count': 1000, 'agg (nruns)': 3, 'wrap': 1, 'threads': 1}"
	for _, text := range []string{
		clean, "\ufeff" + clean, wide, clean[1 : len(clean)-1],
		"\r\n\r\n" + strings.ReplaceAll(clean, ", ", ",\r\n\r\n\t") + "\r\n",
		strings.NewReplacer("kernel", "Kernel", "scatter", "SCATTER", "count", "COUNT").Replace(clean),
		strings.ReplaceAll(clean, "1000", `"1000"`), strings.ReplaceAll(clean, "1000", "1e3"), strings.ReplaceAll(clean, "1000", "1000.0"),
		strings.ReplaceAll(clean, "[0, 4, 1000]", `"0, 4, 1000"`), strings.ReplaceAll(clean, "[0, 4, 1000]", `"\"0,4,1000\""`),
		strings.ReplaceAll(clean, "3}", `3, "wrap": null}`),
	} {
		if got := dump(t, text); got != want {
			t.Errorf("%q reads as\n%s", text, got)
		}
	}
}

func TestWhichSettingWins(t *testing.T) {
	for _, c := range []struct{ text, flags, want string }{
		{`{"pattern": "UNIFORM:2:3:NR", "delta": 1}`, "delta=2", "'delta': 6,"},
		{`{"pattern": "UNIFORM:2:3", "delta": 1}`, "delta=2", "'delta': 1,"},
		{`{"pattern": "UNIFORM:2:3"}`, "delta=2 pattern=UNIFORM:4:1:NR", "'delta': 2,"},
		{`{"delta": 0}`, "pattern=UNIFORM:4:1:NR", "'delta': 0,"},
		{`{}`, "delta=2 pattern=UNIFORM:4:1:NR", "'delta': 4,"},
		{`{}`, "pattern=UNIFORM:4:1:NR delta=2", "'delta': 2,"},
		{`{"pattern-gather": "UNIFORM:2:1:3", "pattern-scatter": "LAPLACIAN:1:1:1"}`, "kernel=sg pattern_size=2", "'delta': 8, 'delta-gather': 3, 'delta-scatter': 1,"},
		{`{"name": "a'\\\u0000\n"}`, "pattern=1 name=b", `'name': 'a\'\\\x00\n',`},
		{`{"count": 5}`, "pattern=1 count=6 wrap=2 runs=4 random=0", "'count': 5, 'seed': 0, 'agg (nruns)': 4, 'wrap': 2,"},
		{`[{"count": 5, "seed": 3}, {}]`, "pattern=1", "'count': 1024, 'agg"},
		{`[{"pattern": [2031250000]}, {}]`, "pattern=1", "[2031250000]"},
		{`[{"boundary": 3}, {}]`, "pattern=7", "'id': 1, 'kernel': 'gather', 'pattern': [7]"},
		{`{"pattern": [5, 6, 7], "pattern-gather": [2]}`, "kernel=multigather boundary=2", "[1, 0, 1], 'pattern-gather': [2]"},
		{`{"pattern": [5000000000], "boundary": 1e10}`, "", "[5000000000]"},
	} {
		if got := dump(t, c.text, strings.Fields(c.flags)...); !strings.Contains(got, c.want) {
			t.Errorf("%s with %s gives\n%s\nwant %s", c.text, c.flags, got, c.want)
		}
	}
}

var faulty = map[string]string{
	"":                  "f is empty",
	"[]":                "f holds no configurations",
	"\n7":               "f, line 2: the file must hold a list",
	"[\n[0, 1]]":        "f, entry 0 (line 2): a configuration must be an object",
	`{"pattern":[1]}{}`: "f, line 1: more follows the end",
	"[{\"pattern\": [1]},\n{\"pattern\": [1,\n2":                            "f, entry 1 (line 3): the file is cut off",
	"[{\"pattern\": [1]},\n\n]":                                             "f, line 1: not valid JSON",
	"[{\"pattern\": [1]}\n\n{}]":                                            "f, line 3: not valid JSON",
	"[{\"pattern\": [1]},\n{\n\"pattern\": []}]\n":                          `f, entry 1 (line 3): "pattern": the pattern is empty`,
	"[{\"pattern\": [1]},\n{\n\"count\": 2}]":                               `f, entry 1 (line 2): the gather kernel needs a "pattern"`,
	"{\"pattern\": [0,\n-3,\n4]}":                                           `f, entry 0 (line 2): "pattern": index 2: -3 is negative`,
	`{"pattern": [1e19]}`:                                                   "out of range",
	`{"pattern": [1.5]}`:                                                    "not a whole number",
	`{"pattern": [[1]]}`:                                                    "not a number",
	`{"pattern": [9223372036854775806], "boundary": 9223372036854775807}`:   "the limit is 2^40",
	`{"pattern": [1], "strong-scale": 1}`:                                   `"strong-scale": gobench cannot divide a pattern among 2 ranks`,
	`{"pattern": [1], "morton": 2}`:                                         "Morton order",
	`{"pattern": [1], "hilbert": 3}`:                                        "Hilbert order",
	`{"pattern": [1], "stride": 0}`:                                         "strided",
	`{"pattern": [1], "op": "ACCUM"}`:                                       "any operation but a copy",
	`{"pattern": [1], "omp-threads": 4}`:                                    `give --threads "4"`,
	`{"pattern": [1], "backend": "CUDA"}`:                                   `give --backend "cuda"`,
	`{"pattern": [1], "compress": true}`:                                    "give --compress=true",
	`{"pattern": [1], "dense-buffers": false}`:                              "--dense-shared",
	`{"pattern": [1], "compress": [1]}`:                                     "single number",
	`{"pattern": [1], "atomic-writes": "maybe"}`:                            "not 0, 1, true or false",
	`{"pattern": [1], "nruns": 2, "runs": 3}`:                               "given twice",
	`{"pattern": 5}`:                                                        "it must be a list",
	`{"pattern": "UNIFORM:8"}`:                                              "not of the form",
	`{"pattern": [1], "Pattern": [2]}`:                                      "given twice",
	`{"pattern": [1], "count": 0}`:                                          `"count": 0 is too small`,
	`{"pattern": [1], "nruns": 1e9}`:                                        "too large",
	`{"pattern": [1], "count": [1]}`:                                        "single number",
	`{"pattern": [1], "kernel": "both"}`:                                    "not one of",
	`{"pattern": [1], "pattern-size": 2}`:                                   `"pattern-size" is 2, but the length of "pattern" is only 1`,
	`{"pattern": [0], "delta": 6148914691236517206, "count": 4}`:            "the limit is 2^40",
	`{"pattern": [0, 1], "delta": 0, "count": 1e12, "wrap": 1e12}`:          "lower the wrap",
	`{"pattern": [0, 1], "delta": 0, "count": 9e18}`:                        "the limit is 2^53",
	`{"pattern": [0], "delta": 0, "count": 5e9, "seed": 1}`:                 "with a seed",
	`{"kernel": "gs", "pattern-gather": [0], "pattern-scatter": [0, 1]}`:    "patterns of one length",
	`{"kernel": "multiscatter", "pattern": [0, 1], "pattern-scatter": [2]}`: `"pattern-scatter" holds 2, but the places in "pattern" go from 0 to 1`,
}

func TestAFaultIsNamedWithItsPlace(t *testing.T) {
	for text, want := range faulty {
		if _, _, err := readText(text, flags(t)); fault.Code(err) != fault.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestPatternsMustFitInMemory(t *testing.T) {
	for _, text := range []string{
		`[{"pattern": "UNIFORM:1e5:1"}, {"pattern": "UNIFORM:1e5:1"}]`,
		`[{"pattern": "UNIFORM:1e5:1"}, {"pattern": [` + strings.Repeat("1,", 1e5),
	} {
		if _, _, err := readText(text, flags(t)); fault.Code(err) != fault.Failed || !strings.Contains(err.Error(), "f, entry 1") {
			t.Errorf("%.50q gives %v", text, err)
		}
	}
}

func TestEveryKeySetsWhatItsFlagSets(t *testing.T) {
	read := func(text string, pairs ...string) []*config {
		configs, _, err := readText(text, flags(t, append([]string{"pattern=0,1,2,3"}, pairs...)...))
		if err != nil {
			t.Fatal(err)
		}
		return configs
	}
	for _, p := range entryKeys.Params {
		value := cmp.Or(map[string]string{"kernel": "scatter", "atomic_writes": "true"}[p.Name], "3")
		byKey := read(fmt.Sprintf("{%q: %q}", bench.Flag(p.Name), value))
		if !reflect.DeepEqual(byKey, read("{}", p.Name+"="+value)) || reflect.DeepEqual(byKey, read("{}")) {
			t.Errorf("%s gives %+v", p.Name, byKey[0])
		}
	}
}

func TestUnknownKeysGetTheNearestKnownOne(t *testing.T) {
	_, warnings, err := readText(`[{"pattern": [1], "cuont": {"a": []}, "papi": "L1"}, {"pattern": [1], "cuont": 2}]`, flags(t))
	want := `f, entry 0 (line 1): the unknown key "cuont" is ignored (did you mean count?)
f, entry 0 (line 1): the unknown key "papi" is ignored`
	if got := strings.Join(warnings, "\n"); err != nil || got != want {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestKeysOfSpatter1ThatAgreeWithTheRun(t *testing.T) {
	got := dump(t, `{"kernel-name": "Scatter", "pattern": [0, 1, 2], "pattern_size": 2, "runs": 3, "random": 7, "omp-threads": 2, "backend": "OpenMP",
		"compress": 1, "dense-buffers": true, "shared-memory": 0, "strong-scale": 0, "morton": 0, "op": "COPY", "hilbert": null}`, "threads=2", "compress=true")
	if want := dump(t, `{"kernel": "scatter", "pattern": [0, 1], "nruns": 3, "seed": 7}`); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Spatter's modulus is 8124999999 / entries / 2.
func TestRawAddressesAreFoldedAsInSpatter(t *testing.T) {
	for text, want := range map[string]string{
		`[{"pattern": [0, 3, 9000000000000]}]`:                                                        "[0 3 1562502215] 4062499999 1;",
		`[{"pattern": [9000000000000]}, {"pattern": [2031250000, 4]}]`:                                "[1562504430] 2031249999 1;[1 4] 2031249999 1;",
		`[{"pattern": [9000000000007], "boundary": 10}, {"pattern": [4062499999]}, {"pattern": [5]}]`: "[7] 10 1;[1] 1354166666 1;[5] 0 0;",
		// Without a raw address, the number of entries changes nothing.
		`[{"pattern": [4062499998]}, {"pattern": [2031250000]}]`: "[4062499998] 0 0;[2031250000] 0 0;",
	} {
		configs, warnings, err := readText(text, flags(t))
		got := ""
		for _, c := range configs {
			got += fmt.Sprintf("%v %d %d;", c.Patterns[outerSlot], c.Boundary, c.Folded)
		}
		if folded := strings.Contains(want, " 1;"); err != nil || got != want || folded != (len(warnings) == 1) {
			t.Errorf("%s gives %s, %v, %q; want %s", text, got, err, warnings, want)
		}
	}
}

// FuzzRead checks that a file is refused by name, or else runs within its arrays and passes the check.
func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add(`{"kernel":"sg","pattern-gather":"MS1:4:2:9","pattern-scatter":"UNIFORM:4:2:NR","seed":1,"count":9,"delta-gather":0}`)
	f.Add(`{"kernel":"multigather","pattern":"LAPLACIAN:2:1:9","pattern-gather":[4,0],"wrap":3,"boundary":7,"count":5}`)
	for text := range faulty {
		f.Add(text)
	}
	defaults := flags(f)
	f.Fuzz(func(t *testing.T, text string) {
		configs, _, err := readText(text, defaults)
		if err != nil && (!strings.HasPrefix(err.Error(), "f") || strings.Contains(err.Error(), "\n") || len(err.Error()) > 600) {
			t.Fatalf("the message is %q", err)
		}
		for _, whole := range configs {
			for _, c := range []*config{whole, whole.traced()} {
				if l := layOut(c, 3, false); l.bytes <= 0 || c.bytes() <= 0 {
					t.Fatalf("sizes overflow: %+v", l)
				} else if l.bytes > 1<<20 || c.bytes() > 1<<20 {
					continue
				}
				k := copyOf(c)
				k.Loop(k.Variants()[0], 0, c.Count)()
				if k.Save.Dense() {
					err = c.checkDense(k.Dst, []span{{0, c.Count}})
				} else {
					err = c.checkSparse(k.Dst, 0)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func TestPatternsMatchSpattersOwn(t *testing.T) {
	scripttest.Need(t, "samples")
	data, err := os.ReadFile(filepath.Join(scripttest.Samples(), "spatter-patterns.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Args    []string
		Pattern []int64
		Delta   int64
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		cmd := exec.Command(scripttest.Program(), append([]string{"spatter", "-v2", "-bserial", "--no-record", "--isa=go"}, c.Args...)...)
		cmd.Env = scripttest.Environment(t.TempDir())
		out, err := cmd.CombinedOutput()
		want := fmt.Sprintf("'pattern': [%s], 'pattern-gather': [], 'pattern-scatter': [], 'delta': %d,", join(nil, c.Pattern, ", "), c.Delta)
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%v: %v, want %s in\n%s", c.Args, err, want, out)
		}
	}
}

func TestTheStandardSuiteCountsSpattersBytes(t *testing.T) {
	scripttest.Need(t, "samples")
	for name, gigabytes := range map[string]float64{
		"basic-tests/cpu-stream": 1.61, "basic-tests/cpu-ustride": 7.97, "basic-tests/gpu-stream": 0.01, "basic-tests/gpu-ustride": 31.87,
		"basic-tests/pattern-size-test": 3.22, "app-traces/amg": 0.37, "app-traces/lulesh": 0.23, "app-traces/nekbone": 0.31,
		"app-traces/pennant": 71.60, "app-traces/amg_gpu": 60.24, "app-traces/lulesh_gpu": 743.33, "app-traces/nekbone_gpu": 46.89,
		"app-traces/pennant_gpu": 108.07,
	} {
		p, total := planner{room: 1 << 30, warn: t.Logf}, int64(0)
		err := p.readFile(filepath.Join(scripttest.Samples(), "spatter-suite", name+".json"), flags(t))
		for _, c := range p.configs {
			total += c.bytes()
		}
		if err != nil || !(math.Abs(float64(total)/1e9-gigabytes) <= 0.005) {
			t.Errorf("%s counts %d bytes: %v", name, total, err)
		}
	}
}
