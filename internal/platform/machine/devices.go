package machine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"gobench/internal/results/record"
)

const (
	pciFolder  = "sys/bus/pci/devices"
	netFolder  = "sys/class/net"
	rdmaFolder = "sys/class/infiniband"
)

func (f files) glob(pattern string) []string {
	names, _ := fs.Glob(f.FS, pattern)
	return names
}

func (f files) exists(name string) bool {
	_, err := fs.Stat(f.FS, name)
	return err == nil
}

// leading reads the number at the start of a file: "16.0 GT/s PCIe", "200 Gb/sec (4X HDR)". It is 0 for "Unknown" and -1.
func (f files) leading(name string) float64 {
	word, _, _ := strings.Cut(f.text(name), " ")
	n, _ := strconv.ParseFloat(word, 64)
	if n > 0 && n < 1e18 {
		return n
	}
	return 0
}

var pciAddress = regexp.MustCompile(`[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]`)

// pcie describes the device that an entry of sysfs links to. The link's target names each bridge on the way.
func (f files) pcie(entry string) record.PCIe {
	p := record.PCIe{NUMA: -1}
	target, _ := fs.ReadLink(f.FS, entry)
	for _, address := range pciAddress.FindAllString(target, -1) {
		dir := pciFolder + "/" + address + "/"
		p.Address = address
		// A device that does not answer reads as all ones.
		if width := int(f.leading(dir + "current_link_width")); width <= 32 {
			p.Width, p.MaxWidth = leastKnown(p.Width, width), leastKnown(p.MaxWidth, int(f.leading(dir+"max_link_width")))
		}
		p.Speed, p.MaxSpeed = leastKnown(p.Speed, f.leading(dir+"current_link_speed")), leastKnown(p.MaxSpeed, f.leading(dir+"max_link_speed"))
	}
	if node, err := strconv.Atoi(f.text(pciFolder + "/" + p.Address + "/numa_node")); err == nil {
		p.NUMA = node
	}
	return p
}

func leastKnown[T int | float64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// PCIeNow reads the link of the device at a PCI address. The speed of a GPU's means something only under load.
func (m *Machine) PCIeNow(address string) record.PCIe {
	return m.files.pcie(pciFolder + "/" + record.PCIAddress(address))
}

// adapters lists the ports of RDMA devices, and then the other interfaces that have hardware. It leaves out
// virtual functions and their representors, which come and go with jobs, and USB interfaces, which lead to the node's BMC.
func (f files) adapters() []record.Adapter {
	if !f.exists(netFolder) {
		return nil
	}
	all := []record.Adapter{}
	for _, dir := range f.glob(rdmaFolder + "/*/ports/*") {
		if !f.exists(path.Dir(path.Dir(dir)) + "/device/physfn") {
			all = append(all, f.rdmaPort(dir))
		}
	}
	for _, dir := range f.glob(netFolder + "/*") {
		name := path.Base(dir)
		target, _ := fs.ReadLink(f.FS, dir)
		if f.text(dir+"/type") != "1" || !f.exists(dir+"/device") || f.exists(dir+"/device/physfn") || strings.Contains(target, "/usb") ||
			strings.Contains(f.text(dir+"/phys_port_name"), "pf") || slices.ContainsFunc(all, func(a record.Adapter) bool { return a.Interface == name }) {
			continue
		}
		a := record.Adapter{Name: name, Interface: name, Layer: record.Ethernet, MTU: int(f.number(dir + "/mtu")), PCIe: f.pcie(dir)}
		switch state := f.text(dir + "/operstate"); {
		case state == "up" || state == "unknown" && f.text(dir+"/carrier") == "1":
			a.State, a.Rate = "active", f.leading(dir+"/speed")*1e6/8
		case state != "":
			a.State = "down"
		}
		all = append(all, a)
	}
	return all
}

func (f files) rdmaPort(dir string) record.Adapter {
	device := path.Dir(path.Dir(dir))
	a := record.Adapter{Name: path.Base(device), Layer: f.text(dir + "/link_layer"), Firmware: f.text(device + "/fw_ver"), PCIe: f.pcie(device)}
	a.Port, _ = strconv.Atoi(path.Base(dir))
	if a.Layer != record.Ethernet && a.Layer != "InfiniBand" {
		a.Layer = "RDMA"
	}
	_, state, _ := strings.Cut(f.text(dir+"/state"), ": ") // "4: ACTIVE"
	a.State = strings.ToLower(state)
	for _, own := range f.glob(device + "/device/net/*") {
		if a.Interface == "" && f.number(own+"/dev_port") == int64(a.Port-1) {
			a.Interface = path.Base(own)
		}
	}
	a.Interface = cmp.Or(a.Interface, f.text(dir+"/gid_attrs/ndevs/0")) // software RoCE has no device of its own
	a.MTU = int(f.number(netFolder + "/" + a.Interface + "/mtu"))
	if a.Layer == record.Ethernet && f.text(netFolder+"/"+a.Interface+"/operstate") == "down" {
		a.State = "down" // the one port of a bond stays active while any of its cables works
	}
	if a.Active() {
		a.Rate = f.leading(dir+"/rate") * 1e9 / 8
	}
	return a
}

// gpuVendors leave out the display controller of a node's BMC.
var gpuVendors = map[string]string{"0x10de": "NVIDIA", "0x1002": "AMD", "0x8086": "Intel"}

func (f files) gpus() []record.GPU {
	devices := f.glob(pciFolder + "/*")
	if devices == nil {
		return nil
	}
	all := []record.GPU{}
	for _, dir := range devices {
		class := f.text(dir + "/class")
		if !strings.HasPrefix(class, "0x03") && !strings.HasPrefix(class, "0x12") { // displays and accelerators
			continue
		}
		vendor := gpuVendors[f.text(dir+"/vendor")]
		// Of Intel's, class 0x0300 is the processor's own display, and 0x12 are accelerators of other kinds.
		if vendor == "" || vendor == "Intel" && !strings.HasPrefix(class, "0x038") || f.exists(dir+"/physfn") {
			continue
		}
		about := f.text("proc/driver/nvidia/gpus/" + path.Base(dir) + "/information")
		g := record.GPU{Model: cmp.Or(field(about, "Model:"), f.text(dir+"/product_name"), fmt.Sprint(vendor, " device ", f.text(dir+"/device"))), PCIe: f.pcie(dir)}
		g.Firmware = cmp.Or(field(about, "Video BIOS:"), f.text(dir+"/vbios_version"))
		if strings.Contains(g.Firmware, "?") { // until a program has opened the GPU
			g.Firmware = ""
		}
		g.PCIe.Address, g.PCIe.Speed = path.Base(dir), 0
		all = append(all, g)
	}
	return all
}

// GPUFailsToStart reports whether NVIDIA's driver has the GPU at a PCI address, and cannot start it. A cgroup or a
// container that hides a GPU gives another error.
func (m *Machine) GPUFailsToStart(address string) bool {
	minor := field(m.files.text("proc/driver/nvidia/gpus/"+address+"/information"), "Device Minor:")
	device, err := m.files.Open("dev/nvidia" + minor)
	if err == nil {
		_ = device.Close()
	}
	return errors.Is(err, syscall.EIO)
}
