package bench

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// The parameters that Variants reads beside ISA, if the benchmark lists them.
var (
	Stores = &Param{
		Name: "variant", Kind: Choice, Default: "auto", Choices: []string{"auto", "cached", "nt"},
		Help: "ordinary or non-temporal stores",
	}
	Streams = &Param{
		Name: "streams", Kind: Choice, Default: "auto", Choices: []string{"auto", "1", "2", "4", "8"},
		Help: "parts of each array that a thread walks side by side",
	}
)

// CheckVariant refuses flags that no processor has a variant for.
func CheckVariant(a Args) error {
	switch {
	case a.Text(ISA) != string(kernels.Go):
	case a.Text(Stores) == "nt":
		return errors.New("--isa go has no non-temporal stores")
	case a.Given(Streams) && a.Text(Streams) != "auto" && a.Text(Streams) != "1":
		return errors.New("--isa go walks one stream")
	}
	return nil
}

// Variants returns those of all that the flags leave open, of which there is at least one. It is
// collective.
func (r *Run) Variants(all []kernels.Variant) ([]kernels.Variant, error) {
	isas, err := r.ISAs()
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(all), func(v kernels.Variant) bool {
		return !slices.Contains(isas, v.ISA) ||
			v.ISA == kernels.Go && len(isas) > 1 || // never the fastest
			r.Text(Stores) == "nt" && !v.NonTemporal || r.Text(Stores) == "cached" && v.NonTemporal ||
			!slices.Contains([]string{"", "auto", strconv.Itoa(v.Streams)}, r.Text(Streams))
	})
	if len(open) == 0 {
		err = errors.New("this processor has no kernels for that --variant and --streams")
	}
	return open, r.Agree(err)
}

// Tune picks the variant whose pass is quickest: first the kind of store, then the number of streams,
// then the instruction set. It is collective.
func (r *Run) Tune(open []kernels.Variant, pass func(kernels.Variant) func()) kernels.Variant {
	return Settle(r, open, pass,
		func(v, best kernels.Variant) bool { return v.ISA == best.ISA && v.Streams == best.Streams },
		func(v, best kernels.Variant) bool { return v.ISA == best.ISA && v.NonTemporal == best.NonTemporal },
		func(v, best kernels.Variant) bool {
			return v.NonTemporal == best.NonTemporal && v.Streams == best.Streams
		},
	)
}

// ByType joins what each hardware type says, in the order of their first ranks. It is collective, and
// returns "" off rank 0.
func (r *Run) ByType(mine string) string {
	var words []string
	for rank, word := range job.Gather(r.Group, mine) {
		if r.Positions[rank].Type == len(words) {
			words = append(words, word)
		}
	}
	return strings.Join(words, ",")
}

// NameVariant records each hardware type's variant in a result that has Info. It is collective.
func (r *Run) NameVariant(res *record.Result, v kernels.Variant) {
	res.Variant, res.Info["streams"] = r.ByType(v.String()), record.Text(r.ByType(fmt.Sprint(v.Streams)))
}
