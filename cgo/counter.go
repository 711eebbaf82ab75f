package cgo

/*
#cgo CFLAGS: -O2
#include "counter.h"
#ifdef __x86_64__
#include <cpuid.h>
#endif

// gb_counter_is_invariant reports whether the processor promises one rate in every power state.
static int gb_counter_is_invariant(void) {
#if defined(__x86_64__)
	unsigned a, b, c, d;
	return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d >> 8 & 1);
#elif defined(__aarch64__)
	return 1;
#else
	return 0;
#endif
}

typedef struct { int64_t ticks, nanoseconds; } gb_moment;

// gb_moment_after spins until the clock has reached `when`, and then reads both clock and counter. Of
// several tries it keeps the quickest, which no interrupt has split.
static gb_moment gb_moment_after(int64_t when) {
	while (gb_now() < when) {
	}
	gb_moment best = {0, 0};
	int64_t least = INT64_MAX;
	for (int try = 0; try < 32; try++) {
		int64_t before = gb_now(), ticks = gb_ticks(1), took = gb_now() - before;
		if (took < least) {
			least = took;
			best = (gb_moment){ticks, before + took / 2};
		}
	}
	return best;
}
*/
import "C"

import (
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// Over a window of this length, a reading that is off by 50 ns costs one part in 100,000.
	calibrationWindow = 5 * time.Millisecond
	mostDrift         = 1e-3 // between two windows
)

// CounterHz measures the frequency of the cycle counter (the TSC, or CNTVCT on arm64) against the
// monotonic clock, which takes 10 ms. It returns 0 if the counter is not steady; timed loops that are
// given 0 read the clock instead.
func CounterHz() float64 {
	sources, _ := os.ReadFile("/sys/devices/system/clocksource/clocksource0/available_clocksource")
	if !trusted(runtime.GOARCH, C.gb_counter_is_invariant() != 0, strings.Fields(string(sources))) {
		return 0
	}
	var moments [3]moment
	when := C.int64_t(0)
	for i := range moments {
		m := C.gb_moment_after(when)
		moments[i], when = moment{int64(m.ticks), int64(m.nanoseconds)}, m.nanoseconds+C.int64_t(calibrationWindow)
	}
	return frequency(moments)
}

// trusted goes by the processor's word and by the kernel's clock sources, if it shows any: Linux takes
// the TSC off that list when it finds the cores' counters out of step.
func trusted(arch string, invariant bool, sources []string) bool {
	return invariant && (arch != "amd64" || len(sources) == 0 || slices.Contains(sources, "tsc"))
}

type moment struct{ ticks, nanoseconds int64 }

// frequency returns the rate over both windows, or 0 unless the two agree.
func frequency(m [3]moment) float64 {
	rate := func(from, to moment) float64 {
		return 1e9 * float64(to.ticks-from.ticks) / float64(to.nanoseconds-from.nanoseconds)
	}
	whole := rate(m[0], m[2])
	if whole > 0 && math.Abs(rate(m[0], m[1])-rate(m[1], m[2])) <= mostDrift*whole {
		return whole
	}
	return 0
}
