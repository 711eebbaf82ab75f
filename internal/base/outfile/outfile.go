// Package outfile writes the files that users name. A regular file changes only on Commit, and then as a
// whole. Pipes, devices and stdout get each write at once.
package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// File is an output on its way. It keeps its first error. Commit or Discard ends it.
type File struct {
	// to is the stream or, for a regular file, a draft. That has no name, so a killed run leaves nothing behind.
	to   *os.File
	path string // of the regular file, behind any symbolic links; empty for a stream
	err  error
	// Atomic is for a file that others may read at any moment. Commit then never writes into it, and replaces it even if
	// that changes its owner.
	Atomic bool
}

// IsStream reports whether each write goes out at once.
func (f *File) IsStream() bool { return f.path == "" }

// Stdout returns a File that writes to standard output.
func Stdout() *File { return &File{to: os.Stdout} }

// Open makes sure that path can be written, and changes nothing there.
func Open(path string) (*File, error) {
	info, absent := os.Stat(path)
	if absent != nil && !errors.Is(absent, fs.ErrNotExist) {
		return nil, absent
	}
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if own, _ := standard.Stat(); os.SameFile(info, own) {
			return &File{to: standard}, nil
		}
	}
	target, isDescriptor := followLinks(path)
	if absent == nil {
		old, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, err
		}
		if isDescriptor || !info.Mode().IsRegular() {
			return &File{to: old}, nil
		}
		_ = old.Close()
	}
	f := &File{path: target}
	f.to, f.err = os.CreateTemp(folder(target), ".gobench-")
	if absent == nil && forbidden(f.err) {
		f.to, f.err = os.CreateTemp("", ".gobench-")
	}
	if f.err != nil {
		return nil, f.named(f.err)
	}
	return f, os.Remove(f.to.Name())
}

// forbidden reports whether an error rules out replacing a file, but not writing into it. EBUSY is for one
// that is mounted into a container, EINVAL for one whose owner is unknown in there, and ENAMETOOLONG for
// the longer name of the copy.
func forbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EBUSY) ||
		errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, errors.ErrUnsupported)
}

// followLinks returns the name that path leads to, which need not exist. A link in /proc, where /dev/fd/3
// leads, stands for an open file and not for a name.
func followLinks(path string) (target string, isDescriptor bool) {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		var system unix.Statfs_t
		if unix.Statfs(folder(path), &system) == nil && system.Type == unix.PROC_SUPER_MAGIC {
			return path, true
		}
		if !filepath.IsAbs(next) {
			next = folder(path) + "/" + next
		}
		path = next
	}
	return path, false
}

// folder is filepath.Dir for a path that may have ".." after a symbolic link.
func folder(path string) string {
	dir, _ := filepath.Split(path)
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir, ".")
}

// named puts the file's name in place of the draft's, which the user does not know.
func (f *File) named(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok && f.path != "" {
		return fmt.Errorf("%s: %w", f.path, errno)
	}
	return err
}

// Write implements io.Writer.
func (f *File) Write(data []byte) (n int, err error) {
	if f.err == nil {
		n, err = f.to.Write(data)
		f.err = f.named(err)
	}
	return n, f.err
}

// Commit makes what was written the file's content. After a failed write it leaves the old file alone.
func (f *File) Commit() error {
	if f.err == nil && f.path != "" {
		err := f.replace()
		if forbidden(err) && !f.Atomic {
			err = f.overwrite()
		}
		f.err = f.named(err)
	}
	return cmp.Or(f.err, f.close())
}

// replace renames a copy of the draft over the file.
func (f *File) replace() error {
	next, err := renameio.NewPendingFile(f.path, renameio.WithTempDir(folder(f.path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = next.Cleanup() }()
	if err := copyOwnership(next.File, f.path); err != nil && !f.Atomic {
		return err
	}
	if err := f.copyTo(next.File); err != nil {
		return err
	}
	return next.CloseAtomicallyReplace()
}

// copyOwnership gives a file the owner, group and access list of an old one, if there is one.
func copyOwnership(to *os.File, old string) error {
	var info unix.Stat_t
	if absent := unix.Stat(old, &info) != nil; absent {
		return nil
	}
	const accessList, largest = "system.posix_acl_access", 1 << 16
	list := make([]byte, largest)
	if n, err := unix.Getxattr(old, accessList, list); err == nil {
		if err := unix.Setxattr(to.Name(), accessList, list[:n], 0); err != nil {
			return err
		}
	}
	return to.Chown(int(info.Uid), int(info.Gid))
}

// overwrite copies the draft into a file that cannot be replaced. Where the file system allows, it shuts
// out other writers and claims the space before it changes a byte.
func (f *File) overwrite() (err error) {
	draft, err := f.to.Stat()
	if err != nil {
		return err
	}
	old, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, old.Close()) }()
	_ = unix.Flock(int(old.Fd()), unix.LOCK_EX)
	err = unix.Fallocate(int(old.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, draft.Size())
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return err
	}
	if err := f.copyTo(old); err != nil {
		return err
	}
	return old.Truncate(draft.Size())
}

func (f *File) copyTo(to *os.File) error {
	_, err := f.to.Seek(0, io.SeekStart)
	if err == nil {
		_, err = io.Copy(to, f.to)
	}
	return err
}

// Discard leaves a regular file as it was, and reports whether there is one.
func (f *File) Discard() (kept bool) {
	_ = f.close()
	_, err := os.Stat(f.path)
	return err == nil
}

func (f *File) close() error {
	if f.to == os.Stdout || f.to == os.Stderr {
		return nil
	}
	return f.to.Close()
}

// Create writes a file that does not exist yet, whole or not at all. Otherwise its error is fs.ErrExist.
func Create(path string, content []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	err = errors.Join(err, f.Close())
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
