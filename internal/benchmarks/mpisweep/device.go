package mpisweep

import (
	"errors"
	"path/filepath"
	"strings"

	"gobench/cuda"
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
	if hasGPU() {
		err = fault.Usagef("%s asks for buffers on a GPU, and gobench measures MPI only with buffers in host memory; give H H to measure those", memories)
	}
	return s.All.Agree(err)
}

// hasGPU looks for an NVIDIA GPU that this process may use, and for the device of AMD's ROCm.
func hasGPU() bool {
	exists := func(pattern string) bool {
		files, _ := filepath.Glob(pattern) // only a malformed pattern is an error
		return len(files) > 0
	}
	_, err := gpu.Driver()
	if err == nil || exists("/dev/kfd") {
		return true
	}
	// The driver's library is also installed on nodes without a GPU, so its failure alone says nothing.
	return !errors.Is(err, cuda.ErrNoGPU) && exists("/dev/nvidia[0-9]*")
}
