package user

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"gobench/internal/base/fault"
	"gobench/internal/base/outfile"
	"gobench/internal/results/record"
)

const headerName = "gobench_kernel.h"

var (
	//go:embed gobench_kernel.h
	header []byte
	//go:embed skeleton.c.txt
	skeleton []byte
)

func sourceOf(name, dir string) string {
	return filepath.Join(dir, strings.TrimPrefix(name, prefix)+".c")
}

// HasSource reports whether the folder holds NAME.c.
func HasSource(name, dir string) bool {
	_, err := os.Stat(sourceOf(name, dir))
	return err == nil
}

// Init writes a kernel to start from, with the header beside it, and returns its path. It overwrites
// nothing.
func Init(name, dir string) (string, error) {
	if err := cmp.Or(checkName(strings.TrimPrefix(name, prefix)), os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	if err := outfile.Create(filepath.Join(dir, headerName), header); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	path := sourceOf(name, dir)
	err := outfile.Create(path, skeleton)
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s exists, and is left as it is; choose another name or --dir", path)
	}
	return path, err
}

// BuildOptions are the flags of `kernel build`. CC and the flags are split as a shell would.
type BuildOptions struct {
	Dir, Workspace      string
	CC, CFlags, LDFlags string
	Defines             []string
}

// Build compiles a kernel and returns where it is installed. One that fails leaves the old one there.
func Build(name string, o BuildOptions) (string, error) {
	name = strings.TrimPrefix(name, prefix)
	if err := checkName(name); err != nil {
		return "", err
	}
	dir, err := folder(o.Workspace)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	var scratch string
	if err == nil {
		scratch, err = os.MkdirTemp(dir, ".build-")
	}
	if err != nil {
		return "", fault.With(fault.Failed, fmt.Errorf("cannot write to the workspace: %w", err))
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	draft, err := compile(sourceOf(name, o.Dir), scratch, o)
	if err != nil {
		return "", err
	}
	image, err := os.ReadFile(draft)
	if err == nil {
		_, err = openAs(name, image)
	}
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name+suffix)
	return path, errors.Join(os.Chmod(draft, 0o755), os.Rename(draft, path))
}

// compile builds the library in a scratch folder. What it was built from goes into the library itself,
// so that the two cannot be parted.
func compile(source, scratch string, o BuildOptions) (string, error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return "", fmt.Errorf("%w; gobench kernel init writes one, and --dir says where it is", err)
	}
	cc, err1 := shellquote.Split(o.CC)
	cflags, err2 := shellquote.Split(o.CFlags)
	ldflags, err3 := shellquote.Split(o.LDFlags)
	if err := cmp.Or(err1, err2, err3); err != nil || len(cc) == 0 {
		return "", fmt.Errorf("--cc, --cflags or --ldflags: %w", cmp.Or(err, errors.New("no compiler is named")))
	}
	for _, define := range o.Defines {
		cflags = append(cflags, "-D"+define)
	}
	if _, err := exec.LookPath(cc[0]); err != nil {
		return "", fault.With(fault.Failed, fmt.Errorf("no compiler: %w", err))
	}
	version, _ := exec.Command(cc[0], slices.Concat(cc[1:], []string{"--version"})...).Output() // not every one knows it
	firstLine, _, _ := strings.Cut(strings.TrimSpace(string(version)), "\n")
	facts, _ := json.Marshal(record.Values{
		"cc": record.Text(o.CC), "cc_version": record.Text(firstLine), "cflags": record.Text(shellquote.Join(cflags...)),
		"ldflags": record.Text(o.LDFlags), "source_sha256": record.Text(fmt.Sprintf("%x", sha256.Sum256(text))),
	})
	var stamp strings.Builder
	stamp.WriteString("#ifdef __cplusplus\nextern \"C\"\n#endif\n__attribute__((visibility(\"default\"))) const char gobench_build[] = \"")
	for _, c := range facts {
		fmt.Fprintf(&stamp, `\%03o`, c)
	}
	stampFile, draft := filepath.Join(scratch, "build.c"), filepath.Join(scratch, "kernel"+suffix)
	if err := cmp.Or(outfile.Create(stampFile, []byte(stamp.String()+"\";\n")), outfile.Create(filepath.Join(scratch, headerName), header)); err != nil {
		return "", fault.With(fault.Failed, err)
	}

	source, err = filepath.Abs(source) // a relative one could begin with a dash
	if err != nil {
		return "", err
	}
	// The kernel's own symbols come first, or gobench's exported ones could take their place.
	args := slices.Concat(cc[1:], []string{"-shared", "-fPIC", "-Wl,-Bsymbolic", "-I" + scratch}, cflags, []string{"-o", draft, source, stampFile}, ldflags)
	cmd := exec.Command(cc[0], args...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s does not compile: %s ended with %w", source, cc[0], err)
	}
	return draft, nil
}
