package suite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"gobench/internal/base/number"
)

// A ready suite rehearses the micro-benchmarks of a procurement. It is written out for the allocation at hand,
// and then read like any other.
var procurements = map[string]struct {
	title string
	write func(*sheet)
}{"nersc10": {"NERSC-10", nersc10}, "ats5": {"ATS-5", ats5}, "jupiter": {"JUPITER", jupiter}}

func nersc10(s *sheet) {
	s.inEachMemory(func(perUnit int, unit string) {
		far, perNIC := s.farthest(1), s.onAll(s.nics)
		s.sweep("latency", "latency", 8, far)
		s.sweep("bibw", "bibw", 1<<20, far)
		s.sweep("mbw_mr_per_nic", "mbw_mr", 16<<10, s.farthest(s.nics))
		s.sweep("mbw_mr_per_"+unit, "mbw_mr", 16<<10, s.farthest(perUnit))
		s.sweep("get_acc_latency", "get_acc_latency", 8, far)
		s.sweep("allreduce_small", "allreduce", 8, perNIC)
		s.sweep("allreduce_large", "allreduce", 25<<20, perNIC)
		s.sweep("alltoall", "alltoall", 1<<20, perNIC.odd())
	})
}

func ats5(s *sheet) {
	s.inEachMemory(func(perUnit int, _ string) {
		far, all := s.farthest(1), s.onAll(perUnit)
		s.sweep("latency_far", "latency", 8, far)
		s.sweep("latency_near", "latency", 8, s.onPair(1, 1))
		s.sweep("bibw", "bibw", 16<<10, far)
		s.sweep("mbw_mr", "mbw_mr", 16<<10, s.farthest(perUnit))
		for _, test := range []string{"get_acc_latency", "get_latency", "put_latency"} {
			s.sweep(test, test, 8, far)
		}
		for _, test := range []string{"barrier", "ibarrier"} {
			s.batch(test, "mpi_"+test, "", microseconds, &all)
		}
		s.sweep("allreduce_small", "allreduce", 8, all)
		s.sweep("allreduce_large", "allreduce", 16<<20, all)
		s.sweep("alltoall", "alltoall", 8, all)
	})
	for threads := 1; threads < s.cores; threads *= 2 {
		s.triad(threads, "")
	}
	s.triad(s.cores, "")
}

func jupiter(s *sheet) {
	s.inEachMemory(func(int, string) {
		pair := func(where string, ranks spread) {
			s.sweep("latency_"+where, "latency", 0, ranks)
			s.sweep("bw_"+where, "bw", 64<<20, ranks)
			s.sweep("bibw_"+where, "bibw", 64<<20, ranks)
		}
		pair("within", spread{ranks: 2, perNode: 2})
		if s.nodes > 1 {
			pair("between", s.farthest(1))
		}
	})
	perNIC := s.onAll(s.nics)
	s.batch("bisection", "mpi_bisection", "size: 16MiB, window_size: 1", figure{"least.bandwidth", "/ 1e9", "GB/s"}, &perNIC)
	const stream = ", stream_array_size: 2^28, ntest: 200"
	for _, threads := range []int{1, 4} {
		if threads < s.cores {
			s.triad(threads, stream)
		}
	}
	s.triad(s.cores, stream)
}

// sheet is the text of a ready suite.
type sheet struct {
	allocation
	onGPU           bool
	batches, scores strings.Builder
}

// figure is the metric of a batch, and the step from its base unit to that of its score.
type figure struct{ metric, conversion, unit string }

var (
	microseconds = figure{"time", "* 1e6", "us"}
	gigabytes    = figure{"bandwidth", "/ 1e9", "GB/s"}
)

// inEachMemory writes batches for host memory and a rank on each core, and again for the GPUs if there are any.
func (s *sheet) inEachMemory(write func(perNode int, unit string)) {
	write(s.cores, "core")
	if s.gpus > 0 {
		s.onGPU = true
		write(s.gpus, "gpu")
		s.onGPU = false
	}
}

// farthest takes the first node and the last, as schedulers number nodes along the network.
func (s *sheet) farthest(perNode int) spread { return s.onPair(perNode, s.nodes-1) }

func (s *sheet) sweep(id, test string, size int64, ranks spread) {
	kargs, of := fmt.Sprintf(`message_size: "%d:%[1]d"`, size), microseconds
	if strings.Contains(test, "bw") {
		of = gigabytes
	}
	if test == "alltoall" {
		kargs += ", mem_limit: 1TiB" // the usual limit ends at 512 ranks of 1 MiB
	}
	s.batch(id, "mpi_"+test, kargs, of, &ranks)
}

func (s *sheet) triad(threads int, more string) {
	s.batch(fmt.Sprint("triad_", threads), "stream", fmt.Sprint("threads: ", threads, more), figure{"triad.bandwidth", "/ 1e9", "GB/s"}, nil)
}

// batch adds a batch and its score. Without ranks it runs on this host.
func (s *sheet) batch(id, kernel, kargs string, of figure, ranks *spread) {
	if s.onGPU {
		if kargs == "" { // it has no buffers
			id += "_per_gpu"
		} else {
			id, kargs = "gpu_"+id, kargs+", accelerator: cuda"
		}
	}
	fmt.Fprintf(&s.batches, "    - id: %s\n      kernel: %s\n      kargs: {%s}\n", id, kernel, kargs)
	name := "on this host"
	if ranks != nil {
		fmt.Fprintf(&s.batches, "      wrapper: %s\n      wrapper_args: %s\n",
			strconv.Quote(shellquote.Join(s.launcher)), strconv.Quote(shellquote.Join(s.arguments(*ranks)...)))
		name = number.Plural(ranks.ranks, "rank") + " on " + number.Plural((ranks.ranks+ranks.perNode-1)/ranks.perNode, "node")
	}
	fmt.Fprintf(&s.batches, "      v: [{id: figure, metric: %s}]\n", of.metric)
	fmt.Fprintf(&s.scores, "    - {id: %s, name: %s, formula: %[1]s.figure %[3]s, unit: %s}\n", id, name, of.conversion, of.unit)
}

// procurementText returns the ready suite of that name.
func procurementText(name string, a allocation) []byte {
	s := &sheet{allocation: a}
	procurements[name].write(s)
	return fmt.Appendf(nil, `benchmark:
  name: %s
  note: >
    A rehearsal of %s's micro-benchmarks, sized for nodes=%d,cores=%d,gpus=%d,nics=%d.
    Figures that are submitted must come from the unchanged programs.
  batch:
%s  score:
%s`, name, procurements[name].title, a.nodes, a.cores, a.gpus, a.nics, &s.batches, &s.scores)
}
