package job

import (
	"slices"

	"gobench/cgo"
	"gobench/internal/platform/launch"
	"gobench/internal/results/record"
	"gobench/mpi"
)

var mpiRuntime = &Runtime{Name: "mpi", Title: "MPI", command: "mpirun", files: mpiFiles, linked: mpi.Linked}

// mpiFiles matters where one folder holds two families, as Debian's does.
func mpiFiles(l launch.Launcher) []string {
	openMPI := []string{"libmpi.so.40", "libmpi.so.80", "libmpi.so.20"}
	mpich := slices.Concat([]string{"libmpich.so.12", "libmpi.so.12"}, mpi.CrayFiles)
	others := []string{"libmpi_abi.so.1", "libmpi.so", "libmpi.so.0"} // the last is MVAPICH 4's
	switch {
	case l.Kind == launch.OpenMPI:
		return append(openMPI, others...)
	case l.Kind == launch.Hydra:
		return append(mpich, others...)
	case l.Kind == launch.None || l.PMIx:
		return append(append(openMPI, mpich...), others...)
	}
	return append(append(mpich, openMPI...), others...)
}

// MPI is a job over MPI_COMM_WORLD.
type MPI struct {
	*mpi.Library
	foundBy string
}

func openMPI(s Site) (j MPI, err error) {
	j.Library, j.foundBy, err = load(mpiRuntime, s, mpi.Open)
	return j, err
}

// JoinMPI loads the launcher's MPI library and starts it. The process may begin again on the way.
func JoinMPI(s Site) (Job, error) { return joinMPI(s, false) }

// JoinMPIForThreads is JoinMPI that asks for MPI_THREAD_MULTIPLE.
func JoinMPIForThreads(s Site) (Job, error) { return joinMPI(s, true) }

func joinMPI(s Site, threads bool) (Job, error) {
	j, err := openMPI(s)
	if err != nil {
		return nil, err
	}
	// MVAPICH turns its registration cache off unless its malloc is the process's, and large messages then read low.
	if !mpi.Linked {
		if err := cgo.PreloadAllocator(j.Path); err != nil {
			return nil, err
		}
	}
	j.Threads = threads
	if err := j.Init(); err != nil {
		return nil, err
	}
	return mpiRuntime.confirm(s, j)
}

// JoinMPIIfLaunched needs no library for a process that runs by itself, unless one was named. A binary
// that is linked to its library always starts it, as its launcher may be one that gobench cannot see.
func JoinMPIIfLaunched(s Site) (Job, error) {
	if named, _ := mpiRuntime.named(s); !s.Launcher.Launched() && named == "" && !mpi.Linked {
		return Lone{}, nil
	}
	return JoinMPI(s)
}

// Describe implements Job.
func (j MPI) Describe() record.Launch {
	return record.Launch{Runtime: mpiRuntime.Name, Library: j.Version, Path: j.Path, ABI: j.ABI, FoundBy: j.foundBy}
}
