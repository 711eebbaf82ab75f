package cluster

import (
	"cmp"
	"os"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// nodeNameVariable holds the name by which Slurm knows a node. It need not be the host name.
const nodeNameVariable = "SLURMD_NODENAME"

// host is how a host introduces itself.
type host struct {
	verdict.Inventory
	Slurm string // its name for --exclude
	// Reached are the cores in the ranks' masks, of the Allocated ones.
	Reached, Allocated int
	// Bytes are in an array. It takes BeyondCache to outgrow the caches of the reached cores.
	Bytes, BeyondCache int64
}

// kind is what hosts must have in common for their kernels to be compared.
func (h *host) kind() string { return h.Kind() + ", on " + number.Plural(h.Reached, "core") }

func (h *host) inCache() bool { return h.Bytes < h.BeyondCache }

func inventoryOf(name string, hardware record.Hardware, memory int64) verdict.Inventory {
	h := verdict.Inventory{
		Name: name, Processor: hardware.Processor, Cores: hardware.Cores, CPUs: hardware.CPUs, NUMANodes: len(hardware.NUMA),
		Memory: memory, Features: hardware.Features,
	}
	if n := len(hardware.Caches); n > 0 {
		h.Cache = hardware.Caches[n-1].Bytes // they are sorted by level and size
	}
	return h
}

// introduce gives each host's first rank the CPUs of all its ranks. Rank 0 learns of the hosts, and
// compares their hardware.
func (c *checker) introduce() (err error) {
	c.Phase("describing the hosts")
	union, masks := make([][]int, len(c.HostNames)), make([]string, len(c.HostNames))
	for rank, at := range c.Positions {
		if at.Sharer == 0 {
			mask, _ := machine.ParseList(c.Seats[rank].Mask) // written by FormatList
			union[at.Host] = append(union[at.Host], mask...)
		}
	}
	for i, cpus := range union {
		masks[i] = machine.FormatList(cpus)
	}
	masks = job.FromRankZero(c.All.Group, masks)
	if c.LocalRank == 0 {
		c.self, err = c.describe(masks[c.Host])
	}
	if err := c.All.Agree(err); err != nil {
		return err
	}
	c.hosts = byHost(c.Run, c.self)
	settleSlurmNames(c.hosts)
	var hardware []verdict.Inventory
	for _, h := range c.hosts {
		hardware = append(hardware, h.Inventory)
	}
	c.findings = c.rule.Inventories(hardware)
	return nil
}

func (c *checker) describe(mask string) (h *host, err error) {
	m := machine.Here()
	h = &host{Inventory: inventoryOf(m.Host, m.Hardware, m.Memory), Bytes: cmp.Or(perNode.Get(c), measure.NodeBeyondCache())}
	h.Slurm = launch.DaemonGetenv(nodeNameVariable)
	// Under mpirun a rank's own variable may be a copy of another node's. Only among several hosts does that show.
	if kind := c.Site.Launcher.Kind; h.Slurm == "" && (c.Hosts > 1 || kind == launch.Slurm || kind == launch.None) {
		h.Slurm = os.Getenv(nodeNameVariable)
	}
	cpus, _ := machine.ParseList(mask) // written by FormatList
	c.cpus, h.Allocated, err = reach(cpus)
	h.Reached = m.CoresIn(c.cpus)
	h.BeyondCache = cmp.Or(measure.CacheMultiple*m.CacheBytesOf(c.cpus), measure.NodeBeyondCache())
	return h, err
}

// settleSlurmNames gives a host its short host name unless it has a name from Slurm that no other has.
func settleSlurmNames(hosts []*host) {
	claims := map[string]int{}
	for _, h := range hosts {
		claims[h.Slurm]++
	}
	for _, h := range hosts {
		if h.Slurm == "" || claims[h.Slurm] > 1 {
			h.Slurm, _, _ = strings.Cut(h.Name, ".")
		}
	}
}
