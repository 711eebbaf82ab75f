package outfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, path, text string) *File {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	_, err = io.WriteString(f, text)
	must(t, err)
	return f
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestTwoWritersDoNotMix(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), 0o600), os.Chmod("out", 0o662))
	long, short, dropped := begin(t, "out", "a long text"), begin(t, "out", "short"), begin(t, "out", "dropped")
	holds(t, "out", "old")
	must(t, long.Commit())
	holds(t, "out", "a long text")
	must(t, short.Commit())
	dropped.Discard()
	holds(t, "out", "short")
	info, err := os.Stat("out")
	must(t, err)
	if left, _ := os.ReadDir("."); len(left) != 1 || info.Mode() != 0o662 {
		t.Errorf("left %v, with mode %v", left, info.Mode())
	}
}

func TestLinksStay(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "short"), os.Symlink("../target", "a/b/link"), os.Symlink("short/link", "out"))
	for _, text := range []string{"the target is new", "it exists"} {
		must(t, begin(t, "out", text).Commit())
		holds(t, "a/target", text)
	}
}

func TestPipeGetsEachWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, unix.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	must(t, err)
	begin(t, path, "row").Discard()
	if got, err := io.ReadAll(reader); err != nil || string(got) != "row" {
		t.Errorf("read %q, %v", got, err)
	}
	must(t, reader.Close())
}

func TestPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Chmod(".", 0o777), os.Mkdir("closed", 0o777), os.WriteFile("protected", []byte("old"), 0o444))
	for _, path := range []string{"closed/out", "shared"} {
		must(t, os.WriteFile(path, []byte("a long old text"), 0o666), os.Chmod(path, 0o666))
	}
	must(t, os.Chmod("closed", 0o555))
	defer func() { must(t, os.Chmod("closed", 0o777)) }()
	owner := os.Getuid()
	if owner == 0 { // root may write anything, so this thread acts as another user
		runtime.LockOSThread()
		must(t, unix.Setfsuid(65534))
		defer func() { must(t, unix.Setfsuid(0)) }()
	}

	for _, path := range []string{"protected", "closed/new"} {
		if _, err := Open(path); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, path := range []string{"closed/out", "shared"} {
		f := begin(t, path, "new")
		holds(t, path, "a long old text")
		must(t, f.Commit())
		holds(t, path, "new")
		var info unix.Stat_t
		must(t, unix.Stat(path, &info))
		if int(info.Uid) != owner {
			t.Errorf("%s has gone to user %d", path, info.Uid)
		}
	}
}
