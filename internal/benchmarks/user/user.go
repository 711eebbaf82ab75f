// Package user builds, finds and runs the kernels that users write against gobench_kernel.h.
package user

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

const (
	prefix = "user/"
	suffix = ".so"
	// largestImage bounds what is sent to every rank.
	largestImage = 256 << 20
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$`)

// Named reports whether a word names a user's kernel: user/NAME, or the path of a .so file.
func Named(word string) bool {
	return !strings.HasPrefix(word, "-") && (strings.HasPrefix(word, prefix) || strings.HasSuffix(word, suffix))
}

// Qualify turns NAME into user/NAME if the workspace has that kernel.
func Qualify(word, workspace string) string {
	if slices.Contains(Installed(workspace), prefix+word) {
		return prefix + word
	}
	return word
}

func checkName(name string) error {
	if !plainName.MatchString(name) {
		return fault.Usagef("%.80q cannot name a kernel; use up to 64 letters, digits, _ and -", name)
	}
	return nil
}

func folder(workspace string) (string, error) {
	dir, err := record.Workspace(workspace)
	return filepath.Join(dir, "kernels"), err
}

// Installed names the kernels of a workspace, as user/NAME.
func Installed(workspace string) []string {
	dir, _ := folder(workspace)
	entries, _ := os.ReadDir(dir) // a workspace need not have the folder
	var names []string
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), suffix); ok && checkName(name) == nil {
			names = append(names, prefix+name)
		}
	}
	return names
}

// shortName is the NAME of user/NAME.
func shortName(word string) string {
	return strings.Join(strings.Fields(strings.TrimSuffix(filepath.Base(word), suffix)), "_")
}

// read returns a kernel's file. A workspace may be shared, so one that is found there by name alone
// must be the user's own or root's.
func read(word, workspace string) ([]byte, error) {
	path, byName := word, !strings.HasSuffix(word, suffix)
	if byName {
		name := strings.TrimPrefix(word, prefix)
		if err := checkName(name); err != nil {
			return nil, err
		}
		dir, err := folder(workspace)
		if err != nil {
			return nil, err
		}
		path = filepath.Join(dir, name+suffix)
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) && byName {
		return nil, fault.Usagef("there is no kernel %s in %s%s; gobench kernel build installs one", word, filepath.Dir(path), fault.Suggest(word, Installed(workspace)))
	}
	if err != nil {
		return nil, fault.With(fault.Usage, err)
	}
	if !info.Mode().IsRegular() || info.Size() > largestImage {
		return nil, fault.Usagef("%s is not a file of at most %s", path, number.FormatSize(largestImage))
	}
	if stat, _ := info.Sys().(*syscall.Stat_t); byName && (stat.Uid != 0 && int(stat.Uid) != os.Geteuid() || info.Mode()&0o002 != 0) {
		return nil, fault.Usagef("%s belongs to another user, or anyone can write it; if you trust it, name it by that path", path)
	}
	return os.ReadFile(path)
}

func openAs(word string, image []byte) (*library, error) {
	l, err := open(image)
	if err != nil {
		return nil, fault.Usagef("cannot use the kernel %s: %w", word, err)
	}
	return l, nil
}

func load(word, workspace string) (*library, error) {
	image, err := read(word, workspace)
	if err != nil {
		return nil, err
	}
	return openAs(word, image)
}

// Load returns the benchmark of the kernel that a word names.
func Load(word, workspace string) (*measure.Benchmark, error) {
	return Distribute(job.NewGroup(job.Lone{}, nil), word, workspace)
}

// Distribute is Load for a job, in which only rank 0 reads the file. It is collective.
func Distribute(g *job.Group, word, workspace string) (*measure.Benchmark, error) {
	var image []byte
	var err error
	if g.Rank == 0 {
		image, err = read(word, workspace)
	}
	if err := g.Agree(err); err != nil {
		return nil, err
	}
	image, err = job.Broadcast(g.Job, image)
	g.Must(err)
	l, err := openAs(word, image)
	if err := g.Agree(err); err != nil {
		return nil, err
	}
	return l.benchmark(shortName(word)), nil
}

// List returns the name, the build and the summary of each kernel in the workspace.
func List(workspace string) (lines [][]string) {
	for _, word := range Installed(workspace) {
		l, err := load(word, workspace)
		if err != nil {
			lines = append(lines, []string{word, "unusable", err.Error()})
			continue
		}
		build := "built by hand"
		if l.build != nil {
			build = fmt.Sprintf("%s %s, source %.12s", l.build["cc"], l.build["cflags"], l.build["source_sha256"])
		}
		lines = append(lines, []string{word, build, l.summary})
	}
	return lines
}
