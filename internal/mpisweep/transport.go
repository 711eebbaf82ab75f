package mpisweep

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// transport names the library's messaging layer, and says whether messages between rank 0 and its peer
// travel over TCP. No library tells that in a portable way, so it asks the kernel how much the
// process's sockets received during one exchange. It is for all ranks, and answers on rank 0.
func (s *sweep) transport() string {
	if s.Rank != 0 && s.peer != 0 {
		return ""
	}
	s.Phase("exchanging the first messages")
	const elements = 1 << 14 // more than any of the job's own traffic that may arrive meanwhile
	before, known := receivedOverTCP()
	// The first, empty exchange keeps the peer from sending before the count is taken.
	for _, n := range []int{0, elements} {
		s.Must(s.library.Sendrecv(make([]float64, n), s.peer, make([]float64, n), s.peer))
	}
	after, _ := receivedOverTCP()
	var words []string
	if layer := s.library.Transport(); layer != "" {
		words = append(words, layer)
	}
	if after >= before+8*elements {
		words = append(words, "over TCP")
	} else if known {
		words = append(words, "not over TCP")
	}
	return strings.Join(words, ", ")
}

func receivedOverTCP() (bytes uint64, known bool) {
	files, err := os.ReadDir("/proc/self/fd")
	for _, file := range files {
		fd, _ := strconv.Atoi(file.Name())
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			bytes += info.Bytes_received
		}
	}
	return bytes, err == nil
}
