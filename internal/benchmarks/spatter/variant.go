package spatter

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/kernels"
	"gobench/kernels/sparse"
)

// variantParams narrow the choice of a loop on a CPU.
var variantParams = bench.List(measure.ISA, access, measure.Streams, measure.Prefetch, measure.PrefetchDistance)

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
	open = measure.LimitPrefetch(e.r.Args, c.Variants(), func(v *sparse.Variant) *kernels.Prefetch { return &v.Prefetch })
	open = slices.DeleteFunc(open, func(v sparse.Variant) bool {
		_, kind, _ := strings.Cut(v.String(), "-")
		return !c.Atomic && !slices.Contains(e.isas, v.ISA) || // only the reference can be atomic, whatever --isa says
			!admits(access.Param, kind, !v.NonTemporal || !inCache) || // its trials would empty the cache for the others, and so win
			v.Streams > 1 && meet || !admits(measure.Streams.Param, fmt.Sprint(v.Streams), true)
	})
	exist := len(open) > 0
	open = slices.DeleteFunc(open, func(v sparse.Variant) bool { return (v.Streams > 1 || v.Prefetch.On()) && few[v.Streams] })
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
		if a.Value(p).String() != p.Default && (p != measure.ISA.Param || !atomic) {
			flags = append(flags, fmt.Sprintf("--%s %s", bench.Flag(p.Name), a.Value(p).String()))
		}
	}
	if atomic {
		return fmt.Sprintf("there is no atomic %s with %s, since atomic stores are scalar and in order", kernel, strings.Join(flags, " "))
	}
	return fmt.Sprintf("there is no %s with %s for this processor and configuration", kernel, strings.Join(flags, " "))
}

// stages settle the instructions, the streams with their prefetching, the instructions again, and the kind of store.
func (e *cpu) stages() []measure.Stage[sparse.Variant] {
	turnBytes := e.bytes / e.c.trialCount(e.spans[0])
	settle := int(e.r.All.Combine(float64(e.team.TurnsToSettle(e.bytes, turnBytes)), job.Max))
	instructions := measure.Stage[sparse.Variant]{Selects: func(v, best sparse.Variant) bool {
		v.Indexed = best.Indexed
		return v == best
	}}
	return []measure.Stage[sparse.Variant]{
		instructions,
		{TimeForEach: 10 * time.Millisecond, Selects: func(v, best sparse.Variant) bool { return v.String() == best.String() }},
		instructions,
		{LeadIn: settle, Selects: func(v, best sparse.Variant) bool {
			// A non-temporal scatter has nothing to prefetch.
			return v.NonTemporal && v.Streams == best.Streams && (v.Prefetch == best.Prefetch || !v.Prefetch.On())
		}},
	}
}

// trialCount is the number of equal pieces of about a millisecond in a worker's iterations. An element with a
// cache line of its own takes several times as long as one that shares it.
func (c *config) trialCount(s span) int64 {
	const moves, perLine = 1 << 21, 8
	spread := min(max(1, max(c.source().Delta, c.destination().Delta)/c.length()), perLine)
	return max(1, (s.to-s.from)/max(1, moves/spread/c.length()))
}

// trials cuts a worker's iterations into those pieces. Taken in turn, they find the caches as a whole run does.
func (c *config) trials(s span) []span {
	const most = 128 // 2 GiB, unless the iterations overlap
	count := c.trialCount(s)
	size := (s.to - s.from) / count
	// Each costs a pass over the pattern to prepare, so a long pattern gets few.
	pieces := make([]span, min(count, most, max(1, size)))
	for i := range int64(len(pieces)) {
		pieces[i] = span{s.from + i*size, s.from + (i+1)*size}
	}
	return pieces
}
