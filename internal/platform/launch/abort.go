package launch

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// socket is a descriptor with its identity, since a library may close it and the number be used again.
type socket struct {
	fd    int
	inode uint64
}

// socketAt returns the zero socket if the descriptor is none.
func socketAt(fd int) socket {
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return socket{}
	}
	return socket{fd, stat.Ino}
}

// hydraSocket returns the connection that Hydra gives each rank for its library.
func hydraSocket() socket {
	fd, err := strconv.Atoi(os.Getenv("PMI_FD"))
	if err != nil {
		return socket{}
	}
	return socketAt(fd)
}

// CanAbort reports whether Abort would reach the launcher.
func (l Launcher) CanAbort() bool { return l.pmi != socket{} && l.pmi == socketAt(l.pmi.fd) }

// Abort has Hydra end the job with an exit code, from a rank that has no library to ask. Hydra would leave
// the others waiting for that rank. Under srun, see Release.
func (l Launcher) Abort(code int) {
	if l.CanAbort() {
		_, _ = unix.Write(l.pmi.fd, fmt.Appendf(nil, "cmd=abort exitcode=%d\n", code)) // failing that, the others time out
	}
}
