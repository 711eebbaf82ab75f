package cluster

import (
	"cmp"
	"os"
	"slices"
	"strconv"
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

// host is what rank 0 knows of a host before it is measured.
type host struct {
	verdict.Inventory
	Slurm string // its name for --exclude
	// Reached are the cores in the ranks' masks, of the Allocated ones.
	Reached, Allocated int
	// Bytes are in an array. It takes BeyondCache to outgrow the caches of the reached cores.
	Bytes, BeyondCache int64
	BootID             string `json:",omitempty"`
	Virtual            bool   `json:",omitempty"`
	// notInBaseline names its figures that the baseline lacks.
	notInBaseline []string
}

// kind is what hosts must have in common for their kernels to be compared.
func (h *host) kind() string { return h.Kind() + ", on " + number.Plural(h.Reached, "core") }

func (h *host) inCache() bool { return h.Bytes < h.BeyondCache }

// describeHostsAll gives each host's first rank the CPUs of all its ranks. Rank 0 gathers the hosts.
func (c *checker) describeHostsAll() (err error) {
	c.r.Phase("describing the hosts")
	union, masks := make([][]int, len(c.r.HostNames)), make([]string, len(c.r.HostNames))
	for rank, at := range c.r.Positions {
		if at.Sharer == 0 {
			mask, _ := machine.ParseList(c.r.Places[rank].Mask) // written by FormatList
			union[at.Host] = append(union[at.Host], mask...)
		}
	}
	for i, cpus := range union {
		masks[i] = machine.FormatList(cpus)
	}
	masks = job.FromRankZero(c.r.All.Group, masks)
	if c.r.LocalRank == 0 {
		c.self, err = c.describe(masks[c.r.Host])
		c.observer = newObserver(c.r.Inventory)
	}
	if err := c.r.All.Agree(err); err != nil {
		return err
	}
	c.hosts = gatherByHostAll(c.r, c.self)
	fixSlurmNames(c.hosts)
	c.findings = make([]verdict.Finding, len(c.hosts))
	return nil
}

func (c *checker) inventories() (all []verdict.Inventory) {
	for _, h := range c.hosts {
		all = append(all, h.Inventory)
	}
	return all
}

func (c *checker) describe(mask string) (h *host, err error) {
	m := machine.Here()
	node := m.Node
	node.Inventory = c.r.Inventory
	h = &host{
		Inventory: verdict.NewInventory(&node, &record.Host{Name: m.Host, Memory: m.Memory, NUMAMemory: m.DomainMemory()}),
		Bytes:     cmp.Or(perNode.Get(c.r), measure.NodeBeyondCache()),
		BootID:    m.BootID(), Virtual: machine.Virtual(),
	}
	h.Slurm = launch.DaemonGetenv(nodeNameVariable)
	// Under mpirun a rank's own variable may be a copy of another node's. Only among several hosts does that show.
	if kind := c.r.Site.Launcher.Kind; h.Slurm == "" && (c.r.Hosts > 1 || kind == launch.Slurm || kind == launch.None) {
		h.Slurm = os.Getenv(nodeNameVariable)
	}
	cpus, _ := machine.ParseList(mask) // written by FormatList
	c.cpus, h.Allocated, err = usableCPUs(cpus)
	h.Reached = m.CoresIn(c.cpus)
	h.BeyondCache = cmp.Or(measure.CacheMultiple*m.CacheBytesOf(c.cpus), measure.NodeBeyondCache())
	return h, err
}

// waves splits some hosts into groups that can work at once. Containers on one kernel would take each other's cores
// and memory bandwidth, so each is in another group.
func waves(hosts []*host, chosen []int) (groups [][]int) {
	taken := map[string]int{}
	for _, i := range chosen {
		id := hosts[i].BootID
		if taken[id] == len(groups) {
			groups = append(groups, nil)
		}
		groups[taken[id]] = append(groups[taken[id]], i)
		if id != "" {
			taken[id]++
		}
	}
	return groups
}

// fixSlurmNames gives a host its short host name unless it has a name from Slurm that no other has.
func fixSlurmNames(hosts []*host) {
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

// usableCPUs returns those of the CPUs that this process can put threads on, and the number of cores that
// the job has been given on this node, whatever the ranks' masks are.
func usableCPUs(cpus []int) (usable []int, allocated int, err error) {
	m := machine.Here()
	mask, err := machine.Affinity()
	if err != nil {
		return nil, 0, err
	}
	every := make([]int, machine.MaxCPUs)
	for i := range every {
		every[i] = i
	}
	// The kernel cuts a mask down to the cgroup's.
	if err := machine.SetAffinity(every); err != nil {
		return nil, 0, err
	}
	permitted, err := machine.Affinity()
	if err := cmp.Or(err, machine.SetAffinity(mask)); err != nil {
		return nil, 0, err
	}
	allocated = m.CoresIn(permitted)
	if n, err := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); err == nil && m.CPUs > 0 {
		allocated = min(allocated, n*m.Cores/m.CPUs)
	}
	return slices.DeleteFunc(cpus, func(cpu int) bool { return !slices.Contains(permitted, cpu) }), allocated, nil
}
