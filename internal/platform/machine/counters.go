package machine

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/results/record"
)

// The files that count events, in the folder of an RDMA port and of an interface.
var (
	portCounters = map[record.Event][]string{
		record.LinkDowns: {"counters/link_downed"},
		record.PortErrors: {
			"counters/symbol_error", "counters/link_error_recovery", "counters/port_rcv_errors", "counters/local_link_integrity_errors",
		},
		record.Retries: {"counters/port_xmit_discards", "hw_counters/local_ack_timeout_err", "hw_counters/packet_seq_err"},
	}
	interfaceCounters = map[record.Event][]string{
		record.LinkDowns:  {"carrier_down_count"},
		record.PortErrors: {"statistics/rx_crc_errors", "statistics/rx_frame_errors"},
		record.Retries:    {"statistics/rx_missed_errors"},
	}
)

// counterReader adds up counts. If one of an event's files cannot be read, the sum would jump once it can, so the
// event is dropped. A file that is absent counts nothing.
type counterReader struct {
	files
	counts, unread record.Counters
}

// add counts the number in a file or, given a key, that on one of its lines.
func (r counterReader) add(part string, e record.Event, file, key string) {
	text := r.text(file)
	if key != "" {
		text = field(text, key)
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		r.counts.Add(part, e, n)
	} else if text == "" && r.exists(file) {
		r.unread.Add(part, e, 1)
	}
}

// addPCIe counts the errors of a device and of its slot, which sees those in the other direction.
func (r counterReader) addPCIe(part, address string) {
	target, _ := fs.ReadLink(r.FS, pciFolder+"/"+address)
	way := pciAddress.FindAllString(target, -1)
	for _, end := range way[max(0, len(way)-2):] {
		r.add(part, record.OtherPCIe, pciFolder+"/"+end+"/aer_dev_correctable", "TOTAL_ERR_COR")
		r.add(part, record.FatalPCIe, pciFolder+"/"+end+"/aer_dev_fatal", "TOTAL_ERR_FATAL")
	}
}

// ReadCounters reads the error counters of the memory, the processor, TCP, and the inventory's GPUs and active ports.
func (m *Machine) ReadCounters(inv *record.Inventory) record.Counters {
	r := counterReader{m.files, record.Counters{}, record.Counters{}}
	for _, dir := range r.glob(edacFolder + "/mc*") {
		r.add(record.MemoryPart, record.CorrectedMemory, dir+"/ce_count", "")
		r.add(record.MemoryPart, record.UncorrectedMemory, dir+"/ue_count", "")
	}
	sockets := map[int]int{} // the first CPU of each
	for id, cpu := range m.cpus {
		if first, seen := sockets[cpu.Socket]; !seen || id < first {
			sockets[cpu.Socket] = id
		}
		if id == cpu.Core {
			r.add(record.ProcessorPart, record.Throttles, fmt.Sprintf("%s/cpu%d/thermal_throttle/core_throttle_count", cpuFolder, id), "")
		}
	}
	for _, id := range sockets {
		r.add(record.ProcessorPart, record.Throttles, fmt.Sprintf("%s/cpu%d/thermal_throttle/package_throttle_count", cpuFolder, id), "")
	}
	for _, a := range inv.Adapters {
		if a.Active() {
			r.addAdapter(a)
		}
	}
	for i, g := range inv.GPUs {
		r.addPCIe(record.GPUName(i), g.PCIe.Address)
	}
	r.addRetransmits()
	for part, events := range r.unread {
		for e := range events {
			delete(r.counts[part], e)
		}
	}
	return r.counts
}

func (r counterReader) addAdapter(a record.Adapter) {
	r.addPCIe(a.Label(), a.PCIe.Address)
	for e := range portCounters {
		// A RoCE port's cable is that of its interface.
		if a.Layer == record.Ethernet && (a.Port == 0 || e != record.Retries) {
			for _, file := range interfaceCounters[e] {
				r.add(a.Label(), e, netFolder+"/"+a.Interface+"/"+file, "")
			}
			continue
		}
		for _, file := range portCounters[e] {
			r.add(a.Label(), e, fmt.Sprintf("%s/%s/ports/%d/%s", rdmaFolder, a.Name, a.Port, file), "")
		}
	}
}

// addRetransmits reads a line of names and the line of values that follows it.
func (r counterReader) addRetransmits() {
	column := -1
	for line := range strings.Lines(r.text("proc/net/snmp")) {
		words := strings.Fields(line)
		if column >= 0 && column < len(words) {
			if n, err := strconv.ParseInt(words[column], 10, 64); err == nil {
				r.counts.Add(record.TCPPart, record.Retries, n)
			}
		}
		column = slices.Index(words, "RetransSegs")
	}
}
