package suite

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/run/sweep"
)

// Sizing is what the command line says about the allocation of a ready suite.
type Sizing struct {
	Counts   string // such as "nodes=4,nics=2"
	Launcher string // the program, if the user names one
}

// allocation is the machine that a ready suite is made for. Cores, GPUs and adapters are those of one node.
type allocation struct {
	nodes, cores, gpus, nics int
	hosts                    []string // empty if no scheduler names them
	launcher                 string
	openMPI                  bool
}

var allocationCounts = bench.Declaration{Name: "--allocation", Params: bench.List(
	bench.Count(bench.Param{Name: "nodes", Min: 1, Max: 1e6}), bench.Count(bench.Param{Name: "cores", Min: 1, Max: 1e4}),
	bench.Count(bench.Param{Name: "gpus", Max: 1e3}), bench.Count(bench.Param{Name: "nics", Min: 1, Max: 1e3}),
)}

// allocation asks the scheduler for the nodes, and takes this host for a sample of them.
func (s Sizing) allocation() (a allocation, err error) {
	given, err := s.counts()
	if err != nil {
		return a, err
	}
	inSlurm := os.Getenv("SLURM_JOB_NODELIST") != ""
	if a.hosts, err = allocatedHosts(); err != nil {
		return a, err
	}
	if inSlurm && os.Getenv("SLURMD_NODENAME") == "" && len(given.Only([]string{"cores", "gpus", "nics"})) < 3 {
		return a, fault.Usagef("this host is not a node of the job, so it cannot tell their size; start the suite with sbatch, or give --allocation cores=N,gpus=N,nics=N")
	}
	count := func(name string, detect func() int) int {
		if value, ok := given[name]; ok {
			return int(value.Int())
		}
		return detect()
	}
	a.nodes = count("nodes", func() int { return max(1, len(a.hosts)) })
	a.cores, a.gpus, a.nics = count("cores", usableCores), count("gpus", gpu.Count), count("nics", fastestAdapters)
	if a.hosts != nil && a.nodes > len(a.hosts) {
		return a, fault.Usagef("--allocation asks for %d nodes, and the job has %d", a.nodes, len(a.hosts))
	}
	a.hosts = a.hosts[:min(a.nodes, len(a.hosts))]
	a.launcher = cmp.Or(s.Launcher, map[bool]string{true: "srun", false: "mpirun"}[inSlurm])
	if !a.srun() {
		version, _ := exec.Command(a.launcher, "--version").CombinedOutput() // a launch will report a launcher that is missing
		a.openMPI = strings.Contains(string(version), "open-mpi.org")
	}
	return a, nil
}

func (s Sizing) counts() (record.Values, error) {
	if s.Counts == "" {
		return nil, nil
	}
	settings, err := sweep.ParsePairs(s.Counts, sweep.KindIn(&allocationCounts))
	if err == nil {
		var args bench.Args
		if args, err = allocationCounts.Resolve(settings); err == nil {
			return args.Values(), nil
		}
	}
	return nil, fault.Usagef("--allocation %q: give some of nodes, cores, gpus and nics as whole numbers, as in nodes=4,gpus=0; only gpus may be 0", s.Counts)
}

func allocatedHosts() ([]string, error) {
	var names []byte
	var err error
	if list := os.Getenv("SLURM_JOB_NODELIST"); list != "" {
		names, err = exec.Command("scontrol", "show", "hostnames", list).Output()
	} else if file := os.Getenv("PBS_NODEFILE"); file != "" {
		names, err = os.ReadFile(file)
	} else {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the nodes of the job: %w", err)
	}
	return ordered.Unique(strings.Fields(string(names))), nil
}

func usableCores() int {
	mask, _ := machine.Affinity() // without one, the suite is made for one core
	cores := map[[2]int]bool{}
	for _, id := range mask {
		cpu := machine.Here().CPU(id)
		cores[[2]int{cpu.Socket, cpu.Core}] = true
	}
	return max(1, len(cores))
}

// fastestAdapters leaves out the slower ones, which serve management or storage.
func fastestAdapters() (n int) {
	fastest := 0.0
	for _, a := range machine.Here().ReadInventory().Adapters {
		if a.Rate > fastest {
			fastest, n = a.Rate, 0
		}
		if a.Rate == fastest && a.Rate > 0 {
			n++
		}
	}
	return max(1, n)
}

func (a allocation) srun() bool { return filepath.Base(a.launcher) == "srun" }

// spread is how the ranks of a launch lie: in order, with perNode on each node but perhaps the last.
type spread struct {
	ranks, perNode int
	hosts          []string // if it matters which
}

// onPair has so many ranks on each of the first node and another, or twice as many on the only node.
func (a allocation) onPair(perNode, other int) spread {
	if a.nodes == 1 {
		return a.onAll(2 * perNode)
	}
	s := spread{ranks: 2 * min(perNode, a.cores), perNode: min(perNode, a.cores)}
	if a.hosts != nil {
		s.hosts = []string{a.hosts[0], a.hosts[other]}
	}
	return s
}

// onAll has so many ranks on every node, but no more than it has cores, and at least two in all.
func (a allocation) onAll(perNode int) spread {
	perNode = min(perNode, a.cores)
	if a.nodes == 1 {
		perNode = max(2, perNode)
	}
	return spread{ranks: a.nodes * perNode, perNode: perNode}
}

// odd leaves the last rank out of an even number, unless only one would remain.
func (s spread) odd() spread {
	if s.ranks%2 == 0 && s.ranks > 2 {
		s.ranks--
	}
	return s
}

// arguments give each rank an equal share of its node's cores, so that the ranks lie near different adapters and GPUs.
func (a allocation) arguments(s spread) []string {
	ranks, perNode, share := strconv.Itoa(s.ranks), strconv.Itoa(s.perNode), strconv.Itoa(max(1, a.cores/s.perNode))
	var slots []string
	for _, host := range s.hosts {
		slots = append(slots, host+":"+perNode)
	}
	hosts := func(flag string, names []string) []string {
		if names == nil {
			return nil
		}
		return []string{flag, strings.Join(names, ",")}
	}
	switch {
	case a.srun():
		nodes := strconv.Itoa((s.ranks + s.perNode - 1) / s.perNode)
		return slices.Concat([]string{"-N", nodes, "-n", ranks, "--ntasks-per-node", perNode, "-c", share, "--hint", "nomultithread", "-m", "block"}, hosts("-w", s.hosts))
	case a.openMPI:
		return slices.Concat([]string{"-np", ranks, "--map-by", "ppr:" + perNode + ":node:PE=" + share}, hosts("--host", slots))
	}
	return slices.Concat([]string{"-np", ranks, "-ppn", perNode, "-bind-to", "core:" + share}, hosts("-hosts", slots))
}
