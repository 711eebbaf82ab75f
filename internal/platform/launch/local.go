package launch

import (
	"regexp"
	"strconv"
	"strings"
)

// LocalSize counts the ranks of this host, before any library is up. Where the launcher does not say, it
// is the least that they can be. Only this launcher's variables count: one that runs inside a Slurm step
// passes that step's on.
func (l Launcher) LocalSize(getenv func(string) string) int {
	value := func(name string) int {
		n, _ := strconv.Atoi(getenv(name))
		return n
	}
	n := 0
	switch {
	case l.Kind == OpenMPI:
		n = value("OMPI_COMM_WORLD_LOCAL_SIZE")
	case l.Kind == Hydra:
		n = value("MPI_LOCALNRANKS")
	case l.Kind == Slurm:
		n = tasksOnNode(getenv("SLURM_STEP_TASKS_PER_NODE"), value("SLURM_NODEID"))
	case l.Kind != other:
	case value("MV2_COMM_WORLD_SIZE") > 0:
		n = value("MV2_COMM_WORLD_LOCAL_SIZE")
	case value("FLUX_JOB_NNODES") > 0: // Flux has no variable for it, and spreads ranks evenly by default
		n = l.Size / value("FLUX_JOB_NNODES")
	default:
		n = max(value("PALS_LOCAL_SIZE"), value("PMI_LOCAL_SIZE"))
	}
	return max(n, l.LocalRank+1, 1)
}

var taskCount = regexp.MustCompile(`^(\d+)(?:\(x(\d+)\))?$`)

// tasksOnNode reads Slurm's list, in which "4(x2),3" gives 4 tasks to nodes 0 and 1, and 3 to node 2.
func tasksOnNode(list string, node int) int {
	for item := range strings.SplitSeq(list, ",") {
		parts := taskCount.FindStringSubmatch(item)
		if parts == nil {
			break
		}
		tasks, _ := strconv.Atoi(parts[1])
		nodes, _ := strconv.Atoi(parts[2])
		node -= max(nodes, 1)
		if node < 0 {
			return tasks
		}
	}
	return 0
}
