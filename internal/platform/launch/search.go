package launch

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Candidate is a library to try, with the reason for trying it.
type Candidate struct {
	Name string // a path, or a bare name for the loader to find
	Why  string
	// variable is the one that lists its folder, if any.
	variable string
}

const crayPath = "CRAY_LD_LIBRARY_PATH"

// libraryFolders are where an installation keeps its libraries, relative to its prefix.
// Intel MPI has lib/release; Debian has a folder for each architecture.
func libraryFolders(prefix string) []string {
	triplet := map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[runtime.GOARCH]
	var dirs []string
	for _, sub := range []string{"lib", "lib64", "lib/release", "lib/" + triplet} {
		dirs = append(dirs, filepath.Join(prefix, sub))
	}
	return dirs
}

// firstIn takes files as names or as patterns for filepath.Match.
func firstIn(dirs, files []string) string {
	for _, dir := range dirs {
		for _, file := range files {
			names, _ := fs.Glob(os.DirFS(dir), file)
			for _, name := range names {
				path := filepath.Join(dir, name)
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					return path
				}
			}
		}
	}
	return ""
}

// beside looks in the installation that a program belongs to.
func beside(program string, files []string) string {
	if program == "" {
		return ""
	}
	return firstIn(libraryFolders(filepath.Dir(filepath.Dir(program))), files)
}

// Named resolves what a user gave: a file, a folder of libraries or an installation's prefix.
func Named(name string, files []string) string {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		if path, err := filepath.Abs(name); err == nil {
			return path // the loader would not look for a bare name in the working directory
		}
	}
	if path := firstIn(append([]string{name}, libraryFolders(name)...), files); path != "" {
		return path
	}
	return name
}

// inVariable returns the library of each folder that a variable lists.
func inVariable(name string, files []string) (found []Candidate) {
	for _, dir := range filepath.SplitList(os.Getenv(name)) {
		if path := firstIn([]string{dir}, files); path != "" {
			why := "it is in " + name
			if len(found) == 0 {
				why = "it is the first in " + name
			}
			found = append(found, Candidate{path, why, name})
		}
	}
	return found
}

// withCommand returns the library of each installation that has the command on PATH.
func withCommand(command string, files []string) (found []Candidate) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		link, err := exec.LookPath(filepath.Join(dir, command))
		if err != nil || !filepath.IsAbs(link) {
			continue
		}
		program, _ := filepath.EvalSymlinks(link)
		if path := beside(program, files); path != "" {
			found = append(found, Candidate{Name: path, Why: "it is installed with the " + command + " on PATH, " + link})
		}
	}
	return found
}

// Search returns the libraries to try, given their file names in order of preference. It takes the one
// installed with the launcher. Under srun there is none, and it takes a loaded module's; else the first
// in CRAY_LD_LIBRARY_PATH or LD_LIBRARY_PATH; else the one installed with `command` on PATH. Only if none
// is there are the names left to the loader. It fails if it cannot tell which is the module's.
func (l Launcher) Search(files []string, command string) ([]Candidate, error) {
	if path := beside(l.program, files); path != "" {
		return []Candidate{{Name: path, Why: "it is installed with the launcher, " + l.program}}, nil
	}
	found := slices.Concat(inVariable(crayPath, files), inVariable("LD_LIBRARY_PATH", files), withCommand(command, files))
	if modules := loadedModules(command); len(modules) > 0 && len(found) > 0 {
		c, err := chooseForModules(modules, found)
		return []Candidate{c}, err
	}
	if len(found) > 0 {
		return found[:1], nil
	}
	for _, file := range files {
		if !strings.Contains(file, "*") {
			found = append(found, Candidate{Name: file, Why: "it is on the loader's path"})
		}
	}
	return found, nil
}
