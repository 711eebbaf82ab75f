package probe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

// Set gives a parameter a value.
func Set[T int64 | float64 | string](p bench.Typed[T], value T) bench.Setting {
	return bench.Setting{Name: p.Name, Text: fmt.Sprint(value)}
}

// where returns the settings that place a benchmark.
func (q Request) where(b *measure.Benchmark) []bench.Setting {
	// A list of CPUs outranks OMP_PLACES and OMP_PROC_BIND, which could leave cores unchecked.
	var pin []string
	for _, cpu := range q.Pinned() {
		pin = append(pin, strconv.Itoa(cpu))
	}
	settings := []bench.Setting{{Name: measure.Pin.Name, Text: strings.Join(pin, ",")}}
	if b.Param(measure.Threads.Name) != nil {
		settings = append(settings, Set(measure.Threads, int64(len(pin))))
	}
	if q.MemNode != nil {
		settings = append(settings, bench.Setting{Name: measure.MemNode.Name, Text: strconv.Itoa(*q.MemNode)})
	}
	if q.GPU != nil {
		settings = append(settings, bench.Setting{Name: gpu.Ordinals.Name, Text: strconv.Itoa(q.GPU.Ordinal)})
	}
	return settings
}

// loneRoster is collected once, since that reads the node's inventory.
var loneRoster = sync.OnceValue(func() *job.Roster {
	return job.CollectHosts(job.NewGroup(job.Lone{}, func(err error) { panic(err) }), nil, nil)
})

// failedCall unwinds a probe. A failed call to a GPU would end a benchmark's job, and must not end the check.
type failedCall struct{ error }

// Run runs a benchmark with these settings, and returns the value of one metric in its last result.
// The request's variant outranks the settings.
func (q Request) Run(b *measure.Benchmark, m bench.Metric, settings ...bench.Setting) (out Result, err error) {
	args, err := b.Resolve(slices.Concat(q.where(b), settings, q.Variant))
	if err != nil {
		return Result{}, err
	}
	var failed error
	lone := job.NewGroup(job.Lone{}, func(err error) {
		failed = cmp.Or(failed, err) // the calls that clean up may fail too
		panic(failedCall{err})
	})
	roster, c := *loneRoster(), &collector{caller: q.Caller}
	roster.Mask, roster.Places[0].Mask, roster.Places[0].RemoteBytes = q.CPUs, machine.FormatList(q.CPUs), 0
	r := measure.NewRun(lone, &roster, job.Site{}, args, c)
	defer func() {
		r.Phase("")
		if failed != nil {
			_ = recover()
			err = failed
		}
	}()
	if q.GPU != nil {
		if out.OtherWork, err = q.otherWorkOnGPU(r); err != nil {
			return out, err
		}
	}
	if err := b.Run(r); err != nil {
		return out, err
	}
	if c.result.Skipped != "" {
		return out, errors.New(c.result.Skipped)
	}
	out.Value, out.Variant = c.result.Metrics[m.Name].Value, variantOf(&c.result)
	out.Remote = q.MemNode == nil && roster.Places[0].RemoteBytes > q.Bytes/20
	if !c.result.Valid {
		out.Wrong = cmp.Or(c.result.Error, "the data was not checked")
	}
	out.Warnings = slices.DeleteFunc(c.result.Warnings, r.IsCacheWarning)
	return out, nil
}

// otherWorkOnGPU goes by the memory in use, of which a process's own context takes some hundred MiB.
func (q Request) otherWorkOnGPU(r *measure.Run) (string, error) {
	d, err := gpu.Use(r, q.GPU.Ordinal, nil)
	if err != nil && strings.Contains(err.Error(), "_UNAVAILABLE") {
		return "another process has the GPU to itself", err
	}
	if err != nil {
		return "", err
	}
	if used := d.Memory - d.AgreeOnRoom(); used > min(3<<29, d.Memory/2) {
		return number.FormatSize(used) + " of the GPU's memory are in use", nil
	}
	return "", nil
}

// collector is the measure.Reporter that keeps the result.
type collector struct {
	caller *measure.Run
	result record.Result
}

func (c *collector) Progress(string)        { c.caller.Progress() }
func (c *collector) Note(string)            {} // the result repeats the warnings
func (c *collector) Emit(res record.Result) { c.result = res }
