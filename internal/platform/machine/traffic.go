package machine

import (
	"cmp"
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
)

// Port is an active way out of the host, whose traffic the kernel counts: a port of an RDMA device, or an interface.
type Port struct {
	Name string
	RDMA bool
	// Interface is that of an RDMA port, such as ib0.
	Interface string
	Rate      float64 // in B/s each way, or 0 if it is unknown
	// Adapter is false for loopback, for the host's side of a container's link, and for an RDMA port's own interface.
	Adapter bool

	folder string
}

// Loopback names the interface that stays within the host.
const Loopback = "lo"

// Ports lists the active ports. A bond, bridge or VLAN is left out, since the ports under it count its traffic.
func (m *Machine) Ports() (ports []Port) {
	f := m.files
	for _, a := range f.adapters() {
		if a.Port > 0 && a.Active() {
			ports = append(ports, Port{a.Label(), true, a.Interface, a.Rate, true, fmt.Sprintf("%s/%s/ports/%d/", rdmaFolder, a.Name, a.Port)})
		}
	}
	for _, dir := range f.glob(netFolder + "/*") {
		name, state := path.Base(dir), f.text(dir+"/operstate")
		if state != "up" && state != "unknown" || f.glob(dir+"/lower_*") != nil {
			continue
		}
		p := Port{Name: name, Rate: f.leading(dir+"/speed") * 1e6 / 8, folder: dir + "/"}
		p.Adapter = (f.exists(dir+"/device") || hasAddress(name)) && !slices.ContainsFunc(ports, func(p Port) bool { return p.Interface == name })
		ports = append(ports, p)
	}
	return ports
}

func hasAddress(name string) bool {
	i, err := net.InterfaceByName(name)
	if err != nil {
		return false
	}
	addresses, _ := i.Addrs()
	return slices.ContainsFunc(addresses, func(a net.Addr) bool {
		ip, ok := a.(*net.IPNet)
		return ok && ip.IP.IsGlobalUnicast()
	})
}

// Traffic is what a port has sent and received together. A driver may count only one of the two, or neither.
type Traffic struct {
	Bytes, Packets uint64
	Known          bool
}

// Traffic reads a port's counters.
func (m *Machine) Traffic(p Port) (t Traffic) {
	sum := func(sent, received string) (total uint64) {
		for _, name := range []string{sent, received} {
			n, err := strconv.ParseUint(m.files.text(p.folder+name), 10, 64)
			total, t.Known = total+n, t.Known || err == nil
		}
		return total
	}
	if !p.RDMA {
		t.Bytes = sum("statistics/tx_bytes", "statistics/rx_bytes")
		return t
	}
	// InfiniBand counts words of 4 bytes. EFA and software RoCE have counters of their own.
	t.Bytes = cmp.Or(4*sum("counters/port_xmit_data", "counters/port_rcv_data"), sum("hw_counters/tx_bytes", "hw_counters/rx_bytes"))
	t.Packets = cmp.Or(sum("counters/port_xmit_packets", "counters/port_rcv_packets"), sum("hw_counters/sent_pkts", "hw_counters/rcvd_pkts"))
	return t
}
