// Package launch tells what started this process, and finds the libraries that belong to it.
package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Kind is a family of launchers, named as messages name it.
type Kind string

// The launchers that gobench tells apart.
const (
	None    Kind = ""
	OpenMPI Kind = "Open MPI's mpirun"
	Hydra   Kind = "Hydra's mpiexec"
	Slurm   Kind = "srun"
	GASPI   Kind = "gaspi_run"
	other   Kind = "a PMI launcher"
)

// Launcher is what the environment says about the job, before any library is up.
type Launcher struct {
	Kind      Kind
	Rank      int
	Size      int // 0 if the launcher does not say
	LocalRank int // -1 if the launcher does not say
	// PMIx says that the launcher offers PMIx, and not only PMI-1 or PMI-2.
	PMIx bool
	// program is the launcher's process that this one descends from, if that names an installation.
	program string
	pmi     socket // Hydra's, in a job of several ranks
	step    string // srun's, likewise
}

// signature is the variables by which a launcher is known: it sets `mark` and `rank`.
type signature struct {
	kind                    Kind
	mark, rank, size, local string
}

// signatures are in order of precedence. Inside a Slurm job mpirun starts its daemons through srun,
// and its ranks inherit that step's variables; srun --mpi=pmi2 sets PMI_RANK as Hydra does. gaspi_run
// may start its ranks through srun too.
var signatures = []signature{
	{OpenMPI, "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
	{Hydra, "MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
	{Hydra, "MPI_LOCALRANKID", "PMI_ID", "", "MPI_LOCALRANKID"}, // mpiexec -pmi-port
	{GASPI, "GASPI_NRANKS", "GASPI_RANK", "GASPI_NRANKS", "GASPI_SOCKET"},
	{other, "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
	{other, "FLUX_JOB_SIZE", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"},
	{other, "PMI_SIZE", "PMI_RANK", "PMI_SIZE", ""},
	{Slurm, "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
	{other, "PALS_RANKID", "PALS_RANKID", "", "PALS_LOCAL_RANKID"},
	{other, "ALPS_APP_PE", "ALPS_APP_PE", "", ""},
	{other, "PMIX_RANK", "PMIX_RANK", "", ""},
}

// Detect looks at this process's environment and ancestors.
func Detect() Launcher {
	l := fromEnvironment(os.Getenv, typedInShell())
	if l.Kind != None {
		l.program, _ = ancestor()
	}
	if l.Kind == Hydra && l.Size > 1 {
		l.pmi = hydraSocket()
	}
	if l.Kind == Slurm && l.Size > 1 {
		l.step = slurmStep()
	}
	return l
}

// typedInShell reports whether the process has a terminal, and was not itself started by srun.
func typedInShell() bool {
	return hasTerminal() && os.Getenv("SLURM_TASK_PID") != strconv.Itoa(os.Getpid())
}

// hasTerminal reports whether the process has a controlling terminal, wherever its input comes from.
func hasTerminal() bool {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil
}

func fromEnvironment(getenv func(string) string, typed bool) Launcher {
	value := func(name string, otherwise int) int {
		if n, err := strconv.Atoi(getenv(name)); err == nil && n >= 0 {
			return n
		}
		return otherwise
	}
	for _, s := range signatures {
		if value(s.mark, -1) < 0 || value(s.rank, -1) < 0 {
			continue
		}
		l := Launcher{
			Kind: s.kind, Rank: value(s.rank, 0), Size: value(s.size, 0), LocalRank: value(s.local, -1),
			PMIx: getenv("PMIX_RANK") != "",
		}
		if s.mark == "PMI_SIZE" && value("SLURM_STEP_NUM_TASKS", -1) == l.Size && value("SLURM_PROCID", -1) == l.Rank {
			l.Kind, l.LocalRank = Slurm, value("SLURM_LOCALID", -1)
		}
		if l.Kind == other && s.mark == "PMI_SIZE" && value("PALS_RANKID", -1) == l.Rank {
			l.LocalRank = value("PALS_LOCAL_RANKID", -1)
		}
		// A command typed into the shell of `srun --pty` or salloc is not a rank of that step.
		if l.Kind == Slurm && typed && getenv("SLURM_PTY_PORT") != "" {
			break
		}
		return l
	}
	return Launcher{LocalRank: -1}
}

// daemons are the programs that start ranks, on the first node and on the others.
var daemons = []string{"orterun", "orted", "prte", "prted", "prterun", "hydra_pmi_proxy", "pmi_proxy"}

// ancestor returns the nearest launcher above this process. Shell wrappers may sit in between.
func ancestor() (program string, pid int) {
	for pid, depth := os.Getppid(), 0; pid > 1 && depth < 32; depth++ {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		if slices.Contains(daemons, filepath.Base(program)) {
			return program, pid
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := strings.Cut(string(status), "\nPPid:")
		line, _, _ := strings.Cut(rest, "\n")
		pid, _ = strconv.Atoi(strings.TrimSpace(line))
	}
	return "", 0
}

// DaemonGetenv returns a variable of the daemon that started this rank, or "". Hydra gives the ranks the
// values of the node where mpirun runs, but its daemons keep those of their own nodes.
func DaemonGetenv(name string) string {
	_, pid := ancestor()
	environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // there is no process 0
	_, rest, _ := strings.Cut("\x00"+string(environ), "\x00"+name+"=")
	value, _, _ := strings.Cut(rest, "\x00")
	return value
}

// Arguments returns a command line as it was typed. The gaspi_run of GPI-2 1.6 passes all of a
// program's arguments as one.
func (l Launcher) Arguments(argv []string) []string {
	if l.Kind == GASPI && len(argv) == 2 {
		return append(argv[:1:1], strings.Fields(argv[1])...)
	}
	return argv
}

// Launched reports whether the process is a rank of a job. A Slurm step of one task is how some sites
// start a script, so that does not count.
func (l Launcher) Launched() bool { return l.Kind != None && (l.Kind != Slurm || l.Size != 1) }

// BindAdvice names the launcher's flags that give each rank `threads` cores of its own.
func (l Launcher) BindAdvice(threads int) string {
	switch {
	case l.Kind == OpenMPI && threads == 1:
		return "mpirun --map-by core --bind-to core"
	case l.Kind == OpenMPI:
		return fmt.Sprintf("mpirun --map-by slot:PE=%d --bind-to core", threads)
	case l.Kind == Hydra:
		return fmt.Sprintf("mpiexec -bind-to core:%d (Intel MPI: I_MPI_PIN_DOMAIN=auto)", threads)
	case l.Kind == Slurm:
		return fmt.Sprintf("srun --cpus-per-task=%d --hint=nomultithread", threads)
	case l.Kind == GASPI:
		return "fewer lines for the host in gaspi_run's machine file"
	case l.Kind == other:
		return "the launcher's binding option"
	}
	return "a wider CPU mask"
}
