package gpu_test

import (
	"os"
	"testing"

	"gobench/internal/benchmarks"
	"gobench/internal/measure/gpu"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, benchmarks.All()) }

// The scripts in testdata/cuda hold on any GPU. Those in testdata/cuda/driver count on the test
// driver's made-up clock and faults.
func TestOnTheTestDriver(t *testing.T) {
	path := "LD_LIBRARY_PATH=" + scripttest.CUDADriver(t)
	t.Run("any", func(t *testing.T) { scripttest.Run(t, "cuda", path) })
	t.Run("driver", func(t *testing.T) { scripttest.Run(t, "cuda/driver", path) })
}

func TestOnAGPU(t *testing.T) {
	if _, err := gpu.Driver(); err != nil {
		t.Skip(err)
	}
	var env []string
	for _, name := range []string{"LD_LIBRARY_PATH", "GOBENCH_CUDA_LIB", "CUDA_VISIBLE_DEVICES"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	// Each script has a home of its own, and would compile the kernels again.
	scripttest.Run(t, "cuda", append(env, "CUDA_CACHE_PATH="+t.TempDir())...)
}
