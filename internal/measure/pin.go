package measure

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/platform/launch"
	"gobench/internal/platform/machine"
)

// The parameters that Place reads. A benchmark lists Pin, and Threads if it has any.
var (
	Threads = PerCore.Param()
	Pin     = bench.Parsed(bench.Param{
		Name: "pin", Default: "auto",
		Help: "auto, none, or a list such as 0-3,8 with a CPU for each thread of each rank on the node",
	}, parsePinning)
)

// Pinning is a value of Pin. The zero value is auto.
type Pinning struct {
	None bool
	CPUs []int // for each thread of each rank on the node
}

func parsePinning(text string) (Pinning, error) {
	if text == "auto" || text == "none" {
		return Pinning{None: text == "none"}, nil
	}
	cpus, err := machine.ParseList(text)
	if err != nil {
		return Pinning{}, fmt.Errorf("%w, auto or none", err)
	}
	return Pinning{CPUs: cpus}, nil
}

// Threading is how many threads a benchmark takes when the user does not say.
type Threading int

// The ways to choose. The first two yield to --threads and to OpenMP's variables.
const (
	PerCore    Threading = iota // one for each physical core, or one under a launcher
	Serial                      // one
	Unthreaded                  // one, whatever is asked
)

// Exactly takes n threads, whatever is asked.
func Exactly(n int) Threading { return Unthreaded + Threading(n-1) }

// Param returns Threads, with the help that tells this default.
func (t Threading) Param() bench.Typed[int64] {
	otherwise := "1"
	if t == PerCore {
		otherwise = "1 under a launcher; else one a core"
	}
	return bench.Count(bench.Param{Name: "threads", Min: 1, Max: machine.MaxCPUs, Help: "threads in each rank (default OMP_NUM_THREADS; else " + otherwise + ")"})
}

// chooseCPUs returns this rank's number of threads and their CPUs, which are nil if they are not to be pinned.
func (r *Run) chooseCPUs(t Threading) (threads int, cpus []int, err error) {
	m, pin := machine.Here(), Pin.Get(r)
	if pin.CPUs != nil {
		return r.chooseListed(t, pin.CPUs)
	}
	omp := openMP{unbound: pin.None}
	if !pin.None && t < Unthreaded {
		omp, err = readOpenMP(m, r.Mask)
		if err != nil {
			return 0, nil, err
		}
	}
	usable := r.Mask
	if omp.binding != "" {
		usable = omp.places.CPUs()
	}
	threads, err = r.threads(t, m.CoresIn(usable))
	if err != nil || omp.unbound {
		return threads, nil, err
	}
	// Ranks that have the same mask are placed as one team.
	if omp.binding != "" {
		cpus = m.Assign(omp.places, omp.binding, r.Sharers*threads)
	} else {
		cpus = m.Spread(r.Mask, r.Sharers*threads)
	}
	return threads, cpus[r.Sharer*threads:][:threads], nil
}

func (r *Run) chooseListed(t Threading, list []int) (threads int, cpus []int, err error) {
	threads, err = r.threads(t, len(list))
	if err != nil {
		return 0, nil, err
	}
	if need := r.LocalSize * threads; len(list) < need {
		return 0, nil, usagef("--pin %s names %s, but the node runs %s", r.Value(Pin), number.Plural(len(list), "CPU"), number.Plural(need, "thread"))
	}
	cpus = list[r.LocalRank*threads:][:threads]
	for _, cpu := range cpus {
		if !slices.Contains(r.Mask, cpu) {
			return 0, nil, usagef("--pin names CPU %d, but the process may use only %s; change the list, or the binding that it was started with",
				cpu, machine.FormatList(r.Mask))
		}
	}
	return threads, cpus, nil
}

// threads returns the threads of a rank. A lone process that is not told takes one for each of its cores.
func (r *Run) threads(t Threading, cores int) (int, error) {
	omp := outermost("OMP_NUM_THREADS")
	switch {
	case t >= Unthreaded:
		return int(t-Unthreaded) + 1, nil
	case r.Given(Threads):
		return int(Threads.Get(r)), nil
	case omp != "":
		n, err := strconv.Atoi(omp)
		if err != nil || n < 1 || n > machine.MaxCPUs {
			return 0, usagef("OMP_NUM_THREADS=%q is not a count from 1 to %d; correct it or give --threads", omp, machine.MaxCPUs)
		}
		return n, nil
	case t == Serial || r.Site.Launcher.Kind != launch.None || r.Size > 1:
		return 1, nil
	}
	return cores, nil
}

// outermost reads a variable of OpenMP's that may list a value for each level of nesting.
func outermost(name string) string {
	first, _, _ := strings.Cut(os.Getenv(name), ",")
	return strings.TrimSpace(first)
}

// openMP is what OMP_PLACES and OMP_PROC_BIND ask for.
type openMP struct {
	unbound bool
	binding machine.Binding // empty if they leave the choice of CPUs to gobench
	places  machine.Places
}

func readOpenMP(m *machine.Machine, mask []int) (o openMP, err error) {
	places := strings.TrimSpace(os.Getenv("OMP_PLACES"))
	switch bind := strings.ToLower(outermost("OMP_PROC_BIND")); bind {
	case "false":
		return openMP{unbound: true}, nil
	case "", "true":
		if places == "" {
			return o, nil
		}
	case "close", "spread", "primary":
		o.binding = machine.Binding(bind)
	case "master":
		o.binding = machine.Primary
	default:
		return o, usagef("OMP_PROC_BIND=%.40q is not true, false, close, spread or primary; correct it or give --pin", bind)
	}
	o.places, err = m.ParsePlaces(cmp.Or(places, "cores"), mask)
	if err != nil {
		return o, usagef("OMP_PLACES=%.40q %v; correct it or give --pin", places, err)
	}
	// OpenMP leaves this choice to the implementation.
	if o.binding == "" && o.places.Listed {
		o.binding = machine.Close
	}
	o.binding = cmp.Or(o.binding, machine.Spread)
	return o, nil
}
