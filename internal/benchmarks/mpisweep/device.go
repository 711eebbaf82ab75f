package mpisweep

import (
	"fmt"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
)

// memories says where the two ends' buffers should lie, in OSU's words: "H H" for the host, "D D" for a
// device, or nothing. It is no parameter, as all buffers lie in host memory.
type memories string

// read takes the words after the flags.
func (m *memories) read(words []string) ([]bench.Setting, error) {
	*m = memories(strings.Join(words, " "))
	for _, word := range words {
		if word != "H" && word != "D" || len(words) != 2 {
			return nil, fmt.Errorf("unexpected argument %q; only two of H and D, as in H H, may follow the flags, and percentiles are attached, as in -z50,99", *m)
		}
	}
	return nil, nil
}

// checkAll keeps a figure of host memory from being taken for a GPU's. Without a GPU, D is accepted,
// since ReFrame also passes it to OSU's builds for CPUs.
func (m memories) checkAll(r *measure.Run) error {
	if !strings.Contains(string(m), "D") {
		if m != "" {
			r.Notef("buffers are in host memory")
		}
		return nil
	}
	r.Phase("looking for a GPU")
	var refusal error
	if gpu.Present() {
		refusal = fault.Usagef("%s asks for buffers on a GPU, and gobench measures MPI only with buffers in host memory; give H H to measure those", m)
	}
	if err := r.All.Agree(refusal); err != nil {
		return err
	}
	r.Warnf("buffers are in host memory, although %s asks for a device's", m)
	return nil
}
