package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/testkit/scripttest"
)

// planOnly is the variable that makes gobench stop once its command line is a valid plan.
const planOnly = "GOBENCH_PLAN_ONLY"

// The gobench of these tests reads and plans a command as it is written, and measures with less.
func TestMain(m *testing.M) {
	all := benchmarks.All()
	for _, b := range all {
		if os.Getenv(planOnly) != "" {
			b.Join = func(job.Site, []bench.Args) (job.Job, error) {
				os.Exit(0)
				return nil, nil
			}
		}
		run := b.Run
		b.Run = func(r *measure.Run) (err error) {
			if r.Args, err = reduce(b, r.Args); err != nil {
				return fmt.Errorf("with the reductions of the manual's test: %w", err)
			}
			if err = run(r); err != nil && b.Name == "check" && unjudged.MatchString(err.Error()) {
				return fault.With(fault.Short, err)
			}
			return err
		}
	}
	if filepath.Base(os.Args[0]) == "gobench" && os.Getenv(planOnly) == "" {
		os.Args = fewerRounds(os.Args)
	}
	scripttest.Main(m, all)
}

// unjudged matches a check that measured everything, but could not judge a host. Other work on the machine or the
// reduced arrays can cause that, so it gets the exit code that judges the machine and not the example.
var unjudged = regexp.MustCompile(`^no verdict on |; check again when that has ended$`)

// fewerRounds gives ab one round, and run at most two. It leaves a count that is no number for gobench to refuse.
func fewerRounds(args []string) []string {
	if len(args) < 2 {
		return args
	}
	most, reduced := map[string]int{"ab": 1, "run": 2}[args[1]]
	if !reduced {
		return args
	}
	if at := slices.Index(args, "--rounds") + 1; at > 0 && at < len(args) {
		if rounds, err := strconv.Atoi(args[at]); err == nil {
			args[at] = strconv.Itoa(min(rounds, most))
		}
	} else if args[1] == "ab" && !slices.Contains(args, "--max-time") {
		args = append(args, "--rounds", strconv.Itoa(most))
	}
	return args
}

// limits are all that the test changes in a benchmark's parameters. testdata/manual/standin has what it
// changes in the launch.
var limits = []struct{ benchmarks, param, most string }{
	{".*", "twarm", "1"},
	{".*", "pin", "auto"},
	{"stream.*|triad", "threads", "2"},
	{"stream.*", "stream_array_size", "1e5"},
	{"stream.*", "streams", "1"},
	{"stream.*|triad|axpy|sum|roofline", "per_rank", "1e6"},
	{"triad", "total_memsize", "1024"},
	{"memory_latency", "max_size", "16384"},
	{"memory_latency", "size", "1e6"},
	{"flops|memory_latency|roofline|gather|gather_md", "ntest", "2"},
	{"loaded_latency|numa_matrix", "per_thread", "65536"},
	{"loaded_latency", "ntest", "1"},
	{"stencil|gemm", "n", "96"},
	{"spatter", "count", "4096"},
	{"gather|gather_md", "min_elems", "1024"},
	{"gather|gather_md", "max_elems", "1600"},
	{"gather_trace", "timesteps", "2"},
	{"core_latency", "ntest", "1"},
	{"core_latency", "round_trips", "2"},
	{"core_latency", "cpus", "0,1"},
	{"os_noise", "duration", "10ms"},
	{"cuda_copy", "size", "1e6"},
	{"check", "per_node", "2^20"},
	{"check", "duration", "0.1s"},
	{"check", "size", "4096"},
	{"mpi_.*|osu_.*", "budget", "0.001"},
	{"mpi_.*|osu_.*", "window_size", "4"},
	{"shmem_.*", "max", "128"},
	{"osu_oshm_.*", "message_size", "8"},
	{"barrier.*", "ntimes", "100"},
}

// reduce lowers each parameter to its limit, and gives it to a size that the benchmark would work out.
// A limit that does not go with the other parameters is left out.
func reduce(b *measure.Benchmark, written bench.Args) (bench.Args, error) {
	given := slices.DeleteFunc(slices.Clone(b.Params), func(p *bench.Param) bool { return !written.Given(p) })
	slices.SortFunc(given, func(p, q *bench.Param) int { return map[bool]int{true: 1, false: -1}[written.After(p, q)] })
	var settings []bench.Setting
	for _, p := range given {
		settings = append(settings, bench.Setting{Name: p.Name, Text: written.Value(p).String()})
	}
	for _, l := range limits {
		p := b.Param(l.param)
		if applies, _ := regexp.MatchString("^("+l.benchmarks+")$", b.Name); !applies || p == nil {
			continue
		}
		most, _ := number.Real(l.most) // a word replaces any other
		switch value, has := written.Values()[p.Name]; {
		case value.String() == l.most, value.IsNumber() && value.Float() <= most, !has && (p.Name == "threads" || p.Name == "duration"):
			continue
		}
		less := append(slices.Clip(settings), bench.Setting{Name: p.Name, Text: l.most})
		if _, err := b.Resolve(less); err == nil {
			settings = less
		}
	}
	return b.Resolve(settings)
}
