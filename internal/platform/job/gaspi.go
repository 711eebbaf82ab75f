package job

import (
	"gobench/gaspi"
	"gobench/internal/results/record"
)

// GASPI is a job over GASPI_GROUP_ALL.
type GASPI struct {
	*gaspi.Library
	// Defaults are the library's configuration as it was loaded.
	Defaults gaspi.Config
	foundBy  string
	// starter is the job as the launcher knows it: MPI's, or a lone process. Under gaspi_run it is nil.
	starter Job
	// mpiFile is the MPI library that was loaded before GPI-2, if any.
	mpiFile string
}

// Abort implements Job. gaspi_run does not end a job for the sake of one rank, so there the library does.
func (j GASPI) Abort(code int) {
	if j.starter != nil {
		j.starter.Abort(code)
	} else {
		j.Kill()
	}
}

// Close implements Job.
func (j GASPI) Close() error {
	if err := j.Library.Close(); err != nil || j.starter == nil {
		return err
	}
	return j.starter.Close()
}

// Describe implements Job.
func (j GASPI) Describe() record.Launch {
	return record.Launch{Runtime: gaspiRuntime.Name, Library: j.Version, Path: j.Path, ABI: j.ABI, FoundBy: j.foundBy}
}
