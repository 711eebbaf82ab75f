package job

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gobench/gaspi"
	"gobench/internal/platform/launch"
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

var gaspiRuntime = &Runtime{
	Name: "gaspi", Title: "GASPI", command: "gaspi_run", linked: gaspi.Linked,
	files: func(launch.Launcher) []string { return []string{"libGPI2.so", "libGPI2.so.0"} },
}

func openGASPI(s Site) (j GASPI, err error) {
	// GPI-2 may need an MPI library, and must then find the launcher's before any other. Whether one
	// is needed shows later.
	if m, err := openMPI(s); err == nil {
		j.mpiFile = m.Path
	}
	j.Library, j.foundBy, err = load(gaspiRuntime, s, gaspi.Open)
	return j, err
}

// JoinGASPI loads GPI-2, has it configured and starts it. Under any launcher but gaspi_run, the ranks
// find each other through MPI.
func JoinGASPI(s Site, configure func(l *gaspi.Library, defaults gaspi.Config) error) (Job, error) {
	j, err := openGASPI(s)
	if err != nil {
		return nil, err
	}
	j.Defaults, err = j.Config()
	if err != nil {
		return nil, err
	}
	if err := configure(j.Library, j.Defaults); err != nil {
		return nil, err
	}
	if s.Launcher.Kind == launch.GASPI {
		err = j.Init()
	} else {
		j.starter, err = j.joinStarter(s)
		if err == nil {
			err = j.initAmong(j.starter)
		}
	}
	if err != nil {
		return nil, err
	}
	return gaspiRuntime.confirm(s, j)
}

func (j GASPI) joinStarter(s Site) (Job, error) {
	// Calls with one library's handles would go to the other, and crash.
	named, _ := mpiRuntime.named(s)
	if (s.Launcher.Kind != launch.None || named != "") && j.mpiFile != "" && j.MPIPath != "" && !sameFile(j.mpiFile, j.MPIPath) {
		return nil, fmt.Errorf("%s is linked to %s, but the job's MPI library is %s; use the launcher of the first, or name it with --mpi-lib",
			j.Path, j.MPIPath, j.mpiFile)
	}
	starter, err := JoinMPIIfLaunched(s)
	if err != nil {
		return nil, fmt.Errorf("without gaspi_run, GASPI's ranks find each other through MPI: %w", err)
	}
	return starter, nil
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// initAmong starts the library with the variables and the machine file that gaspi_run would have given
// it. One that was built with MPI asks MPI instead.
func (j GASPI) initAmong(starter Job) error {
	hosts, err := hostsOf(starter)
	if err != nil {
		return err
	}
	rank, local := starter.Rank(), 0
	for _, host := range hosts[:rank] {
		if host == hosts[rank] {
			local++
		}
	}
	// A file in memory is not left behind by a job that is killed as it starts.
	fd, err := unix.MemfdCreate("machines", unix.MFD_CLOEXEC)
	if err != nil {
		return fmt.Errorf("cannot make GASPI's machine file: %w", err)
	}
	file := os.NewFile(uintptr(fd), fmt.Sprint("/proc/self/fd/", fd))
	defer func() { _ = file.Close() }()
	if rank == 0 { // no other reads it
		if _, err := fmt.Fprintln(file, strings.Join(hosts, "\n")); err != nil {
			return fmt.Errorf("cannot write GASPI's machine file: %w", err)
		}
		leave, err := enterWritable()
		if err != nil {
			return fmt.Errorf("GASPI needs a working directory that can be written: %w", err)
		}
		defer leave()
	}
	for name, value := range map[string]string{
		"GASPI_RANK": strconv.Itoa(rank), "GASPI_NRANKS": strconv.Itoa(len(hosts)), "GASPI_SOCKET": strconv.Itoa(local), "GASPI_MFILE": file.Name(),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
		defer func() { _ = os.Unsetenv(name) }() // it was just set
	}
	return j.Init()
}

// hostsOf returns each rank's host name, on every rank.
func hostsOf(j Job) ([]string, error) {
	host, unnamed := os.Hostname()
	parts, err := j.Gather([]byte(host))
	if err != nil {
		return nil, err
	}
	all, err := Broadcast(j, bytes.Join(parts, []byte("\n")))
	return strings.Split(string(all), "\n"), cmp.Or(err, unnamed)
}

// enterWritable moves into a temporary folder if the working directory cannot be written, because a
// library that was built with MPI puts a machine file of its own there.
func enterWritable() (leave func(), err error) {
	if probe, err := os.MkdirTemp(".", ".gobench"); err == nil {
		return func() {}, os.Remove(probe)
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "gobench")
	if err != nil {
		return nil, err
	}
	return func() {
		_ = os.Chdir(here) // the process was there a moment ago
		_ = os.RemoveAll(dir)
	}, os.Chdir(dir)
}
