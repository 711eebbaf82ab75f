package guest

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/benchmarks"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
	"gobench/internal/results/record"
)

const (
	// large is a message that UCX sends straight from a registered buffer.
	large = 256 << 10
	// manySmall is a count of operations whose packets outnumber those of the job's own traffic.
	manySmall = 300

	packetCounter = "/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts"
	packetBytes   = 1024
)

// step is one point of `gobench each`.
type step struct {
	name string
	// settings are NAME=VALUE words. The benchmark gets those that it has a parameter for.
	settings string
	// packets is the least that the timed operations must send.
	packets int64
}

func (s step) String() string { return s.name + " " + s.settings }

// stepsOf lists every benchmark that communicates through a runtime, mpi or shmem. Each comes twice,
// because a stale registration shows when new buffers get the addresses of old ones.
func stepsOf(runtime string) (steps []step) {
	twice := func(s step) { steps = append(steps, s, s) }
	const timed = 2
	for _, b := range measure.NewList(benchmarks.All()) {
		if b.AliasOf != "" || !strings.HasPrefix(b.Name, runtime+"_") {
			continue
		}
		has := func(part string) bool { return strings.Contains(b.Name, part) }
		s := step{b.Name, fmt.Sprintf("message_size=%d:%[1]d min=%[1]d max=%[1]d iterations=%d ntimes=%[2]d warmup=1 window_size=2 window=2", large, timed), timed * large / packetBytes}
		switch {
		case has("_fop_") || has("_cas_"): // Open MPI 4.1 gives wrong data for one byte
			s = step{b.Name, fmt.Sprintf("iterations=%d warmup=1 type=mpi_int", manySmall), manySmall}
		case has("barrier") || has("atomic"):
			s = step{b.Name, fmt.Sprintf("iterations=%d ntimes=%[1]d warmup=1", manySmall), manySmall}
		case has("_iput") || has("_iget") || has("alltoalls"): // a packet for each element
			s = step{b.Name, fmt.Sprintf("min=1K max=1K ntimes=%d window=2", timed), timed * 128}
		case has("reduce_scatter"): // half of a message stays where it is
			s.packets /= 2
		case has("congestion"): // it needs 4 ranks, and has the loop of the next two
			continue
		case has("_ring") || has("bisection"):
			s.settings += fmt.Sprintf(" size=%d bandwidth_size=%[1]d rings=1", large)
		case has("mpi_init") || has("hello"):
			s.packets = 0
		case has("latency_mt"):
			s.settings += " num_threads=2:2"
		case has("links"):
			s.settings = "size=64K"
		}
		if b.FormOf != "" { // its buffers get the addresses of the step before
			steps = append(steps, s)
			continue
		}
		if b.Param("win_options") == nil {
			twice(s)
			continue
		}
		for _, window := range []string{"create", "create sync_option=fence", "allocate sync_option=pscw", "dynamic"} {
			steps = append(steps, step{s.name, s.settings + " win_options=" + window, s.packets})
		}
	}
	twice(step{"barrier", fmt.Sprintf("runtime=%s ntimes=%d", runtime, manySmall), manySmall})
	twice(step{collectives.Name, "", large / packetBytes})
	if runtime == "mpi" {
		twice(step{"barrier_nb", fmt.Sprintf("ntimes=%d work=0", manySmall), manySmall})
		twice(step{"stencil", "dims=3 n=64 isa=go variant=cached twarm=0 ntest=2", 2 * 64 * 64 * 8 / packetBytes})
	}
	return steps
}

// eachCommand returns the arguments that run all of a runtime's steps in one launch. Under emulation a launch
// takes as long as dozens of steps.
func eachCommand(runtime string) []string {
	last := len(stepsOf(runtime)) - 1
	return []string{"each", "--runtime", runtime, "--kargs-dim", fmt.Sprintf("step=add(@,1)(0,0,%d,%d)", last, last+1)}
}

func testBenchmarks() []*measure.Benchmark {
	runtime := bench.Text(bench.Param{Name: "runtime"})
	number := bench.Count(bench.Param{Name: "step", Max: 1000})
	return []*measure.Benchmark{collectives, {
		Declaration: bench.Declaration{
			Name: "each", Params: bench.List(runtime, number),
		},
		Join: func(s job.Site, points []bench.Args) (job.Job, error) {
			if runtime.Get(points[0]) == "shmem" {
				return job.JoinSHMEM(s, 32<<20, "")
			}
			if s.Launcher.Kind == launch.Hydra { // the other launches keep the usual thread level
				return job.JoinMPIForThreads(s)
			}
			return job.JoinMPI(s)
		},
		Run: func(r *measure.Run) error { return stepsOf(runtime.Get(r))[number.Get(r)].run(r) },
	}}
}

var lacking = regexp.MustCompile("does another operation|is new in OpenSHMEM 1.5|^MPI_Psend_init needs a library of MPI 4|needs MPI_THREAD_MULTIPLE")

// run adds a result of the case "packets" to the benchmark's own.
func (s step) run(r *measure.Run) error {
	b := measure.NewList(append(benchmarks.All(), collectives)).Find(s.name)
	var settings []bench.Setting
	for pair := range strings.FieldsSeq(s.settings) {
		if name, value, _ := strings.Cut(pair, "="); b.Param(name) != nil {
			settings = append(settings, bench.Setting{Name: name, Text: value})
		}
	}
	if b.Param("nhbr") != nil {
		graph, err := os.CreateTemp("", "graph")
		r.Must(err)
		defer func() { r.Must(os.Remove(graph.Name())) }()
		_, err = graph.WriteString("0,1\n1,0\n")
		r.Must(cmp.Or(err, graph.Close()))
		settings = append(settings, bench.Setting{Name: "nhbr", Text: "graph:" + graph.Name()})
	}
	if strings.Contains(s.name, "_fan_") { // each rank passes for a host
		r.Roster = new(*r.Roster)
		r.Hosts, r.Host, r.LocalRank, r.LocalSize = r.Size, r.Rank, 0, 1
	}
	var err error
	r.Args, err = b.Resolve(settings)
	r.Must(err)
	before := packetsSent()
	err = b.Run(r)
	if err != nil && lacking.MatchString(err.Error()) {
		r.Emit(record.Result{Skipped: err.Error()})
		return nil
	}
	r.Emit(record.Result{Case: "packets", Info: record.Values{"packets": record.Int(packetsSent() - before)}})
	return err
}

// packetsSent is 0 outside the guest.
func packetsSent() int64 {
	text, _ := os.ReadFile(packetCounter)
	n, _ := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
	return n
}

// collectives sends as much through the job's own collectives as a large job does. Between rounds, Go returns
// the pages of the last round's buffers to the kernel.
var collectives = &measure.Benchmark{Declaration: bench.Declaration{Name: "job_collectives"}, Run: func(r *measure.Run) error {
	right := true
	for round := range 4 {
		debug.FreeOSMemory()
		from := func(rank int) []byte {
			data := make([]byte, large+rank)
			_, _ = rand.NewChaCha8([32]byte{byte(round), byte(rank)}).Read(data)
			return data
		}
		parts, err := r.All.Job.Gather(from(r.Rank))
		r.Must(err)
		right = right && (r.Rank != 0 || len(parts) == r.Size)
		for rank, part := range parts {
			right = right && bytes.Equal(part, from(rank))
		}

		data := from(r.Rank)[:large]
		r.Must(r.All.Job.Broadcast(data))
		right = right && bytes.Equal(data, from(0))

		values := make([]float64, large/8)
		for i := range values {
			values[i] = float64(round + i + r.Rank)
		}
		r.All.Reduce(values, job.Max)
		for i, v := range values {
			right = right && v == float64(round+i+r.Size-1)
		}
	}
	r.Emit(record.Result{Valid: !r.All.Any(!right), Metrics: map[string]record.Metric{"rounds": {Value: 4}}})
	return nil
}}
