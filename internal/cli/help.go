package cli

import (
	"io"

	"github.com/spf13/cobra"
)

// overview is the help of gobench itself. It fits one screen and goes by task; `gobench list` has the benchmarks.
const overview = `gobench measures the memory, processors and network of an HPC machine.

Start here:
  gobench suite quick                   Measure this node in a few seconds
  gobench doctor                        Show the hardware and libraries found

Measure one node:
  gobench stream                        Memory bandwidth (STREAM)
  gobench memory_latency                Latency from L1 to main memory
  gobench roofline                      Cache bandwidths and peak flop rate
  mpirun -np 56 gobench stream_mpi      STREAM with a rank on each core

Measure the network, under mpirun, oshrun or srun:
  mpirun -np 2 gobench mpi_latency      Latency between two ranks (OSU)
  mpirun -np 2 gobench mpi_bw           Bandwidth between two ranks
  mpirun -np 64 gobench mpi_allreduce   A collective
  oshrun -np 2 gobench shmem_put        OpenSHMEM

Accept a cluster, or check its health:
  srun -N 16 gobench check              Name the slow nodes and links

Look at results (every run is stored):
  gobench db list                       The newest runs
  gobench db show last --plot           Draw a sweep in the terminal
  gobench report last --output r.html   One page of HTML, to share

Compare and sweep:
  gobench ab 'LAUNCH A' 'LAUNCH B'      Is one launch slower than another?
  gobench compare last~1 last           Compare stored runs
  gobench run --help                    Sweep parameters, variables and ranks
  gobench scaling last                  Speed-up and efficiency of a sweep

Find more:
  gobench list [WORD...]                The benchmarks; try memory, mpi, shmem
  gobench NAME --help                   Flags of a benchmark or command
  gobench kernel --help                 Measure your own C kernel
  gobench completion bash               Completions; also zsh and fish
  gobench version                       The version and the commit
`

// setOverview gives the root its own help. The commands below it would inherit that, so they keep cobra's.
func setOverview(root *cobra.Command) {
	usual := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd.HasParent() {
			usual(cmd, args)
		} else {
			_, _ = io.WriteString(cmd.OutOrStdout(), overview)
		}
	})
}
