package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Candidate is a library to try, with the reason for trying it.
type Candidate struct {
	Name string // a path, or a bare name for the loader to find
	Why  string
}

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

func firstIn(dirs, files []string) string {
	for _, dir := range dirs {
		for _, file := range files {
			path := filepath.Join(dir, file)
			if info, err := os.Stat(path); dir != "" && err == nil && info.Mode().IsRegular() {
				return path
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

// Search returns the libraries to try, given their file names in order of preference. It takes the one
// installed with the launcher; else, as under srun, the first in LD_LIBRARY_PATH; else the one
// installed with `command` on PATH. Only if none is there are the names left to the loader.
func (l Launcher) Search(files []string, command string) []Candidate {
	if path := beside(l.program, files); path != "" {
		return []Candidate{{path, "it is installed with the launcher, " + l.program}}
	}
	if path := firstIn(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), files); path != "" {
		return []Candidate{{path, "it is the first in LD_LIBRARY_PATH"}}
	}
	if link, err := exec.LookPath(command); err == nil {
		program, _ := filepath.EvalSymlinks(link)
		if path := beside(program, files); path != "" {
			return []Candidate{{path, "it is installed with the " + command + " on PATH, " + link}}
		}
	}
	var candidates []Candidate
	for _, file := range files {
		candidates = append(candidates, Candidate{file, "it is on the loader's path"})
	}
	return candidates
}
