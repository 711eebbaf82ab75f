package record

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const version = "0.2.0"

// commit is filled in by git archive and scripts/dist, whose trees have no .git, and set by the Makefile,
// as GOFLAGS may forbid Go's own stamp. It outranks that stamp, which for an unpacked tree would be of
// whatever repository lies around it.
var commit = "$Format:%H$"

// Build identifies the binary.
type Build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Tags     string `json:"tags,omitempty"`
}

// ThisBuild describes the running binary.
func ThisBuild() Build {
	b := Build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			switch {
			case s.Key == "-tags":
				b.Tags = s.Value
			case s.Key == "vcs.revision":
				b.Commit = s.Value
			case s.Key == "vcs.modified" && s.Value == "true":
				b.Commit += "-dirty"
			}
		}
	}
	if !strings.HasPrefix(commit, "$") {
		b.Commit = commit
	}
	return b
}

var (
	// bearsOnSpeed are the beginnings of the variables that a record keeps.
	bearsOnSpeed = []string{
		"OMPI_", "OPAL_", "PRTE_MCA_", "PMIX_MCA_", "MPICH_", "MPIR_CVAR_", "I_MPI_", "MV2_", "MVP_", "HYDRA_",
		"UCX_", "UCC_", "HCOLL_", "FI_", "PSM2_", "PSM3_", "SHMEM_", "SMA_", "OSHMEM_", "GASPI_", "SLURM_",
		"OMP_", "GOMP_", "KMP_", "CUDA_", "GOBENCH_", "LOADEDMODULES", "LD_LIBRARY_PATH", "LD_PRELOAD",
		"GLIBC_TUNABLES", "GODEBUG", "GOMAXPROCS",
	}
	// copies repeat the command line, without the bounds of its words.
	copies = []string{"SLURM_EXPORT_ENV", "OMPI_ARGV"}
)

// Environment picks from NAME=value pairs those that bear on performance and are no secret.
// HideSecrets looks into their values.
func Environment(pairs []string) map[string]string {
	env := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(bearsOnSpeed, func(start string) bool { return strings.HasPrefix(name, start) }) &&
			!slices.Contains(copies, name) && !isSecret(name, value) {
			env[name] = value
		}
	}
	return env
}
