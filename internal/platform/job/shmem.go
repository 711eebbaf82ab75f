package job

import (
	"gobench/internal/platform/launch"
	"gobench/internal/results/record"
	"gobench/shmem"
)

var shmemRuntime = &Runtime{Name: "shmem", Title: "OpenSHMEM", command: "oshrun", files: shmemFiles, linked: shmem.Linked}

// shmemFiles leaves Open MPI's library out under Hydra, which cannot start it: Debian installs the two
// side by side.
func shmemFiles(l launch.Launcher) []string {
	openMPI, sandia := []string{"liboshmem.so.40", "liboshmem.so"}, []string{"libsma.so.0", "libsma.so"}
	switch {
	case l.Kind == launch.Hydra:
		return sandia
	case l.Kind == launch.None || l.Kind == launch.OpenMPI || l.PMIx:
		return append(openMPI, sandia...)
	}
	return append(sandia, openMPI...)
}

// SHMEM is a job of OpenSHMEM PEs.
type SHMEM struct {
	*shmem.Library
	foundBy string
}

func openSHMEM(s Site) (j SHMEM, err error) {
	j.Library, j.foundBy, err = load(shmemRuntime, s, shmem.Open)
	return j, err
}

// JoinSHMEM loads the launcher's OpenSHMEM library and starts it, with a symmetric heap that has room
// for so many bytes unless the user has sized it. The advice, if any, says how to ask for fewer.
func JoinSHMEM(s Site, bytes int64, advice string) (Job, error) {
	if err := sizeHeap(s.Launcher, bytes, advice); err != nil {
		return nil, err
	}
	j, err := openSHMEM(s)
	if err != nil {
		return nil, err
	}
	if err := j.Init(); err != nil {
		return nil, err
	}
	return shmemRuntime.confirm(s, j)
}

// Describe implements Job.
func (j SHMEM) Describe() record.Launch {
	library := j.Product
	if j.Version != "" {
		library += " (OpenSHMEM " + j.Version + ")"
	}
	return record.Launch{Runtime: shmemRuntime.Name, Library: library, Path: j.Path, ABI: j.ABI, FoundBy: j.foundBy}
}
