// Package gpu gives each rank of a benchmark a GPU of its own, compares its allocations with the free
// memory, and reads them back for the check. It is the only package that knows the GPU's vendor.
package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"gobench/cuda"
	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

// CUDA is the name of the back end.
const CUDA = "cuda"

// The types in which benchmarks talk to a Device.
type (
	// Properties describe a GPU and its limits.
	Properties = cuda.GPU
	// Pointer is an address that the device knows: of its own memory, or of the host's.
	Pointer = cuda.Pointer
	// Shape is the blocks and threads of a launch.
	Shape = cuda.Shape
	// Work is a launch or a copy, ready to be run any number of times.
	Work = cuda.Work
)

// MostBlocks is the limit of a Shape.
const MostBlocks = cuda.MostBlocks

// Backend is the parameter of a benchmark that runs on either, and Ordinals the one that OpenOnAllRanks reads.
var (
	Backend = bench.Choice(bench.Param{
		Name: "backend", Default: "cpu", Choices: []string{"cpu", CUDA},
		Help: "measure the processor, or an NVIDIA GPU",
	})
	Ordinals = bench.Parsed(bench.Param{
		Name: "device",
		Help: "the GPU's number, or a list such as 0-3 with one for each rank on the node (default: by local rank)",
	}, func(text string) ([]int, error) {
		list, err := machine.ParseList(text)
		if err != nil {
			return nil, fmt.Errorf("%q is neither the number of a GPU nor a list such as 0-3,6", text)
		}
		return list, nil
	})
)

// CheckFlags refuses the flags of the back end that is not in use: those listed, or else Ordinals.
func CheckFlags(a bench.Args, onGPU bool, cpuOnly ...*bench.Param) error {
	if !onGPU && a.Given(Ordinals) {
		return errors.New("--device is for --backend cuda")
	}
	if p := a.FirstGiven(cpuOnly); onGPU && p != nil {
		return fmt.Errorf("--%s does not apply to --backend cuda", bench.Flag(p.Name))
	}
	return nil
}

// Driver loads and starts the driver, once.
var Driver = sync.OnceValues(func() (*cuda.Driver, error) {
	const library, visible = "GOBENCH_CUDA_LIB", "CUDA_VISIBLE_DEVICES"
	d, err := cuda.Open(cmp.Or(os.Getenv(library), "libcuda.so.1"))
	if list, set := os.LookupEnv(visible); errors.Is(err, cuda.ErrNoGPU) && set {
		err = fmt.Errorf("%w with %s=%q", err, visible, list)
	} else if errors.Is(err, cuda.ErrNoDriver) {
		err = fmt.Errorf("%w; run on a GPU node, or name the driver's library with %s", err, library)
	}
	return d, err
})

// Count is the number of NVIDIA GPUs that this process may use.
func Count() int {
	if d, err := Driver(); err == nil {
		return len(d.GPUs)
	}
	return 0
}

// Present looks for an NVIDIA GPU that this process may use, and for the device of AMD's ROCm.
func Present() bool {
	exists := func(pattern string) bool {
		files, _ := filepath.Glob(pattern) // only a malformed pattern is an error
		return len(files) > 0
	}
	_, err := Driver()
	if err == nil || exists("/dev/kfd") {
		return true
	}
	// The driver's library is also installed on nodes without a GPU, so its failure alone says nothing.
	return !errors.Is(err, cuda.ErrNoGPU) && exists("/dev/nvidia[0-9]*")
}

// Device is a rank's GPU. A failed call on it ends the job.
type Device struct {
	Properties
	// Info describes the job's GPUs, on rank 0.
	Info record.Values
	// Threads are the host's, which check what the device has done.
	Threads *measure.Placement

	vendor *cuda.Device
	run    *measure.Run
	held   []cuda.Pointer
	stage  []uint64 // holds what was last read back
	sample []float64
}

// OpenOnAllRanks picks this rank's GPU and starts its Threads, until Close.
func OpenOnAllRanks(r *measure.Run, threading measure.Threading) (*Device, error) {
	r.Phase("opening the GPU")
	driver, err := Driver()
	var ordinal int
	if err == nil {
		ordinal, err = choose(r.Args, r.LocalRank, r.LocalSize, len(driver.GPUs))
	}
	if err := r.All.Agree(err); err != nil {
		return nil, err
	}
	byRank := job.Gather(r.All.Group, rankGPU{driver.GPUs[ordinal], driver.Version})
	if err := r.All.Agree(refuseSharing(r, byRank)); err != nil {
		return nil, err
	}
	d, err := Use(r, ordinal, nil)
	if err := r.All.Agree(err); err != nil {
		return nil, err
	}
	d.Info = describe(byRank)
	d.Threads, err = r.All.Place(threading) // last, or the driver's threads would be pinned to the main thread's CPU
	return d, err
}

// Close undoes OpenOnAllRanks.
func (d *Device) Close() {
	d.Threads.Stop()
	d.Release()
}

// Use opens one of the Driver's GPUs on this rank alone.
func Use(r *measure.Run, ordinal int, threads *measure.Placement) (*Device, error) {
	driver, err := Driver()
	if err != nil {
		return nil, err
	}
	dev, err := driver.Use(ordinal)
	if err != nil {
		return nil, err
	}
	return &Device{Properties: dev.GPU, Threads: threads, vendor: dev, run: r, sample: make([]float64, 1), Info: describe([]rankGPU{{dev.GPU, driver.Version}})}, nil
}

func choose(a bench.Args, localRank, localSize, count int) (int, error) {
	if !a.Given(Ordinals) {
		// The remainder serves a launcher that shows each rank only the GPUs near it, or only its own.
		return localRank % count, nil
	}
	list := Ordinals.Get(a)
	ordinal := list[0]
	if len(list) >= localSize {
		ordinal = list[localRank]
	} else if len(list) > 1 {
		return 0, fault.Usagef("--device %s names %s, but the node runs %d ranks", a.Value(Ordinals), number.Plural(len(list), "GPU"), localSize)
	}
	if ordinal >= count {
		return 0, fmt.Errorf("there is no GPU %d: the driver shows %s, numbered from 0", ordinal, number.Plural(count, "GPU"))
	}
	return ordinal, nil
}

// rankGPU is a rank's GPU.
type rankGPU struct {
	GPU    cuda.GPU
	Driver string
}

// refuseSharing matters because ranks on one GPU take turns: each would time only its own turn, and
// their rates would add up to more than the GPU can do.
func refuseSharing(r *measure.Run, byRank []rankGPU) error {
	if ranks, g := firstShared(r, byRank); ranks != "" {
		return fmt.Errorf("%s would share GPU %d (%s); start one rank for each GPU, and give each its own", ranks, g.Ordinal, g.BusID)
	}
	return nil
}

// firstShared names the first two ranks that have the same GPU, if any do.
func firstShared(r *measure.Run, byRank []rankGPU) (ranks string, g cuda.GPU) {
	first := map[string]int{}
	for rank, s := range byRank {
		key := strconv.Itoa(r.Positions[rank].Host) + " " + s.GPU.UUID
		if other, taken := first[key]; taken && s.GPU.UUID != "" {
			return fmt.Sprintf("ranks %d and %d on %s", other, rank, r.HostOf(rank)), s.GPU
		}
		first[key] = rank
	}
	return "", g
}
