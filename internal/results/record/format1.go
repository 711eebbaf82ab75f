package record

import (
	"reflect"
	"slices"
	"strings"
)

// The first records of format 1 did not describe themselves. This file holds what their benchmarks declared.
// It is frozen: a new benchmark, metric or order of metrics does not belong here.

var format1Axes = []string{"size", "elements", "intensity", "config", "type", "host", "from", "to"}

type format1Family struct {
	prefix, names string // of its benchmarks
	metrics       string // in order of importance
	mainCase      string
	plot          Plot
}

var format1Families = []format1Family{
	{names: "stream stream_mpi", metrics: "bandwidth time loop_time", mainCase: "triad"},
	{names: "spatter", metrics: "bandwidth time", plot: RowPlot},
	{names: "roofline", metrics: "flops bandwidth time", plot: RooflinePlot},
	{names: "triad scale axpy sum rtriad striad staxpy softmax rmsnorm stencil user/", metrics: "bandwidth flops time"},
	{names: "flops gemm", metrics: "flops time"},
	{names: "memory_latency", metrics: "time cycles"},
	{names: "gather gather_md gather_trace", metrics: "cycles_per_element cycles_per_gather time bandwidth cycles_per_item neighbours vector_iterations"},
	{names: "barrier barrier_nb gaspi_config", metrics: "time elapsed polls"},
	{names: "check", metrics: "memory_bandwidth numa_bandwidth memory_latency flops gather_bandwidth link_bandwidth link_latency"},
	{names: "cuda_copy mpi_links", metrics: "bandwidth time"},
	{prefix: "mpi_", names: "bw bibw mbw_mr put_bw get_bw put_bibw", metrics: "bandwidth message_rate"},
	{
		prefix: "mpi_", metrics: "time slowest_time overall_time init_time compute_time test_time wait_time overlap",
		names: `latency multi_lat put_latency get_latency acc_latency fop_latency cas_latency barrier bcast reduce allreduce
			reduce_scatter gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv ibarrier ibcast iallreduce ialltoall`,
	},
	{
		prefix: "shmem_", metrics: "bandwidth time slowest_time",
		names: `put putmem get getmem put_nbi putmem_nbi get_nbi getmem_nbi iput iget alltoall alltoallmem alltoalls alltoallsmem
			broadcast broadcastmem collect collectmem fcollect fcollectmem reduce`,
	},
	{prefix: "shmem_", names: "put_mr put_nbi_mr get_nbi_mr", metrics: "message_rate bandwidth time"},
	{
		prefix: "shmem_", metrics: "time slowest_time message_rate overall_time init_time compute_time wait_time overlap",
		names: `put_overlap barrier_all atomics atomic_fetch_add atomic_fetch_inc atomic_add atomic_inc atomic_compare_swap atomic_swap
			atomic_set atomic_fetch atomic_fetch_nbi`,
	},
}

// format1Aliases are OSU's names that differ from gobench's in more than their beginning.
var format1Aliases = map[string]string{
	"osu_oshm_put": "shmem_putmem", "osu_oshm_put_nb": "shmem_putmem_nbi", "osu_oshm_put_mr_nb": "shmem_put_nbi_mr",
	"osu_oshm_get": "shmem_getmem", "osu_oshm_get_nb": "shmem_getmem_nbi", "osu_oshm_get_mr_nb": "shmem_get_nbi_mr",
	"osu_oshm_barrier": "shmem_barrier_all",
}

// format1FamilyOf returns the zero family for an unknown benchmark.
func format1FamilyOf(bench string) format1Family {
	if strings.HasPrefix(bench, "user/") {
		bench = "user/"
	}
	for _, f := range format1Families {
		if name, ok := strings.CutPrefix(bench, f.prefix); ok && slices.Contains(strings.Fields(f.names), name) {
			return f
		}
	}
	return format1Family{}
}

// format1Bench returns the first benchmark that a command names, as its results would name it.
func format1Bench(command []string) string {
	for _, word := range command {
		if name, ok := format1Aliases[word]; ok {
			return name
		}
		if name, ok := strings.CutPrefix(word, "osu_oshm_"); ok {
			word = "shmem_" + name
		} else if name, ok := strings.CutPrefix(word, "osu_"); ok {
			word = "mpi_" + name
		}
		if format1FamilyOf(word).names != "" {
			return word
		}
	}
	return ""
}

// describeOlder adds the fields that a record has today and an older one lacks.
func (r *Record) describeOlder() {
	if r.Verdict == "" {
		r.Judge(false)
	}
	if r.Bench == "" && len(r.Results) > 0 {
		r.Bench = r.Results[0].Bench
	} else if r.Bench == "" {
		r.Bench = format1Bench(r.Command)
	}
	for i := range r.Results {
		r.Results[i].DescribeOlder()
		if r.Build.Version == format1Version { // some of its builds described all but this
			r.Results[i].RateOfOne = format1RateOfOne(&r.Results[i])
		}
	}
}

// DescribeOlder adds the Description to a result of a release that had none.
func (res *Result) DescribeOlder() {
	if reflect.ValueOf(res.Description).IsZero() {
		f := format1FamilyOf(res.Bench)
		res.Describe(strings.Fields(f.metrics), format1Axes, f.mainCase, f.plot)
		res.RateOfOne = format1RateOfOne(res)
	}
}

const format1Version = "0.1.0"

// format1RateOfOne is true of OpenSHMEM's bandwidths, unless they come with a message rate.
func format1RateOfOne(res *Result) bool {
	_, hasBandwidth := res.Metrics["bandwidth"]
	_, summed := res.Metrics["message_rate"]
	return strings.HasPrefix(res.Bench, "shmem_") && hasBandwidth && !summed
}
