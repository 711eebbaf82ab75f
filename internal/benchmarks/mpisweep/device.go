package mpisweep

import (
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/measure/gpu"
)

// refuseDeviceBuffers keeps a figure of host memory from being taken for a GPU's. Without a GPU the
// words are accepted, since ReFrame also passes them to OSU's builds for CPUs. It is collective.
func (s *sweep) refuseDeviceBuffers(memories string) error {
	if !strings.Contains(memories, "D") {
		return nil
	}
	s.Phase("looking for a GPU")
	var err error
	if gpu.Present() {
		err = fault.Usagef("%s asks for buffers on a GPU, and gobench measures MPI only with buffers in host memory; give H H to measure those", memories)
	}
	return s.All.Agree(err)
}
