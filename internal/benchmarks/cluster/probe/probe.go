// Package probe is how check calls the kernels of other families. Each of those has a file probe.go,
// with a Func for each kernel.
package probe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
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
}

// Result is what a kernel measured.
type Result struct {
	Value   float64
	Variant Variant
	// Wrong is what the data check found. It is empty if the data was right.
	Wrong string
	// Warnings leave out those about caches, since the caller chose the size.
	Warnings []string
}

// Variant holds the values of --isa, --variant, --streams and --prefetch that make a kernel run the same
// instructions again. The kernel chooses those that are left out.
type Variant []bench.Setting

var variantParams = []string{"isa", "variant", "streams", "prefetch"}

func variantOf(res *record.Result) (v Variant) {
	isa, access, _ := strings.Cut(res.Variant, "-")
	for i, text := range []string{isa, access, res.Info["streams"].String(), res.Info["prefetch"].String()} {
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

// Set gives a parameter a value.
func Set[T int64 | string](p bench.Typed[T], value T) bench.Setting {
	return bench.Setting{Name: p.Name, Text: fmt.Sprint(value)}
}

// Run runs a benchmark that has one result with these settings, and returns the value of one metric.
// The request's variant outranks the settings.
func (q Request) Run(b *measure.Benchmark, m bench.Metric, settings ...bench.Setting) (Result, error) {
	// A list of CPUs outranks OMP_PLACES and OMP_PROC_BIND, which could leave cores unchecked.
	var pin []string
	for _, cpu := range machine.Here().Spread(q.CPUs, q.Threads()) {
		pin = append(pin, strconv.Itoa(cpu))
	}
	placement := []bench.Setting{Set(measure.Threads, int64(q.Threads())), {Name: measure.Pin.Name, Text: strings.Join(pin, ",")}}
	args, err := b.Resolve(slices.Concat(placement, settings, q.Variant))
	if err != nil {
		return Result{}, err
	}
	c, lone := &collector{caller: q.Caller}, job.NewGroup(job.Lone{}, q.Caller.All.Fatal)
	r := measure.NewRun(lone, job.CollectHosts(lone, q.CPUs, nil), job.Site{}, args, c)
	defer r.Phase("")
	if err := b.Run(r); err != nil {
		return Result{}, err
	}
	if c.result.Skipped != "" {
		return Result{}, errors.New(c.result.Skipped)
	}
	out := Result{Value: c.result.Metrics[m.Name].Value, Variant: variantOf(&c.result)}
	if !c.result.Valid {
		out.Wrong = cmp.Or(c.result.Error, "the data was not checked")
	}
	for _, w := range c.result.Warnings {
		if !r.IsCacheWarning(w) {
			out.Warnings = append(out.Warnings, fmt.Sprintf("gobench %s, inside check: %s", b.Name, w))
		}
	}
	return out, nil
}

// collector is the measure.Reporter that keeps the result.
type collector struct {
	caller *measure.Run
	result record.Result
}

func (c *collector) Progress(string)        { c.caller.Progress() }
func (c *collector) Note(string)            {} // the result repeats the warnings
func (c *collector) Emit(res record.Result) { c.result = res }
