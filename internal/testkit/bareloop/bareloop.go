// Package bareloop measures what gobench adds to a communication loop, for scripts/compare-peers. Only
// test binaries link it in. A machine's speed drifts by more than that cost within milliseconds, so the
// real loop and a bare one take many short turns in one process, on the same buffers.
package bareloop

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

static void *find(const char *name) { return dlsym(RTLD_DEFAULT, name); }

static double call(void *loop, void *out, void *in, int size, int n) {
	return ((double (*)(void *, void *, int, int))loop)(out, in, size, n);
}
*/
import "C"

import (
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"gonum.org/v1/gonum/stat"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

// Loop runs n operations and returns the mean seconds of one, or 0 on a rank that does not time
// them. It is collective.
type Loop func(n int) float64

// Find returns the loop bare_NAME of a library in LD_PRELOAD; scripts/peers/bare.h describes those.
func Find(r *measure.Run, name string, out, in []byte, size int) Loop {
	symbol := C.CString("bare_" + name)
	defer C.free(unsafe.Pointer(symbol))
	loop := C.find(symbol)
	if loop == nil {
		r.All.Fatal(fmt.Errorf("no library in LD_PRELOAD has bare_%s", name))
	}
	return func(n int) float64 {
		return float64(C.call(loop, unsafe.Pointer(unsafe.SliceData(out)), unsafe.Pointer(unsafe.SliceData(in)), C.int(size), C.int(n)))
	}
}

// Pairs is the parameter that Alternate obeys.
var Pairs = bench.Count(bench.Param{Name: "pairs", Default: "20", Min: 1, Max: 1e6, Help: "turns of each loop"})

const (
	turn = 200e-6 // seconds
	// With so many samples in a turn, one is as short as the shortest batch of a default sweep.
	batchesInTurn = 7
)

// Alternate prints "name ours bare" on rank 0 for each pair of turns, in microseconds an operation.
func Alternate(r *measure.Run, name string, loop measure.Loop, batched bool, bare Loop) {
	batch := 1
	ours := func(n int) float64 {
		seconds := make([]float64, n/batch)
		clear(seconds) // its pages must not fault between samples
		r.Must(loop(seconds, batch))
		return stat.Mean(seconds, nil) / float64(batch)
	}
	r.Timing("timing " + name)
	runtime.GOMAXPROCS(1) // as the sampler does
	r.All.Barrier()       // no rank still prepares its buffers
	n := 1
	for range 4 {
		n = min(1+int(turn/r.All.Combine(bare(n), job.Max)), 50*n)
	}
	if batched {
		batch = 1 + n/batchesInTurn
		n = (n + batch - 1) / batch * batch
	}
	ours(n)
	pairs := int(Pairs.Get(r))
	times := make([]float64, 2*pairs)
	for i := range times {
		side := (i + i/2) % 2 // each goes first in every other pair
		times[i/2*2+side] = []Loop{ours, bare}[side](n)
	}
	r.Phase("collecting the times of " + name)
	timers := r.All.Combine(math.Ceil(min(1, times[0])), job.Sum)
	r.All.Reduce(times, job.Sum)
	for i := 0; i < len(times) && r.Rank == 0; i += 2 {
		fmt.Println(name, 1e6*times[i]/timers, 1e6*times[i+1]/timers)
	}
}
