package measure

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ProbeBytes is more than any of the job's own traffic that may arrive during a probe.
const ProbeBytes = 128 << 10

// ProbeTransport says whether the ProbeBytes that this rank gets during receive travel over TCP, or returns
// "" if that is not known. No library tells it in a portable way, so it asks the kernel how much the
// process's sockets received.
func ProbeTransport(receive func()) string {
	before, known := receivedOverTCP()
	receive()
	switch after, _ := receivedOverTCP(); {
	case after >= before+ProbeBytes:
		return "over TCP"
	case known:
		return "not over TCP"
	}
	return ""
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
