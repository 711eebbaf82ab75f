// Package probe is how check calls the kernels of other families. Each of those has a file probe.go,
// with a Func for each kernel.
package probe

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

// Func measures one figure in this process alone, so no barrier ties it to the pace of another node.
// If memory is short, the error is a *measure.MemoryError.
type Func func(Request) (Result, error)

// Request says where and how a kernel runs.
type Request struct {
	// Caller is the run that waits for the figure. It gets the progress and any fatal error.
	Caller *measure.Run
	// CPUs get one thread for each of their cores.
	CPUs []int
	// Bytes is the size of an array, over all threads.
	Bytes   int64
	Variant Variant
	// MemNode, if set, is the NUMA node of the arrays, and GPU the one to use.
	MemNode *int
	GPU     *gpu.Properties
	// Quick asks for fewer samples.
	Quick bool
}

// Result is what a kernel measured.
type Result struct {
	Value float64
	// ByThread takes the place of Value where each thread has its own. It is in the order of Request.Pinned.
	ByThread []float64
	Variant  Variant
	// Wrong is what the data check found. It is empty if the data was right.
	Wrong string
	// Remote says that the arrays did not lie on the threads' NUMA nodes.
	Remote bool
	// OtherWork says what else was using the GPU. It is also set beside an error.
	OtherWork string
	// Warnings leave out those about caches, since the caller chose the size.
	Warnings []string
}

// Variant holds the values of --isa, --variant, --streams and the prefetch flags that make a kernel run the same
// instructions again. The kernel chooses those that are left out.
type Variant []bench.Setting

var variantParams = []string{"isa", "variant", "streams", "prefetch", "prefetch_distance"}

func variantOf(res *record.Result) (v Variant) {
	isa, access, _ := strings.Cut(res.Variant, "-")
	for i, text := range []string{isa, access, res.Info["streams"].String(), res.Info["prefetch_level"].String(), res.Info["prefetch_distance"].String()} {
		if text != "" {
			v = append(v, bench.Setting{Name: variantParams[i], Text: text})
		}
	}
	return v
}

// String is the form that records hold: "isa=avx2,variant=nt,streams=4".
func (v Variant) String() string {
	var pairs []string
	for _, s := range v {
		pairs = append(pairs, s.Name+"="+s.Text)
	}
	return strings.Join(pairs, ",")
}

// ParseVariant reads what String wrote.
func ParseVariant(text string) (v Variant, err error) {
	// A record without a choice of level ran these. A trial might find better, and so hide a loss.
	if strings.HasSuffix(text, "streams=8") {
		text += ",prefetch=l1,prefetch_distance=512"
	} else if strings.Contains(text, "streams=") && !strings.Contains(text, "prefetch=") {
		text += ",prefetch=off"
	} else if before, ok := strings.CutSuffix(text, "prefetch=on"); ok {
		text = before + "prefetch=l1"
	}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(pair, "=")
		if !slices.Contains(variantParams, name) {
			return nil, fmt.Errorf("this release cannot run the variant %q", text)
		}
		if value != "" {
			v = append(v, bench.Setting{Name: name, Text: value})
		}
	}
	return v, nil
}

// Threads is the number of threads that will run the kernel.
func (q Request) Threads() int { return machine.Here().CoresIn(q.CPUs) }

// Pinned returns the CPU of each thread.
func (q Request) Pinned() []int { return machine.Here().Spread(q.CPUs, q.Threads()) }

// Samples returns how many to take of the usual number.
func (q Request) Samples(usual int64) int64 {
	if q.Quick {
		return usual / 2
	}
	return usual
}
