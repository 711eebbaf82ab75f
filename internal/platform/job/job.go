// Package job is how a benchmark sees the other ranks, whichever library connects them.
package job

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"

	"gobench/cgo"
	"gobench/internal/base/number"
	"gobench/internal/platform/launch"
	"gobench/internal/results/record"
)

// Op combines values over ranks.
type Op = cgo.Op

// The reductions.
const (
	Sum = cgo.Sum
	Min = cgo.Min
	Max = cgo.Max
)

// Job is a set of ranks. Barrier, Reduce, Gather, Broadcast and Close are collective. Every call
// must come from the main thread.
type Job interface {
	Rank() int
	Size() int
	Barrier() error
	// Reduce replaces each value, on every rank, with its combination over all ranks.
	Reduce(values []float64, op Op) error
	// Gather returns every rank's data, of any length, on rank 0, and nil elsewhere.
	Gather(mine []byte) ([][]byte, error)
	// Broadcast fills data, which has the same length on every rank, with rank 0's.
	Broadcast(data []byte) error
	// Abort ends the whole job from one rank, if the library can.
	Abort(code int)
	Close() error
	// Describe fills in the fields that concern the library.
	Describe() record.Launch
}

// Broadcast returns rank 0's data on every rank. The others need not know its length.
func Broadcast(j Job, data []byte) ([]byte, error) {
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	if err := j.Broadcast(length); err != nil {
		return nil, err
	}
	if j.Rank() != 0 {
		data = make([]byte, binary.LittleEndian.Uint64(length))
	}
	return data, j.Broadcast(data)
}

// Site is what a rank knows before it joins a job.
type Site struct {
	Launcher launch.Launcher
	// Libraries are those named on the command line, by Runtime.Name.
	Libraries map[string]string
	// Workspace is the folder of stored runs that the command line names, if any.
	Workspace string
}

// Runtime is a kind of library that connects ranks.
type Runtime struct {
	Name  string // as in --NAME-lib and GOBENCH_NAME_LIB
	Title string
	// command is a program that is installed with the library.
	command string
	// files are the library's file names, the likeliest for the launcher first.
	files func(launch.Launcher) []string
	// linked says that the binary was built against one library, and opens no other.
	linked bool
}

// Runtimes are those that this binary knows. GASPI is last, because loading it may bring in a second MPI
// library, which would mislead a Probe of the others.
var Runtimes = []*Runtime{mpiRuntime, shmemRuntime, gaspiRuntime}

// Probe loads the library without starting it, and describes it.
func (r *Runtime) Probe(s Site) (record.Launch, error) {
	var j Job
	var err error
	switch r {
	case mpiRuntime:
		j, err = openMPI(s)
	case shmemRuntime:
		j, err = openSHMEM(s)
	default:
		j, err = openGASPI(s)
	}
	if err != nil {
		return record.Launch{}, err
	}
	return j.Describe(), nil
}

// Variable names the environment variable that points at the library.
func (r *Runtime) Variable() string { return "GOBENCH_" + strings.ToUpper(r.Name) + "_LIB" }

// named returns the library that the user asked for, if any, and how.
func (r *Runtime) named(s Site) (name, how string) {
	if name := s.Libraries[r.Name]; name != "" {
		return name, "--" + r.Name + "-lib"
	}
	return os.Getenv(r.Variable()), r.Variable()
}

// load opens the library that the user named, the one that is linked in, or else those that the search
// finds until one opens. It returns why that one was chosen.
func load[Library any](r *Runtime, s Site, open func(name string) (*Library, error)) (l *Library, why string, err error) {
	files := r.files(s.Launcher)
	if name, how := r.named(s); name != "" {
		l, err = open(launch.Named(name, files))
		if err != nil {
			return nil, "", fmt.Errorf("cannot use the %s library named by %s: %w", r.Title, how, err)
		}
		return l, "it is named by " + how, nil
	}
	if r.linked {
		l, err = open("")
		return l, "gobench is linked to it", err
	}
	advice := fmt.Sprintf("name the library with --%s-lib or %s", r.Name, r.Variable())
	candidates, err := s.Launcher.Search(files, r.command)
	if err != nil {
		return nil, "", fmt.Errorf("cannot choose the %s library: %w; %s", r.Title, err, advice)
	}
	var cause error
	for _, c := range candidates {
		l, err = open(c.Name)
		if err == nil {
			return l, c.Why, nil
		}
		if !strings.HasPrefix(err.Error(), c.Name+": cannot open shared object file") {
			cause = cmp.Or(cause, fmt.Errorf("cannot use the %s library %s, chosen because %s: %w; %s", r.Title, c.Name, c.Why, err, advice))
		}
	}
	return nil, "", cmp.Or(cause, fmt.Errorf("found no %s library (%s) with the launcher, in LD_LIBRARY_PATH, with the %s on PATH or on the loader's path; load its module, or %s",
		r.Title, strings.Join(files, ", "), r.command, advice))
}

// confirm refuses a job that is not the one that the launcher started. A library that does not
// belong to its launcher starts N jobs of one rank each, and reports no error.
func (r *Runtime) confirm(s Site, j Job) (Job, error) {
	l := s.Launcher
	if l.Kind == launch.None || j.Size() == l.Size || l.Size == 0 && l.Rank < j.Size() {
		return j, nil
	}
	_ = j.Close() // the mismatch is the error to report
	started := "several ranks"
	if l.Size > 0 {
		started = number.Plural(l.Size, "rank")
	}
	advice := "start gobench with that library's own launcher"
	lib := j.Describe()
	if l.Kind == launch.Slurm && strings.Contains(lib.Library, "Intel(R) MPI") {
		advice = "set I_MPI_PMI_LIBRARY to Slurm's libpmi2.so and give srun --mpi=pmi2"
	} else if l.Kind == launch.Slurm {
		advice = "give srun the --mpi type that the library was built for (pmix for Open MPI, mostly pmi2 for MPICH; see srun --mpi=list)"
	}
	return nil, fmt.Errorf("%s started %s, but the %s library %s (%s) sees %d, so they do not belong together; %s, or name the right library with --%s-lib",
		l.Kind, started, r.Title, lib.Path, lib.Library, j.Size(), advice, r.Name)
}

// Lone is the job of a process that runs by itself.
type Lone struct{}

func (Lone) Rank() int                            { return 0 }
func (Lone) Size() int                            { return 1 }
func (Lone) Barrier() error                       { return nil }
func (Lone) Reduce([]float64, Op) error           { return nil }
func (Lone) Gather(mine []byte) ([][]byte, error) { return [][]byte{slices.Clone(mine)}, nil }
func (Lone) Broadcast([]byte) error               { return nil }
func (Lone) Abort(int)                            {}
func (Lone) Close() error                         { return nil }
func (Lone) Describe() record.Launch              { return record.Launch{} }
