package spatter

import (
	"errors"
	"fmt"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
)

// Spatter 1 reads each of its long flags as a key. These are the keys that change the work.
var (
	// entryKeys set a value for one entry.
	entryKeys = bench.Declaration{Params: bench.List(
		configName, kernelName, outerPattern, gatherPattern, scatterPattern, outerDelta, gatherDelta, scatterDelta,
		count, wrap, runs, patternSize, boundary, seed, workSize, atomicWrites,
	)}
	// runKeys hold for a whole run, so an entry can only agree with the flag.
	runKeys = bench.Declaration{Params: bench.List(threads, backendName, compress, denseBuffers, sharedMemory)}
	// unsupportedKeys ask for work that gobench cannot do, unless they have the value that turns it off.
	unsupportedKeys = map[string]struct{ off, what string }{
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

// keyName spells a key as a flag is spelt.
func keyName(key string) string {
	name := bench.Flag(strings.ToLower(strings.TrimSpace(key)))
	if name == "kernel-name" {
		return kernelName.Name
	}
	return name
}

// suggestKey returns the "did you mean" for an unknown key.
func suggestKey(key string) string {
	var names []string
	for _, p := range entryKeys.Params {
		names = append(append(names, p.Also...), bench.Flag(p.Name))
	}
	return fault.Suggest(key, names)
}

// set reads a word or a number, by the rules of the key's flag.
func (e *entry) set(p *bench.Param, text string) (err error) {
	counts := map[*bench.Param]*int64{
		outerDelta.Param: &e.Deltas[outerSlot], gatherDelta.Param: &e.Deltas[gatherSlot], scatterDelta.Param: &e.Deltas[scatterSlot],
		count.Param: &e.Count, wrap.Param: &e.Wrap, runs.Param: &e.Runs,
		patternSize.Param: &e.PatternSize, boundary.Param: &e.Boundary, workSize.Param: &e.WorkSize,
	}
	switch p {
	case configName.Param:
		e.Name = text
	case kernelName.Param:
		e.Kernel, err = kernelName.Parse(fmt.Sprintf("%.40s", strings.TrimSpace(text))) // an error repeats the text
	case seed.Param:
		e.Seed, err = pattern.Number(text)
	default:
		*counts[p], err = bench.Typed[int64]{Param: p}.Parse(text)
	}
	return err
}

// isCondition reports whether a key sets nothing in its entry, and is only checked by checkCondition.
func isCondition(name string) bool {
	_, unsupported := unsupportedKeys[name]
	return unsupported || runKeys.Param(name) != nil || name == strongScale
}

// checkCondition refuses a value that asks for other work than this run does.
func checkCondition(name, text string, flags bench.Args, ranks int) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if unsupported, ok := unsupportedKeys[name]; ok {
		if text != unsupported.off {
			return fmt.Errorf("gobench cannot %s; remove the key", unsupported.what)
		}
		return nil
	}
	p := runKeys.Param(name)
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
	case name == bench.Flag(denseBuffers.Name) && on == denseShared.Get(flags):
		return errors.New("it holds for the whole run, where --dense-shared turns it off; make them agree, or remove the key")
	case name == compress.Name && on != compress.Get(flags):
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
