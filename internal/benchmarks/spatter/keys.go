package spatter

import (
	"errors"
	"fmt"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

// keys are those of an entry.
var keys = map[string]*bench.Param{
	"name": configName.Param, "kernel": kernelName.Param,
	"pattern": outerPattern.Param, "pattern-gather": gatherPattern.Param, "pattern-scatter": scatterPattern.Param,
	"delta": outerDelta.Param, "delta-gather": gatherDelta.Param, "delta-scatter": scatterDelta.Param,
	"count": count.Param, "wrap": wrap.Param, "nruns": runs.Param, "pattern-size": patternSize.Param, "boundary": boundary.Param,
	"seed": seed.Param, "local-work-size": workSize.Param, "atomic-writes": atomicWrites.Param,
}

// Spatter 1 reads each of its long flags as a key. The three tables below hold those that change the work.
var (
	// synonyms are other names for keys.
	synonyms = map[string]string{"kernel-name": "kernel", "runs": "nruns", "random": "seed"}
	// runKeys name what holds for a whole run, so an entry can only agree with the flag.
	runKeys = map[string]*bench.Param{
		"omp-threads": threads.Param, "threads": threads.Param, "backend": backendName.Param, "compress": compress.Param,
		"dense-buffers": denseBuffers.Param, "shared-memory": sharedMemory.Param,
	}
	// absentKeys ask for work that gobench cannot do, unless they have the value that turns it off.
	absentKeys = map[string]struct{ off, what string }{
		"morton":      {"0", "visit the bases in Morton order"},
		"hilbert":     {"0", "visit the bases in Hilbert order"},
		"stride":      {"-1", "run Spatter 1's strided GPU kernel"},
		"op":          {"copy", "do any operation but a copy"},
		"vector-len":  {"1", "run OpenCL kernels"},
		"kernel-file": {"none", "run OpenCL kernels"},
	}
)

// strongScale has Spatter 1 divide each pattern among the ranks.
const strongScale = "strong-scale"

// keyName is the one spelling of a key.
func keyName(key string) string {
	name := bench.Flag(strings.ToLower(strings.TrimSpace(key)))
	if other, ok := synonyms[name]; ok {
		return other
	}
	return name
}

// isCondition reports whether a key sets nothing in its entry, and is only checked by checkCondition.
func isCondition(name string) bool {
	_, absent := absentKeys[name]
	return absent || runKeys[name] != nil || name == strongScale
}

// checkCondition refuses a value that asks for other work than this run does.
func checkCondition(name, text string, flags bench.Args, ranks int) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if absent, ok := absentKeys[name]; ok {
		if text != absent.off {
			return fmt.Errorf("gobench cannot %s; remove the key", absent.what)
		}
		return nil
	}
	p := runKeys[name]
	if p != nil && p.Kind() != bench.KindSwitch {
		if text != flags.Value(p).String() && (text != "0" || flags.Given(p)) {
			return fmt.Errorf("it holds for the whole run; give --%s %.40q, or remove the key", bench.Flag(p.Name), text)
		}
		return nil
	}
	switch on, err := switchedOn(text); {
	case err != nil:
		return err
	case name == strongScale && on && ranks > 1:
		return fmt.Errorf("gobench cannot divide a pattern among %d ranks; remove the key to run all of it on each, or use one rank", ranks)
	case p == denseBuffers.Param && on == denseShared.Get(flags):
		return errors.New("it holds for the whole run, where --dense-shared turns it off; make them agree, or remove the key")
	case p == compress.Param && on != compress.Get(flags):
		return fmt.Errorf("it holds for the whole run; give --compress=%t, or remove the key", on)
	}
	return nil
}

// switchedOn reads true, false, or a number as Spatter 1 does: any but 0 is on.
func switchedOn(text string) (bool, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "true" || text == "false" {
		return text == "true", nil
	}
	n, err := pattern.Number(text)
	if err != nil {
		return false, fmt.Errorf("%.40q is not 0, 1, true or false", text)
	}
	return n > 0, nil
}

// formerFlags say what to type for the flags that only Spatter 1 has.
var formerFlags = map[string]string{
	"-q": "give -v0 for the table alone", "--no-print-header": "give -v0 for the table alone",
	"-R": "give -r", "--kernel-name": "give --kernel", "--verbose": "give -v2",
	"--validate":     "every result is checked without it",
	"--strong-scale": "gobench cannot divide a pattern among ranks",
}
