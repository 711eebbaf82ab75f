package spatter

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/kernels"
	"gobench/kernels/sparse"
)

// variantParams narrow the choice of a loop on a CPU.
var variantParams = bench.List(measure.ISA, access, measure.Streams, prefetch)

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// agreeOnTooFew says, by the number of streams, whether a worker of any rank would run the plain loop in place of
// those streams, or of prefetching in one.
func (e *cpu) agreeOnTooFew() map[int]bool {
	few := map[int]bool{}
	for _, streams := range []int{1, 2, 4, 8} {
		few[streams] = e.r.All.Any(slices.ContainsFunc(e.spans, func(s span) bool { return e.copies[0].TooFew(streams, s.to-s.from) }))
	}
	return few
}

// streamsMeet reports whether one stream might find another's lines in cache, where Spatter's order would
// fetch them again: in dense rows that a worker comes back to, or under a pattern that reaches into the
// next stream. That would measure less traffic than was asked for.
func (e *cpu) streamsMeet() bool {
	const small = 4096 // elements, which stay in L1 in any order
	c, iterations := &e.copies[0], e.spans[0].to-e.spans[0].from
	if (c.Load.Dense() || c.Save.Dense()) && c.Wrap < iterations && c.Wrap*e.c.length() > small {
		return true
	}
	if c.Load.Delta == 0 {
		return false
	}
	least, greatest := c.Load.Bounds()
	return greatest-least > max(small, c.Load.Delta*iterations/16) // half of one stream in eight
}

// agreeOnVariants lists the variants that the flags leave open and that would run as named, and gives the reason
// to tell if there is none.
func (e *cpu) agreeOnVariants() (open []sparse.Variant, why string) {
	c, inCache, meet, few := &e.copies[0], e.r.All.Any(e.inCache()), e.r.All.Any(e.streamsMeet()), e.agreeOnTooFew()
	admits := func(p *bench.Param, value string, worthTrying bool) bool {
		return e.r.Value(p).String() == value || e.r.Value(p).String() == "auto" && worthTrying
	}
	open = slices.DeleteFunc(c.Variants(), func(v sparse.Variant) bool {
		_, kind, _ := strings.Cut(v.String(), "-")
		return !c.Atomic && !slices.Contains(e.isas, v.ISA) || // only the reference can be atomic, whatever --isa says
			!admits(access.Param, kind, !v.NonTemporal || !inCache) || // its trials would empty the cache for the others, and so win
			v.Streams > 1 && meet || !admits(measure.Streams.Param, fmt.Sprint(v.Streams), true) || !admits(prefetch.Param, onOff(v.Prefetch), true)
	})
	exist := len(open) > 0
	open = slices.DeleteFunc(open, func(v sparse.Variant) bool { return (v.Streams > 1 || v.Prefetch) && few[v.Streams] })
	why = whyNone(e.r.Args, e.c.Kernel, c.Atomic)
	if exist && len(open) == 0 { // or it is another rank that has none
		why += ": a thread has too few iterations; raise the count"
	}
	if last := len(open) - 1; last > 0 && open[last].ISA == kernels.Go {
		open = open[:last] // never the fastest
	}
	return open, why
}

// whyNone explains a configuration for which no variant is allowed.
func whyNone(a bench.Args, kernel string, atomic bool) string {
	var flags []string
	for _, p := range variantParams {
		if a.Value(p).String() != "auto" && (p != measure.ISA.Param || !atomic) {
			flags = append(flags, fmt.Sprintf("--%s %s", bench.Flag(p.Name), a.Value(p).String()))
		}
	}
	if atomic {
		return fmt.Sprintf("there is no atomic %s with %s, since atomic stores are scalar and in order", kernel, strings.Join(flags, " "))
	}
	return fmt.Sprintf("there is no %s with %s for this processor and configuration", kernel, strings.Join(flags, " "))
}

// stages settle the instructions, prefetching, the streams, and then the instructions again, now with
// non-temporal stores among them.
var stages = []func(v, best sparse.Variant) bool{
	func(v, best sparse.Variant) bool {
		return v.NonTemporal == best.NonTemporal && v.Streams == best.Streams && v.Prefetch == best.Prefetch
	},
	func(v, best sparse.Variant) bool { return v.String() == best.String() && v.Streams == best.Streams },
	func(v, best sparse.Variant) bool { return v.String() == best.String() && v.Prefetch == best.Prefetch },
	func(v, best sparse.Variant) bool {
		return v.Streams == best.Streams && (v.Prefetch == best.Prefetch || v.NonTemporal)
	},
}

// trials cuts a worker's iterations into equal pieces of a few milliseconds. Many short trials find a
// quiet moment for each variant, and taken in turn they find the caches as a whole run does.
func (c *config) trials(s span) []span {
	const moves, most = 1 << 22, 32
	n, size := s.to-s.from, max(1, moves/c.length())
	count := max(1, n/size)
	// Each costs a pass over the pattern to prepare, so a long pattern gets few.
	pieces := make([]span, min(count, most, size))
	for i := range int64(len(pieces)) {
		pieces[i] = span{s.from + i*(n/count), s.from + (i+1)*(n/count)}
	}
	return pieces
}
