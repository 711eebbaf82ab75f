package measure

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// The parameters that Variants reads. A benchmark lists ISA, and the others if its kernels have such variants.
var (
	ISA = bench.Choice(bench.Param{
		Name: "isa", Default: "auto", Help: "instruction set",
		Choices: []string{"auto", string(kernels.Go), string(kernels.AVX2), string(kernels.AVX512), string(kernels.NEON)},
	})
	Stores = bench.Choice(bench.Param{
		Name: "variant", Default: "auto", Choices: []string{"auto", "cached", "nt"},
		Help: "ordinary or non-temporal stores",
	})
	Streams = bench.Choice(bench.Param{
		Name: "streams", Default: "auto", Choices: []string{"auto", "1", "2", "4", "8"},
		Help: "parts of each array that a thread walks side by side",
	})
)

// CheckVariant refuses flags that no processor has a variant for.
func CheckVariant(a bench.Args) error {
	switch {
	case ISA.Get(a) != string(kernels.Go):
	case Stores.Get(a) == "nt":
		return errors.New("--isa go has no non-temporal stores")
	case a.Given(Streams) && Streams.Get(a) != "auto" && Streams.Get(a) != "1":
		return errors.New("--isa go walks one stream")
	}
	return nil
}

// ISAs returns the instruction sets that --isa allows on this processor, widest first.
func (ranks AllRanks) ISAs() ([]kernels.ISA, error) {
	have, want := kernels.Supported(), kernels.ISA(ISA.Get(ranks.run))
	if want == "auto" {
		return have, nil
	}
	var err error
	if !slices.Contains(have, want) {
		err = fmt.Errorf("this processor cannot run --isa %s; it has %v", want, have)
	}
	return []kernels.ISA{want}, ranks.Agree(err)
}

// Variants returns those of all that the flags leave open, of which there is at least one.
func (ranks AllRanks) Variants(all []kernels.Variant) ([]kernels.Variant, error) {
	r := ranks.run
	isas, err := ranks.ISAs()
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(all), func(v kernels.Variant) bool {
		return !slices.Contains(isas, v.ISA) ||
			v.ISA == kernels.Go && len(isas) > 1 || // never the fastest
			Stores.Get(r) == "nt" && !v.NonTemporal || Stores.Get(r) == "cached" && v.NonTemporal ||
			!slices.Contains([]string{"", "auto", strconv.Itoa(v.Streams)}, Streams.Get(r))
	})
	if len(open) == 0 {
		err = errors.New("this processor has no kernels for that --variant and --streams")
	}
	return open, ranks.Agree(err)
}

// ByType joins what each hardware type says, in the order of their first ranks. It
// returns "" off rank 0.
func (ranks AllRanks) ByType(mine string) string {
	var words []string
	for rank, word := range job.Gather(ranks.Group, mine) {
		if ranks.run.Positions[rank].Type == len(words) {
			words = append(words, word)
		}
	}
	return strings.Join(words, ",")
}

// NameVariant records each hardware type's variant in a result that has Info.
func (ranks AllRanks) NameVariant(res *record.Result, v kernels.Variant) {
	res.Variant, res.Info["streams"] = ranks.ByType(v.String()), record.Text(ranks.ByType(fmt.Sprint(v.Streams)))
}
