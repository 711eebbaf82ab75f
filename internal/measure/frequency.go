package measure

import (
	"time"

	"gobench/internal/bench"
	"gobench/internal/results/stats"
)

// Freq is the parameter that Frequency reads.
var Freq = bench.Real(bench.Param{
	Name: "freq", Min: 0.01, Max: 100,
	Help: "the core's frequency in GHz, which turns times into cycles (default: measured)",
})

// Frequency returns, in Hz, what --freq says or else what the calling thread's core runs at. Call it
// after Place. To measure takes 60 ms.
func (r *Run) Frequency() float64 {
	if r.Given(Freq) {
		return Freq.Get(r) * 1e9
	}
	r.Phase("measuring the core's frequency")
	return frequencyOf(func() time.Duration {
		start := Now()
		chainEnd = chain(chainRounds, chainEnd, uint64(start)|1)
		return Now() - start
	})
}

const (
	cyclesPerRound = 32
	chainRounds    = 1 << 13               // some 100 µs: long beside the clock, short between interrupts
	rampTime       = 40 * time.Millisecond // for the governor to raise an idle core
	chainTime      = 20 * time.Millisecond
	leastChains    = 20
)

// frequencyOf runs chains until it knows their pace. Whatever disturbs one makes it longer, so a quick
// one counts; not the quickest, which may have met a moment of turbo.
func frequencyOf(timeChain func() time.Duration) float64 {
	for spent := time.Duration(0); spent < rampTime; {
		spent += timeChain()
	}
	var seconds []float64
	for spent := time.Duration(0); spent < chainTime || len(seconds) < leastChains; {
		took := timeChain()
		spent, seconds = spent+took, append(seconds, took.Seconds())
	}
	return chainRounds * cyclesPerRound / stats.Sort(seconds).Quantile(0.25)
}

// chainEnd keeps the chain from being optimised away.
var chainEnd uint64

// chain runs operations that take one cycle each and each need the one before. Neither a compiler nor
// a processor can fold an addition into an exclusive or, as both can a run of added constants.
//
//go:noinline
func chain(rounds int, x, y uint64) uint64 {
	for range rounds {
		x = ((((x + y) ^ y + y) ^ y + y) ^ y + y) ^ y
		x = ((((x + y) ^ y + y) ^ y + y) ^ y + y) ^ y
		x = ((((x + y) ^ y + y) ^ y + y) ^ y + y) ^ y
		x = ((((x + y) ^ y + y) ^ y + y) ^ y + y) ^ y
	}
	return x
}
