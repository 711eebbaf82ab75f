package measure

import (
	"cmp"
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
	Prefetch = bench.Choice(bench.Param{
		Name: "prefetch", Default: "auto", Choices: []string{"auto", "on", "off", "l1", "l2"},
		Help: "ask ahead for the lines that the loop will need, and into which cache",
	})
	PrefetchDistance = bench.Size(bench.Param{
		Name: "prefetch_distance", Default: "0", Max: 1 << 20,
		Help: "bytes that prefetches run ahead in each stream; 0 chooses by trial",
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
	case mustPrefetch(a):
		return errors.New("--isa go has no prefetch instruction")
	}
	if mustPrefetch(a) && Prefetch.Get(a) == "off" {
		return errors.New("give either --prefetch off or --prefetch-distance, not both")
	}
	return nil
}

// CheckKernelVariant is CheckVariant for the loops of package kernels.
func CheckKernelVariant(a bench.Args) error {
	if err := CheckVariant(a); err != nil || !mustPrefetch(a) || Streams.Get(a) != "1" {
		return err
	}
	return errors.New("--streams 1 is the plain loop, which does not prefetch; give 2 or more")
}

func mustPrefetch(a bench.Args) bool {
	return PrefetchDistance.Get(a) > 0 || !slices.Contains([]string{"", "auto", "off"}, Prefetch.Get(a))
}

// LimitPrefetch returns the variants that --prefetch allows, with the distance of --prefetch-distance. of finds a
// variant's Prefetch.
func LimitPrefetch[V comparable](a bench.Args, all []V, of func(*V) *kernels.Prefetch) (open []V) {
	for _, v := range all {
		p := of(&v)
		if !p.On() && mustPrefetch(a) || !slices.Contains([]string{"", "auto", "on", p.Target()}, Prefetch.Get(a)) {
			continue
		}
		p.Distance = cmp.Or(int(PrefetchDistance.Get(a)), p.Distance)
		if !slices.Contains(open, v) {
			open = append(open, v)
		}
	}
	return open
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
	open := LimitPrefetch(r.Args, all, func(v *kernels.Variant) *kernels.Prefetch { return &v.Prefetch })
	open = slices.DeleteFunc(open, func(v kernels.Variant) bool {
		return !slices.Contains(isas, v.ISA) ||
			v.ISA == kernels.Go && len(isas) > 1 || // never the fastest
			Stores.Get(r) == "nt" && !v.NonTemporal || Stores.Get(r) == "cached" && v.NonTemporal ||
			!slices.Contains([]string{"", "auto", strconv.Itoa(v.Streams)}, Streams.Get(r))
	})
	if len(open) == 0 {
		err = errors.New("this processor has no kernels for that --variant, --streams and --prefetch")
	}
	return open, ranks.Agree(err)
}

// LimitStreams cuts the open variants to one stream where some thread's part is too short for more, so that the record
// names what ran. shortest is the elements in the least part of an array that a thread of this rank has.
func (ranks AllRanks) LimitStreams(open []kernels.Variant, shortest int) (limited []kernels.Variant) {
	if ranks.Combine(float64(shortest), job.Min) >= kernels.LeastForStreams {
		return open
	}
	const noEffect, kibibytes = "%s has no effect where a thread has under %d KiB of an array", kernels.LeastForStreams * 8 >> 10
	if mustPrefetch(ranks.run.Args) {
		ranks.run.Notef(noEffect, "--prefetch", kibibytes)
	}
	for _, v := range open {
		if v.Streams > 1 && Streams.Get(ranks.run) == strconv.Itoa(v.Streams) {
			ranks.run.Notef(noEffect, fmt.Sprint("--streams ", v.Streams), kibibytes)
		}
		v.Streams, v.Prefetch = 1, kernels.Prefetch{}
		if !slices.Contains(limited, v) {
			limited = append(limited, v)
		}
	}
	return limited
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
	ranks.NamePrefetch(res, v.Prefetch)
}

// NamePrefetch is the part of NameVariant that records the prefetching.
func (ranks AllRanks) NamePrefetch(res *record.Result, p kernels.Prefetch) {
	res.Info[Prefetch.Name] = record.Text(ranks.ByType(map[bool]string{true: "on", false: "off"}[p.On()]))
	res.Info["prefetch_level"] = record.Text(ranks.ByType(p.Target()))
	res.Info[PrefetchDistance.Name] = record.Text(ranks.ByType(strconv.Itoa(p.Distance)))
}
