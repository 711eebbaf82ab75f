package bench

// Group is the heading under which `gobench list` shows a benchmark. Its words also select benchmarks there.
type Group string

// The groups.
const (
	Memory           Group = "Memory and caches"
	Indexed          Group = "Indexed access to memory"
	Cores            Group = "Processor cores"
	GPU              Group = "GPUs (stream, spatter, gather and the MPI sweeps can use them too)"
	Cluster          Group = "The whole cluster and its network"
	MPIPointToPoint  Group = "MPI point-to-point"
	MPIOneSided      Group = "MPI one-sided"
	MPICollectives   Group = "MPI collectives"
	MPIStart         Group = "MPI start-up"
	SHMEMTransfers   Group = "OpenSHMEM puts and gets"
	SHMEMAtomics     Group = "OpenSHMEM atomics"
	SHMEMCollectives Group = "OpenSHMEM collectives"
	Barriers         Group = "Barriers and GASPI"
	Other            Group = "Other"
)

// Groups are in the order of the list: from one node to the network.
var Groups = []Group{
	Memory, Indexed, Cores, GPU, Cluster, MPIPointToPoint, MPIOneSided, MPICollectives, MPIStart,
	SHMEMTransfers, SHMEMAtomics, SHMEMCollectives, Barriers, Other,
}
