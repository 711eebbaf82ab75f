package gpu

import (
	"errors"
	"fmt"
	"slices"

	"gobench/cuda"
)

// ErrBroken marks a driver that is installed, is new enough, and yet does not start.
var ErrBroken = errors.New("the GPUs cannot be used")

// Usable returns the GPUs that this process may use, but for those too old for the kernels. The error says why there are none.
func Usable() ([]Properties, error) {
	d, err := Driver()
	switch {
	case errors.Is(err, cuda.ErrNoDriver), errors.Is(err, cuda.ErrNoGPU), errors.Is(err, cuda.ErrOldDriver):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	return slices.DeleteFunc(slices.Clone(d.GPUs), func(g Properties) bool { return g.Major < cuda.LeastCapability }), nil
}
