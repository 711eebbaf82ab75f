package mpisweep

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, Benchmarks(), several(), besideBare()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "mpi") }

// The benchmark "several" runs the lines of $LINES in one launch, as a launch each would take minutes.
// A line is a test's name and settings, of which those in capitals are set in the environment. Its
// results have the line for their case, and its trace has the line's number for a name.
func several() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "several",
		},
		Join: joinFor(func([]bench.Args) bool { return strings.Contains(os.Getenv("LINES"), "latency_mt") }),
		Run: func(r *measure.Run) error {
			for i, line := range strings.Split(os.Getenv("LINES"), ";") {
				if err := runLine(r, line, "SPOIL=", "SPOIL_FROM=-1", "SPOIL_UNTIL=", "DAWDLE=0", "PER_HOST=", fmt.Sprint("TRACE=", i)); err != nil {
					return fmt.Errorf("%s: %w", line, err)
				}
			}
			return nil
		},
	}}
}

// ordinary are the tests that every library can run in one launch.
var ordinary = slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return t.threaded || t.partitioned() })

func joinFor(threads func([]bench.Args) bool) func(job.Site, []bench.Args) (job.Job, error) {
	return func(s job.Site, points []bench.Args) (job.Job, error) {
		if threads(points) {
			return job.JoinMPIForThreads(s)
		}
		return job.JoinMPI(s)
	}
}

// runOf prepares a test for any number of ranks on one host. Two ranks are each other's neighbours, and a
// fan sees a host for each $PER_HOST ranks.
func runOf(r *measure.Run, name, line string, settings []bench.Setting) (*measure.Benchmark, *measure.Run, error) {
	b, roster := measure.NewList(Benchmarks()).Find("mpi_"+name), r.Roster
	if b.Param(topology.Name) != nil && r.Size == 2 {
		settings = slices.Insert(settings, 0, bench.Setting{Name: topology.Name, Text: "graph:" + os.Getenv("PAIR_GRAPH")})
	}
	if strings.Contains(name, "_fan_") {
		each, _ := strconv.Atoi(cmp.Or(os.Getenv("PER_HOST"), "1"))
		roster = new(*roster)
		roster.Hosts, roster.Host, roster.LocalRank, roster.LocalSize = r.Size/each, r.Rank/each, r.Rank%each, each
	}
	args, err := b.Resolve(settings)
	return b, measure.NewRun(r.All.Group, roster, r.Site, args, &relay{to: r, line: line}), err
}

func runLine(r *measure.Run, line string, defaults ...string) error {
	words := strings.Fields(line)
	var settings []bench.Setting
	for _, word := range append(defaults, words[1:]...) {
		if name, value, _ := strings.Cut(word, "="); name == strings.ToUpper(name) {
			r.Must(os.Setenv(name, value))
		} else {
			settings = append(settings, bench.Setting{Name: name, Text: value})
		}
	}
	b, run, err := runOf(r, words[0], line, settings)
	if err != nil {
		return err
	}
	return b.Run(run)
}

type relay struct {
	to     *measure.Run
	line   string
	timing bool
}

// Progress ends a fault with SPOIL_UNTIL=timed when the timing ends.
func (r *relay) Progress(phase string) {
	r.to.Progress()
	if r.timing && strings.HasPrefix(phase, "checking") && os.Getenv("SPOIL_UNTIL") == "timed" {
		r.to.Must(os.Setenv("SPOIL", ""))
	}
	r.timing = r.timing || strings.HasPrefix(phase, "timing")
}

func (r *relay) Note(string) {}

func (r *relay) Emit(res record.Result) {
	res.Case = r.line
	r.to.Emit(res)
}

// library is an MPI installation.
type library struct {
	mpirun, mpicc string
	front         string // goes first in LD_PRELOAD
}

// underEach runs a test under Debian's two libraries and, if it needs no compiler, those of
// GOBENCH_TEST_MPI.
func underEach(t *testing.T, further bool, test func(*testing.T, library)) {
	all := map[string]library{"openmpi": {"mpirun.openmpi", "mpicc.openmpi", ""}, "mpich": {"mpirun.mpich", "mpicc.mpich", ""}}
	for _, prefix := range filepath.SplitList(os.Getenv("GOBENCH_TEST_MPI")) {
		if further {
			all[filepath.Base(prefix)] = library{mpirun: filepath.Join(prefix, "bin", "mpiexec")}
		}
	}
	for name, l := range all {
		t.Run(name, func(t *testing.T) {
			scripttest.Need(t, l.mpirun)
			test(t, l)
		})
	}
}

func sample(name string) string { return filepath.Join(scripttest.Root(), "testdata", "mpi", name) }

// crowds says that the library runs well with more ranks than cores. The others poll, so they get few such lines.
func (l library) crowds() bool { return l.mpirun == "mpirun.openmpi" }

// share deals the collectives out between Debian's two libraries, for checks that do not depend on the library.
func (l library) share() (mine []*test) {
	for i, one := range ordinary {
		if one.class != collective || (i%2 == 0) == l.crowds() {
			mine = append(mine, one)
		}
	}
	return mine
}

// sharedObject compiles a sample once for all tests, into the folder that scripttest.Main removes.
func sharedObject(t *testing.T, compiler, source string) string {
	t.Helper()
	scripttest.Need(t, compiler)
	path := filepath.Join(filepath.Dir(scripttest.Program()), compiler+"."+source+".so")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	if out, err := exec.Command(compiler, "-shared", "-fPIC", "-o", path, sample(source)).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", compiler, err, out)
	}
	return path
}

// outcome is what a launch left.
type outcome struct {
	dir     string
	results map[string][]record.Result // by line
}

// launch runs the lines, under testdata's tracer if asked, and requires a result of each.
func (l library) launch(t *testing.T, ranks int, traced bool, lines []string) outcome {
	t.Helper()
	o := outcome{t.TempDir(), map[string][]record.Result{}}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	preload := l.front
	if traced {
		preload += sharedObject(t, l.mpicc, "tracer.c") + ":"
	}
	if ranks > runtime.NumCPU() {
		preload += sharedObject(t, "cc", "yield.c")
	}
	cmd := exec.CommandContext(ctx, l.mpirun, "-np", strconv.Itoa(ranks), "env", "LD_PRELOAD="+preload,
		"gobench", "several", "--format", "json", "--output", "run.json", "--no-record", "--timeout", "100")
	cmd.Dir, cmd.WaitDelay = o.dir, time.Second
	cmd.Env = append(scripttest.Environment(o.dir), "LINES="+strings.Join(lines, ";"), "PAIR_GRAPH="+sample("pair.adj"))
	cmd.Env = slices.AppendSeq(cmd.Env, maps.Values(mpichCures))
	out, err := cmd.CombinedOutput()
	stderr := fmt.Sprintf("%s: %v\n%s", l.mpirun, err, out)
	var rec record.Record
	if text, _ := os.ReadFile(filepath.Join(o.dir, "run.json")); json.Unmarshal(text, &rec) != nil {
		t.Fatalf("there is no record: %s", stderr)
	}
	for _, res := range rec.Results {
		o.results[res.Case] = append(o.results[res.Case], res)
	}
	for _, line := range lines {
		if len(o.results[line]) == 0 {
			t.Fatalf("%s has no result: %s", line, stderr)
		}
	}
	return o
}

// call is a line of a trace.
type call struct {
	name                string
	bytes, root, buffer int64
}

// trace returns the calls of one name that a rank made for a line.
func (o outcome) trace(t *testing.T, line, rank int, name string) (calls []call) {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(o.dir, fmt.Sprintf("%d.%d", line, rank))) // a rank that made no call has no file
	for row := range strings.Lines(string(text)) {
		var c call
		if _, err := fmt.Sscan(row, &c.name, &c.bytes, &c.root, &c.buffer); err != nil {
			t.Fatalf("%q in a trace: %v", row, err)
		}
		if c.name == name {
			calls = append(calls, c)
		}
	}
	return calls
}
