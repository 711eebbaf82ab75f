package measure

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gobench/internal/platform/machine"
)

// Path is the way that a test's data took from or to this rank. No library tells that in a portable way, so it
// comes from the kernel's counters: those of the process's sockets, and those of the host's ports.
type Path struct {
	// Known is false if too little was sent to tell it from the job's own messages.
	Known, TCP bool
	Local      bool // the partner is on this host
	// Over are the ports that carried the data. Rate is the sum of theirs in B/s, or 0 if one is unknown.
	Over []string `json:",omitempty"`
	Rate float64  `json:",omitempty"`
	// Idle are the active adapters that could have carried it as fast, and did not.
	Idle []string `json:",omitempty"`
}

// Route is the path without the idle adapters: "over eth0 by TCP".
func (p Path) Route() string {
	switch over := "over " + strings.Join(p.Over, " and "); {
	case !p.Known:
		return ""
	case p.TCP && p.Over == nil:
		return "by TCP"
	case p.TCP:
		return over + " by TCP"
	case p.Over == nil && p.Local:
		return "within the host, and not by TCP"
	case p.Over == nil:
		return "not by TCP, and over no adapter that counts its traffic"
	default:
		return over + " by RDMA"
	}
}

// Share says what part of the ports' rate a bandwidth is: "93% of 200 Gb/s". It is empty if their rate is unknown.
func (p Path) Share(bandwidth float64) string {
	if p.Rate == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f%% of %g Gb/s", 100*bandwidth/p.Rate, p.Rate*8/1e9)
}

// Describe gives the route, what was reached on it, and the idle adapters: "over eth0 by TCP, at 9% of 10 Gb/s; mlx5_0 was idle".
// A bandwidth of 0 is left out.
func (p Path) Describe(bandwidth float64) string {
	text := p.Route()
	if bandwidth > 0 && p.Rate > 0 {
		text += ", at " + p.Share(bandwidth)
	}
	switch len(p.Idle) {
	case 0:
		return text
	case 1:
		return text + "; " + p.Idle[0] + " was idle"
	}
	return text + "; " + strings.Join(p.Idle, ", ") + " were idle"
}

// PathWatch finds the path of what is sent from its start on. It reads files, so keep it outside the clock.
type PathWatch struct {
	machine *machine.Machine
	ports   []machine.Port
	before  []machine.Traffic
	local   bool
	// sockets counts the bytes of the process's TCP sockets. It is a field so that tests can stand in for them.
	sockets func() uint64
	tcp     uint64
	least   float64 // bytes that must have crossed the path
}

// WatchPath begins a watch. local says that the partner is on this host.
func WatchPath(local bool) *PathWatch { return watchPath(machine.Here(), local, bytesOverTCP) }

func watchPath(m *machine.Machine, local bool, sockets func() uint64) *PathWatch {
	w := &PathWatch{machine: m, ports: m.Ports(), local: local, sockets: sockets, tcp: sockets()}
	for _, p := range w.ports {
		w.before = append(w.before, m.Traffic(p))
	}
	return w
}

const (
	// headerBytes go with a message at least, so that many empty ones show their path too.
	headerBytes = 16
	// leastPathBytes is several times what the job's barriers and reductions send around a test.
	leastPathBytes = 16 << 10
	// ProbeBytes are ample to show a path.
	ProbeBytes = 128 << 10
	// mostRails is more than the ports that a library spreads one message over. A port with a smaller part is not in use.
	mostRails = 16
	// mostPacketBytes is the largest MTU of RDMA.
	mostPacketBytes = 4096
	// counterLifespan is longer than the kernel keeps an RDMA driver's counts before it asks again.
	counterLifespan = 15 * time.Millisecond
)

// Count notes messages of so many bytes each, which this rank has sent or received. To leave some out does no harm.
func (w *PathWatch) Count(messages, bytes int64) {
	w.least += float64(messages) * float64(bytes+headerBytes)
}

// Path returns the path of all that has been counted.
func (w *PathWatch) Path() Path {
	path := w.read()
	if !path.TCP && path.Over == nil && path.Idle != nil {
		time.Sleep(counterLifespan)
		return w.read()
	}
	return path
}

func (w *PathWatch) read() Path {
	if w.least < leastPathBytes {
		return Path{}
	}
	path := Path{Known: true, Local: w.local, TCP: float64(w.sockets()) >= float64(w.tcp)+w.least/2}
	moved, total := make([]float64, len(w.ports)), 0.0
	// Within a host, TCP always takes loopback. So other programs' traffic on the rest does not mislead.
	possible := func(p machine.Port) bool {
		return p.RDMA != path.TCP && (p.RDMA || w.local == (p.Name == machine.Loopback))
	}
	for i, p := range w.ports {
		now := w.machine.Traffic(p)
		moved[i] = float64(now.Bytes - min(now.Bytes, w.before[i].Bytes))
		if moved[i] == 0 { // also where a counter of 32 bits has stopped at its end
			moved[i] = mostPacketBytes * float64(now.Packets-min(now.Packets, w.before[i].Packets))
		}
		if possible(p) {
			total += moved[i]
		}
	}
	if total < w.least/2 {
		total = 0
	}
	var rates []float64
	for i, p := range w.ports {
		if possible(p) && total > 0 && moved[i] >= total/mostRails {
			path.Over, rates, path.Rate = append(path.Over, p.Name), append(rates, p.Rate), path.Rate+p.Rate
		}
	}
	if slices.Contains(rates, 0) {
		path.Rate = 0
	}
	for i, p := range w.ports {
		// A slower Ethernet port is there for management.
		useful := p.RDMA || path.TCP && path.Rate > 0 && p.Rate >= slices.Max(rates)
		used := slices.Contains(path.Over, p.Name) || slices.Contains(path.Over, p.Interface) || moved[i] >= max(total, w.least)/mostRails
		if !w.local && p.Adapter && w.before[i].Known && useful && !used {
			path.Idle = append(path.Idle, p.Name)
		}
	}
	return path
}

func bytesOverTCP() (bytes uint64) {
	files, _ := os.ReadDir("/proc/self/fd")
	for _, file := range files {
		fd, _ := strconv.Atoi(file.Name())
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			bytes += info.Bytes_received + info.Bytes_acked
		}
	}
	return bytes
}
