package launch

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// libraryModule matches the names that sites give to the modules of MPI and OpenSHMEM libraries, such as
	// openmpi/4.1.5, mpi/mpich-x86_64 and impi/2021.9.0-intel-compilers-2023.1.0, but not mpi4py or hdf5-mpi.
	libraryModule = regexp.MustCompile(`(?i)(?:^|/)(?:open-?mpi|ompi|(?:cray-)?mpich|mvapich|impi|intel-?(?:oneapi-)?mpi|psmpi|parastationmpi|hpcx|sos/|mpi/)(.*)`)
	dottedNumber  = regexp.MustCompile(`\d+(?:\.\d+)+`)
)

// module is a loaded module of Lmod or Environment Modules.
type module struct {
	name, version string // the version may be empty
}

// libraryModules returns the loaded modules that hold a library, the last loaded first.
func libraryModules() (modules []module) {
	for _, name := range slices.Backward(filepath.SplitList(os.Getenv("LOADEDMODULES"))) {
		if parts := libraryModule.FindStringSubmatch(name); parts != nil {
			modules = append(modules, module{name, dottedNumber.FindString(parts[1])})
		}
	}
	return modules
}

// owns reports whether a library lies in a folder that bears the module's version. Nothing else in the
// environment ties a folder to a module. The version 4.1 matches 4.1.5, but not 4.10.
func (m module) owns(library string) bool {
	folder := filepath.Dir(library)
	target, _ := filepath.EvalSymlinks(folder)
	return m.version != "" && slices.ContainsFunc(dottedNumber.FindAllString(folder+" "+target, -1), func(version string) bool {
		return strings.HasPrefix(version+".", m.version+".")
	})
}
